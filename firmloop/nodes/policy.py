"""The `policy` node: the only one that asks what comes next. It also records whatever needs no tool."""

from dataclasses import dataclass, replace

from firmloop.cases.errors import DomainError, NotPerformed, OutdatedCode, StoreError
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.calls import Chosen
from firmloop.cases.events.effects import PolicyBlocked
from firmloop.cases.sessions import ENDED, CaseState, Status
from firmloop.loop import children, holds, intake
from firmloop.loop.calls import Calls
from firmloop.loop.labels import update_labels
from firmloop.loop.leases import checked_draws
from firmloop.loop.retries import wait_for_retry
from firmloop.loop.run import Reloaded, Run
from firmloop.loop.stops import Halt, Stop, record_stop
from firmloop.loop.suspensions import unless_suspended
from firmloop.policy import budgets, gate, meanwhile, requests
from firmloop.policy.context import read_json
from firmloop.policy.decide import decide
from firmloop.policy.decisions import Ask, CallTool, Decision, Fail, RequestApproval, Wait
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import CHOOSER

END = "__end__"
STOPPING = (Halt, DomainError, NotPerformed)
"""What a step raises when the case cannot go on. `NotPerformed` gets this far only if the model is misconfigured."""
_NODE_FOR_MODE = {
    "choose": "chooser",
    **dict.fromkeys(("lookup", "children"), "lookup"),
    **dict.fromkeys(("generate", "repair", "say"), "generate"),
    **dict.fromkeys(("validate", "recheck"), "validate"),
    **dict.fromkeys(("effect", "reconcile", "resend"), "execute"),
}


@dataclass(slots=True)
class Route:
    """Where a run goes next, and how the Policy came to that."""

    node: str = END
    decision: Decision | None = None
    """None if the run may decide nothing, as after a refused call."""
    allowed: tuple[str, ...] = ()
    proposal: dict[str, str] | None = None
    """What the chooser has just proposed."""
    refused: str | None = None
    """The proposed action, if it was not allowed."""


def policy(run: Run, stop: Stop | None = None) -> Calls[Route]:
    """Decide until a tool or a person is needed. `stop` is why the node before this one could not go on."""
    if stop is None:
        yield from wait_for_retry(run)
    while True:
        route = Route()
        try:
            if not _may_go_on(run):
                run.commit()
                return replace(route, node=resting_node(run.case))
            stop = stop or _decide(run, route)
            if stop is None:
                return route
            run.commit()
            return replace(route, node=resting_node(run.case), decision=stop)
        except Reloaded:
            stop = None
        except StoreError:
            run.report_store_error()
            raise


def resting_node(case: CaseState) -> str:
    """Where a case that needs no tool pauses."""
    if request := case.workflow.request:
        return "approval" if request.kind == "approval" else "interaction"
    return END if not case.seq or case.workflow.status in ENDED else "wait"


def stop_for(run: Run, error: Exception) -> Stop:
    """Record one of the `STOPPING` errors as the reason why the case stands still."""
    cause = "rule" if isinstance(error, DomainError) else "tool"
    stop = error.decision if isinstance(error, Halt) else Fail(cause, str(error))  # type: ignore[arg-type]
    record_stop(run, stop)
    return stop


def _may_go_on(run: Run) -> bool:
    if run.refusal is not None or not run.case.seq:
        return False
    if run.case.workflow.status in ENDED and not run.case.workflow.request:
        return True  # Whatever the code, the Decision is to stay so.
    try:
        intake.take_over(run)
    except OutdatedCode:  # Newer code took the case during this run, and goes on from what was recorded.
        return False
    return True


def _decide(run: Run, route: Route) -> Stop | None:
    """Fill in the route to a tool's node, or else record and return why the case stops."""
    try:
        while True:
            run.read_clock()
            intake.catch_up(run)
            update_labels(run)
            proposal, decision = run.case.workflow.proposal, decide(run.adapter, run)
            if run.case.workflow.status in (Status.BLOCKED, Status.FAILED) and not isinstance(decision, Fail):
                return _still_stopped(run)
            if not isinstance(decision, list) and (held := _unless_held_up(run, decision)) is not decision:
                decision = meanwhile.before_stopping(run.plan, run, held)
            if isinstance(decision, list):
                run.record(decision)
                if proposal and not run.case.workflow.proposal:
                    _note_proposal(route, read_json(run, proposal), decision[0])
                continue
            if isinstance(decision, Wait) and decision.awaited and children.advance(run):
                continue
            run.begin(decision)
            route.allowed = decision.allowed or route.allowed
            if isinstance(decision, Stop):
                record_stop(run, decision)
                return decision
            if events := _without_a_tool(run, decision):
                run.record(events)
                continue
            is_effect = isinstance(decision, CallTool) and decision.mode == "effect"
            if holds.take_next(run, for_effect=is_effect) or (is_effect and children.follow_cancellation(run)):
                continue
            route.node = _NODE_FOR_MODE[decision.mode] if isinstance(decision, CallTool) else "question"
            route.decision = decision
            return None
    except STOPPING as error:
        return stop_for(run, error)


def _unless_held_up(run: Run, decision: Decision) -> Decision:
    """Return the Decision, or a wait for something that only the store knows of."""
    return holds.unless_key_is_taken(run, unless_suspended(run, decision))


def _still_stopped(run: Run) -> Fail:
    """Repeat why the case stopped. A blocked or failed case moves only when a person acts, whatever has changed."""
    workflow = run.case.workflow
    return Fail(workflow.cause, read_json(run, workflow.reason))  # type: ignore[arg-type]


def _note_proposal(route: Route, proposal: dict[str, str], verdict: CaseEvent) -> None:
    route.proposal = proposal
    route.refused = proposal["action"] if isinstance(verdict, PolicyBlocked) else None


def _without_a_tool(run: Run, decision: CallTool | Ask | RequestApproval) -> list[CaseEvent]:
    """The events that carry out a Decision, if it needs none of the domain's tools."""
    match decision:
        case CallTool(mode="choose") if run.services.chooser() is None:
            return [Chosen(tool=CHOOSER, action=decision.given[0], first_declared=True)]
        case RequestApproval():
            return _request_approval(run, decision.tool)
        case Ask(purpose="resolve") if claim := run.case.workflow.claim:
            return requests.resolution(run.plan, run, claim)
        case Ask(purpose="choose"):
            return requests.choice(run.plan, run, decision.given)
        case Ask(purpose="correct"):
            return requests.correction(Freshness(run.plan, run), decision.subject)
    return []


def _request_approval(run: Run, tool: str) -> list[CaseEvent]:
    freshness, step = Freshness(run.plan, run), run.plan.steps[tool]
    offer = gate.offer(freshness, step, requests.as_of_now(run))
    if exhausted := budgets.exceeded(run.plan, run.case, spend=offer.snapshot.cost):
        raise Halt(exhausted)
    checked_draws(run, "spend", offer.snapshot.cost)
    return requests.approval(freshness, step, offer)
