"""Who may do what."""

from collections.abc import Collection

from firmloop.cases import votes
from firmloop.cases.errors import NotAuthorized
from firmloop.cases.people import Actor, Audience, normalize_name
from firmloop.cases.request_types import Approval, Interaction
from firmloop.cases.sessions import CaseState
from firmloop.cases.state.requests import OpenRequest
from firmloop.cases.state.results import Version
from firmloop.policy.plan import Plan


def requester(case: CaseState) -> Audience:
    return Audience([normalize_name(case.workflow.requester)])


def approvers(
    plan: Plan, case: CaseState, approval: Approval, versions: Collection[Version], *, needs_person: bool
) -> Audience | None:
    edits = [edit for version in versions for edit in version.authors.items()]
    answered = [each.writer for each in versions if each.writer and approval.exclude_answerers]
    involved = sorted({*requester(case).users, *case.workflow.excluded, *answered, *(author for author, _ in edits)})
    if approval.automatic_reason is not None:
        if not needs_person and all(as_operator for _, as_operator in edits):
            return None
        return Audience(roles=[plan.operators], excluded=involved)
    if approves_own_edit(approval, versions):
        return Audience(roles=[plan.operators], excluded=involved)
    excluded = [] if approval.allow_self else involved
    if approval.asks_requester:
        return Audience(requester(case).users, excluded=excluded)
    users = [name for name in approval.users if name not in excluded]
    return Audience(users, [normalize_name(approval.role)] if approval.role else [], excluded)


def needs_one_more(case: CaseState, approval: Approval) -> bool:
    """Whether a role's approval takes one person more, because any one approver may be who really asked."""
    return case.workflow.requester_unknown and bool(approval.role or approval.users) and not approval.allow_self


def approves_own_edit(approval: Approval, versions: Collection[Version]) -> bool:
    """Whether the rule would let the requester alone approve a generated Result that they changed."""
    return (
        approval.asks_requester and not approval.allow_self and any(version.edited_by_requester for version in versions)
    )


def answerers(case: CaseState, interaction: Interaction) -> Audience:
    users = [normalize_name(interaction.assignee)] if interaction.assignee else []
    roles = [normalize_name(interaction.role)] if interaction.role else []
    return Audience(users, roles) if users or roles else requester(case)


def correctors(plan: Plan, case: CaseState, name: str) -> Audience:
    if writer := case.domain.results[name].writer:
        return Audience([writer])
    editors = plan.editors(name)
    return Audience(roles=editors) if editors else requester(case)


def is_asked(request: OpenRequest, actor: Actor) -> bool:
    """Whether an actor has a say in a Request. Those of a part keep theirs once it is filled."""
    if not request.parts:
        # An assignee must not get past an exclusion that is under another of their names.
        return request.audience.admits(actor) and not (
            request.is_exception and actor.may_be_among(request.audience.shown().excluded)
        )
    stage = votes.current_stage(request)
    return any(part.stage <= stage and votes.admits(part, actor) for part in request.parts)


def asks_only_others(case: CaseState, request: OpenRequest) -> bool:
    """Whether the requester has no say in a Request, so that it is no answer to their message."""
    return not is_asked(request, Actor(case.workflow.requester))


def check_asked(request: OpenRequest, actor: Actor) -> None:
    if is_asked(request, actor):
        if _only_may_be_among(actor, request.approvers):
            raise _may_be_involved(actor)
        return
    if any(votes.admits(part, actor) for part in request.parts):
        raise NotAuthorized(f"It is not {actor.name}'s turn: the request first needs {request.audience}.")
    if not request.audience.addresses(actor):
        raise NotAuthorized(f"{actor.name} may not answer this request: it is for {request.audience}.")
    if _only_may_be_among(actor, request.audience.excluded):
        raise _may_be_involved(actor)
    raise NotAuthorized(f"{actor.name} asked for or edited this, and so may not decide it.")


def _only_may_be_among(actor: Actor, names: list[str]) -> bool:
    return actor.may_be_among(names) and not actor.is_among(names)


def _may_be_involved(actor: Actor) -> NotAuthorized:
    return NotAuthorized(
        f"{actor.name} may have asked for, edited or approved this under another name, and so may not decide it. "
        "If that was someone else, it may be enough that they sign in once more, in the way that they did then."
    )


def check_operator(plan: Plan, actor: Actor, doing: str) -> None:
    if not actor.holds(plan.operators):
        raise NotAuthorized(f"{actor.name} may not {doing}: that needs the role {plan.operators!r}.")


def check_owner(plan: Plan, case: CaseState, actor: Actor, doing: str) -> None:
    if not requester(case).admits(actor) and not actor.holds(plan.operators):
        raise NotAuthorized(f"{actor.name} may not {doing}: only its requester and the role {plan.operators!r} may.")


def check_speaker(plan: Plan, case: CaseState, actor: Actor) -> None:
    request = case.workflow.request
    if request is None or not is_asked(request, actor):
        check_owner(plan, case, actor, "write to this case")


def is_editor(plan: Plan, name: str, actor: Actor) -> bool:
    return any(map(actor.holds, [plan.operators, *plan.editors(name)]))


def check_editor(plan: Plan, case: CaseState, name: str, actor: Actor) -> None:
    version, request = case.domain.results[name], case.workflow.request
    asked = request is not None and name in request.about and is_asked(request, actor)
    if version.question is not None:
        is_correction = request is not None and request.purpose == "correct"
        may = version.question.audience.admits(actor) or (asked and is_correction)
    elif is_editor(plan, name, actor):
        may = True
    elif asked and request is not None and _is_asked_as_requester(request, actor):
        # Only the requester under `Approval()` is both asked and among those who may not approve their own work.
        raise NotAuthorized(
            f"{actor.name} may not edit {name} and then approve it alone. Request changes instead. "
            "To allow it, the domain needs editors= or Approval(allow_self=True)."
        )
    else:
        may = asked
    if not may:
        raise NotAuthorized(f"{actor.name} may not edit {name}.")


def _is_asked_as_requester(request: OpenRequest, actor: Actor) -> bool:
    audiences = [part.audience for part in request.parts] or [request.audience]
    return any(each.admits(actor) and actor.is_among(each.excluded) for each in audiences)


def check_reader(case: CaseState, actor: Actor) -> None:
    if not case.workflow.readers.admits(actor):
        raise NotAuthorized(f"{actor.name} may not read this case: only its requester, operators and those asked may.")


def awaits(request: OpenRequest, actor: Actor) -> bool:
    counts = bool(votes.parts_for(request, actor)) if request.parts else request.audience.admits(actor)
    return counts and not actor.may_be_among(request.approvers)
