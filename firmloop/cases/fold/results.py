"""Events about Results, and the tools and choices that lead to them."""

from dataclasses import replace

from firmloop.cases.events.results import (
    Accepted,
    Closed,
    Edited,
    Generated,
    LookedUp,
    NothingProposed,
    RevisionRequested,
    Validated,
)
from firmloop.cases.fold.rules import (
    drop_consent,
    drop_pick,
    inherit_authors,
    inherit_edits,
    new_version,
    note_generation,
    note_progress,
    on,
    outdate_reply,
    reset_failures,
)
from firmloop.cases.people import normalize_name
from firmloop.cases.sessions import CaseState
from firmloop.cases.state.results import Check, LastLookup, Version


@on(LookedUp)
def _looked_up(case: CaseState, event: LookedUp) -> None:
    invalid = Check(event.against or {}, event.fixes, event.problems) if event.problems else None
    case.domain.lookups[event.result] = LastLookup(event.tool, event.inputs, case.domain.epoch, invalid)
    case.workflow.failures.pop(event.tool, None)
    if event.version and event.value:
        new_version(case, event.result, Version(event.version, event.value, "lookup", event.tool, event.inputs))


@on(Validated)
def _validated(case: CaseState, event: Validated) -> None:
    check = Check(event.inputs, event.fixes, event.problems)
    case.domain.results[event.result].checks[event.tool] = check
    case.workflow.failures.pop(event.tool, None)


@on(Generated)
def _generated(case: CaseState, event: Generated) -> None:
    earlier = case.domain.results.get(event.result)
    note_progress(case, event)
    if event.origin == "repair":
        version = _amend(case, event)
        version.repairs, version.writer = version.repairs + 1, None
        return
    version = new_version(
        case, event.result, Version(event.version, event.value, "generated", event.tool, event.inputs)
    )
    version.reconsider_at = event.reconsider_at
    note_generation(case, event.tool, event.basis)
    drop_pick(case)
    if earlier is None:
        return
    version.repeats_rejected = earlier.fate in ("denied", "rejected") and earlier.value == version.value
    if event.origin == "revision":
        inherit_edits(version, earlier)
        version.redo_seq = earlier.redo_seq
    version.revised = event.seq if earlier.revision else max(version.revised, earlier.revised)
    if earlier.fate == "done" and version.revised > earlier.revised:
        version.redo_seq = event.seq


@on(NothingProposed)
def _nothing_proposed(case: CaseState, event: NothingProposed) -> None:
    note_generation(case, event.tool, event.basis)
    if earlier := case.domain.results.get(event.result):
        earlier.revision = None
    drop_pick(case)
    note_progress(case, event)


@on(Edited)
def _edited(case: CaseState, event: Edited) -> None:
    version = _amend(case, event)
    version.writer = normalize_name(event.actor or "")
    inherit_authors(version, {version.writer: event.operator})
    version.edited_by_requester |= event.by_requester
    case.domain.epoch += 1  # People take days, so their version is judged against the world as it is now.
    drop_consent(case)
    reset_failures(case)


@on(RevisionRequested)
def _revision_requested(case: CaseState, event: RevisionRequested) -> None:
    version = case.domain.results[event.result]
    version.revision, version.reconsider_at = event.reason, None
    case.workflow.completed = False
    case.workflow.reopened |= event.rejections
    case.domain.epoch += 1
    drop_consent(case)
    drop_pick(case)
    reset_failures(case)


@on(Accepted)
def _accepted(case: CaseState, event: Accepted) -> None:
    case.domain.results[event.result].accepted = True


@on(Closed)
def _closed(case: CaseState, event: Closed) -> None:
    domain = case.domain
    domain.outcomes += 1
    outdate_reply(case)
    if domain.turn and event.fate != "withdrawn":
        domain.turn.closed.append((event.result, event.value, event.fate))
    if not event.version:
        domain.change_count, case.workflow.awaits_message = domain.change_count + 1, False
    version = domain.results.get(event.result)
    if version is None or version.number != event.version:
        return
    version.fate, version.fate_reason, version.feedback = event.fate, event.reason, None
    # Declining the same proposal twice tells a model nothing new, and would keep it proposing.
    if not version.repeats_rejected or version.fate == "done":
        domain.change_count += 1
        case.workflow.awaits_message = False
    drop_pick(case)


def _amend(case: CaseState, event: Generated | Edited) -> Version:
    """Make the version for a repair or an edit, which keeps the inputs and authors of the one that it replaces."""
    earlier = case.domain.results[event.result]
    version = replace(earlier, number=event.version, value=event.value, authors={**earlier.authors})
    version.checks, version.accepted, version.feedback, version.revision, version.repeats_rejected = (
        {},
        False,
        None,
        None,
        False,
    )
    case.domain.results[event.result] = version
    return version
