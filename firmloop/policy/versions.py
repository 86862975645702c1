"""Accepting and closing versions of generated and answered Results."""

from collections.abc import Iterable

from firmloop.cases.events import CaseEvent
from firmloop.cases.events.results import Accepted, Closed
from firmloop.cases.hashing import Ref
from firmloop.cases.projections import problems_view
from firmloop.cases.sessions import CaseState
from firmloop.cases.state.results import Fate
from firmloop.policy import actions
from firmloop.policy.context import put_json
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import Plan


def close(case: CaseState, names: Iterable[str], fate: Fate, reason: Ref | None, tool: str | None) -> list[CaseEvent]:
    """Make an event for each of these Results that has an open version."""
    return [
        Closed(result=name, version=version.number, value=version.value, fate=fate, tool=tool, reason=reason)
        for name in names
        if (version := case.version(name)) is not None and version.is_open
    ]


def proposal_of(plan: Plan, case: CaseState, tool: str, uses: Iterable[str]) -> list[str]:
    """Name the Results that a rejection of an effect closes: its `per`, or else the last generated or answered."""
    step = plan.steps.get(tool)
    versions = {name: version for name in uses if (version := case.version(name)) and version.is_open}
    if step and step.effect and step.effect.per in versions:
        return [step.effect.per]
    names = [name for name, version in versions.items() if version.source == "generated"] or list(versions)
    sources = {source for name in names for source in plan.upstream.get(name, ()) if source != name}
    return [name for name in names if name not in sources] or names


def denials(freshness: Freshness, wanted: list[str]) -> list[CaseEvent]:
    for name in wanted:
        version = freshness.case.version(name)
        if version and version.is_open and "deny" in freshness.fixes(name):
            checks = freshness.verdicts(name).values()
            problems = [each for check in checks for each in problems_view(check.problems, freshness.context.read)]
            reason = put_json(freshness.context, "; ".join(str(each) for each in problems if each.fix == "deny"))
            return close(freshness.case, [name], "denied", reason, None)
        if version and version.is_open and version.repairs and _is_repeat(freshness, name, version.value):
            reason = put_json(freshness.context, "Once repaired, it is the same as an earlier one for this message.")
            return close(freshness.case, [name], "denied", reason, None)
    return []


def _is_repeat(freshness: Freshness, name: str, value: Ref) -> bool:
    return any(actions.is_repeat(freshness.case, step, value) for step in freshness.plan.of("generate", name))


def acceptances(freshness: Freshness) -> list[CaseEvent]:
    accepted: list[CaseEvent] = [
        Accepted(result=name, version=version.number)
        for name, version in freshness.case.domain.results.items()
        if version.is_open and not version.accepted and freshness.valid(name)
    ]
    return accepted or _establishing(freshness)


def _establishing(freshness: Freshness) -> list[CaseEvent]:
    """Make the events that fix the first valid value of a lookup with `once=True`, and use up what it was made from."""
    for step in freshness.plan.of("lookup"):
        version = freshness.case.version(step.result) if step.once else None
        is_new = version and version.tool == step.name and not version.accepted and freshness.valid(step.result)
        if version and is_new and freshness.context.read(version.value) != b"null":
            used = close(freshness.case, freshness.judgements([step.result]), "done", None, step.name)
            return [Accepted(result=step.result, version=version.number), *used]
    return []


def repeated_rejections(freshness: Freshness) -> list[CaseEvent]:
    if (found := actions.rejected_again(freshness)) is None:
        return []
    step, declined = found
    names = proposal_of(freshness.plan, freshness.case, step.name, freshness.judgements(actions.effect_of(step).inputs))
    return close(freshness.case, names, "rejected", declined.reason, step.name)
