"""Turning what an effect or its `reconcile` returned or raised into events."""

from dataclasses import replace
from typing import Any

from firmloop.cases.effect_states import allows, effect_state
from firmloop.cases.errors import Changed, DomainError, NotPerformed
from firmloop.cases.events import CaseEvent, Kind
from firmloop.cases.events.effects import EffectFailed
from firmloop.cases.pending import Pending
from firmloop.cases.state.calls import Claim, Lease
from firmloop.cases.time import moment, span
from firmloop.cases.values import ANY, encode, storable
from firmloop.loop.calls import Reply
from firmloop.loop.leases import holds_lease
from firmloop.loop.run import Run
from firmloop.policy import confirmations, gate, settlement
from firmloop.policy.context import put_json
from firmloop.tools.errors import error_message, error_text, is_hopeless, retry_after


def after_send(claim: Claim, run: Run, lease: Lease, reply: Reply) -> list[CaseEvent]:
    reply = _as_returned(reply)
    plan, error = run.plan, reply.error
    if error is None and isinstance(reply.value, Pending):
        return confirmations.pending(plan, run, claim, reply.value)
    if error is None:
        return _succeeded(claim, run, lease, reply)
    certain = isinstance(error, Changed | NotPerformed)
    if not holds_lease(run, lease):
        return settlement.late(plan, run, claim, None, reply.error_text) if certain else []
    if not certain or not allows(effect_state(run.case.workflow), Kind.EFFECT_FAILED):  # A resend cannot fail.
        return [_doubt(run, lease, reply)]
    if isinstance(error, NotPerformed):
        failed = _not_performed(run, claim, error)
        # Being kept waiting is no fault of the effect's, so it goes through the gate again and loses no attempt.
        return [replace(failed, attempt=failed.attempt - 1, retry_at=run.now) if reply.queued else failed]
    blocked = gate.blocked(
        run, lease.tool, "changed", storable(error_message(error)) or "what it rests on changed after approval."
    )
    return [replace(blocked, claim=claim.seq, decision=claim.seq)]


def after_reconcile(claim: Claim, wait_until: int | None, run: Run, lease: Lease, reply: Reply) -> list[CaseEvent]:
    reply = _as_returned(reply)
    if reply.error is None and isinstance(reply.value, Pending):
        return confirmations.pending(run.plan, run, claim, reply.value)
    if reply.error is None and not _is_proof(run, lease.tool, reply.value):
        reply = replace(reply, error=DomainError("reconcile must return the effect's value, or raise NotPerformed"))
    if reply.error is None:
        return _succeeded(claim, run, lease, reply, reconciled=True)
    if not holds_lease(run, lease):
        return []
    if not isinstance(reply.error, NotPerformed):
        return [_doubt(run, lease, reply)]
    if wait_until is None:
        return [_not_performed(run, claim, reply.error)]
    return [settlement.not_found_yet(run.plan, run, lease, reply.error_text, wait_until)]


def _as_returned(reply: Reply) -> Reply:
    """Ignore that a model did not finish: an effect that returned has happened."""
    return replace(reply, error=None) if reply.error is reply.usage.unfinished else reply


def _doubt(run: Run, lease: Lease, reply: Reply) -> CaseEvent:
    return settlement.doubt(
        run.plan,
        run,
        lease,
        reply.error_text,
        at_least=retry_after(reply.error, moment(run.now)),
        hopeless=is_hopeless(reply.error),
        # Its first heartbeat may be yet to come.
        running_until=run.now + span(run.services.lease) if reply.still_running else None,
        abandoned=reply.abandoned,
    )


def _not_performed(run: Run, claim: Claim, error: NotPerformed) -> EffectFailed:
    wait = retry_after(error, moment(run.now))
    return settlement.not_performed(run.plan, run, claim, error_text(error), again=error.retry, at_least=wait)


def _is_proof(run: Run, tool: str, value: Any) -> bool:
    """Whether `reconcile` returned the effect's value. False or an empty search is no evidence that it happened."""
    if value is None:
        return run.plan.steps[tool].may_return_none
    is_empty = value is False or (isinstance(value, str | list | tuple | dict) and not value)
    return not is_empty and _value(run, tool, value)[1] is None


def _succeeded(claim: Claim, run: Run, lease: Lease, reply: Reply, *, reconciled: bool = False) -> list[CaseEvent]:
    body, problem = _value(run, lease.tool, reply.value)
    value, unstored = run.put_payload(body), put_json(run, storable(problem)) if problem else None
    if holds_lease(run, lease):
        return settlement.succeeded(run.plan, run, claim, value, unstored=unstored, reconciled=reconciled)
    return settlement.late(run.plan, run, claim, value, "", unstored)


def _value(run: Run, tool: str, value: Any) -> tuple[bytes, str | None]:
    """Encode as much of an effect's value as can be stored, and say what was wrong. It happened in any case."""
    try:
        return run.adapter.encode(tool, value, run.limits), None
    except Exception as error:
        try:
            return encode(tool, value, ANY, run.limits.result_bytes, run.limits.depth), error_message(error)
        except Exception:
            return b"null", error_message(error)
