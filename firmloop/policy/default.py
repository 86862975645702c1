"""The Policy that follows from a Domain's declarations."""

from firmloop.policy import actions, failed_outcomes, rejections, versions, waits
from firmloop.policy.context import CaseContext
from firmloop.policy.dead_ends import explain_dead_end, explain_silence
from firmloop.policy.decisions import Ask, CallTool, Complete, Decision, Fail, Next, RequestApproval, Wait
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import CHOOSER, COMPLETE, Plan


def decide(plan: Plan, context: CaseContext) -> Next:
    freshness, consent = Freshness(plan, context), context.case.workflow.consent
    if consent and (step := plan.steps.get(consent.snapshot.tool)) and actions.may_run(freshness, step):
        return CallTool(step.name, "effect")
    wanted = actions.wanted(freshness)
    return (
        versions.denials(freshness, wanted)
        or freshness.next_due_check(wanted)
        or versions.acceptances(freshness)
        or _revise(freshness)
        or _repair(freshness, wanted)
        or versions.repeated_rejections(freshness)
        or choose(freshness, tuple(actions.allowed(freshness)))
        or _idle(freshness, wanted)
    )


def _revise(freshness: Freshness) -> Decision | None:
    for name, version in freshness.case.domain.results.items():
        if version.revision is not None:
            for step in sorted(freshness.plan.of("generate", name), key=lambda step: step.name != version.tool):
                if (given := actions.inputs(freshness, step)) is not None:
                    return CallTool(step.name, "generate", given)
    return None


def _needs_repair(freshness: Freshness, name: str) -> bool:
    version = freshness.case.version(name)
    if version is None or not version.is_open or not freshness.is_current(name):
        return False
    return version.feedback is not None or freshness.has_problems(name)


def _repair(freshness: Freshness, wanted: list[str]) -> Next | None:
    broken = [name for name in wanted if _needs_repair(freshness, name)]
    if not broken:
        return None
    # What the others derive from goes first: repairing it makes them stale anyway.
    name = min(broken, key=lambda name: len(freshness.plan.upstream.get(name, ())))
    version = freshness.case.domain.results[name]
    if version.writer is None and "ask" not in freshness.fixes(name):
        for step in freshness.plan.of("repair", name):
            given = freshness.inputs(step.reads, freshness.is_current)
            if (
                given is not None
                and version.repairs < step.attempts
                and freshness.is_met(step.when, freshness.is_current)
            ):
                return CallTool(step.name, "repair", given)
    return failed_outcomes.instead_of_correction(freshness, name) or Ask("correct", name)


def choose(freshness: Freshness, allowed: tuple[str, ...]) -> Decision | None:
    """Decide on the only allowed action or the chooser's pick, or else to ask the chooser."""
    if not allowed:
        return None
    pick, domain = freshness.case.workflow.pick, freshness.case.domain
    name = pick if pick in allowed else allowed[0] if len(allowed) == 1 else None
    if name is None:
        return CallTool(CHOOSER, "choose", allowed, allowed=allowed)
    if name == COMPLETE and (turn := domain.turn) and (not turn.is_answered or domain.reply is None):
        name = next((step.name for step in freshness.plan.of("say") if step.name in allowed), COMPLETE)
    if name == COMPLETE:
        return Complete(allowed=allowed)
    step = freshness.plan.steps[name]
    if step.effect:
        return RequestApproval(name, allowed=allowed)
    given = actions.inputs(freshness, step) or ()
    if step.kind == "ask":
        return Ask("ask", name, given, allowed=allowed)
    return CallTool(name, step.kind, given, allowed=allowed)


def _idle(freshness: Freshness, wanted: list[str]) -> Decision:
    if signals := waits.needed_signals(freshness):
        return Wait(signals=signals)
    if freshness.plan.converses:
        return Wait(explain_silence(freshness))
    return Fail("stuck", explain_dead_end(freshness, wanted), rejected=rejections.ends_case(freshness))
