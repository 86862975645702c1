"""How a call ended: success, failure or doubt, and how a doubt about an effect is settled."""

from dataclasses import replace
from datetime import timedelta

from firmloop.cases.budgets import Retry
from firmloop.cases.effect_states import EffectState, effect_state
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.calls import ToolFailed
from firmloop.cases.events.effects import (
    ClaimRestored,
    Contradicted,
    EffectFailed,
    EffectResent,
    EffectSucceeded,
    EffectUnknown,
    LateAnswer,
    StillUnknown,
)
from firmloop.cases.hashing import Ref
from firmloop.cases.people import normalize_name
from firmloop.cases.sessions import Awaited
from firmloop.cases.state.calls import Claim, Draw, Lease, Terms
from firmloop.cases.state.requests import Snapshot
from firmloop.cases.time import Instant, backoff, span
from firmloop.cases.values import storable
from firmloop.policy import requests, versions
from firmloop.policy.context import CaseContext, put_json
from firmloop.policy.decisions import Ask, CallTool, Decision, Wait
from firmloop.policy.plan import Plan, Step

_LONGEST_BACKOFF = timedelta(hours=1)
_LONGEST_WAIT_FOR_A_WORKER = timedelta(minutes=10)


def _retry(plan: Plan, tool: str) -> Retry:
    return plan.steps[tool].retry if tool in plan.steps else Retry()


def _backoff(retry: Retry, failures: int) -> int:
    return backoff(retry.backoff, failures, max(retry.backoff, _LONGEST_BACKOFF))


def new_claim(plan: Plan, context: CaseContext, snapshot: Snapshot, draws: list[Draw]) -> Claim:
    """Make the Claim for an effect whose `EffectClaimed` is the next event."""
    return Claim(context.case.seq + 1, snapshot, context.now, draws, terms=_declared_terms(plan.steps[snapshot.tool]))


def _declared_terms(step: Step | None) -> Terms:
    if step is None or (effect := step.effect) is None:
        return Terms()
    window = span(effect.idempotent) if effect.idempotent else 0
    return Terms(
        "key" in step.reads.supplied,
        effect.reconciles,
        span(effect.settle),
        window,
        effect.confirmed_by and normalize_name(effect.confirmed_by),
    )


def confirmer(plan: Plan, claim: Claim) -> str:
    """Return the role that is expected to confirm an effect."""
    declared = _declared_terms(plan.steps.get(claim.snapshot.tool)).confirmed_by
    return (claim.terms and claim.terms.confirmed_by) or declared or plan.operators


def terms_for(plan: Plan, claim: Claim) -> Terms:
    """Return how a doubt may be settled: only as both the code that sent the call and today's code allow."""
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
) -> ToolFailed:
    """Make the event for an attempt that certainly changed nothing. `wait` overrides the retry schedule's."""
    retry, earlier = _retry(plan, tool), context.case.workflow.failures.get(tool)
    attempt, retry_at = earlier.count + 1 if earlier else 1, None
    if again and attempt < retry.attempts:
        pause = _backoff(retry, attempt) if wait is None else span(wait)
        retry_at = context.now + max(pause, span(at_least))
    return ToolFailed(tool=tool, attempt=attempt, retry_at=retry_at, error=put_json(context, storable(error)))


def not_performed(
    plan: Plan,
    context: CaseContext,
    claim: Claim,
    error: str,
    *,
    again: bool,
    wait: timedelta | None = None,
    at_least: timedelta = timedelta(0),
) -> EffectFailed:
    failed = failure(plan, context, claim.snapshot.tool, error, again=again, wait=wait, at_least=at_least)
    # A cancelled case has nothing left to retry, so it need not wait before it ends.
    may_end = context.case.workflow.cancelled and not context.case.workflow.compensating
    return EffectFailed(
        tool=failed.tool,
        attempt=failed.attempt,
        error=failed.error,
        retry_at=context.now if may_end else failed.retry_at,
        refused=not again,
        claim=claim.seq,
        decision=claim.seq,
    )


def succeeded(
    plan: Plan,
    context: CaseContext,
    claim: Claim,
    value: Ref,
    *,
    unstored: Ref | None = None,
    reconciled: bool = False,
    resolved: bool = False,
    confirmed: bool = False,
    late: bool = False,
) -> list[CaseEvent]:
    """Make the events for an effect that happened: its success, and the closing of the versions that it used."""
    case, snapshot = context.case, claim.snapshot
    earlier, step = case.domain.results.get(snapshot.result), plan.steps.get(snapshot.tool)
    rests_on = {name: number for name, (number, _) in snapshot.results.items()}
    done = EffectSucceeded(
        tool=snapshot.tool,
        claim=claim.seq,
        result=snapshot.result,
        version=earlier.number + 1 if earlier else 1,
        value=value,
        key=snapshot.key,
        rests_on=rests_on,
        unstored=unstored,
        compensable=plan.compensation_for(snapshot.result) is not None,
        compensation=bool(step and step.effect and step.effect.compensates),
        reconciled=reconciled,
        resolved=resolved,
        confirmed=confirmed,
        late=late,
        decision=claim.seq,
    )
    # After a late answer, a newer version may have replaced the one that was used.
    used = [name for name in snapshot.uses if case.basis([name]) == {name: rests_on[name]}]
    return [done, *versions.close(case, used, "done", None, snapshot.tool)]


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
    abandoned: bool = False,
) -> CaseEvent:
    """Make the event for a send, or an attempt to reconcile, that ended without a certain outcome.

    `at_once` skips the backoff, and `at_least` is the wait that the receiver asked for. `hopeless` rules out a resend.
    `running_until` is given for a call that timed out and goes on running, and `abandoned` for one that was cancelled.
    """
    claim = context.case.workflow.claim
    assert claim is not None
    retry = _retry(plan, lease.tool)
    reason = put_json(context, storable(error))

    def next_at(backoff: int) -> Instant | None:
        wait = max(0 if at_once else backoff, span(at_least))
        return context.now + wait if wait else None

    if effect_state(context.case.workflow) is EffectState.RECONCILING:
        return StillUnknown(
            tool=lease.tool,
            claim=claim.seq,
            error=reason,
            next_at=next_at(_backoff(retry, claim.reconcile_errors + 1)),
            reconcile_failed=True,
            call=lease.seq,
            decision=claim.seq,
        )
    return EffectUnknown(
        tool=lease.tool,
        claim=claim.seq,
        error=reason,
        next_at=next_at(0 if _may_reconcile(plan, claim) else _backoff(retry, claim.sends)),
        running_until=running_until,
        abandoned=abandoned,
        resend_is_hopeless=hopeless,
        call=lease.seq,
        decision=claim.seq,
    )


def settles_at(plan: Plan, context: CaseContext, claim: Claim) -> Instant:
    """From when `reconcile` is believed if it finds nothing: before that, the first call may still land."""
    # A timed-out call may have only just ended, or an outage of the store may have held its heartbeat up.
    after_last_heartbeat = context.running_until + terms_for(plan, claim).settle
    return max(_settle_ends(plan, claim), context.leased_until, after_last_heartbeat)


def _settle_ends(plan: Plan, claim: Claim) -> Instant:
    assert claim.doubted_at is not None
    return max(claim.doubted_at + terms_for(plan, claim).settle, claim.running_until or 0)


def not_found_yet(plan: Plan, context: CaseContext, lease: Lease, error: str, believed_from: Instant) -> StillUnknown:
    """Make the event for a no from `reconcile` that came too early. If the call does not end, a person is asked."""
    claim = context.case.workflow.claim
    assert claim is not None
    settle_ends = _settle_ends(plan, claim)
    # A call that has not timed out gets a while longer to answer for itself.
    give_up_at = settle_ends + (0 if claim.running_until or claim.abandoned else span(_LONGEST_WAIT_FOR_A_WORKER))
    needs_person = (claim.abandoned or context.leased_until > context.now) and context.now >= give_up_at
    return StillUnknown(
        tool=lease.tool,
        claim=claim.seq,
        error=put_json(context, storable(f"Not found yet, but the call may still land: {error}")),
        next_at=None if needs_person else believed_from,
        needs_person=needs_person,
        call=lease.seq,
        decision=claim.seq,
    )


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
    if claim.pending_until is not None:
        awaited = Awaited("confirmation", tool, confirmer(plan, claim), claim.pending_until)
        reason = f"{tool} was accepted, and waits for the role {awaited.role!r} to confirm it."
        return Wait(reason, claim.pending_until, awaited=(awaited,))
    if claim.needs_person:
        return Ask("resolve", tool)
    if _may_reconcile(plan, claim):
        call = CallTool(tool, "reconcile")
    elif _may_resend(plan, context, claim, at):
        call = CallTool(tool, "resend")
    else:
        return Ask("resolve", tool)
    return call if at == context.now else Wait(f"The outcome of {tool} is unknown, and is being settled.", at)


def late(
    plan: Plan, context: CaseContext, claim: Claim, value: Ref | None, error: str, unstored: Ref | None = None
) -> list[CaseEvent]:
    """Make the events for the answer of a send that was given up on. `value` is None if it did nothing."""
    workflow, tool = context.case.workflow, claim.snapshot.tool
    note = LateAnswer(
        tool=tool,
        claim=claim.seq,
        performed=bool(value),
        value=value,
        unstored=unstored,
        error=None if value else put_json(context, storable(error)),
        decision=claim.seq,
    )
    if value is None and any(event.claim == claim.seq for event in context.events(EffectResent, since=claim.seq)):
        return [note]  # It speaks only for its own attempt.
    if workflow.claim is not None and workflow.claim.seq == claim.seq:
        closed = requests.withdraw(context, "The effect's own answer arrived.")
        if value:
            return [note, *closed, *succeeded(plan, context, workflow.claim, value, late=True)]
        return [note, *closed, not_performed(plan, context, workflow.claim, error, again=True)]
    return [note, *contradiction(plan, context, claim, value, "A late answer")]


def contradiction(plan: Plan, context: CaseContext, claim: Claim, value: Ref | None, source: str) -> list[CaseEvent]:
    """Make the events for news of a settled attempt. There are none if it agrees. `value` is None if it did nothing."""
    workflow, tool, key = context.case.workflow, claim.snapshot.tool, claim.snapshot.key
    if workflow.set_aside and workflow.set_aside.claim.seq == claim.seq:
        return []  # It is not settled yet. The news is read when it is taken up again.
    later = context.events(EffectSucceeded, since=claim.seq)
    if any(event.claim == claim.seq for event in later) == bool(value) or workflow.erased:
        return []
    said, settled = ("was", "not performed") if value else ("was not", "performed")
    reason = f"{source} says that {tool} {said} performed, but it had been settled as {settled}."
    contradicted = Contradicted(tool=tool, reason=put_json(context, reason), decision=claim.seq)
    if value and workflow.claim is not None and workflow.claim.snapshot.key == key:
        # The attempt that replaced it is for the very same effect, which is now known to have happened.
        success = succeeded(plan, context, workflow.claim, value, late=True)
        return [*requests.withdraw(context, reason), contradicted, *success]
    if value and not any(event.key == key for event in later):
        contradicted = replace(contradicted, claim=claim, value=value)
    return [*([] if workflow.claim else requests.withdraw(context, reason)), contradicted]


def late_success(plan: Plan, context: CaseContext) -> list[CaseEvent]:
    """Make the events for an effect that happened after it was settled as failed. Without them a retry repeats it."""
    claim, value = context.case.workflow.late_successes[0]
    draws = [replace(draw, limit=None) for draw in claim.draws]
    restored = ClaimRestored(tool=claim.snapshot.tool, draws=draws, decision=claim.seq)
    return [restored, *succeeded(plan, context, claim, value, late=True)]
