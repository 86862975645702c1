"""What a Request keeps of one that a new message withdrew, if it asks for the very same thing."""

import hashlib
from dataclasses import dataclass, field, replace

from firmloop.cases.hashing import Ref, digest
from firmloop.cases.people import Actor
from firmloop.cases.serialization import as_data, from_data
from firmloop.cases.state.requests import OpenRequest
from firmloop.cases.time import Instant
from firmloop.cases.votes import keep_votes
from firmloop.policy.context import CaseContext, read_json


@dataclass(frozen=True, slots=True)
class CarryOver:
    """It holds no reference to a payload, so it can be handed from one case to another."""

    request: str
    terms: str
    since: Instant
    expires_at: Instant
    reminders: list[Instant]
    escalated: list[str]
    approvers: list[str]
    votes: dict[str, list[int]] = field(default_factory=dict)
    stage_since: Instant = 0


def from_withdrawn(context: CaseContext, request: OpenRequest, sender: Actor) -> object | None:
    """Return what may be carried over, as JSON. The sender's own vote is not among it, nor is a full approval."""
    is_open_approval = request.purpose == "approve" and len(request.approvers) < request.quorum
    if not is_open_approval or request.snapshot is None or request.expires_at is None:
        return None
    votes = [name for name in request.approvers if not sender.is_among([name])]
    timing = request.since, request.expires_at, request.reminders, request.escalated
    terms = _terms(context, request, request.escalated)
    carried: object = as_data(CarryOver(request.id, terms, *timing, votes, request.votes, request.stage_since))
    return carried


def applying_to(context: CaseContext, request: OpenRequest) -> CarryOver | None:
    """Return what the case carries, if that was for this very thing and has not expired."""
    if request.purpose != "approve" or context.case.workflow.carried is None:
        return None
    carried = from_data(CarryOver, read_json(context, context.case.workflow.carried))
    is_same = carried.terms == _terms(context, request, carried.escalated)
    return carried if is_same and carried.expires_at > context.now else None


def with_clock_and_votes(request: OpenRequest, carried: CarryOver) -> OpenRequest:
    kept = replace(
        request,
        expires_at=min(carried.expires_at, request.expires_at or carried.expires_at),
        reminders=carried.reminders,
        escalations=[(at, role) for at, role in request.escalations if at < carried.expires_at],
        stage_since=carried.stage_since,
    )
    excluded = {*request.audience.excluded, *(name for part in request.parts for name in part.audience.excluded)}
    keep_votes(kept, [name for name in carried.approvers if name not in excluded], carried.votes)
    return kept


def _terms(context: CaseContext, request: OpenRequest, escalated: list[str]) -> str:
    """Digest the arguments, lookups, verdicts, rule and cost by their content, since references differ by case."""

    def content(ref: Ref | None) -> str | None:
        return ref and hashlib.sha256(context.read(ref)).hexdigest()

    snapshot = request.snapshot
    assert snapshot is not None
    versions = {name: version for name in snapshot.results if (version := context.case.version(name))}
    lookups = {name: content(snapshot.results[name][1]) for name, each in versions.items() if each.source == "lookup"}
    verdicts = {tool: content(check.problems) for each in versions.values() for tool, check in each.checks.items()}
    # Without those whom it excludes, since the sender is now one of them.
    rule = [request.audience.users, sorted({*request.audience.roles} - {*escalated}), request.quorum]
    if request.parts:
        rule = [
            [part.audience.users, sorted({*part.audience.roles} - {*part.escalated}), part.quorum, part.stage]
            for part in request.parts
        ]
    arguments = {name: content(ref) for name, ref in snapshot.arguments.items()}
    terms = [snapshot.policy, str(snapshot.cost), snapshot.waits_for, snapshot.not_before, content(snapshot.exclusive)]
    return digest([snapshot.tool, arguments, lookups, verdicts, rule, *terms])
