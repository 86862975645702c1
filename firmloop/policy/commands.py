"""What a command does to a case: the facts to record, or a refusal."""

from firmloop.cases.commands import ANSWERS, Act, Start
from firmloop.cases.errors import Conflict, FirmloopError, NotFound, StaleRequest
from firmloop.cases.events import Kind, NewEvent, StoredEvent
from firmloop.cases.people import Actor, normalize_name
from firmloop.cases.sessions import Status, Version
from firmloop.cases.time import span
from firmloop.cases.values import storable
from firmloop.policy import answers, authority, budgets, closing, keys, missing_values, rejections
from firmloop.policy.answers import put_input, put_reason, put_text
from firmloop.policy.context import CaseContext, put_json
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import Plan

_FORMAT = 2
_KEYED = {"revise": Kind.REVISION_REQUESTED, "send": Kind.MESSAGE, "retry": Kind.RETRIED}


def start(plan: Plan, context: CaseContext, command: Start, actor: Actor) -> list[NewEvent]:
    case, workflow = context.case, context.case.workflow
    task = put_input(context, "task", command.task, plan.schemas["task"])
    if case.seq:
        same_domain = command.domain in (None, workflow.domain)
        same_task = not workflow.erased and task == case.domain.results["task"].value
        if not (same_domain and same_task and authority.requester(case).admits(actor)):
            raise Conflict(f"Case {case.id} exists already, with another task, domain or requester.")
        return []
    data: dict[str, object] = {"domain": plan.name, "policy": plan.version, "operators": plan.operators}
    data["format"] = _FORMAT
    if plan.budget.deadline is not None:
        data["deadline_at"] = context.now + span(plan.budget.deadline)
    if command.excluded:
        data["excluded"] = sorted(set(map(normalize_name, command.excluded)))
    if command.requester_unknown:
        data["requester_unknown"] = True
    carried = {} if command.carried is None else {"carried": put_json(context, command.carried)}
    return [NewEvent(Kind.STARTED, data, {"task": task, **carried}, actor.name)]


def act(plan: Plan, context: CaseContext, command: Act, actor: Actor) -> list[NewEvent]:
    if command.action in ANSWERS:
        return answers.answer(plan, context, command, actor)
    kind = _KEYED.get(command.action)
    key = put_input(context, "key", [actor.key, command.key]) if kind and command.key is not None else None
    earlier = [entry for entry in context.entries([kind]) if entry.data.get("key") == key] if kind and key else []
    if earlier:
        if not _repeats(context, command, earlier[0]):
            raise Conflict(f"The key {command.key!r:.80} was used for a {command.action} with other content.")
        return []
    if context.case.workflow.erased:
        raise Conflict(f"Case {context.case.id} was erased.")
    recorded = _ACTIONS[command.action](plan, context, command, actor)
    if recorded and command.action != "cancel":
        budgets.check_room(context)
    for event in recorded:
        event.actor = actor.name
        if key and event.kind == kind:
            event.data["key"] = key
    return recorded


def _repeats(context: CaseContext, command: Act, earlier: StoredEvent) -> bool:
    """Whether a command says the same as the one that an event recorded."""
    name, text = ("text", command.text) if earlier.kind == Kind.MESSAGE else ("reason", command.reason)
    if earlier.content.get(name) != (put_input(context, name, text) if text else None):
        return False
    if earlier.kind == Kind.REVISION_REQUESTED:
        return bool(earlier.data["result"] == (command.result or "").strip())
    return earlier.kind != Kind.RETRIED or budgets.is_same_raise(context, command.budget, earlier)


def refusal(context: CaseContext, error: FirmloopError, action: str | None, actor: Actor | None) -> NewEvent:
    data = {"action": action, "error": type(error).__name__, "roles": sorted(actor.roles) if actor else []}
    content = {} if context.case.workflow.erased else {"reason": put_json(context, storable(str(error)))}
    return NewEvent(Kind.REFUSED, data, content, actor.name if actor else None)


def _result(context: CaseContext, command: Act) -> tuple[str, Version]:
    name = (command.result or "").strip()
    if name not in context.case.domain.results:
        raise NotFound(f"This case has no Result {name!r:.80}. It has {', '.join(context.case.domain.results)}.")
    return name, context.case.domain.results[name]


def _check_changeable(context: CaseContext, *, or_completed: bool = False) -> None:
    workflow = context.case.workflow
    if workflow.cancelled or (workflow.completed and not or_completed):
        raise Conflict(f"Case {context.case.id} is {'cancelled' if workflow.cancelled else 'completed'}.")


def _check_not_rejected(context: CaseContext) -> None:
    if context.case.workflow.status == Status.REJECTED:
        raise Conflict(f"Case {context.case.id} was rejected. An operator can reopen it with retry or revise.")


def _check_settled(context: CaseContext) -> None:
    if claim := context.case.workflow.claim:
        raise Conflict(f"{claim.snapshot.tool} is running or its outcome is unknown. That must be settled first.")


def _edit(plan: Plan, context: CaseContext, command: Act, actor: Actor) -> list[NewEvent]:
    # First, since the other refusals tell of the case. A Result's editors need not be among its readers.
    if not authority.is_editor(plan, (command.result or "").strip(), actor):
        authority.check_reader(context.case, actor)
    name, version = _result(context, command)
    _check_settled(context)
    authority.check_editor(plan, context.case, name, actor)
    if not version.is_judgement and not missing_values.is_missing(plan, context, name):
        raise Conflict(f"{name} cannot be edited: only generated and answered Results can.")
    _check_changeable(context)
    _check_not_rejected(context)
    if version.fate is not None or Freshness(plan, context).stale(name):
        raise Conflict(f"Version {version.number} of {name} is {version.fate or 'stale'}, so it cannot be edited.")
    edited = answers.edit(plan, context, name, command.value, actor, put_reason(context, command))
    request = context.case.workflow.request
    if edited and command.request and command.request.strip() != (request and request.id):
        raise StaleRequest(f"Request {command.request:.300} is not the open one. Look at the case again.")
    return [*closing.withdraw(context, f"{name} was edited."), *edited] if edited else []


def _revise(plan: Plan, context: CaseContext, command: Act, actor: Actor) -> list[NewEvent]:
    authority.check_operator(plan, actor, "ask for a revision")
    name, version = _result(context, command)
    if version.source != "generated":
        raise Conflict(f"{name} cannot be revised: only generated Results can.")
    _check_changeable(context, or_completed=True)
    _check_settled(context)
    data = {"result": name, **rejections.reopened_now(context)}
    asked = NewEvent(Kind.REVISION_REQUESTED, data, {"reason": put_text(context, "reason", command.reason)})
    return [*closing.withdraw(context, f"{name} is being revised."), asked]


def _send(plan: Plan, context: CaseContext, command: Act, actor: Actor) -> list[NewEvent]:
    authority.check_speaker(plan, context.case, actor)
    _check_changeable(context)
    _check_not_rejected(context)
    message = NewEvent(Kind.MESSAGE, content={"text": put_text(context, "message", command.text)})
    request, effects = context.case.workflow.request, [step.name for step in plan.of("effect")]
    # A model that was down must not end a conversation for good.
    if plan.converses and (failed := sorted(context.case.workflow.failures.keys() - effects)):
        message.data["retries"] = failed
    if request is not None and request.purpose == "choose":
        return [*closing.withdraw(context, "A new message arrived."), message]
    if request is None or request.purpose not in ("approve", "correct") or not request.audience.admits(actor):
        return [message]
    reason = put_json(context, f"{actor.name} sent a message instead of deciding.")
    return [*closing.turn_down(plan, context, request, "withdrawn", reason), message]


def _retry(plan: Plan, context: CaseContext, command: Act, actor: Actor) -> list[NewEvent]:
    case, workflow = context.case, context.case.workflow
    if workflow.status == Status.FAILED and command.budget is None:
        authority.check_owner(plan, case, actor, "retry this case")
    else:
        authority.check_operator(plan, actor, "retry a case that has not failed, or raise a budget")
    stopped = workflow.status in (Status.BLOCKED, Status.FAILED, Status.REJECTED)
    idle = workflow.status == Status.WAITING and workflow.request is None and workflow.claim is None
    ended = workflow.status in (Status.COMPLETED, Status.CANCELLED)
    if ended or not (stopped or idle or command.budget):
        raise Conflict(f"Case {case.id} is {workflow.shown_status}, so there is nothing to retry.")
    data = budgets.raise_to(workflow, command.budget) if command.budget else {}
    if workflow.status in (Status.BLOCKED, Status.REJECTED) and workflow.cause == "stuck":
        data["reopens"] = [name for name, version in case.domain.results.items() if not version.stands]
    elif idle and workflow.wake_at is None and command.budget is None:
        data["reopens"] = []
    if "reopens" in data:
        data |= rejections.reopened_now(context)
    content = {"reason": put_text(context, "reason", command.reason)} if command.reason else {}
    if new_key := keys.renewed(context):
        content["new_key"] = new_key
    return [NewEvent(Kind.RETRIED, data, content)]


def _cancel(plan: Plan, context: CaseContext, command: Act, actor: Actor) -> list[NewEvent]:
    workflow = context.case.workflow
    authority.check_owner(plan, context.case, actor, "cancel this case")
    if workflow.cancelled:
        return []
    _check_changeable(context, or_completed=bool(workflow.compensable))
    cancelled = NewEvent(Kind.CANCELLED, content={"reason": put_reason(context, command)})
    return [*([] if workflow.claim else closing.withdraw(context, "The case was cancelled.")), cancelled]


_ACTIONS = {"edit": _edit, "revise": _revise, "send": _send, "retry": _retry, "cancel": _cancel}
