"""Events about Requests and their answers."""

from copy import deepcopy
from dataclasses import replace

from firmloop.cases import votes
from firmloop.cases.events.requests import (
    Answered,
    Approved,
    AutoApproved,
    ChangesRequested,
    Escalated,
    Expired,
    Reassigned,
    Rejected,
    Reminded,
    RequestDropped,
    Requested,
    Resolved,
    Retracted,
    Withdrawn,
)
from firmloop.cases.fold.rules import drop_pick, new_version, note_generation, on, outdate_reply, renew_turn_budget
from firmloop.cases.people import Audience, normalize_name
from firmloop.cases.sessions import CaseState, Status
from firmloop.cases.state.calls import Failure
from firmloop.cases.state.requests import Consent, DeclinedApproval, OpenRequest
from firmloop.cases.state.results import Question, Version


@on(Requested)
def _requested(case: CaseState, event: Requested) -> None:
    workflow = case.workflow
    opened = event.request
    # The case's own copy changes as people answer, and the event's must not.
    workflow.request = replace(
        opened, escalations=[*opened.escalations], escalated=[*opened.escalated], approvers=[*opened.approvers]
    )
    if opened.parts:
        workflow.request.parts, workflow.request.votes = deepcopy(opened.parts), deepcopy(opened.votes)
    for part in opened.parts:
        workflow.readers = workflow.readers.widened(part.audience.users, part.audience.roles)
    workflow.status = Status.WAITING
    if workflow.request.purpose != "correct":
        workflow.replaced, workflow.carried = None, None
    workflow.readers = workflow.readers.widened(workflow.request.audience.users, workflow.request.audience.roles)
    workflow.crashes = 0
    if (turn := case.domain.turn) and opened.purpose != "resolve":
        turn.answered_seq = event.seq
    if workflow.request.purpose == "ask":
        workflow.failures.pop(workflow.request.subject, None)


@on(Reminded)
def _reminded(case: CaseState, event: Reminded) -> None:
    if request := case.workflow.request:
        request.reminders = [at for at in request.reminders if at > event.at]


@on(Escalated)
def _escalated(case: CaseState, event: Escalated) -> None:
    workflow = case.workflow
    if request := workflow.request:
        _, role = request.escalations.pop(0)
        request.escalated.append(role)
        request.audience, workflow.readers = (
            request.audience.widened(roles=[role]),
            workflow.readers.widened(roles=[role]),
        )
        if request.parts:
            votes.escalate(request)


@on(Reassigned)
def _reassigned(case: CaseState, event: Reassigned) -> None:
    workflow, request = case.workflow, case.workflow.request
    assert request is not None

    def handed_over(audience: Audience, *, is_open: bool = True) -> Audience:
        users = {*audience.users, *([event.to] if event.by_exception and is_open else ())} - {*event.replaces}
        return replace(audience, users=sorted(users))

    open_parts = votes.open_parts(request) if request.parts else []
    request.parts = [
        replace(part, audience=handed_over(part.audience, is_open=at in open_parts))
        for at, part in enumerate(request.parts)
    ]
    request.audience, request.assignee, request.is_exception = (
        handed_over(request.audience),
        event.to,
        event.by_exception,
    )
    request.relieved = sorted({*request.relieved, *event.relieves} - {event.to})
    votes.recount(request)
    if event.by_exception:
        workflow.readers = workflow.readers.widened([event.to])


@on(Retracted)
def _retracted(case: CaseState, event: Retracted) -> None:
    assert case.workflow.request is not None
    votes.remove_vote(case.workflow.request, event.voter)
    case.workflow.request.relieved = []


@on(Withdrawn, Expired, Rejected)
def _unanswered(case: CaseState, event: RequestDropped) -> None:
    workflow, fate = case.workflow, event.fate
    request = _close_request(case, replaceable=fate is None)
    if fate is None:
        return
    drop_pick(case)
    workflow.mismatches, workflow.mismatch = 0, None
    if request.snapshot is not None:
        workflow.declined[request.subject] = DeclinedApproval(fate, request.snapshot, event.reason)
        if fate == "rejected":
            workflow.declined[request.subject].by_requester = isinstance(event, Rejected) and event.by_requester
            renew_turn_budget(case)
            workflow.rejections.append(workflow.declined[request.subject])
            workflow.compensating = None
    elif event.basis is not None:
        note_generation(case, request.subject, event.basis, request.target)
        case.domain.unanswered.append(request.subject)
    elif request.purpose == "choose":
        case.domain.unanswered.append(request.subject)
        workflow.failures[request.subject] = Failure(0, event.reason)


@on(Answered)
def _answered(case: CaseState, event: Answered) -> None:
    request = _close_request(case)
    if event.actor:
        renew_turn_budget(case)
    if request.purpose == "ask":
        assert event.result and event.version and event.value and event.basis is not None
        version = Version(event.version, event.value, "answered", event.tool, event.inputs or {}, target=event.target)
        new_version(case, event.result, version)
        version.writer = event.actor and normalize_name(event.actor)
        version.question = Question(request.type, request.body, request.audience)
        note_generation(case, request.subject, event.basis, event.target)
        drop_pick(case)
    elif request.purpose == "correct" and event.unchanged:
        # The person kept the value. They may have fixed the world instead, so lookups run again.
        case.domain.results[request.subject].feedback = None
        case.domain.epoch += 1


@on(Approved)
def _approved(case: CaseState, event: Approved) -> None:
    workflow = case.workflow
    assert workflow.request is not None and workflow.request.snapshot is not None
    votes.add_vote(workflow.request, normalize_name(event.actor or ""), event.parts, event.at)
    if workflow.request.assignee in workflow.request.approvers:
        workflow.request.assignee, workflow.request.is_exception, workflow.request.relieved = None, False, []
    if len(workflow.request.approvers) < workflow.request.quorum:
        workflow.status = Status.WAITING
        return
    workflow.consent = Consent(workflow.request.snapshot, workflow.request)
    outdate_reply(case)
    renew_turn_budget(case)
    workflow.failures.pop(_close_request(case).subject, None)


@on(AutoApproved)
def _auto_approved(case: CaseState, event: AutoApproved) -> None:
    case.workflow.consent = Consent(event.snapshot)


@on(ChangesRequested)
def _changes_requested(case: CaseState, event: ChangesRequested) -> None:
    _close_request(case, replaceable=True)
    case.domain.results[event.result].feedback = event.reason
    case.workflow.mismatches, case.workflow.mismatch = 0, None


@on(Resolved)
def _resolved(case: CaseState, event: Resolved) -> None:
    _close_request(case)


def _close_request(case: CaseState, *, replaceable: bool = False) -> OpenRequest:
    workflow = case.workflow
    request, workflow.request = workflow.request, None
    assert request is not None
    if request.purpose != "correct":
        workflow.replaced = request if replaceable else None
    return request
