"""Turning what an effect or its `reconcile` returned or raised into events."""

from dataclasses import replace
from typing import Any

from firmloop.cases.errors import Changed, DomainError, NotPerformed
from firmloop.cases.events import Kind, NewEvent
from firmloop.cases.sessions import Claim, Lease
from firmloop.cases.time import moment, span
from firmloop.cases.values import ANY, encode, storable
from firmloop.loop.calls import Reply
from firmloop.loop.leases import holds
from firmloop.loop.run import Run
from firmloop.policy import gate, settlement
from firmloop.policy.context import put_json
from firmloop.tools.errors import error_message, error_text, is_hopeless, retry_after


def after_send(claim: Claim, run: Run, lease: Lease, reply: Reply) -> list[NewEvent]:
    reply = _as_returned(reply)
    plan, error = run.plan, reply.error
    if error is None:
        return _succeeded(claim, run, lease, reply)
    certain = isinstance(error, Changed | NotPerformed)
    if not holds(run, lease):
        return settlement.late(plan, run, claim, None, reply.trouble) if certain else []
    if not certain or lease.kind == Kind.EFFECT_RESENT:  # A no speaks only for its own attempt.
        return [_doubt(run, lease, reply)]
    if isinstance(error, NotPerformed):
        return [_not_performed(run, claim, error)]
    blocked = gate.blocked(
        run, lease.tool, "changed", storable(error_message(error)) or "what it rests on changed after approval."
    )
    return [replace(blocked, data={**blocked.data, "claim": claim.seq}, decision=claim.seq)]


def after_reconcile(claim: Claim, wait_until: int | None, run: Run, lease: Lease, reply: Reply) -> list[NewEvent]:
    reply = _as_returned(reply)
    if reply.error is None and not _is_proof(run, lease.tool, reply.value):
        reply = replace(reply, error=DomainError("reconcile must return the effect's value, or raise NotPerformed"))
    if reply.error is None:
        return _succeeded(claim, run, lease, reply, reconciled=True)
    if not holds(run, lease):
        return []
    if not isinstance(reply.error, NotPerformed):
        return [_doubt(run, lease, reply)]
    if wait_until is None:
        return [_not_performed(run, claim, reply.error)]
    return [settlement.not_found_yet(run.plan, run, lease, reply.trouble, wait_until)]


def _as_returned(reply: Reply) -> Reply:
    """An effect that returned has happened, even if a model that it asked did not finish."""
    return replace(reply, error=None) if reply.error is reply.usage.unfinished else reply


def _doubt(run: Run, lease: Lease, reply: Reply) -> NewEvent:
    return settlement.doubt(
        run.plan,
        run,
        lease,
        reply.trouble,
        at_least=retry_after(reply.error, moment(run.now)),
        hopeless=is_hopeless(reply.error),
        # Its first heartbeat may be yet to come.
        running_until=run.now + span(run.services.lease) if reply.still_running else None,
    )


def _not_performed(run: Run, claim: Claim, error: NotPerformed) -> NewEvent:
    wait = retry_after(error, moment(run.now))
    return settlement.not_performed(run.plan, run, claim, error_text(error), again=error.retry, at_least=wait)


def _is_proof(run: Run, tool: str, value: Any) -> bool:
    """Whether `reconcile` returned the effect's value. False or an empty search is no evidence that it happened."""
    if value is None:
        return run.plan.steps[tool].may_return_none
    is_empty = value is False or (isinstance(value, str | list | tuple | dict) and not value)
    return not is_empty and _value(run, tool, value)[1] is None


def _succeeded(claim: Claim, run: Run, lease: Lease, reply: Reply, **noted: Any) -> list[NewEvent]:
    body, unstored = _value(run, lease.tool, reply.value)
    if holds(run, lease):
        events = settlement.succeeded(run.plan, run, claim, run.put_payload(body), **noted)
    else:
        events = settlement.late(run.plan, run, claim, run.put_payload(body), "")
    if unstored:
        events[0].content["unstored"] = put_json(run, storable(unstored))
    return events


def _value(run: Run, tool: str, value: Any) -> tuple[bytes, str | None]:
    """The effect happened whatever it returned, so keep as much of that as can be kept, and say what was wrong."""
    try:
        return run.adapter.encode(tool, value, run.limits), None
    except Exception as error:
        try:
            return encode(tool, value, ANY, run.limits.result_bytes, run.limits.depth), error_message(error)
        except Exception:
            return b"null", error_message(error)
