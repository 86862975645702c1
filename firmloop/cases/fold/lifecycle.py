"""Events about the case as a whole, and its conversation."""

from firmloop.cases.events.lifecycle import (
    Blocked,
    Cancelled,
    CaseRejected,
    CodeChanged,
    Completed,
    Erased,
    Failed,
    FallbackSent,
    Labelled,
    MessageReceived,
    Replied,
    Retried,
    Started,
    Stopped,
    Waiting,
    WoundUp,
)
from firmloop.cases.events.requests import Rechecked
from firmloop.cases.fold.rules import drop_pick, note_progress, on, renew_key, reset_failures
from firmloop.cases.hashing import Ref
from firmloop.cases.people import Audience, normalize_name
from firmloop.cases.sessions import CaseState, Status
from firmloop.cases.state.results import Version
from firmloop.cases.state.turns import Turn


@on(Started)
def _started(case: CaseState, event: Started) -> None:
    workflow = case.workflow
    workflow.domain, workflow.requester, workflow.operators = event.domain, event.actor or "", event.operators
    workflow.started_at, workflow.deadline_at = event.at, event.deadline_at
    workflow.format, workflow.tenant = event.format, event.tenant
    workflow.readers = Audience([normalize_name(workflow.requester)], [workflow.operators])
    workflow.code, workflow.carried = event.code, event.carried
    workflow.excluded, workflow.requester_unknown = event.excluded, event.requester_unknown
    case.domain.results["task"] = Version(
        1, event.task, "task", authors=dict(event.authors), edited_by_requester=event.edited_by_requester
    )
    workflow.parent = event.parent


@on(Labelled)
def _labelled(case: CaseState, event: Labelled) -> None:
    case.workflow.labelled = event.seq, event.value


@on(Waiting)
def _waiting(case: CaseState, event: Waiting) -> None:
    _pause(case, Status.WAITING, event.reason)
    workflow = case.workflow
    workflow.wake_at, workflow.awaited = event.until, list(event.awaited)
    workflow.signal_deadlines |= {
        each.name: each.until for each in event.awaited if each.kind == "signal" and each.until
    }
    if event.awaited and workflow.consent and not workflow.claim:
        workflow.consent.paused_at = event.at


@on(Blocked, Failed)
def _stopped(case: CaseState, event: Stopped) -> None:
    _pause(case, Status(event.kind), event.reason, event.cause)


@on(Completed)
def _completed(case: CaseState, event: Completed) -> None:
    _pause(case, Status.COMPLETED)


def _pause(case: CaseState, status: Status, reason: Ref | None = None, cause: str | None = None) -> None:
    workflow = case.workflow
    workflow.status, workflow.reason, workflow.cause = status, reason, cause
    workflow.completed = status == Status.COMPLETED


@on(CaseRejected)
def _case_rejected(case: CaseState, event: CaseRejected) -> None:
    workflow = case.workflow
    workflow.status, workflow.reason, workflow.cause = Status.REJECTED, event.reason, event.cause


@on(WoundUp)
def _wound_up(case: CaseState, event: WoundUp) -> None:
    case.workflow.status = Status.CANCELLED


@on(CodeChanged)
def _code_changed(case: CaseState, event: CodeChanged) -> None:
    case.workflow.code = event.code
    if (request := case.workflow.request) and request.purpose != "resolve":
        request.needs_recheck = True
    if (consent := case.workflow.consent) and (consent.snapshot.waits_for or consent.snapshot.not_before is not None):
        consent.needs_recheck = True


@on(Rechecked)
def _rechecked(case: CaseState, event: Rechecked) -> None:
    if request := case.workflow.request:
        request.needs_recheck = False
    if event.request is None and (consent := case.workflow.consent):
        consent.needs_recheck = False


@on(Cancelled)
def _cancelled(case: CaseState, event: Cancelled) -> None:
    workflow = case.workflow
    workflow.cancelled, workflow.completed, workflow.consent = event.reason, False, None
    reset_failures(case)


@on(Retried)
def _retried(case: CaseState, event: Retried) -> None:
    workflow = case.workflow
    reset_failures(case)
    drop_pick(case)
    case.domain.epoch += 1
    workflow.raised |= event.raised or {}
    workflow.deadline_at = event.deadline_at or workflow.deadline_at
    workflow.contradiction = None
    workflow.reopened |= event.rejections
    if event.new_key:
        renew_key(case, event.new_key)
    if event.reopens is not None:
        workflow.declined, workflow.rejections = {}, []
        _reopen(case, event.reopens)
        _ask_again(case)
        if turn := case.domain.turn:
            turn.skipped, turn.unavailable = [], []


def _reopen(case: CaseState, names: list[str]) -> None:
    for name in names:
        version = case.domain.results[name]
        version.fate, version.fate_reason = None, None


def _ask_again(case: CaseState) -> None:
    while case.domain.unanswered:
        tool = case.domain.unanswered.pop()
        case.domain.generations.pop(tool, None)
        case.workflow.failures.pop(tool, None)


@on(Erased)
def _erased(case: CaseState, event: Erased) -> None:
    case.workflow.erased, case.workflow.labelled = True, None


@on(MessageReceived)
def _message(case: CaseState, event: MessageReceived) -> None:
    domain, workflow = case.domain, case.workflow
    domain.messages += 1
    domain.user_messages += 1
    domain.change_count += 1
    domain.reply, workflow.awaits_message = None, False
    _ask_again(case)
    for tool in event.retries:
        workflow.failures.pop(tool, None)
    if (workflow.claim and event.starts_turn) or (workflow.request is None and workflow.consent is None):
        drop_pick(case)
    if event.starts_turn:
        earlier, had_reply = domain.turn, domain.replied_to > 0
        reported = earlier.reported if earlier else domain.outcomes if had_reply else 0
        shown = workflow.request.shown if workflow.request else []
        domain.turn = Turn(event.seq, dict(workflow.used), reported=reported, shown_before=shown)
    if event.lifts:
        workflow.declined = {tool: each for tool, each in workflow.declined.items() if each.needs_operator}
        workflow.rejections = [each for each in workflow.rejections if each.needs_operator]
        workflow.carried = event.carried or workflow.carried
        _reopen(case, event.reopens)
    for name in event.deferred:
        domain.results[name].withdrawal_deferred = True


@on(FallbackSent)
def _fallback_sent(case: CaseState, event: FallbackSent) -> None:
    case.domain.reply = event.text


@on(Replied)
def _replied(case: CaseState, event: Replied) -> None:
    domain, workflow = case.domain, case.workflow
    domain.reply = event.text
    domain.messages += 1
    is_interim = event.aside and not workflow.claim  # The pick that led to an open Request stands.
    if turn := domain.turn:
        turn.answered_seq, turn.reported = event.seq, domain.outcomes
        turn.then_reply &= is_interim
    if not event.aside:
        domain.replied_to, workflow.carried = event.change_count, None
        workflow.awaits_message = domain.replied_to == domain.change_count
    if not is_interim:
        drop_pick(case)
    note_progress(case, event)
