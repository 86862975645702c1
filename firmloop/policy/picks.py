"""Checking what the chooser has proposed."""

from firmloop.cases.events.calls import Chosen
from firmloop.cases.events.effects import PolicyBlocked
from firmloop.cases.sessions import CaseState
from firmloop.policy.context import CaseContext, put_json, read_json
from firmloop.policy.plan import CHOOSER

MAX_REFUSED_PICKS = 3


def checked(context: CaseContext, allowed: tuple[str, ...]) -> Chosen | PolicyBlocked:
    """Make the event that accepts the chooser's proposal, or that refuses it."""
    proposal = read_json(context, context.case.workflow.proposal)
    if proposal["action"] not in allowed:
        reason = put_json(context, f"The chooser proposed {proposal['action']!r}, which is not allowed now.")
        return PolicyBlocked(cause="choice", allowed=list(allowed), reason=reason)
    return Chosen(
        tool=CHOOSER,
        action=proposal["action"],
        allowed=list(allowed),
        intent=put_json(context, proposal["intent"]) if proposal.get("intent") else None,
        then_reply=proposal.get("then_reply", False),
    )


def has_given_up(case: CaseState) -> bool:
    """Whether the chooser has no attempt left, or has picked wrongly too often."""
    failure = case.workflow.failures.get(CHOOSER)
    return (failure is not None and failure.retry_at is None) or case.workflow.refused_picks >= MAX_REFUSED_PICKS
