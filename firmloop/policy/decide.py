"""The next Decision for a case. Leases, consent, settlement and budgets come before what any Adapter says."""

from typing import Protocol

from firmloop.cases.errors import DomainError
from firmloop.cases.events.effects import CompensationOffered, CompensationSkipped
from firmloop.cases.sessions import Status
from firmloop.cases.state.requests import Consent
from firmloop.cases.time import in_words
from firmloop.policy import (
    actions,
    budgets,
    children,
    failed_outcomes,
    meanwhile,
    messages,
    missing_values,
    picks,
    settlement,
    verification,
    waits,
)
from firmloop.policy.context import CaseContext, adapter_errors, read_json
from firmloop.policy.dead_ends import explain_dead_end
from firmloop.policy.decisions import Ask, CallTool, Complete, Decision, Fail, Next, RequestApproval, Wait
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import CHOOSER, COMPLETE, Plan

MAX_MISMATCHES = 3
MAX_CRASHES = 5


class Policy(Protocol):
    """The pure part of an Adapter."""

    @property
    def plan(self) -> Plan: ...

    def decide(self, context: CaseContext, /) -> Next:
        """Say what comes next. The same recorded case must always get the same answer."""


def decide(policy: Policy, context: CaseContext) -> Next:
    return meanwhile.before_stopping(policy.plan, context, _decide(policy, context))


def _decide(policy: Policy, context: CaseContext) -> Next:
    plan, workflow = policy.plan, context.case.workflow
    if workflow.lease:
        return Wait()
    if workflow.request:
        return CallTool(workflow.request.subject, "recheck") if workflow.request.needs_recheck else Wait()
    if workflow.claim:
        return settlement.next_step(plan, context, workflow.claim)
    if workflow.set_aside and not workflow.consent:
        return meanwhile.resume(plan, context, workflow.set_aside)
    if workflow.late_successes:
        return settlement.late_success(plan, context)
    if workflow.contradiction:
        return Fail("contradiction", read_json(context, workflow.contradiction))
    if workflow.completed or workflow.erased:
        return Complete()
    if workflow.status == Status.REJECTED:  # It has ended, whatever newer code would allow.
        return Fail("stuck", read_json(context, workflow.reason), rejected=True)
    try:
        failed = failed_outcomes.after_last_attempt(plan, context) if workflow.failures else None
        closed = failed or messages.deferred_withdrawals(context)
        decision = closed or _stop_after_failures(plan, context) or _next_step(policy, context)
    except DomainError as error:
        return Fail("rule", str(error))
    return decision if isinstance(decision, list) else budgets.within(plan, context, decision)


def _stop_after_failures(plan: Plan, context: CaseContext) -> Decision | None:
    workflow = context.case.workflow
    if workflow.crashes >= MAX_CRASHES:
        return Fail("crashes", f"The worker died {workflow.crashes} times in a row while running this case.")
    if workflow.expired_signal:
        return waits.after_expiry(workflow.expired_signal)
    if workflow.mismatches >= MAX_MISMATCHES:
        return Fail(
            "mismatch", f"{read_json(context, workflow.mismatch)} That is {workflow.mismatches} times in a row."
        )
    for tool, failure in workflow.failures.items():
        if workflow.consent and tool in plan.steps and plan.steps[tool].kind == "say":
            continue  # A reply that fails must not hold up what was approved.
        if failure.retry_at is None and failure.count == 0:
            return Fail("stuck", read_json(context, failure.error))
        if failure.retry_at is None and tool != CHOOSER:
            return Fail("tool", f"{tool} failed: {read_json(context, failure.error)}")
        if failure.retry_at is not None and context.now < failure.retry_at:
            when = in_words(failure.retry_at)
            return Wait(
                f"{tool} failed and is tried again at {when}: {read_json(context, failure.error)}", failure.retry_at
            )
    return None


def _next_step(policy: Policy, context: CaseContext) -> Next:
    workflow = context.case.workflow
    if workflow.children and (result := workflow.unfinished_children):
        return children.wait_for(result, workflow.children[result])
    if workflow.consent:
        return _after_approval(policy, context, workflow.consent)
    if workflow.cancelled:
        return _wind_up(Freshness(policy.plan, context))
    decision = verification.verified(policy.plan, context, ask_policy(policy, context))
    if isinstance(decision, list) or (allowed := allowed_by(decision)) is None:
        return decision
    if workflow.proposal:
        return [picks.checked(context, allowed)]
    if decision == CallTool(CHOOSER, "choose", allowed) and picks.has_given_up(context.case):
        return failed_outcomes.instead_of_choice(policy.plan, context) or Ask(
            "choose", CHOOSER, allowed, allowed=allowed
        )
    return decision


def ask_policy(policy: Policy, context: CaseContext) -> Next:
    with adapter_errors("The Adapter's decide"):
        return policy.decide(context)


def _after_approval(policy: Policy, context: CaseContext, consent: Consent) -> Decision:
    """An Adapter may put an approved effect off until a time. If it has changed its mind, the gate records that."""
    if first := waits.before_gate(policy.plan, context, consent):
        return first
    decision = None if context.case.workflow.cancelled else ask_policy(policy, context)
    if isinstance(decision, Wait) and decision.until is not None:
        return verification.checked_wait(policy.plan, context, decision)
    return CallTool(consent.snapshot.tool, "effect")


def still_allows(policy: Policy, context: CaseContext, tool: str) -> bool:
    """Whether an effect that has its approval may run now, by the Adapter's rule and by the Loop's."""
    freshness = Freshness(policy.plan, context)
    if context.case.workflow.cancelled:
        return actions.may_run(freshness, policy.plan.steps[tool])
    decision = ask_policy(policy, context)
    is_option = isinstance(decision, CallTool) and decision.mode == "choose" and tool in decision.given
    is_wanted = is_option or decision in (CallTool(tool, "effect"), RequestApproval(tool))
    return is_wanted and verification.check_effect(freshness, policy.plan.steps[tool]) is None


def allowed_by(decision: Decision) -> tuple[str, ...] | None:
    """The actions that a Decision allows. None for a lookup, validation or repair, which come before any choice."""
    match decision:
        case CallTool(mode="lookup" | "validate" | "repair") | Ask(purpose="correct"):
            return None
        case CallTool(mode="choose") | Ask(purpose="choose"):
            return decision.given
        case Wait() | Fail():
            return ()
    return decision.allowed or (decision.decided.subject or COMPLETE,)


def _wind_up(freshness: Freshness) -> Next:
    workflow = freshness.case.workflow
    if workflow.compensating is None:
        if not workflow.compensable:
            return Complete()
        last = workflow.compensable[-1]
        return [CompensationOffered(tool=last.snapshot.tool, effect=last.seq)]
    if ask := missing_values.needed_to_compensate(freshness):
        return ask
    wanted = actions.wanted(freshness)
    if due := freshness.next_due_check(wanted):
        return due
    steps = actions.candidates(freshness)
    if not steps or not freshness.permits(steps[0]):
        return [CompensationSkipped(effect=workflow.compensating.seq)]
    if actions.is_allowed(freshness, steps[0]):
        return RequestApproval(steps[0].name)
    if signals := waits.needed_signals(freshness):
        return waits.with_deadlines(freshness.plan, freshness.context, Wait(signals=signals))
    return Fail("stuck", explain_dead_end(freshness, wanted))
