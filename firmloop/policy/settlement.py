"""How a call ended: success, failure or doubt, and how a doubt about an effect is settled."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from firmloop.cases.budgets import Retry
from firmloop.cases.events import Kind, NewEvent, Ref
from firmloop.cases.serialization import as_data
from firmloop.cases.sessions import Claim, Consent, Draw, Lease, Terms
from firmloop.cases.time import Instant, backoff, span
from firmloop.cases.values import storable
from firmloop.policy import closing, gate
from firmloop.policy.context import CaseContext, put_json
from firmloop.policy.decisions import Ask, CallTool, Decision, Wait
from firmloop.policy.plan import Plan, Step

_LONGEST_BACKOFF = timedelta(hours=1)
_LONGEST_WAIT_FOR_A_WORKER = timedelta(minutes=10)


def _retry(plan: Plan, tool: str) -> Retry:
    return plan.steps[tool].retry if tool in plan.steps else Retry()


def _backoff(retry: Retry, failures: int) -> int:
    return backoff(retry.backoff, failures, max(retry.backoff, _LONGEST_BACKOFF))


def new_claim(
    plan: Plan, context: CaseContext, consent: Consent, lease: NewEvent, draws: list[Draw]
) -> tuple[NewEvent, Claim]:
    """The event to commit just before an effect is sent, and its Claim. `lease` is that event with its lease alone."""
    snapshot = consent.snapshot
    terms = _declared_terms(plan.steps[snapshot.tool])
    data = {**lease.data, "request": consent.request and consent.request.id, "terms": as_data(terms)}
    claim = Claim(context.case.seq + 1, snapshot, context.now, draws, terms=terms)
    return replace(lease, data=data, content=gate.content_of(snapshot)), claim


def _declared_terms(step: Step | None) -> Terms:
    if step is None or (effect := step.effect) is None:
        return Terms()
    window = span(effect.idempotent) if effect.idempotent else 0
    return Terms("key" in step.reads.supplied, effect.reconciles, span(effect.settle), window)


def terms_for(plan: Plan, claim: Claim) -> Terms:
    """How a doubt may be settled: by no more than both the code that sent the call and today's code allow."""
    today, then = _declared_terms(plan.steps.get(claim.snapshot.tool)), claim.terms
    if then is None:  # Format 1 recorded only the domain's version, so that is all there is to tell a change by.
        return today if claim.snapshot.policy == plan.version else Terms()
    if then.keyed != today.keyed:  # The receiver would not know a resend, or a search, for the same call.
        return Terms()
    reconciles, window = then.reconciles and today.reconciles, min(then.idempotent, today.idempotent)
    return Terms(then.keyed, reconciles, max(then.settle, today.settle), window)


def failure(
    plan: Plan,
    context: CaseContext,
    tool: str,
    error: str,
    *,
    again: bool = True,
    wait: timedelta | None = None,
    at_least: timedelta = timedelta(0),
) -> NewEvent:
    """An attempt that certainly changed nothing. `wait` overrides the schedule's."""
    retry, earlier = _retry(plan, tool), context.case.workflow.failures.get(tool)
    data: dict[str, Any] = {"tool": tool, "attempt": earlier.count + 1 if earlier else 1}
    if again and data["attempt"] < retry.attempts:
        pause = _backoff(retry, data["attempt"]) if wait is None else span(wait)
        data["retry_at"] = context.now + max(pause, span(at_least))
    return NewEvent(Kind.TOOL_FAILED, data, {"error": put_json(context, storable(error))})


def not_performed(
    plan: Plan,
    context: CaseContext,
    claim: Claim,
    error: str,
    *,
    again: bool,
    wait: timedelta | None = None,
    at_least: timedelta = timedelta(0),
) -> NewEvent:
    event = failure(plan, context, claim.snapshot.tool, error, again=again, wait=wait, at_least=at_least)
    if context.case.workflow.cancelled and not context.case.workflow.compensating:
        event.data["retry_at"] = context.now  # Nothing is left to retry, so the case may end.
    return NewEvent(Kind.EFFECT_FAILED, {**event.data, "claim": claim.seq}, event.content, decision=claim.seq)


def succeeded(plan: Plan, context: CaseContext, claim: Claim, value: Ref, **noted: Any) -> list[NewEvent]:
    case, snapshot = context.case, claim.snapshot
    earlier, step = case.domain.results.get(snapshot.result), plan.steps.get(snapshot.tool)
    rests_on = {name: number for name, (number, _) in snapshot.results.items()}
    data = {"tool": snapshot.tool, "result": snapshot.result, "version": earlier.number + 1 if earlier else 1}
    data |= {"claim": claim.seq, "rests_on": rests_on, **noted}
    if plan.compensation_for(snapshot.result):
        data["compensable"] = True
    if step and step.effect and step.effect.compensates:
        data["compensation"] = True
    # After a late answer, a newer version may stand where the used one did.
    used = [name for name in snapshot.uses if case.basis([name]) == {name: rests_on[name]}]
    done = NewEvent(Kind.EFFECT_SUCCEEDED, data, {"value": value, "key": snapshot.key}, decision=claim.seq)
    return [done, *closing.close(case, used, "done", None, snapshot.tool)]


def doubt(
    plan: Plan,
    context: CaseContext,
    lease: Lease,
    error: str,
    *,
    at_once: bool = False,
    at_least: timedelta = timedelta(0),
    hopeless: bool = False,
    running_until: Instant | None = None,
) -> NewEvent:
    """A send, or an attempt to reconcile, that ended without a certain outcome.

    `at_once` skips the backoff, and `at_least` is the wait that the receiver asked for. `hopeless` rules out a resend.
    `running_until` is given for a call that timed out and goes on running.
    """
    claim = context.case.workflow.claim
    assert claim is not None
    retry = _retry(plan, lease.tool)
    data: dict[str, Any] = {"tool": lease.tool, "claim": claim.seq, "call": lease.seq}
    if lease.kind == Kind.RECONCILING:
        kind, wait = Kind.STILL_UNKNOWN, _backoff(retry, claim.reconcile_errors + 1)
        data["reconcile_failed"] = True
    else:
        kind, wait = Kind.EFFECT_UNKNOWN, 0 if _may_reconcile(plan, claim) else _backoff(retry, claim.sends)
        if hopeless:
            data["resend_is_hopeless"] = True
        if running_until is not None:
            data["running_until"] = running_until
    if wait := max(0 if at_once else wait, span(at_least)):
        data["next_at"] = context.now + wait
    return NewEvent(kind, data, {"error": put_json(context, storable(error))}, decision=claim.seq)


def settles_at(plan: Plan, context: CaseContext, claim: Claim) -> Instant:
    """From when `reconcile` is believed if it finds nothing: before that, the first call may still land."""
    return max(_settle_ends(plan, claim), context.leased_until)


def _settle_ends(plan: Plan, claim: Claim) -> Instant:
    assert claim.doubted_at is not None
    return max(claim.doubted_at + terms_for(plan, claim).settle, claim.running_until or 0)


def not_found_yet(plan: Plan, context: CaseContext, lease: Lease, error: str, believed_from: Instant) -> NewEvent:
    """A no from `reconcile` that came too early. It is asked again, unless a call that does not end is the reason."""
    claim = context.case.workflow.claim
    assert claim is not None
    data: dict[str, Any] = {"tool": lease.tool, "claim": claim.seq, "call": lease.seq}
    settle_ends = _settle_ends(plan, claim)
    # A call that has not timed out gets a while longer to answer for itself.
    give_up_at = settle_ends + (0 if claim.running_until else span(_LONGEST_WAIT_FOR_A_WORKER))
    if believed_from > settle_ends and context.now >= give_up_at:
        data["needs_person"] = True
    else:
        data["next_at"] = believed_from
    reason = put_json(context, storable(f"Not found yet, but the call may still land: {error}"))
    return NewEvent(Kind.STILL_UNKNOWN, data, {"error": reason}, decision=claim.seq)


def _may_reconcile(plan: Plan, claim: Claim) -> bool:
    return terms_for(plan, claim).reconciles and claim.reconcile_errors < _retry(plan, claim.snapshot.tool).attempts


def _may_resend(plan: Plan, context: CaseContext, claim: Claim, at: Instant) -> bool:
    workflow, window = context.case.workflow, terms_for(plan, claim).idempotent
    return (
        window > 0
        and at < claim.at + window
        and claim.sends < _retry(plan, claim.snapshot.tool).attempts
        and not claim.resend_is_hopeless
        and (not workflow.cancelled or workflow.compensating is not None)
    )


def next_step(plan: Plan, context: CaseContext, claim: Claim) -> Decision:
    tool, at = claim.snapshot.tool, max(context.now, claim.next_at or 0)
    if claim.needs_person:
        return Ask("resolve", tool)
    if _may_reconcile(plan, claim):
        call = CallTool(tool, "reconcile")
    elif _may_resend(plan, context, claim, at):
        call = CallTool(tool, "resend")
    else:
        return Ask("resolve", tool)
    return call if at == context.now else Wait(f"The outcome of {tool} is unknown, and is being settled.", at)


def late(plan: Plan, context: CaseContext, claim: Claim, value: Ref | None, error: str) -> list[NewEvent]:
    """An answer from a send that was given up on: a value, or None if it did nothing."""
    workflow, tool = context.case.workflow, claim.snapshot.tool
    content = {"value": value} if value else {"error": put_json(context, storable(error))}
    note = NewEvent(
        Kind.LATE_ANSWER, {"tool": tool, "claim": claim.seq, "performed": bool(value)}, content, decision=claim.seq
    )
    sends = context.entries([Kind.EFFECT_RESENT, Kind.EFFECT_SUCCEEDED, Kind.EFFECT_FAILED], claim.seq)
    kinds = {entry.kind for entry in sends if entry.data["claim"] == claim.seq}
    if value is None and Kind.EFFECT_RESENT in kinds:
        return [note]  # It speaks only for its own attempt.
    if workflow.claim is not None and workflow.claim.seq == claim.seq:
        closed = closing.withdraw(context, "The effect's own answer arrived.")
        if value:
            return [note, *closed, *succeeded(plan, context, workflow.claim, value, late=True)]
        return [note, *closed, not_performed(plan, context, workflow.claim, error, again=True)]
    if (Kind.EFFECT_SUCCEEDED in kinds) == bool(value) or workflow.erased:
        return [note]
    said, settled = ("was", "not performed") if value else ("was not", "performed")
    reason = f"A late answer says that {tool} {said} performed, but it had been settled as {settled}."
    blocked = NewEvent(Kind.CONTRADICTED, {"tool": tool}, {"reason": put_json(context, reason)}, decision=claim.seq)
    again = any(entry.kind == Kind.EFFECT_SUCCEEDED and entry.content["key"] == claim.snapshot.key for entry in sends)
    if value and workflow.claim is not None and workflow.claim.snapshot.key == claim.snapshot.key:
        # The attempt that replaced it is for the very same effect, which is now known to have happened.
        return [
            note,
            *closing.withdraw(context, reason),
            blocked,
            *succeeded(plan, context, workflow.claim, value, late=True),
        ]
    if value and not again:
        blocked.data["claim"], blocked.content["value"] = as_data(claim), value
    return [note, *([] if workflow.claim else closing.withdraw(context, reason)), blocked]


def book(plan: Plan, context: CaseContext) -> list[NewEvent]:
    """Put an effect that happened after all on the books: otherwise a retry would do it again."""
    claim, value = context.case.workflow.unbooked[0]
    data = {"tool": claim.snapshot.tool, "draws": [as_data(replace(draw, limit=None)) for draw in claim.draws]}
    return [NewEvent(Kind.CLAIM_RESTORED, data, decision=claim.seq), *succeeded(plan, context, claim, value, late=True)]
