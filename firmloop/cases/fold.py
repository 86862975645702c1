"""How each event changes the two sessions. It needs no domain and no content, so any process can repeat it."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from decimal import Decimal

from firmloop.cases.events import Entry, Kind
from firmloop.cases.forms import from_data
from firmloop.cases.people import Audience, folded
from firmloop.cases.sessions import (
    CaseState,
    Check,
    Claim,
    Consent,
    Draw,
    Failure,
    Lease,
    OpenRequest,
    Performed,
    Question,
    Reading,
    Refusal,
    Snapshot,
    Source,
    Status,
    Version,
)

Rule = Callable[[CaseState, Entry], None]

_RULES: dict[str, Rule] = {}
_PASSIVE = {Kind.REFUSED, Kind.REMINDED, Kind.ESCALATED, Kind.LATE_ANSWER, Kind.ERASED}


def fold(case_id: str, entries: Iterable[Entry]) -> CaseState:
    case = CaseState(case_id)
    for entry in entries:
        apply(case, entry)
    return case


def apply(case: CaseState, entry: Entry) -> None:
    case.seq, case.head = entry.seq, entry.hash
    work = case.workflow
    if entry.data.get("decided", "").startswith("call "):
        _use(case, "steps", 1)
    if "tokens" in entry.data:
        _use(case, "tokens", entry.data["tokens"])
    if work.lease is not None and entry.data.get("call") == work.lease.seq:
        work.lease = None
    if entry.kind not in _PASSIVE and not entry.data.get("aside"):
        work.status, work.reason, work.wake_at, work.active_at = Status.RUNNING, None, None, entry.at
    if rule := _RULES.get(entry.kind):
        rule(case, entry)


def _on(*kinds: Kind) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        _RULES.update(dict.fromkeys(kinds, rule))
        return rule

    return register


def _use(case: CaseState, what: str, amount: Decimal | int) -> None:
    case.workflow.used[what] = case.workflow.used.get(what, Decimal(0)) + amount


def _progress(case: CaseState, entry: Entry) -> None:
    case.workflow.crashes = 0
    case.workflow.failures.pop(entry.data.get("tool", ""), None)


def _drop_pick(case: CaseState) -> None:
    work = case.workflow
    work.proposal, work.pick, work.intent, work.refused_picks = None, None, None, 0


def _fresh_start(case: CaseState) -> None:
    work = case.workflow
    work.failures, work.mismatches, work.mismatch, work.crashes, work.awaits_message = {}, 0, None, 0, False


def _new_version(case: CaseState, entry: Entry, source: Source) -> Version:
    results, data = case.domain.results, entry.data
    version = Version(data["version"], entry.content["value"], source, data.get("tool"), data.get("inputs", {}))
    for name in version.inputs:
        if name in results and results[name].source != "effect":
            _inherit_authors(version, results[name].authors)
            version.revised = max(version.revised, results[name].revised)
    results[data["result"]] = version
    return version


def _inherit_authors(version: Version, authors: dict[str, bool]) -> None:
    for author, as_operator in authors.items():
        version.authors[author] = as_operator and version.authors.get(author, True)


def _amend(case: CaseState, entry: Entry) -> Version:
    """A repair or an edit keeps the place of the version that it replaces."""
    earlier = case.domain.results[entry.data["result"]]
    version = replace(earlier, number=entry.data["version"], value=entry.content["value"], authors={**earlier.authors})
    version.checks, version.accepted, version.feedback, version.revision, version.echo = {}, False, None, None, False
    case.domain.results[entry.data["result"]] = version
    return version


def _close_request(case: CaseState, *, replaceable: bool = False) -> OpenRequest:
    work = case.workflow
    request, work.request = work.request, None
    assert request is not None
    if request.purpose != "correct":
        work.replaced = request if replaceable else None
    return request


def _drop_consent(case: CaseState) -> None:
    work = case.workflow
    if work.consent is not None:
        work.replaced, work.consent = work.consent.request or work.replaced, None


# The case as a whole


@_on(Kind.STARTED)
def _started(case: CaseState, entry: Entry) -> None:
    work, data = case.workflow, entry.data
    work.domain, work.requester, work.operators = data["domain"], entry.actor or "", data["operators"]
    work.started_at, work.deadline_at = entry.at, data.get("deadline_at")
    work.readers = Audience([folded(work.requester)], [work.operators])
    case.domain.results["task"] = Version(1, entry.content["task"], "task")


@_on(Kind.WAITING, Kind.BLOCKED, Kind.FAILED, Kind.COMPLETED)
def _paused(case: CaseState, entry: Entry) -> None:
    work = case.workflow
    work.status, work.reason, work.wake_at = Status(entry.kind), entry.content.get("reason"), entry.data.get("until")
    work.cause, work.completed = entry.data.get("cause"), entry.kind == Kind.COMPLETED


@_on(Kind.WOUND_UP)
def _wound_up(case: CaseState, entry: Entry) -> None:
    case.workflow.status = Status.CANCELLED


@_on(Kind.RECOVERED)
def _recovered(case: CaseState, entry: Entry) -> None:
    case.workflow.crashes += 1


@_on(Kind.CANCELLED)
def _cancelled(case: CaseState, entry: Entry) -> None:
    work = case.workflow
    work.cancelled, work.completed, work.consent = entry.content["reason"], False, None
    _fresh_start(case)


@_on(Kind.RETRIED)
def _retried(case: CaseState, entry: Entry) -> None:
    work = case.workflow
    _fresh_start(case)
    _drop_pick(case)
    case.domain.epoch += 1
    work.raised.update({what: Decimal(limit) for what, limit in entry.data.get("raised", {}).items()})
    work.deadline_at = entry.data.get("deadline_at", work.deadline_at)
    work.contradiction = None
    if "reopens" in entry.data:
        work.declined, work.rejections = {}, []
        for name in entry.data["reopens"]:
            version = case.domain.results[name]
            version.fate, version.fate_reason = None, None
        _ask_again(case)


def _ask_again(case: CaseState) -> None:
    while case.domain.unanswered:
        tool = case.domain.unanswered.pop()
        case.domain.generations.pop(tool, None)
        case.workflow.failures.pop(tool, None)


@_on(Kind.ERASED)
def _erased(case: CaseState, entry: Entry) -> None:
    case.workflow.erased = True


@_on(Kind.MESSAGE)
def _message(case: CaseState, entry: Entry) -> None:
    content = case.domain
    content.messages, content.spoken, content.news = content.messages + 1, content.spoken + 1, content.news + 1
    content.reply, case.workflow.awaits_message = None, False
    _ask_again(case)
    for tool in entry.data.get("retries", ()):
        del case.workflow.failures[tool]
    if case.workflow.request is None and case.workflow.consent is None:
        _drop_pick(case)


@_on(Kind.REPLIED)
def _replied(case: CaseState, entry: Entry) -> None:
    case.domain.messages += 1
    case.domain.replied_to, case.domain.reply = entry.data["news"], entry.content["text"]
    case.workflow.awaits_message = case.domain.replied_to == case.domain.news
    _drop_pick(case)
    _progress(case, entry)


# Results


@_on(Kind.LOOKED_UP)
def _looked_up(case: CaseState, entry: Entry) -> None:
    data, problems = entry.data, entry.content.get("problems")
    invalid = Check(data["against"], data["fixes"], problems) if problems else None
    case.domain.readings[data["result"]] = Reading(data["tool"], data["inputs"], case.domain.epoch, invalid)
    case.workflow.failures.pop(data["tool"], None)
    if "value" in entry.content:
        _new_version(case, entry, "lookup")


@_on(Kind.VALIDATED)
def _validated(case: CaseState, entry: Entry) -> None:
    data = entry.data
    check = Check(data["inputs"], data.get("fixes", []), entry.content.get("problems"))
    case.domain.results[data["result"]].checks[data["tool"]] = check
    case.workflow.failures.pop(data["tool"], None)


@_on(Kind.TOOL_CALLED)
def _tool_called(case: CaseState, entry: Entry) -> None:
    _use(case, "model_calls", 1)
    _lease(case, entry)


def _lease(case: CaseState, entry: Entry) -> None:
    case.workflow.lease = Lease(entry.seq, entry.data["tool"], entry.data["until"], entry.kind)


@_on(Kind.GENERATED)
def _generated(case: CaseState, entry: Entry) -> None:
    data = entry.data
    earlier = case.domain.results.get(data["result"])
    _progress(case, entry)
    if data["origin"] == "repair":
        version = _amend(case, entry)
        version.repairs, version.writer = version.repairs + 1, None
        return
    version = _new_version(case, entry, "generated")
    version.reconsider_at = data.get("reconsider_at")
    case.domain.generations[data["tool"]] = data["basis"]
    _drop_pick(case)
    if earlier is None:
        return
    version.echo = earlier.fate in ("denied", "rejected") and earlier.value == version.value
    if data["origin"] == "revision":
        _inherit_authors(version, earlier.authors)
        version.redoes = earlier.redoes
    version.revised = entry.seq if earlier.revision else max(version.revised, earlier.revised)
    if earlier.fate == "done" and version.revised > earlier.revised:
        version.redoes = entry.seq


@_on(Kind.NOTHING_PROPOSED)
def _nothing_proposed(case: CaseState, entry: Entry) -> None:
    case.domain.generations[entry.data["tool"]] = entry.data["basis"]
    if earlier := case.domain.results.get(entry.data["result"]):
        earlier.revision = None
    _drop_pick(case)
    _progress(case, entry)


@_on(Kind.EDITED)
def _edited(case: CaseState, entry: Entry) -> None:
    version = _amend(case, entry)
    version.writer = folded(entry.actor or "")
    _inherit_authors(version, {version.writer: entry.data["operator"]})
    case.domain.epoch += 1  # People take days, so their version is judged against the world as it is now.
    _drop_consent(case)
    _fresh_start(case)


@_on(Kind.REVISION_REQUESTED)
def _revision_requested(case: CaseState, entry: Entry) -> None:
    version = case.domain.results[entry.data["result"]]
    version.revision, version.reconsider_at = entry.content["reason"], None
    case.workflow.completed = False
    case.domain.epoch += 1
    _drop_consent(case)
    _drop_pick(case)
    _fresh_start(case)


@_on(Kind.ACCEPTED)
def _accepted(case: CaseState, entry: Entry) -> None:
    case.domain.results[entry.data["result"]].accepted = True


@_on(Kind.CLOSED)
def _closed(case: CaseState, entry: Entry) -> None:
    content, data = case.domain, entry.data
    content.outcomes += 1
    version = content.results.get(data["result"])
    if version is None or version.number != data["version"]:
        return
    version.fate, version.fate_reason, version.feedback = data["fate"], entry.content.get("reason"), None
    # Turning down the same proposal twice tells a model nothing new, and would keep it proposing.
    if not version.echo or version.fate == "done":
        content.news += 1
        case.workflow.awaits_message = False
    _drop_pick(case)


@_on(Kind.PROPOSED)
def _proposed(case: CaseState, entry: Entry) -> None:
    case.workflow.proposal = entry.content["proposal"]
    _progress(case, entry)


@_on(Kind.CHOSEN)
def _chosen(case: CaseState, entry: Entry) -> None:
    work = case.workflow
    _drop_pick(case)
    work.pick, work.intent = entry.data["action"], entry.content.get("intent")
    work.failures.pop(entry.data["tool"], None)


@_on(Kind.TOOL_FAILED)
def _tool_failed(case: CaseState, entry: Entry) -> None:
    failures, tool = case.workflow.failures, entry.data["tool"]
    failures[tool] = Failure(entry.data["attempt"], entry.content["error"], entry.data.get("retry_at"))


# Requests


@_on(Kind.REQUESTED)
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


@_on(Kind.REMINDED)
def _reminded(case: CaseState, entry: Entry) -> None:
    if request := case.workflow.request:
        request.reminders = [at for at in request.reminders if at > entry.at]


@_on(Kind.ESCALATED)
def _escalated(case: CaseState, entry: Entry) -> None:
    work = case.workflow
    if request := work.request:
        _, role = request.escalations.pop(0)
        request.escalated.append(role)
        request.audience, work.readers = request.audience.widened(roles=[role]), work.readers.widened(roles=[role])


@_on(Kind.WITHDRAWN, Kind.EXPIRED, Kind.REJECTED)
def _unanswered(case: CaseState, entry: Entry) -> None:
    work, fate = case.workflow, entry.data.get("fate")
    request = _close_request(case, replaceable=fate is None)
    if fate is None:
        return
    _drop_pick(case)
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


@_on(Kind.ANSWERED)
def _answered(case: CaseState, entry: Entry) -> None:
    request = _close_request(case)
    if request.purpose == "ask":
        version = _new_version(case, entry, "answered")
        version.writer = entry.actor and folded(entry.actor)
        version.question = Question(request.type, request.body, request.audience)
        case.domain.generations[request.subject] = entry.data["basis"]
        _drop_pick(case)
    elif request.purpose == "correct" and entry.data.get("unchanged"):
        # The person stands by the value: perhaps they mended the world instead, so it is read again.
        case.domain.results[request.subject].feedback = None
        case.domain.epoch += 1


@_on(Kind.APPROVED)
def _approved(case: CaseState, entry: Entry) -> None:
    work = case.workflow
    assert work.request is not None and work.request.snapshot is not None
    work.request.approvers.append(folded(entry.actor or ""))
    if len(work.request.approvers) < work.request.quorum:
        work.status = Status.WAITING
        return
    work.consent = Consent(work.request.snapshot, work.request)
    work.failures.pop(_close_request(case).subject, None)


@_on(Kind.AUTO_APPROVED)
def _auto_approved(case: CaseState, entry: Entry) -> None:
    case.workflow.consent = Consent(from_data(Snapshot, entry.data["snapshot"]))


@_on(Kind.CHANGES_REQUESTED)
def _changes_requested(case: CaseState, entry: Entry) -> None:
    _close_request(case, replaceable=True)
    case.domain.results[entry.data["result"]].feedback = entry.content["reason"]
    case.workflow.mismatches, case.workflow.mismatch = 0, None


@_on(Kind.RESOLVED)
def _resolved(case: CaseState, entry: Entry) -> None:
    _close_request(case)


# Effects


@_on(Kind.POLICY_BLOCKED)
def _policy_blocked(case: CaseState, entry: Entry) -> None:
    work, cause = case.workflow, entry.data["cause"]
    if cause == "choice":
        work.proposal, work.refused_picks = None, work.refused_picks + 1
    elif cause != "jump":
        _release(case)
        _drop_consent(case)
        work.mismatch = entry.content["reason"]
        work.mismatches += cause != "expired"
        case.domain.epoch += cause != "mismatch"


def _release(case: CaseState) -> None:
    work = case.workflow
    if work.claim is not None:
        _use(case, "spend", -work.claim.snapshot.cost)
        work.claim, work.lease = None, None


@_on(Kind.EFFECT_CLAIMED)
def _effect_claimed(case: CaseState, entry: Entry) -> None:
    work = case.workflow
    assert work.consent is not None
    draws = [from_data(Draw, each) for each in entry.data.get("draws", ())]
    work.claim = Claim(entry.seq, work.consent.snapshot, entry.at, draws)
    _use(case, "spend", work.claim.snapshot.cost)
    _lease(case, entry)


@_on(Kind.EFFECT_RESENT, Kind.RECONCILING)
def _settling(case: CaseState, entry: Entry) -> None:
    claim = case.workflow.claim
    assert claim is not None
    claim.sends += entry.kind == Kind.EFFECT_RESENT
    claim.next_at = None
    _lease(case, entry)


@_on(Kind.EFFECT_UNKNOWN, Kind.STILL_UNKNOWN)
def _doubted(case: CaseState, entry: Entry) -> None:
    claim = case.workflow.claim
    assert claim is not None
    claim.next_at = entry.data.get("next_at")
    claim.reconcile_errors += bool(entry.data.get("reconcile_failed"))
    if entry.kind == Kind.EFFECT_UNKNOWN:
        claim.doubted_at = entry.at


@_on(Kind.EFFECT_FAILED)
def _effect_failed(case: CaseState, entry: Entry) -> None:
    _release(case)
    _tool_failed(case, entry)
    case.workflow.crashes = 0


@_on(Kind.EFFECT_SUCCEEDED)
def _effect_succeeded(case: CaseState, entry: Entry) -> None:
    work, data = case.workflow, entry.data
    assert work.claim is not None
    performed = Performed(entry.seq, work.claim.snapshot, data["version"], entry.content["value"])
    work.performed[data["tool"]] = performed
    if data.get("compensable"):
        work.compensable.append(performed)
    _new_version(case, entry, "effect")
    work.claim, work.lease, work.consent, work.replaced = None, None, None, None
    if data.get("compensation"):
        work.compensating = None
    case.domain.epoch += 1
    case.domain.news += 1
    _drop_pick(case)
    _fresh_start(case)


@_on(Kind.CONTRADICTED)
def _contradicted(case: CaseState, entry: Entry) -> None:
    work = case.workflow
    work.contradiction, work.completed = entry.content["reason"], False
    if "claim" in entry.data:
        work.unbooked.append((from_data(Claim, entry.data["claim"]), entry.content["value"]))


@_on(Kind.CLAIM_RESTORED)
def _claim_restored(case: CaseState, entry: Entry) -> None:
    claim, _ = case.workflow.unbooked.pop(0)
    case.workflow.claim = claim
    _use(case, "spend", claim.snapshot.cost)


@_on(Kind.COMPENSATION_OFFERED)
def _compensation_offered(case: CaseState, entry: Entry) -> None:
    case.workflow.compensating = case.workflow.compensable.pop()
    case.workflow.declined = {}


@_on(Kind.COMPENSATION_SKIPPED)
def _compensation_skipped(case: CaseState, entry: Entry) -> None:
    case.workflow.compensating = None
