"""What today's domain would do to a case that has not ended."""

from contextlib import suppress

from firmloop.cases.decided import Decided
from firmloop.cases.errors import DomainError
from firmloop.cases.sessions import Status
from firmloop.cases.state.requests import Snapshot
from firmloop.loop import recheck
from firmloop.loop.calls import Calls
from firmloop.loop.gate import without_request
from firmloop.operations.replay_context import ReplayContext
from firmloop.policy import children, gate, requests, verification
from firmloop.policy.decide import ask_policy, decide
from firmloop.policy.decisions import Next, RequestApproval
from firmloop.policy.freshness import Freshness


def describe(decision: Next) -> str:
    return f"record {decision[0].kind}" if isinstance(decision, list) else str(decision.decided)


def touch(case: ReplayContext, last_decided: Decided | None) -> Calls[str | None]:
    """How the case would fare otherwise than its record leads people to expect."""
    # At its own last moment, so that what time alone does to it is not laid to the deploy.
    case.now = case.case.workflow.active_at
    try:
        return (yield from _touch(case, last_decided))
    except DomainError as error:
        return f"It would block: {error}"


def _touch(case: ReplayContext, last_decided: Decided | None) -> Calls[str | None]:
    workflow = case.case.workflow
    if workflow.claim is not None:
        return _unsettled(case, workflow.claim.snapshot)
    if type_mismatch := recheck.type_mismatch(case):
        return type_mismatch
    if not workflow.cancelled and (result := children.forgotten(case.plan, case.case)):
        return f"The domain no longer has the children in {result}, so it would block before more children or effects."
    if workflow.request is not None:
        why = yield from recheck.why_replaced(case, workflow.request)
        if why and (tool := _runs_unasked(case)):
            return f"Its Request would be withdrawn, and {tool} would run with nobody's approval: {why}"
        return why and f"Its Request would be replaced: {why}"
    if workflow.consent is not None:
        why = yield from recheck.why_void(case, workflow.consent)
        return why and f"Its approval would not hold: {why}"
    if workflow.status == Status.RUNNING or any(each.kind == "turn" for each in workflow.awaited):
        return None
    standing_still = Decided("wait") if workflow.status == Status.WAITING else Decided("fail", detail=workflow.cause)
    today = decide(case.adapter, case)
    if isinstance(today, list) or today.decided not in (standing_still, last_decided):
        return f"It is {workflow.status}, but its next Decision would be: {describe(today)}."
    return None


def _runs_unasked(case: ReplayContext) -> str | None:
    """Name the effect that would come next if the Request were withdrawn, if its approval is automatic."""
    with suppress(DomainError), without_request(case):
        today = verification.verified(case.plan, case, ask_policy(case.adapter, case))
        if isinstance(today, RequestApproval):
            offer = gate.offer(Freshness(case.plan, case), case.plan.steps[today.tool], requests.as_of_now(case))
            return today.tool if offer.audience is None else None
    return None


def _unsettled(case: ReplayContext, snapshot: Snapshot) -> str | None:
    step = case.plan.steps.get(snapshot.tool)
    if step is None or step.effect is None:
        return f"The domain no longer has {snapshot.tool}, so a person would have to resolve its unsettled outcome."
    try:
        case.adapter.bind_effect(case, snapshot)  # It reads the stored arguments, and calls nothing.
    except DomainError as error:
        return f"The outcome of {snapshot.tool} is unsettled, and a person would have to resolve it. {error}"
    return None
