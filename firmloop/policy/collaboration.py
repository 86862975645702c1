"""What people do around a Request without deciding it: comment, hand it over, or take back a vote."""

from firmloop.cases import votes
from firmloop.cases.commands import Act
from firmloop.cases.errors import Conflict, InvalidAnswer, LimitExceeded, NotAuthorized, NotFound, StaleRequest
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.lifecycle import Commented
from firmloop.cases.events.requests import Reassigned, Requested, Retracted
from firmloop.cases.hashing import Ref
from firmloop.cases.people import Actor, checked_name, normalize_name
from firmloop.cases.sessions import CaseState
from firmloop.cases.state.requests import OpenRequest
from firmloop.policy import authority, requests, substitutes
from firmloop.policy.answers import put_text
from firmloop.policy.context import CaseContext
from firmloop.policy.plan import Plan

# Limits of their own, so that nobody can fill a case up with what changes nothing, and so block it.
LONGEST_NOTE = 10_000
MAX_NOTES = 200
"""How many comments, reassignments and retractions one person can add to a case."""


def comment(plan: Plan, context: CaseContext, act: Act, actor: Actor) -> list[CaseEvent]:
    if not context.case.workflow.readers.admits(actor):
        raise NotAuthorized(f"{actor.name} may not comment: only the case's requester, operators and those asked may.")
    _check_room(context, actor, act.text)
    return [Commented(text=put_text(context, "comment", act.text))]


def reassign(plan: Plan, context: CaseContext, act: Act, actor: Actor) -> list[CaseEvent]:
    case, request = context.case, _open_request(context, act)
    if not actor.holds(plan.operators):
        authority.check_asked(request, actor)
    to, involved = _assignee(case, act.to), _involved(case, request)
    if to.may_be_among(involved):
        raise NotAuthorized(f"{to.name} asked for or edited this, so it cannot be reassigned to them.")
    if to.may_be_among(request.approvers):
        raise Conflict(f"{to.name} has approved this already.")
    if to.is_among([request.assignee or ""]):
        return []
    if by_exception := not authority.awaits(request, to):
        _check_exception(plan, request, actor, to, involved)
        substitutes.check_chooser(context, request, actor)
    _check_room(context, actor, act.reason)
    requester = authority.requester(case).users
    # Someone who is named gives way, unless the rule has parts or needs several: then they may still be needed.
    named = [] if request.parts or request.quorum > 1 else request.audience.users
    earlier = [request.assignee] if request.assignee and request.is_exception else []
    relieved = [name for name in named if name in requester] + ([actor.key] if authority.awaits(request, actor) else [])
    return [
        Reassigned(
            request=request.id,
            to=to.key,
            roles=sorted(actor.roles),
            by_exception=by_exception,
            replaces=sorted({*named, *earlier} - {*requester, to.key, *to.aliases}),
            relieves=sorted(set(relieved)),
            reason=_reason(context, act),
            decision=request.seq,
        )
    ]


def _assignee(case: CaseState, given: object) -> Actor:
    tenant = case.workflow.tenant
    to = given if isinstance(given, Actor) else Actor(checked_name("The name to reassign it to", given), tenant=tenant)
    if to.tenant != tenant:
        raise NotAuthorized(f"{to.name} is not of the case's tenant, so it cannot be reassigned to them.")
    return to


def _involved(case: CaseState, request: OpenRequest) -> set[str]:
    """Return the requester and the authors, even where `allow_self` would let them approve."""
    names = request.snapshot.results if request.snapshot else request.about
    authors = (author for name in names if (version := case.version(name)) for author in version.authors)
    return {*authority.requester(case).users, *case.workflow.excluded, *request.audience.excluded, *authors}


def _check_exception(plan: Plan, request: OpenRequest, actor: Actor, to: Actor, involved: set[str]) -> None:
    unmet = f"It is for {request.audience}, which {to.name} is not known to be."
    if not actor.holds(plan.operators):
        raise NotAuthorized(f"{unmet} Only the role {plan.operators!r} may reassign it to someone else.")
    if request.purpose == "approve" and (actor.may_be_among(involved) or actor.may_be_among([to.key, *to.aliases])):
        raise NotAuthorized(f"{unmet} An operator cannot make an exception for themselves, or in a case of their own.")
    if len(request.parts) > 1:
        _check_part_is_clear(request, to)


def _check_part_is_clear(request: OpenRequest, to: Actor) -> None:
    """Refuse an exception whose vote could count for another part than the operator has in mind."""
    if own := next((part for part in request.parts if votes.admits(part, to)), None):
        raise Conflict(f"{to.name} belongs to the part for {own.audience}, and so cannot stand in for another part.")
    stage, filled = votes.current_stage(request), votes.matching(request.parts, request.votes)
    pairs = zip(request.parts, filled, strict=True)
    if sum(part.stage == stage and len(voters) < part.quorum for part, voters in pairs) > 1:
        raise Conflict(
            f"Several parts are open, and {to.name} is not known to belong to any. "
            "Reassign it once only the part that they are to stand in for is left."
        )


def retract(plan: Plan, context: CaseContext, act: Act, actor: Actor) -> list[CaseEvent]:
    request = _open_request(context, act)
    if (voter := next((name for name in request.approvers if actor.is_among([name])), None)) is not None:
        _check_room(context, actor, act.reason)
        return [Retracted(request=request.id, voter=voter, reason=_reason(context, act), decision=request.seq)]
    authority.check_asked(request, actor)
    if any(actor.is_among([event.voter]) for event in context.events(Retracted, since=request.seq)):
        return []
    raise Conflict(f"{actor.name} has not approved this, and so has no vote to take back.")


def _open_request(context: CaseContext, act: Act) -> OpenRequest:
    if not act.request:
        raise InvalidAnswer(f"{act.action} must name its request.")
    request, request_id = context.case.workflow.request, act.request.strip()
    if request is not None and request.id == request_id:
        return request
    if any(event.request.id == request_id for event in context.events(Requested, since=requests.seq_of(request_id))):
        raise StaleRequest(f"Request {request_id} is closed. Look at the case again.")
    raise NotFound(f"This case has no request {request_id!r:.300}.")


def _reason(context: CaseContext, act: Act) -> Ref | None:
    return put_text(context, "reason", act.reason) if act.reason else None


def _check_room(context: CaseContext, actor: Actor, text: object) -> None:
    if isinstance(text, str) and len(text) > LONGEST_NOTE:
        raise LimitExceeded(f"A comment or a reason can have at most {LONGEST_NOTE:,} characters.")
    notes = context.count_by_actor(Commented, Reassigned, Retracted) if context.case.seq >= MAX_NOTES else {}
    if sum(count for name, count in notes.items() if actor.is_among([normalize_name(name or "")])) >= MAX_NOTES:
        raise LimitExceeded(f"{actor.name} may add only {MAX_NOTES} comments, reassignments and retractions to a case.")
