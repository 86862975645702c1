"""Turning what an effect or its `reconcile` returned or raised into events."""

from dataclasses import replace
from typing import Any

from firmloop.cases.errors import Changed, DomainError, NotPerformed
from firmloop.cases.events import Kind, NewEvent
from firmloop.cases.sessions import Claim, Lease
from firmloop.cases.values import ANY, encode, storable
from firmloop.loop.calls import Reply
from firmloop.loop.leases import holds
from firmloop.loop.run import Run
from firmloop.policy import gate, settlement
from firmloop.policy.context import put_json


def after_send(claim: Claim, run: Run, lease: Lease, reply: Reply) -> list[NewEvent]:
    plan, error = run.plan, reply.error
    if error is None:
        return _succeeded(claim, run, lease, reply)
    certain = isinstance(error, Changed | NotPerformed)
    if not holds(run, lease):
        return settlement.late(plan, run, claim, None, reply.trouble) if certain else []
    if not certain or lease.kind == Kind.EFFECT_RESENT:  # A no speaks only for its own attempt.
        return [settlement.doubt(plan, run, lease, reply.trouble)]
    if isinstance(error, NotPerformed):
        return [settlement.not_performed(plan, run, claim, reply.trouble, again=error.retry)]
    blocked = gate.blocked(
        run, lease.tool, "changed", storable(str(error)) or "what it rests on changed after approval."
    )
    return [replace(blocked, data={**blocked.data, "claim": claim.seq}, decision=claim.seq)]


def after_reconcile(claim: Claim, wait_until: int | None, run: Run, lease: Lease, reply: Reply) -> list[NewEvent]:
    if reply.error is None and not _is_proof(run, lease.tool, reply.value):
        reply = replace(reply, error=DomainError("reconcile must return the effect's value, or raise NotPerformed"))
    if reply.error is None:
        return _succeeded(claim, run, lease, reply, reconciled=True)
    if not holds(run, lease):
        return []
    if not isinstance(reply.error, NotPerformed):
        return [settlement.doubt(run.plan, run, lease, reply.trouble)]
    if wait_until is None:
        return [settlement.not_performed(run.plan, run, claim, reply.trouble, again=reply.error.retry)]
    data = {"tool": lease.tool, "claim": claim.seq, "call": lease.seq, "next_at": wait_until}
    error = put_json(run, storable(f"Not found yet, but the call may still land: {reply.trouble}"))
    return [NewEvent(Kind.STILL_UNKNOWN, data, {"error": error}, decision=claim.seq)]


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
            return encode(tool, value, ANY, run.limits.result_bytes, run.limits.depth), str(error)
        except Exception:
            return b"null", str(error)
