"""The Policy: from a case's facts to its next Decision."""

from firmloop.cases.errors import DomainError
from firmloop.cases.events import Kind, NewEvent
from firmloop.cases.sessions import Status
from firmloop.cases.time import moment
from firmloop.policy import actions, budgets, closing, rejections, settlement
from firmloop.policy.context import CaseContext, put_json, read_json
from firmloop.policy.decisions import Ask, CallTool, Complete, Decision, Fail, RequestApproval, Wait
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import CHOOSER, COMPLETE, Plan
from firmloop.policy.stuck import why_stuck

MOST_MISMATCHES = 3
MOST_REFUSED_PICKS = 3
MOST_CRASHES = 5

Next = Decision | list[NewEvent]
"""A Decision, or facts that follow from the recorded ones and must be recorded before there can be one."""


def decide(plan: Plan, context: CaseContext) -> Next:
    workflow = context.case.workflow
    if workflow.lease or workflow.request:
        return Wait()
    if workflow.claim:
        return settlement.next_step(plan, context, workflow.claim)
    if workflow.unbooked:
        return settlement.book(plan, context)
    if workflow.contradiction:
        return Fail("contradiction", read_json(context, workflow.contradiction))
    if workflow.completed or workflow.erased:
        return Complete()
    if workflow.status == Status.REJECTED:  # It has ended, whatever newer code would allow.
        return Fail("stuck", read_json(context, workflow.reason), rejected=True)
    try:
        decision = _held_up(context) or _go_on(Freshness(plan, context))
    except DomainError as error:
        return Fail("rule", str(error))
    return decision if isinstance(decision, list) else budgets.within(plan, context, decision)


def _held_up(context: CaseContext) -> Decision | None:
    workflow = context.case.workflow
    if workflow.crashes >= MOST_CRASHES:
        return Fail("crashes", f"The worker died {workflow.crashes} times in a row while running this case.")
    if workflow.mismatches >= MOST_MISMATCHES:
        return Fail(
            "mismatch", f"{read_json(context, workflow.mismatch)} That is {workflow.mismatches} times in a row."
        )
    for tool, failure in workflow.failures.items():
        if failure.retry_at is None and failure.count == 0:
            return Fail("stuck", read_json(context, failure.error))
        if failure.retry_at is None and tool != CHOOSER:
            return Fail("tool", f"{tool} failed: {read_json(context, failure.error)}")
        if failure.retry_at is not None and context.now < failure.retry_at:
            when = f"{moment(failure.retry_at):%Y-%m-%d %H:%M:%S} UTC"
            return Wait(
                f"{tool} failed and is tried again at {when}: {read_json(context, failure.error)}", failure.retry_at
            )
    return None


def _go_on(freshness: Freshness) -> Next:
    workflow = freshness.case.workflow
    if workflow.consent:
        return CallTool(workflow.consent.snapshot.tool, "effect")
    if workflow.cancelled:
        return _wind_up(freshness)
    wanted = actions.wanted(freshness)
    return (
        closing.denials(freshness, wanted)
        or freshness.next_due_check(wanted)
        or closing.acceptances(freshness)
        or _revise(freshness)
        or _mend(freshness, wanted)
        or closing.repeated_rejections(freshness)
        or _choose(freshness, actions.allowed(freshness))
        or _idle(freshness, wanted)
    )


def _wind_up(freshness: Freshness) -> Next:
    workflow = freshness.case.workflow
    if workflow.compensating is None:
        if not workflow.compensable:
            return Complete()
        last = workflow.compensable[-1]
        return [NewEvent(Kind.COMPENSATION_OFFERED, {"tool": last.snapshot.tool, "effect": last.seq})]
    wanted = actions.wanted(freshness)
    if due := freshness.next_due_check(wanted):
        return due
    steps = actions.candidates(freshness)
    if not steps or not freshness.permits(steps[0]):
        return [NewEvent(Kind.COMPENSATION_SKIPPED, {"effect": workflow.compensating.seq})]
    if actions.is_allowed(freshness, steps[0]):
        return RequestApproval(steps[0].name)
    return Fail("stuck", why_stuck(freshness, wanted))


def _revise(freshness: Freshness) -> Decision | None:
    for name, version in freshness.case.domain.results.items():
        if version.revision is not None:
            for step in sorted(freshness.plan.of("generate", name), key=lambda step: step.name != version.tool):
                if (given := actions.inputs(freshness, step)) is not None:
                    return CallTool(step.name, "generate", given)
    return None


def _needs_mending(freshness: Freshness, name: str) -> bool:
    version = freshness.case.version(name)
    if version is None or not version.is_open or not freshness.is_current(name):
        return False
    return version.feedback is not None or freshness.has_problems(name)


def _mend(freshness: Freshness, wanted: list[str]) -> Decision | None:
    broken = [name for name in wanted if _needs_mending(freshness, name)]
    if not broken:
        return None
    # What the others derive from goes first: mending it makes them stale anyway.
    name = min(broken, key=lambda name: len(freshness.plan.upstream.get(name, ())))
    version = freshness.case.domain.results[name]
    if version.writer is None and "ask" not in freshness.fixes(name):
        for step in freshness.plan.of("repair", name):
            given = freshness.inputs(step.reads, freshness.is_current)
            if (
                given is not None
                and version.repairs < step.attempts
                and freshness.holds(step.when, freshness.is_current)
            ):
                return CallTool(step.name, "repair", given)
    return Ask("correct", name)


def _choose(freshness: Freshness, allowed: list[str]) -> Next | None:
    context, workflow = freshness.context, freshness.case.workflow
    if workflow.proposal:
        return [_filter(context, read_json(context, workflow.proposal), allowed)]
    if not allowed:
        return None
    name = workflow.pick if workflow.pick in allowed else allowed[0] if len(allowed) == 1 else None
    if name is None:
        gave_up = CHOOSER in workflow.failures and workflow.failures[CHOOSER].retry_at is None
        if gave_up or workflow.refused_picks >= MOST_REFUSED_PICKS:
            return Ask("choose", CHOOSER, tuple(allowed))
        return CallTool(CHOOSER, "choose", tuple(allowed))
    if name == COMPLETE:
        return Complete()
    step = freshness.plan.steps[name]
    if step.effect:
        return RequestApproval(name)
    given = actions.inputs(freshness, step) or ()
    return Ask("ask", name, given) if step.kind == "ask" else CallTool(name, step.kind, given)


def _filter(context: CaseContext, proposal: dict[str, str], allowed: list[str]) -> NewEvent:
    if proposal["action"] in allowed:
        content = {"intent": put_json(context, proposal["intent"])} if proposal.get("intent") else {}
        return NewEvent(Kind.CHOSEN, {"tool": CHOOSER, "action": proposal["action"], "allowed": allowed}, content)
    reason = put_json(context, f"The chooser proposed {proposal['action']!r}, which is not allowed now.")
    return NewEvent(Kind.POLICY_BLOCKED, {"cause": "choice", "allowed": allowed}, {"reason": reason})


def _idle(freshness: Freshness, wanted: list[str]) -> Decision:
    if freshness.plan.converses:
        return Wait()
    return Fail("stuck", why_stuck(freshness, wanted), rejected=rejections.ends_case(freshness))
