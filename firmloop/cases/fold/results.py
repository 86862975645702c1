"""Events about Results, and the tools and choices that lead to them."""

from dataclasses import replace

from firmloop.cases.events import Kind, StoredEvent
from firmloop.cases.fold.rules import (
    charge,
    drop_consent,
    drop_pick,
    fresh_start,
    inherit_authors,
    inherit_edits,
    new_version,
    note_progress,
    on,
    take_lease,
)
from firmloop.cases.people import normalize_name
from firmloop.cases.sessions import CaseState, Check, Reading, Version


@on(Kind.LOOKED_UP)
def _looked_up(case: CaseState, entry: StoredEvent) -> None:
    data, problems = entry.data, entry.content.get("problems")
    invalid = Check(data["against"], data["fixes"], problems) if problems else None
    case.domain.readings[data["result"]] = Reading(data["tool"], data["inputs"], case.domain.epoch, invalid)
    case.workflow.failures.pop(data["tool"], None)
    if "value" in entry.content:
        new_version(case, entry, "lookup")


@on(Kind.VALIDATED)
def _validated(case: CaseState, entry: StoredEvent) -> None:
    data = entry.data
    check = Check(data["inputs"], data.get("fixes", []), entry.content.get("problems"))
    case.domain.results[data["result"]].checks[data["tool"]] = check
    case.workflow.failures.pop(data["tool"], None)


@on(Kind.TOOL_CALLED)
def _tool_called(case: CaseState, entry: StoredEvent) -> None:
    charge(case, "model_calls", 1)
    take_lease(case, entry)


@on(Kind.GENERATED)
def _generated(case: CaseState, entry: StoredEvent) -> None:
    data = entry.data
    earlier = case.domain.results.get(data["result"])
    note_progress(case, entry)
    if data["origin"] == "repair":
        version = _amend(case, entry)
        version.repairs, version.writer = version.repairs + 1, None
        return
    version = new_version(case, entry, "generated")
    version.reconsider_at = data.get("reconsider_at")
    case.domain.generations[data["tool"]] = data["basis"]
    drop_pick(case)
    if earlier is None:
        return
    version.echo = earlier.fate in ("denied", "rejected") and earlier.value == version.value
    if data["origin"] == "revision":
        inherit_edits(version, earlier)
        version.redoes = earlier.redoes
    version.revised = entry.seq if earlier.revision else max(version.revised, earlier.revised)
    if earlier.fate == "done" and version.revised > earlier.revised:
        version.redoes = entry.seq


@on(Kind.NOTHING_PROPOSED)
def _nothing_proposed(case: CaseState, entry: StoredEvent) -> None:
    case.domain.generations[entry.data["tool"]] = entry.data["basis"]
    if earlier := case.domain.results.get(entry.data["result"]):
        earlier.revision = None
    drop_pick(case)
    note_progress(case, entry)


@on(Kind.EDITED)
def _edited(case: CaseState, entry: StoredEvent) -> None:
    version = _amend(case, entry)
    version.writer = normalize_name(entry.actor or "")
    inherit_authors(version, {version.writer: entry.data["operator"]})
    version.edited_by_requester |= entry.data.get("by_requester", False)
    case.domain.epoch += 1  # People take days, so their version is judged against the world as it is now.
    drop_consent(case)
    fresh_start(case)


@on(Kind.REVISION_REQUESTED)
def _revision_requested(case: CaseState, entry: StoredEvent) -> None:
    version = case.domain.results[entry.data["result"]]
    version.revision, version.reconsider_at = entry.content["reason"], None
    case.workflow.completed = False
    case.workflow.reopened |= entry.data.get("rejections", {})
    case.domain.epoch += 1
    drop_consent(case)
    drop_pick(case)
    fresh_start(case)


@on(Kind.ACCEPTED)
def _accepted(case: CaseState, entry: StoredEvent) -> None:
    case.domain.results[entry.data["result"]].accepted = True


@on(Kind.CLOSED)
def _closed(case: CaseState, entry: StoredEvent) -> None:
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
    drop_pick(case)


@on(Kind.PROPOSED)
def _proposed(case: CaseState, entry: StoredEvent) -> None:
    case.workflow.proposal = entry.content["proposal"]
    note_progress(case, entry)


@on(Kind.CHOSEN)
def _chosen(case: CaseState, entry: StoredEvent) -> None:
    workflow = case.workflow
    drop_pick(case)
    workflow.pick, workflow.intent = entry.data["action"], entry.content.get("intent")
    workflow.failures.pop(entry.data["tool"], None)


def _amend(case: CaseState, entry: StoredEvent) -> Version:
    """A repair or an edit keeps the place of the version that it replaces."""
    earlier = case.domain.results[entry.data["result"]]
    version = replace(earlier, number=entry.data["version"], value=entry.content["value"], authors={**earlier.authors})
    version.checks, version.accepted, version.feedback, version.revision, version.echo = {}, False, None, None, False
    case.domain.results[entry.data["result"]] = version
    return version
