"""Taking in a signal: it is kept whenever it comes, and counts once."""

from firmloop.cases.commands import Act
from firmloop.cases.errors import Conflict, NotAuthorized, NotFound
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.signals import Signalled
from firmloop.cases.people import Actor, checked_name
from firmloop.cases.sessions import CaseState, Status
from firmloop.policy import budgets, children, requests
from firmloop.policy.answers import put_input
from firmloop.policy.context import CaseContext, put_json
from firmloop.policy.plan import Plan


def signal(plan: Plan, context: CaseContext, act: Act, actor: Actor) -> list[CaseEvent]:
    case, name = context.case, checked_name("A signal's name", act.result)
    if name not in plan.signals:
        raise NotFound(f"{plan.name} has no signal {name!r:.80}. It has {', '.join(plan.signals) or 'none'}.")
    if not actor.holds(role := plan.signals[name].role):
        raise NotAuthorized(f"{actor.name} may not send the signal {name}: that needs the role {role!r}.")
    if case.workflow.erased:
        raise Conflict(f"Case {case.id} was erased.")
    value, current = put_input(context, name, act.value, plan.schemas[name]), case.domain.results.get(name)
    key = None if act.key is None else put_json(context, [name, checked_name("A signal's key", act.key)])
    if current is not None:
        earlier = [event.value for event in context.events_with_key(Signalled, key)] if key else []
        if earlier and earlier != [value]:
            raise Conflict(f"The key {act.key!r:.80} was used for a signal {name} with another value.")
        if earlier or (key is None and value == current.value):
            return []
    children.check_list_unchanged(case, name)
    budgets.check_room(context)
    withdrawn = requests.withdraw(context, f"A new {name} came.") if _is_shown(case, name) else []
    signalled = Signalled(
        result=name,
        version=current.number + 1 if current else 1,
        value=value,
        key=key,
        roles=sorted(actor.roles),
        aside=not withdrawn and not _wakes(case, replaces=current is not None),
        actor=actor.name,
    )
    return [*withdrawn, signalled]


def _is_shown(case: CaseState, name: str) -> bool:
    """Whether the open Request rests on the version of the signal that is being replaced."""
    request = case.workflow.request
    if request is None or request.purpose == "resolve":
        return False
    return name in (request.snapshot.results if request.snapshot else request.inputs)


def _wakes(case: CaseState, *, replaces: bool) -> bool:
    workflow = case.workflow
    if workflow.request or workflow.claim:
        return False
    if workflow.status == Status.BLOCKED:  # It takes a person, unless the earlier version may be what is in the way.
        return replaces and workflow.cause == "stuck"
    return workflow.status in (Status.RUNNING, Status.WAITING)
