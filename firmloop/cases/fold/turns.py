"""Events that keep a conversation going when a tool or an effect cannot."""

from firmloop.cases.events.turns import ApprovalDropped, ClaimResumed, ClaimSetAside, ToolSkipped
from firmloop.cases.fold.rules import drop_pick, on, renew_key
from firmloop.cases.sessions import CaseState
from firmloop.cases.state.calls import SetAside
from firmloop.cases.state.requests import DeclinedApproval


@on(ApprovalDropped)
def _approval_dropped(case: CaseState, event: ApprovalDropped) -> None:
    workflow = case.workflow
    assert workflow.consent is not None
    if event.new_key:
        renew_key(case, event.new_key)
    workflow.declined[event.tool] = DeclinedApproval(event.fate, workflow.consent.snapshot, event.reason)
    workflow.consent, workflow.replaced, workflow.mismatches, workflow.mismatch = None, None, 0, None
    workflow.signal_deadlines, workflow.expired_signal = {}, None
    workflow.failures.pop(event.tool, None)
    drop_pick(case)


@on(ToolSkipped)
def _tool_skipped(case: CaseState, event: ToolSkipped) -> None:
    turn = case.domain.turn
    assert turn is not None
    case.workflow.failures.pop(event.tool, None)
    if event.aside:
        turn.answered_seq = event.seq
    else:
        turn.skipped.append(event.tool)
        turn.unavailable += [event.unavailable] if event.unavailable else []
        case.domain.generations.pop(event.tool, None)  # In the next turn it may run on the same inputs.
        drop_pick(case)


@on(ClaimSetAside)
def _claim_set_aside(case: CaseState, event: ClaimSetAside) -> None:
    workflow = case.workflow
    assert workflow.claim is not None
    workflow.set_aside = SetAside(event.seq, workflow.claim, workflow.consent)
    workflow.claim, workflow.consent = None, None


@on(ClaimResumed)
def _claim_resumed(case: CaseState, event: ClaimResumed) -> None:
    workflow = case.workflow
    set_aside, workflow.set_aside = workflow.set_aside, None
    assert set_aside is not None
    workflow.claim, workflow.consent = set_aside.claim, None if workflow.cancelled else set_aside.consent
