"""What a command does to a case: the events to record, or a refusal."""

from dataclasses import replace

from firmloop.cases.commands import ANSWERS, Act, Start
from firmloop.cases.errors import Conflict, FirmloopError, InvalidAnswer, NotAuthorized, NotFound, StaleRequest
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.base import KeyedCommand
from firmloop.cases.events.lifecycle import Cancelled, Commented, MessageReceived, Refused, Retried, Started
from firmloop.cases.events.results import RevisionRequested
from firmloop.cases.hashing import Ref
from firmloop.cases.people import LONGEST_NAME, Actor, normalize_name
from firmloop.cases.queues import CHILD_ID
from firmloop.cases.sessions import Status
from firmloop.cases.state.results import Version
from firmloop.cases.tenants import chosen_id, split_prefix
from firmloop.cases.time import span
from firmloop.cases.values import storable
from firmloop.policy import (
    answers,
    authority,
    budgets,
    children,
    collaboration,
    confirmations,
    keys,
    messages,
    missing_values,
    rejections,
    requests,
    signals,
)
from firmloop.policy.answers import put_input, put_reason, put_text
from firmloop.policy.context import CaseContext, put_json
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import Plan

_FORMAT = 2
_KEYED: dict[str, type[KeyedCommand]] = {
    "revise": RevisionRequested,
    "send": MessageReceived,
    "retry": Retried,
    "comment": Commented,
}


def start(plan: Plan, context: CaseContext, command: Start, actor: Actor) -> list[Started]:
    case, workflow = context.case, context.case.workflow
    task = put_input(context, "task", command.task, plan.schemas["task"])
    if case.seq:
        same_domain = command.domain in (None, workflow.domain)
        same_task = not workflow.erased and task == case.domain.results["task"].value
        if not (same_domain and same_task and authority.requester(case).admits(actor)):
            raise Conflict(f"Case {case.id} exists already, with another task, domain or requester.")
        return []
    _check_new_id(case.id, actor)
    if command.parent is None and CHILD_ID.search(case.id):
        named = chosen_id(case.id, actor.tenant)
        raise Conflict(f"Only a parent case can start {named}: ids with /~ in them are kept for children.")
    deadline_at = None if plan.budget.deadline is None else context.now + span(plan.budget.deadline)
    return [
        Started(
            domain=plan.name,
            policy=plan.version,
            operators=plan.operators,
            task=task,
            tenant=actor.tenant,
            format=_FORMAT,
            deadline_at=deadline_at,
            excluded=sorted(set(map(normalize_name, command.excluded))),
            requester_unknown=command.requester_unknown,
            carried=None if command.carried is None else put_json(context, command.carried),
            parent=command.parent,
            actor=actor.name,
        )
    ]


def _check_new_id(case_id: str, actor: Actor) -> None:
    prefix, _ = split_prefix(case_id)
    if prefix and actor.tenant is None:  # It would take the id from its tenant.
        raise NotFound(f"There is no case {case_id!r}.")
    if len(case_id) > LONGEST_NAME:
        raise InvalidAnswer(f"A tenant's case id can have at most {LONGEST_NAME - len(prefix)} characters.")


def act(plan: Plan, context: CaseContext, command: Act, actor: Actor) -> list[CaseEvent]:
    if command.action in ANSWERS:
        return answers.answer(plan, context, command, actor)
    if command.action == "signal":
        return signals.signal(plan, context, command, actor)
    if command.action == "confirm":
        return confirmations.confirm(plan, context, command, actor)
    keyed = _KEYED.get(command.action)
    key = put_input(context, "key", [actor.key, command.key]) if keyed and command.key is not None else None
    earlier = context.events_with_key(keyed, key) if keyed and key else []
    if earlier:
        if not _repeats(context, command, earlier[0]):
            raise Conflict(f"The key {command.key!r:.80} was used for a {command.action} with other content.")
        return []
    if context.case.workflow.erased:
        raise Conflict(f"Case {context.case.id} was erased.")
    if command.action == "send" and (approval := messages.approval_in_words(plan, context, command, actor)) is not None:
        return approval
    recorded = _ACTIONS[command.action](plan, context, command, actor)
    if recorded and command.action != "cancel":
        budgets.check_room(context)
    return [
        replace(event, actor=actor.name, key=key)
        if isinstance(event, KeyedCommand)
        else replace(event, actor=actor.name)
        for event in recorded
    ]


def _repeats(context: CaseContext, command: Act, earlier: KeyedCommand) -> bool:
    """Whether a command says the same as the one that an event recorded."""

    def ref(name: str, text: str | None) -> Ref | None:
        return put_input(context, name, text) if text else None

    match earlier:
        case MessageReceived() | Commented():
            return earlier.text == ref("text", command.text)
        case RevisionRequested():
            return (earlier.reason, earlier.result) == (ref("reason", command.reason), (command.result or "").strip())
        case Retried() if earlier.reason == ref("reason", command.reason):
            return budgets.is_same_raise(context, command.budget, earlier)
    return False


def refusal(context: CaseContext, error: FirmloopError, action: str | None, actor: Actor | None) -> Refused:
    return Refused(
        action=action,
        error=type(error).__name__,
        roles=sorted(actor.roles) if actor else [],
        reason=None if context.case.workflow.erased else put_json(context, storable(str(error))),
        actor=actor.name if actor else None,
    )


def _result(context: CaseContext, command: Act) -> tuple[str, Version]:
    name = (command.result or "").strip()
    if name not in context.case.domain.results:
        raise NotFound(f"This case has no Result {name!r:.80}. It has {', '.join(context.case.domain.results)}.")
    return name, context.case.domain.results[name]


def _check_changeable(context: CaseContext, *, or_completed: bool = False, advice: str = "") -> None:
    workflow = context.case.workflow
    if workflow.cancelled or (workflow.completed and not or_completed):
        raise Conflict(f"Case {context.case.id} is {'cancelled' if workflow.cancelled else 'completed'}.{advice}")


def _check_not_rejected(context: CaseContext) -> None:
    if context.case.workflow.status == Status.REJECTED:
        raise Conflict(f"Case {context.case.id} was rejected. An operator can reopen it with retry or revise.")


def _check_settled(context: CaseContext) -> None:
    for claim in context.case.workflow.claims:
        raise Conflict(f"{claim.snapshot.tool} is running, or its outcome is not known yet. Settle that first.")


def _edit(plan: Plan, context: CaseContext, command: Act, actor: Actor) -> list[CaseEvent]:
    # First, since the other refusals tell of the case. A Result's editors need not be among its readers.
    is_editor = authority.is_editor(plan, (command.result or "").strip(), actor)
    if not is_editor and not context.case.workflow.readers.admits(actor):
        raise NotAuthorized(f"{actor.name} may not edit anything in this case.")
    name, version = _result(context, command)
    _check_settled(context)
    authority.check_editor(plan, context.case, name, actor)
    children.check_list_unchanged(context.case, name)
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
    return [*requests.withdraw(context, f"{name} was edited."), *edited] if edited else []


def _revise(plan: Plan, context: CaseContext, command: Act, actor: Actor) -> list[CaseEvent]:
    authority.check_operator(plan, actor, "ask for a revision")
    name, version = _result(context, command)
    if version.source != "generated":
        raise Conflict(f"{name} cannot be revised: only generated Results can.")
    children.check_list_unchanged(context.case, name)
    _check_changeable(context, or_completed=True)
    _check_settled(context)
    reason = put_text(context, "reason", command.reason)
    asked = RevisionRequested(result=name, reason=reason, rejections=rejections.reopened_now(context))
    return [*requests.withdraw(context, f"{name} is being revised."), asked]


def _send(plan: Plan, context: CaseContext, command: Act, actor: Actor) -> list[CaseEvent]:
    authority.check_speaker(plan, context.case, actor)
    _check_changeable(context, advice=" Start a new case for this message.")
    _check_not_rejected(context)
    return messages.receive(plan, context, put_text(context, "message", command.text), actor)


def _retry(plan: Plan, context: CaseContext, command: Act, actor: Actor) -> list[CaseEvent]:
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
    raised, deadline_at = budgets.raise_to(workflow, command.budget)
    reopens = None
    if workflow.status in (Status.BLOCKED, Status.REJECTED) and workflow.cause == "stuck":
        reopens = [name for name, version in case.domain.results.items() if not version.is_usable]
    elif idle and workflow.wake_at is None and command.budget is None:
        reopens = []
    return [
        Retried(
            reason=put_text(context, "reason", command.reason) if command.reason else None,
            raised=raised,
            deadline_at=deadline_at,
            reopens=reopens,
            rejections={} if reopens is None else rejections.reopened_now(context),
            new_key=keys.renewed(context),
        )
    ]


def _cancel(plan: Plan, context: CaseContext, command: Act, actor: Actor) -> list[CaseEvent]:
    workflow = context.case.workflow
    authority.check_owner(plan, context.case, actor, "cancel this case")
    if workflow.cancelled:
        return []
    _check_changeable(context, or_completed=bool(workflow.compensable))
    cancelled = Cancelled(reason=put_reason(context, command))
    return [*([] if workflow.claim else requests.withdraw(context, "The case was cancelled.")), cancelled]


_ACTIONS = {
    "edit": _edit,
    "revise": _revise,
    "send": _send,
    "retry": _retry,
    "cancel": _cancel,
    "comment": collaboration.comment,
    "reassign": collaboration.reassign,
    "retract": collaboration.retract,
}
