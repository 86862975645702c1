"""What a case may still use, alone and from budgets that it shares."""

from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from typing import Any

from firmloop.cases.budgets import Budget, Unstated, amount
from firmloop.cases.errors import LimitExceeded
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.calls import LeaseTaken
from firmloop.cases.events.effects import ClaimRestored, EffectFailed, PolicyBlocked
from firmloop.cases.events.lifecycle import Retried, Started
from firmloop.cases.hashing import Ref
from firmloop.cases.refusals import REFUSAL_CLASSES, is_refusal
from firmloop.cases.sessions import CaseState, WorkflowSession
from firmloop.cases.state.calls import Draw
from firmloop.cases.state.children import SharedLimit
from firmloop.cases.time import Instant, moment, span
from firmloop.policy.context import CaseContext
from firmloop.policy.decisions import CallTool, Complete, Decision, Fail, Wait
from firmloop.policy.plan import Plan

_MEASURES = ("steps", "model_calls", "tokens", "spend")
_RAISE_IT = "An operator can raise the limit and retry the case."
RAISE_PARENTS = "An operator can raise the parent's limit, and then retry this case."
_SMALL_EVENT_BYTES = 2048
_SHARE_BEFORE_REPLY = Decimal("0.8")


def _limits(budget: Budget) -> dict[str, Decimal]:
    found = {what: getattr(budget, what) for what in _MEASURES}
    for shared in budget.shared:
        found.update({f"{shared.name}/spend": shared.spend, f"{shared.name}/model_calls": shared.model_calls})
    return {what: amount(what, value) for what, value in found.items() if not isinstance(value, Unstated | None)}


def limit_of(case: CaseState, what: str, declared: Any) -> Decimal | None:
    return None if declared is None else max(Decimal(str(declared)), case.workflow.raised.get(what, Decimal(0)))


def _bounds_turn(plan: Plan, case: CaseState, what: str) -> bool:
    """Whether a limit is a default one in a conversation. One that the domain states is for the whole case."""
    return case.domain.turn is not None and isinstance(getattr(plan.budget, what), Unstated)


def _used(plan: Plan, case: CaseState, what: str) -> Decimal:
    used, turn = case.workflow.used.get(what, Decimal(0)), case.domain.turn
    return used - turn.used_before.get(what, 0) if turn and _bounds_turn(plan, case, what) else used


def turn_is_ending(plan: Plan, case: CaseState) -> bool:
    """Whether what is left of a turn's budget must be kept for its reply."""
    limits = {what: limit_of(case, what, getattr(plan.budget, what)) for what in ("steps", "model_calls")}
    return any(
        limit and _bounds_turn(plan, case, what) and _used(plan, case, what) >= limit * _SHARE_BEFORE_REPLY
        for what, limit in limits.items()
    )


def exceeded(plan: Plan, case: CaseState, **needs: Decimal | int) -> Fail | None:
    for what, need in needs.items():
        limit, used = limit_of(case, what, getattr(plan.budget, what)), _used(plan, case, what)
        if limit is not None and need and used + need > limit:
            if _bounds_turn(plan, case, what):
                return Fail("budget", f"This turn has used {used} of its {limit} {what}. A new message starts another.")
            return Fail(
                "budget", f"The budget for {what} is exhausted: {used} of {limit} used, {need} needed. {_RAISE_IT}"
            )
    return None


def for_model_call(plan: Plan, case: CaseState) -> Fail | None:
    return exceeded(plan, case, model_calls=1, tokens=1)


def overdue(context: CaseContext) -> bool:
    workflow = context.case.workflow
    return workflow.deadline_at is not None and context.now >= workflow.deadline_at and not workflow.cancelled


def within(plan: Plan, context: CaseContext, decision: Decision) -> Decision:
    """Return the Decision if the case can afford it, and otherwise a `Fail` that names the budget."""
    case = context.case
    if isinstance(decision, Complete | Fail) or case.workflow.cancelled:
        return decision
    if overdue(context):
        when = moment(case.workflow.deadline_at or 0)
        return Fail("budget", f"The case's deadline passed at {when:%Y-%m-%d %H:%M:%S} UTC. {_RAISE_IT}")
    if not isinstance(decision, Wait) and (full := _why_full(context)):
        return Fail("budget", full)
    if not isinstance(decision, CallTool) or (step := plan.steps.get(decision.tool)) is None:
        return decision
    return exceeded(plan, case, steps=1) or (for_model_call(plan, case) if step.asks_model else None) or decision


def content_size(context: CaseContext, content: dict[str, Ref]) -> int:
    """Return the size of an event's payloads, or zero if they are small: all small events count the same."""
    size = sum(map(len, map(context.read, content.values())))
    return size if size > _SMALL_EVENT_BYTES else 0


def _why_full(context: CaseContext) -> str | None:
    case, limit = context.case, context.limits.case_bytes
    if (size := case.workflow.large_content + case.seq * _SMALL_EVENT_BYTES) < limit:
        return None
    # Refusals have a limit of their own. If they counted here, strangers could fill a case.
    refusals = filter(is_refusal, context.events(*REFUSAL_CLASSES))
    if size - sum(each.content_bytes + _SMALL_EVENT_BYTES for each in refusals) < limit:
        return None
    return f"The case has reached its limit of {limit:,} bytes. Cancel it, or have its size limit raised and retry."


def check_room(context: CaseContext) -> None:
    """Refuse more from people once a case is full. A cancelled one must still be able to compensate."""
    if not context.case.workflow.cancelled and (full := _why_full(context)):
        raise LimitExceeded(full)


def shared_limits(budget: Budget) -> list[SharedLimit]:
    return [
        SharedLimit(shared.name, what, amount(what, limit), span(shared.per) if shared.per else None)
        for shared in budget.shared
        for what in ("spend", "model_calls")
        if (limit := getattr(shared, what)) is not None
    ]


def draws(context: CaseContext, limits: Iterable[SharedLimit], what: str, need: Decimal) -> list[Draw]:
    """List what a call takes from shared budgets. The ledger refuses a commit that would overdraw one."""
    lowest: dict[str, Decimal] = {}  # A child and its parent may name the same budget, which is drawn on once.
    for shared in limits:
        if need and shared.what == what:
            counter, limit = counter_name(shared, context.now), raised_in(context.case, shared).limit
            lowest[counter] = min(limit, lowest.get(counter, limit))
    return [Draw(counter, need, limit) for counter, limit in lowest.items()]


def raised_in(case: CaseState, shared: SharedLimit) -> SharedLimit:
    """Return a shared limit as an operator has raised it for a case."""
    raised = case.workflow.raised.get(f"{shared.name}/{shared.what}", shared.limit)
    return replace(shared, limit=max(shared.limit, raised))


def counter_name(shared: SharedLimit, now: Instant) -> str:
    """Name the ledger's counter for a shared budget's present period."""
    period = f" from {moment(now - now % shared.per).isoformat()}" if shared.per else ""
    return f"{shared.name}/{shared.what}{period}"


def overdrawn(draw: Draw, used: Decimal) -> Fail:
    name, _, counted = draw.counter.rpartition("/")
    what, use = counted.partition(" ")[0].replace("_", " "), f"{used:f} of {draw.limit} used, {draw.amount} needed"
    if (parent := name.rpartition("/~"))[1]:
        return Fail("budget", f"The budget for spend of its parent {parent[0]} is exhausted: {use}. {RAISE_PARENTS}")
    return Fail("budget", f"The shared budget {name} is exhausted for {what}: {use}. {_RAISE_IT}")


def counter_changes(case: CaseState, event: CaseEvent) -> list[Draw]:
    """List what recording an event takes from the shared counters. A released claim gives its draws back."""
    if isinstance(event, LeaseTaken | ClaimRestored):
        return event.draws
    claim = case.workflow.claim
    if claim and (isinstance(event, EffectFailed) or (isinstance(event, PolicyBlocked) and event.cause == "changed")):
        return [Draw(draw.counter, -draw.amount) for draw in claim.draws]
    return []


def raise_to(workflow: WorkflowSession, budget: Budget | None) -> tuple[dict[str, Decimal] | None, Instant | None]:
    """Return the limits and the deadline that a retry with this budget records. It never lowers any."""
    if budget is None:
        return None, None
    raised = {what: max(limit, workflow.raised.get(what, limit)) for what, limit in _limits(budget).items()}
    if budget.deadline is None or workflow.deadline_at is None:
        return raised, None
    return raised, max(workflow.deadline_at, workflow.started_at + span(budget.deadline))


def is_same_raise(context: CaseContext, budget: Budget | None, retried: Retried) -> bool:
    """Whether a retry with this budget would have recorded the limits that an earlier retry did."""
    (started,) = context.events(Started)
    then = WorkflowSession(started_at=started.at, deadline_at=started.deadline_at)
    for earlier in context.events(Retried):
        if earlier.seq < retried.seq:
            then.raised |= earlier.raised or {}
            then.deadline_at = earlier.deadline_at or then.deadline_at
    return (retried.raised, retried.deadline_at) == raise_to(then, budget)
