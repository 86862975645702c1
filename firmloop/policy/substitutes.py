"""People whom an operator let approve in place of those whom the rule names.

Where an approval takes several people, one operator is behind at most one vote: their own, or one substitute's.
Otherwise they could meet any such rule alone, by choosing who signs.
"""

from collections.abc import Mapping

from firmloop.cases.errors import NotAuthorized
from firmloop.cases.events.requests import Reassigned
from firmloop.cases.people import Actor, normalize_name
from firmloop.cases.state.requests import OpenRequest
from firmloop.policy.context import CaseContext


def _chosen_by(context: CaseContext, request: OpenRequest) -> dict[str, str]:
    """Map each substitute on a Request to the operator who chose them."""
    found: dict[str, str] = {}
    # A substitute is always named, so a rule that names nobody needs no read of the events.
    if request.audience.users or any(part.audience.users for part in request.parts):
        for event in context.events(Reassigned, since=request.seq):
            found = {name: operator for name, operator in found.items() if name not in event.replaces}
            if event.by_exception:
                found[event.to] = normalize_name(event.actor or "")
    return found


def check_chooser(context: CaseContext, request: OpenRequest, operator: Actor) -> None:
    """Refuse a substitute from an operator who is behind a vote already."""
    if request.approvers and operator.may_be_among(_behind_votes(request, _chosen_by(context, request))):
        raise _second_vote(operator.name)


def check_voter(context: CaseContext, request: OpenRequest, voter: Actor) -> None:
    """Refuse a vote that would be the second with one operator behind it."""
    if not request.approvers:
        return
    operators = _chosen_by(context, request)
    behind = _behind_votes(request, operators)
    if voter.may_be_among(behind):
        raise _second_vote(voter.name)
    for substitute, operator in operators.items():
        if voter.is_among([substitute]) and operator in behind:
            raise _second_vote(operator)


def _behind_votes(request: OpenRequest, operators: Mapping[str, str]) -> list[str]:
    return [*request.approvers, *(operators[name] for name in request.approvers if name in operators)]


def _second_vote(operator: str) -> NotAuthorized:
    return NotAuthorized(
        f"{operator} has approved this, or chose someone who has, and so cannot give or choose another approval. "
        "That takes someone else who meets the rule, or another operator's choice."
    )
