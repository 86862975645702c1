"""Events about the case as a whole, and its conversation."""

from dataclasses import replace
from decimal import Decimal

from firmloop.cases.events import Kind, Ref, StoredEvent
from firmloop.cases.fold.rules import drop_pick, fresh_start, note_progress, on
from firmloop.cases.people import Audience, normalize_name
from firmloop.cases.sessions import CaseState, Status, Version


@on(Kind.STARTED)
def _started(case: CaseState, entry: StoredEvent) -> None:
    workflow, data = case.workflow, entry.data
    workflow.domain, workflow.requester, workflow.operators = data["domain"], entry.actor or "", data["operators"]
    workflow.started_at, workflow.deadline_at = entry.at, data.get("deadline_at")
    workflow.format = data.get("format", 1)
    workflow.readers = Audience([normalize_name(workflow.requester)], [workflow.operators])
    workflow.code = data.get("code", "")
    workflow.excluded, workflow.requester_unknown = data.get("excluded", []), data.get("requester_unknown", False)
    workflow.carried = entry.content.get("carried")
    case.domain.results["task"] = Version(1, entry.content["task"], "task")


@on(Kind.WAITING, Kind.BLOCKED, Kind.FAILED, Kind.COMPLETED)
def _paused(case: CaseState, entry: StoredEvent) -> None:
    workflow = case.workflow
    workflow.status, workflow.reason, workflow.wake_at = (
        Status(entry.kind),
        entry.content.get("reason"),
        entry.data.get("until"),
    )
    workflow.cause, workflow.completed = entry.data.get("cause"), entry.kind == Kind.COMPLETED


@on(Kind.CASE_REJECTED)
def _case_rejected(case: CaseState, entry: StoredEvent) -> None:
    workflow = case.workflow
    workflow.status, workflow.reason, workflow.cause = Status.REJECTED, entry.content["reason"], entry.data["cause"]


@on(Kind.WOUND_UP)
def _wound_up(case: CaseState, entry: StoredEvent) -> None:
    case.workflow.status = Status.CANCELLED


@on(Kind.CODE_CHANGED)
def _code_changed(case: CaseState, entry: StoredEvent) -> None:
    case.workflow.code = entry.data["code"]
    if (request := case.workflow.request) and request.purpose != "resolve":
        request.needs_recheck = True


@on(Kind.RECHECKED)
def _rechecked(case: CaseState, entry: StoredEvent) -> None:
    if request := case.workflow.request:
        request.needs_recheck = False


@on(Kind.RECOVERED)
def _recovered(case: CaseState, entry: StoredEvent) -> None:
    case.workflow.crashes += 1


@on(Kind.CANCELLED)
def _cancelled(case: CaseState, entry: StoredEvent) -> None:
    workflow = case.workflow
    workflow.cancelled, workflow.completed, workflow.consent = entry.content["reason"], False, None
    fresh_start(case)


@on(Kind.RETRIED)
def _retried(case: CaseState, entry: StoredEvent) -> None:
    workflow = case.workflow
    fresh_start(case)
    drop_pick(case)
    case.domain.epoch += 1
    workflow.raised.update({what: Decimal(limit) for what, limit in entry.data.get("raised", {}).items()})
    workflow.deadline_at = entry.data.get("deadline_at", workflow.deadline_at)
    workflow.contradiction = None
    workflow.reopened |= entry.data.get("rejections", {})
    if "new_key" in entry.content:
        _renew_key(case, entry.content["new_key"])
    if "reopens" in entry.data:
        workflow.declined, workflow.rejections = {}, []
        for name in entry.data["reopens"]:
            version = case.domain.results[name]
            version.fate, version.fate_reason = None, None
        _ask_again(case)


def _renew_key(case: CaseState, key: Ref) -> None:
    consent, renewed = case.workflow.consent, case.workflow.renewed_keys
    assert consent is not None
    first = next((first for first, latest in renewed.items() if latest == consent.snapshot.key), consent.snapshot.key)
    renewed[first], consent.snapshot = key, replace(consent.snapshot, key=key)


def _ask_again(case: CaseState) -> None:
    while case.domain.unanswered:
        tool = case.domain.unanswered.pop()
        case.domain.generations.pop(tool, None)
        case.workflow.failures.pop(tool, None)


@on(Kind.ERASED)
def _erased(case: CaseState, entry: StoredEvent) -> None:
    case.workflow.erased = True


@on(Kind.MESSAGE)
def _message(case: CaseState, entry: StoredEvent) -> None:
    content = case.domain
    content.messages, content.spoken, content.news = content.messages + 1, content.spoken + 1, content.news + 1
    content.reply, case.workflow.awaits_message = None, False
    _ask_again(case)
    for tool in entry.data.get("retries", ()):
        del case.workflow.failures[tool]
    if case.workflow.request is None and case.workflow.consent is None:
        drop_pick(case)


@on(Kind.REPLIED)
def _replied(case: CaseState, entry: StoredEvent) -> None:
    case.domain.messages += 1
    case.domain.replied_to, case.domain.reply = entry.data["news"], entry.content["text"]
    case.workflow.awaits_message = case.domain.replied_to == case.domain.news
    drop_pick(case)
    note_progress(case, entry)
