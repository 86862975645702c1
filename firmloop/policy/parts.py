"""The parts of an `Approval.all`, or of an approval that names people."""

from collections.abc import Collection
from copy import deepcopy

from firmloop.cases import votes
from firmloop.cases.errors import DomainError
from firmloop.cases.events.requests import Approved, StageOpened
from firmloop.cases.people import Audience, normalize_name
from firmloop.cases.request_types import Approval
from firmloop.cases.sessions import CaseState
from firmloop.cases.state.requests import OpenRequest, Part
from firmloop.cases.state.results import Version
from firmloop.cases.time import span
from firmloop.policy import authority
from firmloop.policy.plan import Plan


def parts_of(plan: Plan, case: CaseState, approval: Approval, versions: Collection[Version]) -> list[Part]:
    """List an approval's parts. One that asks only a role or the requester has none."""
    parts = []
    for number, stage in enumerate(approval.stages or ([(approval,)] if approval.users else [])):
        for each in stage:
            audience = authority.approvers(plan, case, each, versions, needs_person=True)
            assert audience is not None
            chain = sorted((span(step.after), normalize_name(step.role)) for step in each.escalate)
            parts.append(Part(audience, each.quorum + authority.needs_one_more(case, each), number, chain))
    if parts and not votes.can_be_filled(parts):  # Nobody would ever see the Request through.
        raise DomainError(
            "The approval names people, and too few of them may give it: nobody fills two parts, or approves what "
            "they asked for or edited. Name more people, or add role= or escalate=."
        )
    return parts


def everyone_in(parts: list[Part]) -> Audience:
    return votes.union([part.audience for part in parts])


def next_stage(request: OpenRequest, vote: Approved) -> list[StageOpened]:
    """Make the event that calls on the next people, if this vote fills its stage."""
    if not request.parts:
        return []
    after = deepcopy(request)
    votes.add_vote(after, "\n", vote.parts, 0)  # Under a name that nobody has.
    stage = votes.current_stage(after)
    return [] if stage == votes.current_stage(request) else [StageOpened(request=request.id, stage=stage)]
