"""Events about Requests and their answers."""

from firmloop.cases.events import Kind, StoredEvent
from firmloop.cases.fold.rules import drop_pick, new_version, on
from firmloop.cases.people import normalize_name
from firmloop.cases.serialization import from_data
from firmloop.cases.sessions import CaseState, Consent, Failure, OpenRequest, Question, Refusal, Snapshot, Status


@on(Kind.REQUESTED)
def _requested(case: CaseState, entry: StoredEvent) -> None:
    workflow = case.workflow
    workflow.request = from_data(OpenRequest, {**entry.data, "id": entry.data["request"]})
    workflow.status = Status.WAITING
    if workflow.request.purpose != "correct":
        workflow.replaced, workflow.carried = None, None
    workflow.readers = workflow.readers.widened(workflow.request.audience.users, workflow.request.audience.roles)
    workflow.crashes = 0
    if workflow.request.purpose == "ask":
        workflow.failures.pop(workflow.request.subject, None)


@on(Kind.REMINDED)
def _reminded(case: CaseState, entry: StoredEvent) -> None:
    if request := case.workflow.request:
        request.reminders = [at for at in request.reminders if at > entry.at]


@on(Kind.ESCALATED)
def _escalated(case: CaseState, entry: StoredEvent) -> None:
    workflow = case.workflow
    if request := workflow.request:
        _, role = request.escalations.pop(0)
        request.escalated.append(role)
        request.audience, workflow.readers = (
            request.audience.widened(roles=[role]),
            workflow.readers.widened(roles=[role]),
        )


@on(Kind.WITHDRAWN, Kind.EXPIRED, Kind.REJECTED)
def _unanswered(case: CaseState, entry: StoredEvent) -> None:
    workflow, fate = case.workflow, entry.data.get("fate")
    request = _close_request(case, replaceable=fate is None)
    if fate is None:
        return
    drop_pick(case)
    workflow.mismatches, workflow.mismatch = 0, None
    if request.snapshot is not None:
        workflow.declined[request.subject] = Refusal(fate, request.snapshot, entry.content.get("reason"))
        if fate == "rejected":
            workflow.rejections.append(workflow.declined[request.subject])
            workflow.compensating = None
    elif "basis" in entry.data:
        case.domain.generations[request.subject] = entry.data["basis"]
        case.domain.unanswered.append(request.subject)
    elif request.purpose == "choose":
        case.domain.unanswered.append(request.subject)
        workflow.failures[request.subject] = Failure(0, entry.content["reason"])


@on(Kind.ANSWERED)
def _answered(case: CaseState, entry: StoredEvent) -> None:
    request = _close_request(case)
    if request.purpose == "ask":
        version = new_version(case, entry, "answered")
        version.writer = entry.actor and normalize_name(entry.actor)
        version.question = Question(request.type, request.body, request.audience)
        case.domain.generations[request.subject] = entry.data["basis"]
        drop_pick(case)
    elif request.purpose == "correct" and entry.data.get("unchanged"):
        # The person stands by the value: perhaps they mended the world instead, so it is read again.
        case.domain.results[request.subject].feedback = None
        case.domain.epoch += 1


@on(Kind.APPROVED)
def _approved(case: CaseState, entry: StoredEvent) -> None:
    workflow = case.workflow
    assert workflow.request is not None and workflow.request.snapshot is not None
    workflow.request.approvers.append(normalize_name(entry.actor or ""))
    if len(workflow.request.approvers) < workflow.request.quorum:
        workflow.status = Status.WAITING
        return
    workflow.consent = Consent(workflow.request.snapshot, workflow.request)
    workflow.failures.pop(_close_request(case).subject, None)


@on(Kind.AUTO_APPROVED)
def _auto_approved(case: CaseState, entry: StoredEvent) -> None:
    case.workflow.consent = Consent(from_data(Snapshot, entry.data["snapshot"]))


@on(Kind.CHANGES_REQUESTED)
def _changes_requested(case: CaseState, entry: StoredEvent) -> None:
    _close_request(case, replaceable=True)
    case.domain.results[entry.data["result"]].feedback = entry.content["reason"]
    case.workflow.mismatches, case.workflow.mismatch = 0, None


@on(Kind.RESOLVED)
def _resolved(case: CaseState, entry: StoredEvent) -> None:
    _close_request(case)


def _close_request(case: CaseState, *, replaceable: bool = False) -> OpenRequest:
    workflow = case.workflow
    request, workflow.request = workflow.request, None
    assert request is not None
    if request.purpose != "correct":
        workflow.replaced = request if replaceable else None
    return request
