"""The table of rules, one for each kind of event, and the changes that several of them make."""

from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from typing import Any

from firmloop.cases.events import CaseEvent
from firmloop.cases.events.base import AnyEvent, ToolEvent
from firmloop.cases.events.calls import AttemptFailed, LeaseTaken
from firmloop.cases.hashing import Ref
from firmloop.cases.sessions import CaseState, Status
from firmloop.cases.state.calls import Failure, Lease
from firmloop.cases.state.results import Basis, Target, Version
from firmloop.cases.time import Instant

Rule = Callable[[CaseState, AnyEvent], None]

RULES: dict[type[CaseEvent], Rule[Any]] = {}


def on(*classes: type[AnyEvent]) -> Callable[[Rule[AnyEvent]], Rule[AnyEvent]]:
    """Register the function that folds events of these classes."""

    def register(rule: Rule[AnyEvent]) -> Rule[AnyEvent]:
        RULES.update(dict.fromkeys(classes, rule))
        return rule

    return register


def charge(case: CaseState, what: str, amount: Decimal | int) -> None:
    case.workflow.used[what] = case.workflow.used.get(what, Decimal(0)) + amount


def note_progress(case: CaseState, event: ToolEvent) -> None:
    case.workflow.crashes = 0
    case.workflow.failures.pop(event.tool, None)


def drop_pick(case: CaseState) -> None:
    workflow = case.workflow
    workflow.proposal, workflow.pick, workflow.intent, workflow.refused_picks = None, None, None, 0


def reset_failures(case: CaseState) -> None:
    workflow = case.workflow
    workflow.failures, workflow.crashes = {}, 0
    workflow.mismatches, workflow.mismatch, workflow.awaits_message = 0, None, False
    workflow.signal_deadlines, workflow.expired_signal = {}, None


def end_wait(case: CaseState, at: Instant) -> None:
    """Start the clock of an approval again, with the time that it had left."""
    case.workflow.awaited, consent = [], case.workflow.consent
    if consent is not None and consent.paused_at is not None:
        if consent.request and consent.request.expires_at:
            consent.request.expires_at += at - consent.paused_at
        consent.paused_at = None


def release_holds(case: CaseState) -> None:
    """Give back a turn once the case stands still, and a key on any way out but a claim that is yet to be settled."""
    workflow = case.workflow
    stands_still = workflow.status != Status.RUNNING
    if stands_still:
        workflow.turn = None
    if not workflow.claims and (stands_still or workflow.consent is None):
        workflow.exclusive = None


def new_version(case: CaseState, result: str, version: Version) -> Version:
    """Make this the Result's current version, with the edits and revisions that it inherits from its inputs."""
    results = case.domain.results
    for name in version.inputs:
        if name in results and results[name].source != "effect":
            inherit_edits(version, results[name])
            version.revised = max(version.revised, results[name].revised)
    results[result] = version
    return version


def inherit_edits(version: Version, source: Version) -> None:
    inherit_authors(version, source.authors)
    version.edited_by_requester |= source.edited_by_requester


def inherit_authors(version: Version, authors: dict[str, bool]) -> None:
    for author, as_operator in authors.items():
        version.authors[author] = as_operator and version.authors.get(author, True)


def drop_consent(case: CaseState) -> None:
    workflow = case.workflow
    if workflow.consent is not None:
        workflow.replaced, workflow.consent = workflow.consent.request or workflow.replaced, None


def renew_key(case: CaseState, key: Ref) -> None:
    consent, renewed = case.workflow.consent, case.workflow.renewed_keys
    assert consent is not None
    first = next((first for first, latest in renewed.items() if latest == consent.snapshot.key), consent.snapshot.key)
    renewed[first], consent.snapshot = key, replace(consent.snapshot, key=key)


def outdate_reply(case: CaseState) -> None:
    """Drop a reply that no longer says where things stand, so that the customer is owed another."""
    if (turn := case.domain.turn) and case.domain.reply is not None and not case.workflow.cancelled:
        case.domain.reply, turn.answered_seq = None, 0


def renew_turn_budget(case: CaseState) -> None:
    if turn := case.domain.turn:
        turn.used_before = dict(case.workflow.used)


def take_lease(case: CaseState, event: LeaseTaken) -> None:
    case.workflow.lease = Lease(event.seq, event.tool, event.until, event.kind)


def note_failure(case: CaseState, event: AttemptFailed) -> None:
    case.workflow.failures[event.tool] = Failure(event.attempt, event.error, event.retry_at)


def note_generation(case: CaseState, tool: str, basis: Basis, target: Target | None = None) -> None:
    """Remember what a generator or question ran on, so that it does not run on the same again."""
    case.domain.generations[tool] = basis
    case.domain.targets.pop(tool, None)
    if target is not None:
        case.domain.targets[tool] = target
