"""Accepting versions, and closing versions and Requests."""

from collections.abc import Iterable

from firmloop.cases.events import Fact, Kind, Ref
from firmloop.cases.sessions import CaseState, Fate, OpenRequest
from firmloop.cases.views import problems_view
from firmloop.policy import actions
from firmloop.policy.facts import Facts, keep_json
from firmloop.policy.plan import Plan
from firmloop.policy.standing import Standing


def close(case: CaseState, names: Iterable[str], fate: Fate, reason: Ref | None, tool: str | None) -> list[Fact]:
    facts = []
    for name in names:
        if (version := case.version(name)) is not None and version.is_open:
            content = {"value": version.value, **({"reason": reason} if reason else {})}
            facts.append(
                Fact(Kind.CLOSED, {"result": name, "version": version.number, "fate": fate, "tool": tool}, content)
            )
    return facts


def proposal_of(plan: Plan, case: CaseState, tool: str, uses: Iterable[str]) -> list[str]:
    """The versions that a no to an effect is about: its `per`, else the last that models wrote or people answered."""
    step = plan.steps.get(tool)
    versions = {name: version for name in uses if (version := case.version(name)) and version.is_open}
    if step and step.effect and step.effect.per in versions:
        return [step.effect.per]
    names = [name for name, version in versions.items() if version.source == "generated"] or list(versions)
    sources = {source for name in names for source in plan.upstream.get(name, ()) if source != name}
    return [name for name in names if name not in sources] or names


def denials(standing: Standing, wanted: list[str]) -> list[Fact]:
    for name in wanted:
        version = standing.case.version(name)
        if version and version.is_open and "deny" in standing.fixes(name):
            checks = standing.verdicts(name).values()
            problems = [each for check in checks for each in problems_view(check.problems, standing.facts.read)]
            reason = keep_json(standing.facts, "; ".join(str(each) for each in problems if each.fix == "deny"))
            return close(standing.case, [name], "denied", reason, None)
    return []


def acceptances(standing: Standing) -> list[Fact]:
    return [
        Fact(Kind.ACCEPTED, {"result": name, "version": version.number})
        for name, version in standing.case.domain.results.items()
        if version.is_open and not version.accepted and standing.valid(name)
    ]


def repeated_rejections(standing: Standing) -> list[Fact]:
    if (found := actions.rejected_again(standing)) is None:
        return []
    step, refusal = found
    names = proposal_of(standing.plan, standing.case, step.name, standing.judgements(actions.terms(step).inputs))
    return close(standing.case, names, "rejected", refusal.reason, step.name)


def withdraw(facts: Facts, reason: str) -> list[Fact]:
    """Void the open Request, if there is one, in favour of whatever is asked next."""
    request = facts.case.workflow.request
    if request is None:
        return []
    return [Fact(Kind.WITHDRAWN, {"request": request.id}, {"reason": keep_json(facts, reason)}, decision=request.seq)]


def turn_down(plan: Plan, facts: Facts, request: OpenRequest, fate: Fate, reason: Ref) -> list[Fact]:
    """Close a Request for good, with the versions that it was about."""
    closed = Fact(Kind(fate), {"request": request.id, "fate": fate}, {"reason": reason}, decision=request.seq)
    if request.snapshot is not None:
        names = proposal_of(plan, facts.case, request.subject, request.snapshot.uses)
        return [closed, *close(facts.case, names, fate, reason, request.subject)]
    if request.purpose == "ask":
        closed.data["basis"] = request.inputs
    return [closed, *close(facts.case, [request.subject] if request.purpose == "correct" else [], fate, reason, None)]
