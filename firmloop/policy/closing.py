"""Accepting versions, and closing versions and Requests."""

from collections.abc import Iterable

from firmloop.cases.events import Kind, NewEvent, Ref
from firmloop.cases.sessions import CaseState, Fate, OpenRequest
from firmloop.cases.views import problems_view
from firmloop.policy import actions
from firmloop.policy.context import CaseContext, put_json
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import Plan


def close(case: CaseState, names: Iterable[str], fate: Fate, reason: Ref | None, tool: str | None) -> list[NewEvent]:
    events = []
    for name in names:
        if (version := case.version(name)) is not None and version.is_open:
            content = {"value": version.value, **({"reason": reason} if reason else {})}
            events.append(
                NewEvent(Kind.CLOSED, {"result": name, "version": version.number, "fate": fate, "tool": tool}, content)
            )
    return events


def proposal_of(plan: Plan, case: CaseState, tool: str, uses: Iterable[str]) -> list[str]:
    """The versions that a no to an effect is about: its `per`, else the last that models wrote or people answered."""
    step = plan.steps.get(tool)
    versions = {name: version for name in uses if (version := case.version(name)) and version.is_open}
    if step and step.effect and step.effect.per in versions:
        return [step.effect.per]
    names = [name for name, version in versions.items() if version.source == "generated"] or list(versions)
    sources = {source for name in names for source in plan.upstream.get(name, ()) if source != name}
    return [name for name in names if name not in sources] or names


def denials(freshness: Freshness, wanted: list[str]) -> list[NewEvent]:
    for name in wanted:
        version = freshness.case.version(name)
        if version and version.is_open and "deny" in freshness.fixes(name):
            checks = freshness.verdicts(name).values()
            problems = [each for check in checks for each in problems_view(check.problems, freshness.context.read)]
            reason = put_json(freshness.context, "; ".join(str(each) for each in problems if each.fix == "deny"))
            return close(freshness.case, [name], "denied", reason, None)
    return []


def acceptances(freshness: Freshness) -> list[NewEvent]:
    return [
        NewEvent(Kind.ACCEPTED, {"result": name, "version": version.number})
        for name, version in freshness.case.domain.results.items()
        if version.is_open and not version.accepted and freshness.valid(name)
    ]


def repeated_rejections(freshness: Freshness) -> list[NewEvent]:
    if (found := actions.rejected_again(freshness)) is None:
        return []
    step, refusal = found
    names = proposal_of(freshness.plan, freshness.case, step.name, freshness.judgements(actions.terms(step).inputs))
    return close(freshness.case, names, "rejected", refusal.reason, step.name)


def withdraw(context: CaseContext, reason: str) -> list[NewEvent]:
    """Void the open Request, if there is one, in favour of whatever is asked next."""
    request = context.case.workflow.request
    if request is None:
        return []
    return [
        NewEvent(Kind.WITHDRAWN, {"request": request.id}, {"reason": put_json(context, reason)}, decision=request.seq)
    ]


def turn_down(plan: Plan, context: CaseContext, request: OpenRequest, fate: Fate, reason: Ref) -> list[NewEvent]:
    """Close a Request for good, with the versions that it was about."""
    closed = NewEvent(Kind(fate), {"request": request.id, "fate": fate}, {"reason": reason}, decision=request.seq)
    if request.snapshot is not None:
        names = proposal_of(plan, context.case, request.subject, request.snapshot.uses)
        return [closed, *close(context.case, names, fate, reason, request.subject)]
    if request.purpose == "ask":
        closed.data["basis"] = request.inputs
    return [closed, *close(context.case, [request.subject] if request.purpose == "correct" else [], fate, reason, None)]
