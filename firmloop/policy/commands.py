"""What a command does to a case: the facts to record, or a refusal."""

from firmloop.cases.commands import ANSWERS, Act, Start
from firmloop.cases.errors import Conflict, FirmloopError, NotFound, StaleRequest
from firmloop.cases.events import Fact, Kind
from firmloop.cases.people import Actor, folded
from firmloop.cases.sessions import Status, Version
from firmloop.cases.time import span
from firmloop.cases.values import storable
from firmloop.policy import answers, authority, budgets, closing
from firmloop.policy.answers import keep_input, keep_reason, keep_text
from firmloop.policy.facts import Facts, keep_json
from firmloop.policy.plan import Plan
from firmloop.policy.standing import Standing

_KEYED = {"revise": Kind.REVISION_REQUESTED, "send": Kind.MESSAGE, "retry": Kind.RETRIED}


def start(plan: Plan, facts: Facts, command: Start, actor: Actor) -> list[Fact]:
    case, work = facts.case, facts.case.workflow
    task = keep_input(facts, "task", command.task, plan.schemas["task"])
    if case.seq:
        same_domain = command.domain in (None, work.domain)
        same_task = not work.erased and task == case.domain.results["task"].value
        if not (same_domain and same_task and actor.key == folded(work.requester)):
            raise Conflict(f"Case {case.id} exists already, with another task, domain or requester.")
        return []
    data: dict[str, object] = {"domain": plan.name, "policy": plan.version, "operators": plan.operators}
    if plan.budget.deadline is not None:
        data["deadline_at"] = facts.now + span(plan.budget.deadline)
    return [Fact(Kind.STARTED, data, {"task": task}, actor.name)]


def act(plan: Plan, facts: Facts, command: Act, actor: Actor) -> list[Fact]:
    if command.action in ANSWERS:
        return answers.answer(plan, facts, command, actor)
    kind = _KEYED.get(command.action)
    key = keep_input(facts, "key", [actor.key, command.key]) if kind and command.key is not None else None
    if kind and key and any(entry.data.get("key") == key for entry in facts.entries([kind])):
        return []
    if facts.case.workflow.erased:
        raise Conflict(f"Case {facts.case.id} was erased.")
    recorded = _ACTIONS[command.action](plan, facts, command, actor)
    for fact in recorded:
        fact.actor = actor.name
        if key and fact.kind == kind:
            fact.data["key"] = key
    return recorded


def refusal(facts: Facts, error: FirmloopError, action: str | None, actor: Actor | None) -> Fact:
    data = {"action": action, "error": type(error).__name__, "roles": sorted(actor.roles) if actor else []}
    content = {} if facts.case.workflow.erased else {"reason": keep_json(facts, storable(str(error)))}
    return Fact(Kind.REFUSED, data, content, actor.name if actor else None)


def _result(facts: Facts, command: Act) -> tuple[str, Version]:
    name = (command.result or "").strip()
    if name not in facts.case.domain.results:
        raise NotFound(f"This case has no Result {name!r:.80}. It has {', '.join(facts.case.domain.results)}.")
    return name, facts.case.domain.results[name]


def _check_changeable(facts: Facts, *, or_completed: bool = False) -> None:
    work = facts.case.workflow
    if work.cancelled or (work.completed and not or_completed):
        raise Conflict(f"Case {facts.case.id} is {'cancelled' if work.cancelled else 'completed'}.")


def _check_settled(facts: Facts) -> None:
    if claim := facts.case.workflow.claim:
        raise Conflict(f"{claim.snapshot.tool} is running or its outcome is unknown. That must be settled first.")


def _edit(plan: Plan, facts: Facts, command: Act, actor: Actor) -> list[Fact]:
    # First, since the other refusals tell of the case. A Result's editors need not be among its readers.
    if not any(map(actor.holds, [plan.operators, *plan.editors((command.result or "").strip())])):
        authority.check_reader(facts.case, actor)
    name, version = _result(facts, command)
    _check_settled(facts)
    authority.check_editor(plan, facts.case, name, actor)
    if not version.is_judgement:
        raise Conflict(f"{name} cannot be edited: only generated and answered Results can.")
    _check_changeable(facts)
    if version.fate is not None or Standing(plan, facts).stale(name):
        raise Conflict(f"Version {version.number} of {name} is {version.fate or 'stale'}, so it cannot be edited.")
    edited = answers.edit(plan, facts, name, command.value, actor, keep_reason(facts, command))
    request = facts.case.workflow.request
    if edited and command.request and command.request.strip() != (request and request.id):
        raise StaleRequest(f"Request {command.request:.300} is not the open one. Look at the case again.")
    return [*closing.withdraw(facts, f"{name} was edited."), *edited] if edited else []


def _revise(plan: Plan, facts: Facts, command: Act, actor: Actor) -> list[Fact]:
    authority.check_operator(plan, actor, "ask for a revision")
    name, version = _result(facts, command)
    if version.source != "generated":
        raise Conflict(f"{name} cannot be revised: only generated Results can.")
    _check_changeable(facts, or_completed=True)
    _check_settled(facts)
    asked = Fact(Kind.REVISION_REQUESTED, {"result": name}, {"reason": keep_text(facts, "reason", command.reason)})
    return [*closing.withdraw(facts, f"{name} is being revised."), asked]


def _send(plan: Plan, facts: Facts, command: Act, actor: Actor) -> list[Fact]:
    authority.check_speaker(plan, facts.case, actor)
    _check_changeable(facts)
    message = Fact(Kind.MESSAGE, content={"text": keep_text(facts, "message", command.text)})
    request, effects = facts.case.workflow.request, [step.name for step in plan.of("effect")]
    # A model that was down must not end a conversation for good.
    if plan.converses and (failed := sorted(facts.case.workflow.failures.keys() - effects)):
        message.data["retries"] = failed
    if request is not None and request.purpose == "choose":
        return [*closing.withdraw(facts, "A new message arrived."), message]
    if request is None or request.purpose not in ("approve", "correct") or not request.audience.admits(actor):
        return [message]
    reason = keep_json(facts, f"{actor.name} sent a message instead of deciding.")
    return [*closing.turn_down(plan, facts, request, "withdrawn", reason), message]


def _retry(plan: Plan, facts: Facts, command: Act, actor: Actor) -> list[Fact]:
    case, work = facts.case, facts.case.workflow
    if work.status == Status.FAILED and command.budget is None:
        authority.check_owner(plan, case, actor, "retry this case")
    else:
        authority.check_operator(plan, actor, "retry a case that has not failed, or raise a budget")
    stopped = work.status in (Status.BLOCKED, Status.FAILED)
    idle = work.status == Status.WAITING and work.request is None and work.claim is None
    ended = work.status in (Status.COMPLETED, Status.CANCELLED)
    if ended or not (stopped or idle or command.budget):
        raise Conflict(f"Case {case.id} is {work.shown_status}, so there is nothing to retry.")
    data = budgets.raise_to(case, command.budget) if command.budget else {}
    if work.status == Status.BLOCKED and work.cause == "stuck":
        data["reopens"] = [name for name, version in case.domain.results.items() if not version.stands]
    elif idle and work.wake_at is None and command.budget is None:
        data["reopens"] = []
    return [Fact(Kind.RETRIED, data, {"reason": keep_text(facts, "reason", command.reason)} if command.reason else {})]


def _cancel(plan: Plan, facts: Facts, command: Act, actor: Actor) -> list[Fact]:
    work = facts.case.workflow
    authority.check_owner(plan, facts.case, actor, "cancel this case")
    if work.cancelled:
        return []
    _check_changeable(facts, or_completed=bool(work.compensable))
    cancelled = Fact(Kind.CANCELLED, content={"reason": keep_reason(facts, command)})
    return [*([] if work.claim else closing.withdraw(facts, "The case was cancelled.")), cancelled]


_ACTIONS = {"edit": _edit, "revise": _revise, "send": _send, "retry": _retry, "cancel": _cancel}
