"""What the passing of time brings about, and when a case next needs a worker."""

from datetime import timedelta

from firmloop.cases.events import CaseEvent, Kind
from firmloop.cases.events.calls import Recovered
from firmloop.cases.events.requests import Escalated, Reminded
from firmloop.cases.events.results import RevisionRequested
from firmloop.cases.sessions import CaseState, Status
from firmloop.cases.suspensions import is_held
from firmloop.cases.time import Instant, span
from firmloop.policy import answers, budgets, confirmations, requests, settlement, waits
from firmloop.policy.context import CaseContext, put_json
from firmloop.policy.plan import Plan

_TIME_TO_RUN = timedelta(minutes=15)
"""How long an approved effect may wait for the one process that can run it, such as an agent's."""


def abandoned(plan: Plan, context: CaseContext, lease: timedelta, renewed_until: Instant) -> list[CaseEvent]:
    """Make the events for a running case whose worker has gone silent. There are none while its lease lasts."""
    workflow = context.case.workflow
    ends = _lease_end(context.case, lease)
    if ends is None or context.now < max(ends, renewed_until):
        return []
    if workflow.lease is None:
        return [Recovered()]
    if workflow.lease.kind == Kind.TOOL_CALLED:
        return [Recovered(tool=workflow.lease.tool, call=workflow.lease.seq)]
    return [settlement.doubt(plan, context, workflow.lease, "Its worker stopped answering.", at_once=True)]


def _lease_end(case: CaseState, lease: timedelta) -> Instant | None:
    workflow = case.workflow
    if workflow.lease is not None:
        return workflow.lease.until
    return workflow.active_at + span(lease) if case.seq and workflow.status == Status.RUNNING else None


def due(plan: Plan, context: CaseContext) -> list[CaseEvent]:
    """Make the next events that are due by the clock. Once they are recorded, they are due no more."""
    workflow, now = context.case.workflow, context.now
    if workflow.claim and (expired := confirmations.expiry(context, workflow.claim)):
        return expired
    if request := workflow.request:
        if request.escalations and request.escalations[0][0] <= now:
            return [Escalated(request=request.id, role=request.escalations[0][1], decision=request.seq)]
        if request.expires_at is not None and now >= request.expires_at:
            return answers.expire(plan, context, request)
        if request.purpose != "resolve" and budgets.overdue(context):
            return requests.withdraw(context, "The case's deadline passed.")
        if (request.purpose == "ask" and request.subject not in plan.steps) or (
            request.purpose == "correct" and request.subject not in plan.schemas
        ):
            return requests.withdraw(context, f"The domain no longer has {request.subject}.")
        if request.reminders and request.reminders[0] <= now:
            return [Reminded(request=request.id, decision=request.seq)]
    for name, at in _reconsiderations(context.case).items():
        if at <= now:
            reason = "The domain re-evaluates this on a schedule."
            asked = RevisionRequested(result=name, reason=put_json(context, reason))
            return [*requests.withdraw(context, reason), asked]
    return waits.expiries(context) if workflow.awaited else []


def _reconsiderations(case: CaseState) -> dict[str, Instant]:
    workflow = case.workflow
    if (
        workflow.completed
        or workflow.cancelled
        or workflow.claim
        or workflow.lease
        or workflow.status in (Status.BLOCKED, Status.FAILED, Status.REJECTED)
    ):
        return {}
    results = case.domain.results.items()
    return {name: each.reconsider_at for name, each in results if each.reconsider_at and each.is_usable}


def next_timer(case: CaseState, lease: timedelta) -> Instant | None:
    workflow = case.workflow
    times = [_lease_end(case, lease), workflow.wake_at, *_reconsiderations(case).values()]
    if request := workflow.request:
        times += [request.expires_at, *request.reminders[:1], *(at for at, _ in request.escalations[:1])]
    if workflow.status == Status.WAITING and not workflow.cancelled and not workflow.claim:
        times.append(workflow.deadline_at)
    if is_held(case):  # Due at once, since any commit may have overwritten the timer that lifting a suspension set.
        times.append(workflow.active_at)
    return min((at for at in times if at is not None), default=None)


def timer_to_store(case: CaseState, lease: timedelta) -> Instant | None:
    """Round a running case's timer down, so that most of its commits change no indexed column."""
    due_at = next_timer(case, lease)
    if due_at is None or case.workflow.status != Status.RUNNING:
        return due_at
    return due_at - due_at % max(span(lease) // 60, 1)


def is_early(case: CaseState, lease: timedelta, now: Instant) -> bool:
    """Whether a case came due only because its timer was rounded."""
    return (timer_to_store(case, lease) or 0) <= now < (next_timer(case, lease) or 0)


def overdue_from(case: CaseState) -> Instant | None:
    """From when an unfinished case is late: by its deadline, by its Request, or with an approval left unused."""
    workflow = case.workflow
    ended = workflow.completed or workflow.cancelled or workflow.status == Status.REJECTED
    times = [] if ended else [workflow.deadline_at]
    if request := workflow.request:
        times += [request.expires_at, request.opened_at if request.escalated else None]
        times += [at for at, _ in request.escalations[:1]]
    elif workflow.awaited:
        times += [each.until for each in workflow.awaited if each.kind != "time"]
        times += [workflow.active_at + span(_TIME_TO_RUN) for each in workflow.awaited if each.kind == "exclusive"]
    elif workflow.consent and workflow.status == Status.WAITING and not (workflow.claim or workflow.failures):
        times.append(workflow.active_at + span(_TIME_TO_RUN))
    elif workflow.status == Status.BLOCKED and (
        workflow.expired_signal or any(each.fate == "expired" for each in workflow.declined.values())
    ):
        times.append(workflow.active_at)
    return min((at for at in times if at is not None), default=None)
