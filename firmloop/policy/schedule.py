"""What the passing of time brings about, and when a case next needs a worker."""

from datetime import timedelta

from firmloop.cases.events import Fact, Kind
from firmloop.cases.sessions import CaseState, Status
from firmloop.cases.time import Instant, span
from firmloop.policy import answers, budgets, closing, settlement
from firmloop.policy.facts import Facts, keep_json
from firmloop.policy.plan import Plan


def abandoned(plan: Plan, facts: Facts, lease: timedelta) -> list[Fact]:
    """What to record on finding a running case whose worker has gone silent."""
    work = facts.case.workflow
    ends = _lease_end(facts.case, lease)
    if ends is None or facts.now < max(ends, facts.leased_until):
        return []
    if work.lease is None:
        return [Fact(Kind.RECOVERED)]
    if work.claim is None:
        return [Fact(Kind.RECOVERED, {"tool": work.lease.tool, "call": work.lease.seq})]
    return [settlement.doubt(plan, facts, work.lease, "Its worker stopped answering.", at_once=True)]


def _lease_end(case: CaseState, lease: timedelta) -> Instant | None:
    work = case.workflow
    if work.lease is not None:
        return work.lease.until
    return work.active_at + span(lease) if case.seq and work.status == Status.RUNNING else None


def due(plan: Plan, facts: Facts) -> list[Fact]:
    """The next facts that the clock calls for. Recording them is what makes each fire once."""
    work, now = facts.case.workflow, facts.now
    if request := work.request:
        about = {"request": request.id}
        if request.escalations and request.escalations[0][0] <= now:
            return [Fact(Kind.ESCALATED, {**about, "role": request.escalations[0][1]}, decision=request.seq)]
        if request.expires_at is not None and now >= request.expires_at:
            return answers.expire(plan, facts, request)
        if request.purpose != "resolve" and budgets.overdue(facts):
            return closing.withdraw(facts, "The case's deadline passed.")
        if (request.purpose == "ask" and request.subject not in plan.steps) or (
            request.purpose == "correct" and request.subject not in plan.schemas
        ):
            return closing.withdraw(facts, f"The domain no longer has {request.subject}.")
        if request.reminders and request.reminders[0] <= now:
            return [Fact(Kind.REMINDED, about, decision=request.seq)]
    for name, at in _reconsiderations(facts.case).items():
        if at <= now:
            reason = "The domain re-evaluates this on a schedule."
            asked = Fact(Kind.REVISION_REQUESTED, {"result": name}, {"reason": keep_json(facts, reason)})
            return [*closing.withdraw(facts, reason), asked]
    return []


def _reconsiderations(case: CaseState) -> dict[str, Instant]:
    work = case.workflow
    if work.completed or work.cancelled or work.claim or work.lease or work.status in (Status.BLOCKED, Status.FAILED):
        return {}
    results = case.domain.results.items()
    return {name: each.reconsider_at for name, each in results if each.reconsider_at and each.stands}


def next_timer(case: CaseState, lease: timedelta) -> Instant | None:
    work = case.workflow
    times = [_lease_end(case, lease), work.wake_at, *_reconsiderations(case).values()]
    if request := work.request:
        times += [request.expires_at, *request.reminders[:1], *(at for at, _ in request.escalations[:1])]
    if work.status == Status.WAITING and not work.cancelled and not work.claim:
        times.append(work.deadline_at)
    return min((at for at in times if at is not None), default=None)


def overdue_from(case: CaseState) -> Instant | None:
    """From when an unfinished case is late: its deadline, or its Request's first escalation or expiry."""
    work = case.workflow
    times = [] if work.completed or work.cancelled else [work.deadline_at]
    if request := work.request:
        times += [request.expires_at, request.opened_at if request.escalated else None]
        times += [at for at, _ in request.escalations[:1]]
    elif work.status == Status.BLOCKED and any(each.fate == "expired" for each in work.declined.values()):
        times.append(work.active_at)
    return min((at for at in times if at is not None), default=None)
