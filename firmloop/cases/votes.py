"""Counting the votes on a Request that has parts.

A vote is not tied to a part when it is cast. Voters are matched to parts anew each time, so someone with two roles
fills whichever the others leave open. A vote is taken only if it makes the matching larger.
"""

from collections.abc import Callable, Mapping, Sequence

from firmloop.cases.people import Actor, Audience
from firmloop.cases.state.requests import OpenRequest, Part
from firmloop.cases.time import Instant

Votes = Mapping[str, Sequence[int]]
_NEWCOMER = ""


def matching(parts: Sequence[Part], votes: Votes) -> list[list[str]]:
    """List who fills each part, in a matching that uses as many votes as any can."""
    filled: list[list[str]] = [[] for _ in parts]

    def place(voter: str, tried: set[int]) -> bool:
        for index in sorted(votes[voter], key=lambda index: len(filled[index]) >= parts[index].quorum):
            if index not in tried:
                tried.add(index)
                if len(filled[index]) >= parts[index].quorum:
                    if (moved := next((each for each in filled[index] if place(each, tried)), None)) is None:
                        continue
                    filled[index].remove(moved)
                filled[index].append(voter)
                return True
        return False

    for voter in sorted(votes):
        place(voter, set())
    return filled


def current_stage(request: OpenRequest) -> int:
    """Return the lowest stage that is not filled, or the last."""
    pairs = zip(request.parts, matching(request.parts, request.votes), strict=True)
    return next((part.stage for part, voters in pairs if len(voters) < part.quorum), request.parts[-1].stage)


def open_parts(request: OpenRequest) -> list[int]:
    """List the parts for which one more vote would count now."""

    def would_count(index: int) -> bool:
        return sum(map(len, matching(request.parts, {**request.votes, _NEWCOMER: [index]}))) > len(request.votes)

    stage = current_stage(request)
    return [index for index, part in enumerate(request.parts) if part.stage == stage and would_count(index)]


def admits(part: Part, actor: Actor) -> bool:
    # Someone who is named must not get past an exclusion that is under another of their names.
    return part.audience.admits(actor) and not actor.may_be_among(part.audience.shown().excluded)


def parts_for(request: OpenRequest, actor: Actor) -> list[int]:
    """List the parts that an actor's vote may fill. There are none if it would not count."""
    if not request.parts:
        return []
    stage = current_stage(request)
    own = [index for index, part in enumerate(request.parts) if part.stage == stage and admits(part, actor)]
    return own if set(own) & set(open_parts(request)) and not is_needed_later(request, actor) else []


def can_be_filled(parts: Sequence[Part], but: Callable[[str], bool] = lambda name: False) -> bool:
    """Whether the parts that only named people can ever fill name enough of them, leaving some names out."""
    named = [part for part in parts if not part.audience.roles and not part.escalations]
    names = {name for part in named for name in part.audience.users if not but(name)}
    everyone = {name: [at for at, part in enumerate(named) if name in part.audience.users] for name in names}
    return sum(map(len, matching(named, everyone))) == sum(part.quorum for part in named)


def is_needed_later(request: OpenRequest, actor: Actor) -> bool:
    """Whether a later stage could not be filled if this actor used their vote now."""
    stage = current_stage(request)
    later = [part for part in request.parts if part.stage > stage]
    return not can_be_filled(later, lambda name: name in request.votes or actor.is_among([name]))


def add_vote(request: OpenRequest, name: str, parts: Sequence[int], at: Instant) -> None:
    request.approvers.append(name)
    if request.parts:
        stage, request.votes[name] = current_stage(request), list(parts)
        if current_stage(request) != stage:
            request.stage_since = at
        recount(request)


def keep_votes(request: OpenRequest, names: Sequence[str], votes: Votes) -> None:
    """Replace the votes with these, in this order. One is left out if the stages before it are not filled."""
    request.approvers, request.votes = [] if request.parts else list(names), {}
    for name in names if request.parts else ():
        if set(votes.get(name, ())) & set(open_parts(request)):
            request.approvers.append(name)
            request.votes[name] = list(votes[name])
    recount(request)


def remove_vote(request: OpenRequest, name: str) -> None:
    """Take back a vote, and with it those of later stages."""
    keep_votes(request, [each for each in request.approvers if each != name], request.votes)


def escalate(request: OpenRequest) -> None:
    """Carry out the escalation that is due first."""
    part = min((part for part in _asked(request) if part.escalations), key=lambda part: part.escalations[0])
    _, role = part.escalations.pop(0)
    part.escalated.append(role)
    part.audience = part.audience.widened(roles=[role])
    recount(request)


def recount(request: OpenRequest) -> None:
    """Derive from the parts and the votes who is asked now, and which escalations are to come."""
    if not (asked := _asked(request)):
        return
    request.audience = union([part.audience for part in asked])
    since = request.stage_since if asked[0].stage and request.stage_since else request.since
    coming = sorted((since + after, role) for part in asked for after, role in part.escalations)
    request.escalations = [(at, role) for at, role in coming if request.expires_at is None or at < request.expires_at]


def _asked(request: OpenRequest) -> list[Part]:
    return [request.parts[index] for index in open_parts(request)] if request.parts else []


def union(audiences: Sequence[Audience]) -> Audience:
    return Audience(
        sorted({user for each in audiences for user in each.users}),
        sorted({role for each in audiences for role in each.roles}),
        sorted(set.intersection(*(set(each.excluded) for each in audiences))),
    )
