"""The table of rules, one for each kind of event, and the changes that several of them make."""

from collections.abc import Callable
from decimal import Decimal

from firmloop.cases.events import Kind, StoredEvent
from firmloop.cases.sessions import CaseState, Failure, Lease, Source, Version

Rule = Callable[[CaseState, StoredEvent], None]

RULES: dict[str, Rule] = {}


def on(*kinds: Kind) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        RULES.update(dict.fromkeys(kinds, rule))
        return rule

    return register


def charge(case: CaseState, what: str, amount: Decimal | int) -> None:
    case.workflow.used[what] = case.workflow.used.get(what, Decimal(0)) + amount


def note_progress(case: CaseState, entry: StoredEvent) -> None:
    case.workflow.crashes = 0
    case.workflow.failures.pop(entry.data.get("tool", ""), None)


def drop_pick(case: CaseState) -> None:
    workflow = case.workflow
    workflow.proposal, workflow.pick, workflow.intent, workflow.refused_picks = None, None, None, 0


def fresh_start(case: CaseState) -> None:
    workflow = case.workflow
    workflow.failures, workflow.mismatches, workflow.mismatch, workflow.crashes, workflow.awaits_message = (
        {},
        0,
        None,
        0,
        False,
    )


def new_version(case: CaseState, entry: StoredEvent, source: Source) -> Version:
    results, data = case.domain.results, entry.data
    version = Version(data["version"], entry.content["value"], source, data.get("tool"), data.get("inputs", {}))
    for name in version.inputs:
        if name in results and results[name].source != "effect":
            inherit_edits(version, results[name])
            version.revised = max(version.revised, results[name].revised)
    results[data["result"]] = version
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


def take_lease(case: CaseState, entry: StoredEvent) -> None:
    case.workflow.lease = Lease(entry.seq, entry.data["tool"], entry.data["until"], entry.kind)


@on(Kind.TOOL_FAILED)
def note_failure(case: CaseState, entry: StoredEvent) -> None:
    failures, tool = case.workflow.failures, entry.data["tool"]
    failures[tool] = Failure(entry.data["attempt"], entry.content["error"], entry.data.get("retry_at"))
