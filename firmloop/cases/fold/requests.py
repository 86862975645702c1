"""Events about Requests and their answers."""

from firmloop.cases.events import Entry, Kind
from firmloop.cases.fold.rules import drop_pick, new_version, on
from firmloop.cases.forms import from_data
from firmloop.cases.people import folded
from firmloop.cases.sessions import CaseState, Consent, Failure, OpenRequest, Question, Refusal, Snapshot, Status


@on(Kind.REQUESTED)
def _requested(case: CaseState, entry: Entry) -> None:
    work = case.workflow
    work.request = from_data(OpenRequest, {**entry.data, "id": entry.data["request"]})
    work.status = Status.WAITING
    if work.request.purpose != "correct":
        work.replaced = None
    work.readers = work.readers.widened(work.request.audience.users, work.request.audience.roles)
    work.crashes = 0
    if work.request.purpose == "ask":
        work.failures.pop(work.request.subject, None)


@on(Kind.REMINDED)
def _reminded(case: CaseState, entry: Entry) -> None:
    if request := case.workflow.request:
        request.reminders = [at for at in request.reminders if at > entry.at]


@on(Kind.ESCALATED)
def _escalated(case: CaseState, entry: Entry) -> None:
    work = case.workflow
    if request := work.request:
        _, role = request.escalations.pop(0)
        request.escalated.append(role)
        request.audience, work.readers = request.audience.widened(roles=[role]), work.readers.widened(roles=[role])


@on(Kind.WITHDRAWN, Kind.EXPIRED, Kind.REJECTED)
def _unanswered(case: CaseState, entry: Entry) -> None:
    work, fate = case.workflow, entry.data.get("fate")
    request = _close_request(case, replaceable=fate is None)
    if fate is None:
        return
    drop_pick(case)
    work.mismatches, work.mismatch = 0, None
    if request.snapshot is not None:
        work.declined[request.subject] = Refusal(fate, request.snapshot, entry.content.get("reason"))
        if fate == "rejected":
            work.rejections.append(work.declined[request.subject])
            work.compensating = None
    elif "basis" in entry.data:
        case.domain.generations[request.subject] = entry.data["basis"]
        case.domain.unanswered.append(request.subject)
    elif request.purpose == "choose":
        case.domain.unanswered.append(request.subject)
        work.failures[request.subject] = Failure(0, entry.content["reason"])


@on(Kind.ANSWERED)
def _answered(case: CaseState, entry: Entry) -> None:
    request = _close_request(case)
    if request.purpose == "ask":
        version = new_version(case, entry, "answered")
        version.writer = entry.actor and folded(entry.actor)
        version.question = Question(request.type, request.body, request.audience)
        case.domain.generations[request.subject] = entry.data["basis"]
        drop_pick(case)
    elif request.purpose == "correct" and entry.data.get("unchanged"):
        # The person stands by the value: perhaps they mended the world instead, so it is read again.
        case.domain.results[request.subject].feedback = None
        case.domain.epoch += 1


@on(Kind.APPROVED)
def _approved(case: CaseState, entry: Entry) -> None:
    work = case.workflow
    assert work.request is not None and work.request.snapshot is not None
    work.request.approvers.append(folded(entry.actor or ""))
    if len(work.request.approvers) < work.request.quorum:
        work.status = Status.WAITING
        return
    work.consent = Consent(work.request.snapshot, work.request)
    work.failures.pop(_close_request(case).subject, None)


@on(Kind.AUTO_APPROVED)
def _auto_approved(case: CaseState, entry: Entry) -> None:
    case.workflow.consent = Consent(from_data(Snapshot, entry.data["snapshot"]))


@on(Kind.CHANGES_REQUESTED)
def _changes_requested(case: CaseState, entry: Entry) -> None:
    _close_request(case, replaceable=True)
    case.domain.results[entry.data["result"]].feedback = entry.content["reason"]
    case.workflow.mismatches, case.workflow.mismatch = 0, None


@on(Kind.RESOLVED)
def _resolved(case: CaseState, entry: Entry) -> None:
    _close_request(case)


def _close_request(case: CaseState, *, replaceable: bool = False) -> OpenRequest:
    work = case.workflow
    request, work.request = work.request, None
    assert request is not None
    if request.purpose != "correct":
        work.replaced = request if replaceable else None
    return request
