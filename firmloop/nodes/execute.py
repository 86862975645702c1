"""The gate, the effect, and the settling of an unknown outcome."""

from dataclasses import replace
from functools import partial
from typing import Any

from firmloop.cases.errors import Changed, DomainError, NotPerformed
from firmloop.cases.events import Kind, NewEvent
from firmloop.cases.sessions import Claim, Consent, Lease
from firmloop.cases.values import ANY, encode, storable
from firmloop.ledger.ledger import Overdrawn
from firmloop.nodes import reading
from firmloop.nodes.calls import Reply, Work, called
from firmloop.nodes.leases import Halt, affordable, call_recorded, charged, holds, leased
from firmloop.nodes.run import Run
from firmloop.policy import actions, budgets, gate, settlement
from firmloop.policy.context import put_json
from firmloop.policy.decisions import CallTool
from firmloop.policy.freshness import Freshness
from firmloop.tools.usage import Usage


def execute(run: Run, decision: CallTool) -> Work[None]:
    workflow = run.case.workflow
    if workflow.claim is not None:
        yield from _settle(run, workflow.claim, reconcile=decision.mode == "reconcile")
    elif workflow.consent is not None and (reread := (yield from _gate(run, workflow.consent))) is not None:
        yield from _perform(run, workflow.consent, reread)


def _gate(run: Run, consent: Consent) -> Work[list[str] | None]:
    """Read the world again and compare. Gives the tools that were run again, or None if the effect may not run."""
    snapshot, reread = consent.snapshot, []
    redo = gate.rereads(run.plan, run, snapshot)
    while not (block := gate.lapsed(run.plan, run, consent)):
        freshness = Freshness(run.plan, run, redo)
        due = freshness.next_due_check(freshness.dependencies_of(run.plan.steps[snapshot.tool].watches))
        if due is None or run.plan.steps[due.tool].asks_model:
            block = gate.compare(freshness, snapshot)
            break
        if not (yield from (reading.look_up if due.mode == "lookup" else reading.validate)(run, due)):
            return None
        redo.discard(due.tool)
        reread.append(due.tool)
        run.read_clock()
    if block:
        run.record([block])
    return None if block or budgets.overdue(run) else reread


def _perform(run: Run, consent: Consent, reread: list[str]) -> Work[None]:
    snapshot, step = consent.snapshot, run.plan.steps[consent.snapshot.tool]
    if exhausted := budgets.exceeded(run.plan, run.case, spend=snapshot.cost):
        raise Halt(exhausted)
    function = run.adapter.bind_effect(run, snapshot)
    draws, request = affordable(run, "spend", snapshot.cost), consent.request and consent.request.id
    claimed = leased(run, Kind.EFFECT_CLAIMED, step.name, draws, request=request, reread=reread)
    claimed.content = gate.content_of(snapshot)
    claim = Claim(run.case.seq + 1, snapshot, run.now, draws)
    if not actions.terms(step).transactional:
        yield from call_recorded(run, claimed, function, step.timeout, partial(_sent, claim))
        return
    observed = run.services.observer.tool(run, step.name, function)
    try:
        with run.transaction(claimed) as connection:
            reply = called(partial(_within_savepoint, run, observed, connection), Usage())
            if reply.error is not None and not isinstance(reply.error, Changed | NotPerformed):
                reply = replace(reply, error=NotPerformed(reply.trouble))  # It was rolled back, so there is no doubt.
            lease = run.case.workflow.lease
            assert lease is not None
            run.record(charged(_sent(claim, run, lease, reply), reply))
    except Overdrawn:
        return


def _within_savepoint(run: Run, function: Any, connection: Any) -> Any:
    with run.services.ledger.database.savepoint(connection):
        return function(transaction=connection)


def _settle(run: Run, claim: Claim, *, reconcile: bool) -> Work[None]:
    step = run.plan.steps[claim.snapshot.tool]
    try:
        function = run.adapter.bind_effect(run, claim.snapshot, reconcile=reconcile)
    except DomainError as error:
        function = partial(_raise, error)  # It counts as an attempt, so that in the end a person is asked.
    began = leased(run, Kind.RECONCILING if reconcile else Kind.EFFECT_RESENT, step.name, [], claim=claim.seq)
    outcome = partial(_reconciled, claim, _too_early_until(run, claim)) if reconcile else partial(_sent, claim)
    yield from call_recorded(run, began, function, step.timeout, outcome)


def _too_early_until(run: Run, claim: Claim) -> int | None:
    """A no from `reconcile` counts by when it was asked for, not by when it came back."""
    settles_at = settlement.settles_at(run.plan, run, claim)
    return settles_at if settles_at > run.now else None


def _raise(error: Exception) -> None:
    raise error


def _sent(claim: Claim, run: Run, lease: Lease, reply: Reply) -> list[NewEvent]:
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


def _reconciled(claim: Claim, wait_until: int | None, run: Run, lease: Lease, reply: Reply) -> list[NewEvent]:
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
