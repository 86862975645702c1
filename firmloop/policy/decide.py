"""The Policy: from a case's facts to its next Decision."""

from firmloop.cases.errors import DomainError
from firmloop.cases.events import Fact, Kind
from firmloop.cases.time import moment
from firmloop.policy import actions, budgets, closing, settlement
from firmloop.policy.decisions import Ask, CallTool, Complete, Decision, Fail, RequestApproval, Wait
from firmloop.policy.facts import Facts, keep_json, read_json
from firmloop.policy.plan import CHOOSER, COMPLETE, Plan
from firmloop.policy.standing import Standing
from firmloop.policy.stuck import why_stuck

MOST_MISMATCHES = 3
MOST_REFUSED_PICKS = 3
MOST_CRASHES = 5

Next = Decision | list[Fact]
"""A Decision, or facts that follow from the recorded ones and must be recorded before there can be one."""


def decide(plan: Plan, facts: Facts) -> Next:
    work = facts.case.workflow
    if work.lease or work.request:
        return Wait()
    if work.claim:
        return settlement.next_step(plan, facts, work.claim)
    if work.unbooked:
        return settlement.book(plan, facts)
    if work.contradiction:
        return Fail("contradiction", read_json(facts, work.contradiction))
    if work.completed or work.erased:
        return Complete()
    try:
        decision = _held_up(facts) or _go_on(Standing(plan, facts))
    except DomainError as error:
        return Fail("rule", str(error))
    return decision if isinstance(decision, list) else budgets.within(plan, facts, decision)


def _held_up(facts: Facts) -> Decision | None:
    work = facts.case.workflow
    if work.crashes >= MOST_CRASHES:
        return Fail("crashes", f"The worker died {work.crashes} times in a row while running this case.")
    if work.mismatches >= MOST_MISMATCHES:
        return Fail("mismatch", f"{read_json(facts, work.mismatch)} That is {work.mismatches} times in a row.")
    for tool, failure in work.failures.items():
        if failure.retry_at is None and failure.count == 0:
            return Fail("stuck", read_json(facts, failure.error))
        if failure.retry_at is None and tool != CHOOSER:
            return Fail("tool", f"{tool} failed: {read_json(facts, failure.error)}")
        if failure.retry_at is not None and facts.now < failure.retry_at:
            when = f"{moment(failure.retry_at):%Y-%m-%d %H:%M:%S} UTC"
            return Wait(
                f"{tool} failed and is tried again at {when}: {read_json(facts, failure.error)}", failure.retry_at
            )
    return None


def _go_on(standing: Standing) -> Next:
    work = standing.case.workflow
    if work.consent:
        return CallTool(work.consent.snapshot.tool, "effect")
    if work.cancelled:
        return _wind_up(standing)
    wanted = actions.wanted(standing)
    return (
        closing.denials(standing, wanted)
        or standing.routine(wanted)
        or closing.acceptances(standing)
        or _revise(standing)
        or _mend(standing, wanted)
        or closing.repeated_rejections(standing)
        or _choose(standing, actions.allowed(standing))
        or _idle(standing, wanted)
    )


def _wind_up(standing: Standing) -> Next:
    work = standing.case.workflow
    if work.compensating is None:
        if not work.compensable:
            return Complete()
        last = work.compensable[-1]
        return [Fact(Kind.COMPENSATION_OFFERED, {"tool": last.snapshot.tool, "effect": last.seq})]
    wanted = actions.wanted(standing)
    if due := standing.routine(wanted):
        return due
    steps = actions.candidates(standing)
    if not steps or not standing.permits(steps[0]):
        return [Fact(Kind.COMPENSATION_SKIPPED, {"effect": work.compensating.seq})]
    if actions.is_allowed(standing, steps[0]):
        return RequestApproval(steps[0].name)
    return Fail("stuck", why_stuck(standing, wanted))


def _revise(standing: Standing) -> Decision | None:
    for name, version in standing.case.domain.results.items():
        if version.revision is not None:
            for step in sorted(standing.plan.of("generate", name), key=lambda step: step.name != version.tool):
                if (given := actions.inputs(standing, step)) is not None:
                    return CallTool(step.name, "generate", given)
    return None


def _needs_mending(standing: Standing, name: str) -> bool:
    version = standing.case.version(name)
    if version is None or not version.is_open or not standing.present(name):
        return False
    return version.feedback is not None or standing.has_problems(name)


def _mend(standing: Standing, wanted: list[str]) -> Decision | None:
    broken = [name for name in wanted if _needs_mending(standing, name)]
    if not broken:
        return None
    # What the others derive from goes first: mending it makes them stale anyway.
    name = min(broken, key=lambda name: len(standing.plan.upstream.get(name, ())))
    version = standing.case.domain.results[name]
    if version.writer is None and "ask" not in standing.fixes(name):
        for step in standing.plan.of("repair", name):
            given = standing.inputs(step.reads, standing.present)
            if given is not None and version.repairs < step.attempts and standing.holds(step.when, standing.present):
                return CallTool(step.name, "repair", given)
    return Ask("correct", name)


def _choose(standing: Standing, allowed: list[str]) -> Next | None:
    facts, work = standing.facts, standing.case.workflow
    if work.proposal:
        return [_filter(facts, read_json(facts, work.proposal), allowed)]
    if not allowed:
        return None
    name = work.pick if work.pick in allowed else allowed[0] if len(allowed) == 1 else None
    if name is None:
        gave_up = CHOOSER in work.failures and work.failures[CHOOSER].retry_at is None
        if gave_up or work.refused_picks >= MOST_REFUSED_PICKS:
            return Ask("choose", CHOOSER, tuple(allowed))
        return CallTool(CHOOSER, "choose", tuple(allowed))
    if name == COMPLETE:
        return Complete()
    step = standing.plan.steps[name]
    if step.effect:
        return RequestApproval(name)
    given = actions.inputs(standing, step) or ()
    return Ask("ask", name, given) if step.kind == "ask" else CallTool(name, step.kind, given)


def _filter(facts: Facts, proposal: dict[str, str], allowed: list[str]) -> Fact:
    if proposal["action"] in allowed:
        content = {"intent": keep_json(facts, proposal["intent"])} if proposal.get("intent") else {}
        return Fact(Kind.CHOSEN, {"tool": CHOOSER, "action": proposal["action"], "allowed": allowed}, content)
    reason = keep_json(facts, f"The chooser proposed {proposal['action']!r}, which is not allowed now.")
    return Fact(Kind.POLICY_BLOCKED, {"cause": "choice", "allowed": allowed}, {"reason": reason})


def _idle(standing: Standing, wanted: list[str]) -> Decision:
    if standing.plan.converses:
        return Wait()
    return Fail("stuck", why_stuck(standing, wanted))
