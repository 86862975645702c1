"""Asking the Adapter what comes next, and doing at once whatever needs no node of its own."""

from firmloop.cases.errors import DomainError, NotPerformed
from firmloop.cases.events import Kind, NewEvent
from firmloop.cases.sessions import Status
from firmloop.cases.values import storable
from firmloop.loop import intake
from firmloop.loop.calls import Work
from firmloop.loop.leases import Halt, affordable
from firmloop.loop.run import Reloaded, Run
from firmloop.nodes import reading
from firmloop.policy import budgets, gate, requests
from firmloop.policy.context import put_json
from firmloop.policy.decisions import Ask, CallTool, Complete, Decision, Fail, RequestApproval, Wait
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import CHOOSER

FINISHED = "__end__"
_NODES = {"choose": "chooser", "lookup": "lookup", "effect": "execute", "reconcile": "execute", "resend": "execute"}


def advance(run: Run, step: Work[object] | None = None) -> Work[str]:
    """Do a node's step, and go on to the next Decision that needs a node. Gives that node's name."""
    while run.case.seq:
        try:
            try:
                if step is not None:
                    work, step = step, None
                    yield from work
                if node := (yield from _next(run)):
                    return node
            except (Halt, DomainError) as error:
                return _pause(run, error.decision if isinstance(error, Halt) else Fail("rule", str(error)))
            except NotPerformed as error:  # The model is misconfigured.
                return _pause(run, Fail("tool", str(error)))
        except Reloaded:
            continue
    return FINISHED


def _next(run: Run) -> Work[str | None]:
    run.read_clock()
    intake.catch_up(run)
    decision = run.adapter.decide(run)
    if isinstance(decision, list):
        run.record(decision)
        return None
    run.begin(decision)
    match decision:
        case CallTool(mode="validate") if not run.plan.steps[decision.tool].asks_model:
            yield from reading.validate(run, decision)
        case CallTool(mode="choose") if run.services.chooser() is None:
            run.record([NewEvent(Kind.CHOSEN, {"tool": CHOOSER, "action": decision.given[0], "first_declared": True})])
        case CallTool():
            run.before_user_code()
            return _NODES.get(decision.mode, "generate")
        case Ask(purpose="ask"):
            run.before_user_code()
            return "question"
        case Ask():
            run.record(_ask(run, decision))
        case RequestApproval():
            run.record(_offer(run, decision))
        case _:
            return _pause(run, decision)
    return None


def _ask(run: Run, decision: Ask) -> list[NewEvent]:
    if (claim := run.case.workflow.claim) is not None:
        return requests.resolution(run.plan, run, claim)
    if decision.purpose == "choose":
        return requests.choice(run.plan, run, decision.given)
    return requests.correction(Freshness(run.plan, run), decision.subject)


def _offer(run: Run, decision: RequestApproval) -> list[NewEvent]:
    freshness, step = Freshness(run.plan, run), run.plan.steps[decision.tool]
    offer = gate.offer(freshness, step, requests.frozen_now(run))
    if exhausted := budgets.exceeded(run.plan, run.case, spend=offer.snapshot.cost):
        raise Halt(exhausted)
    affordable(run, "spend", offer.snapshot.cost)
    return requests.approval(freshness, step, offer)


def _pause(run: Run, decision: Decision) -> str:
    work = run.case.workflow
    if not work.lease and not work.erased:
        run.record(_stopped(run, decision))
    if not run.defers:
        run.commit()
    elif run.is_async:
        run.before_user_code()  # A task can be cancelled before it comes to its last commit.
    run.paused = True
    if work.request is not None:
        return "approval" if work.request.kind == "approval" else "interaction"
    return FINISHED if isinstance(decision, Complete) else "wait"


def _stopped(run: Run, decision: Decision) -> list[NewEvent]:
    """The event that says why the case stands still, unless it says so already."""
    work = run.case.workflow
    if isinstance(decision, Complete):
        status, kind = (Status.CANCELLED, Kind.WOUND_UP) if work.cancelled else (Status.COMPLETED, Kind.COMPLETED)
        return [] if work.status == status else [NewEvent(kind)]
    assert isinstance(decision, Wait | Fail)
    reason = put_json(run, storable(decision.reason)) if decision.reason else None
    if isinstance(decision, Fail):
        event, until = NewEvent(decision.event_kind, {"cause": decision.cause}), None
    else:
        event, until = NewEvent(Kind.WAITING, {"until": decision.until} if decision.until else {}), decision.until
    event.content = {"reason": reason} if reason else {}
    status = decision.status if isinstance(decision, Fail) else Status.WAITING
    return [] if (work.status, work.reason, work.wake_at) == (status, reason, until) else [event]
