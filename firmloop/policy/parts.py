"""The parts of an `Approval.all`, or of an approval that names people."""

from collections.abc import Collection
from copy import deepcopy

from firmloop.cases import votes
from firmloop.cases.errors import DomainError
from firmloop.cases.events.requests import Approved, StageOpened
from firmloop.cases.people import Audience, normalize_name
from firmloop.cases.request_types import Approval
from firmloop.cases.sessions import CaseState, OpenRequest, Part, Version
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
    _check_enough_people([part for part in parts if not part.audience.roles and not part.escalations])
    return parts


def _check_enough_people(parts: list[Part]) -> None:
    """Refuse parts that only named people can fill, if those cannot fill them all: nobody would see the Request."""
    names = {name for part in parts for name in part.audience.users}
    everyone = {name: [at for at, part in enumerate(parts) if name in part.audience.users] for name in names}
    if sum(map(len, votes.matching(parts, everyone))) < (needed := sum(part.quorum for part in parts)):
        raise DomainError(
            f"The approval needs {needed} of the people that it names, and too few of them may give it "
            f"({', '.join(sorted(names)) or 'none'}). Nobody fills two parts, or approves what they asked for or "
            "edited. Name more people, or add role= or escalate=."
        )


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
