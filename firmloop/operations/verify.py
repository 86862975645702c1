"""Checking every case in a store."""

from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import dataclass, field

from firmloop.cases.sessions import CaseState
from firmloop.ledger.heads import KeptHeads
from firmloop.ledger.histories import CaseFilter, CaseHistory, Scope, existing_ids, orphaned_ids, read_histories
from firmloop.ledger.ledger import Ledger
from firmloop.operations.heads import GivenHeads, load_heads
from firmloop.operations.inspection import Finding, Inspection, audit_keys

LISTED = 1000
"""How many findings a report lists by default. It counts them all."""


@dataclass(slots=True)
class Verification:
    keyed: bool
    """Whether it was checked against a key."""
    content: bool = True
    """Whether there were payloads to check. An export may leave them out."""
    ok: bool = True
    cases: int = 0
    events: int = 0
    erased: int = 0
    pruned: int = 0
    faulty: int = 0
    findings: list[Finding] = field(default_factory=list)

    def __bool__(self) -> bool:
        return self.ok

    def count(self, inspection: Inspection) -> None:
        self.cases += 1
        self.events += inspection.events
        self.pruned += inspection.pruned
        self.erased += inspection.case.workflow.erased and not inspection.pruned

    def note(self, finding: Finding | None, limit: int) -> None:
        if finding is not None:
            self.ok, self.faulty = False, self.faulty + 1
            if len(self.findings) < limit:
                self.findings.append(finding)


def inspect(history: CaseHistory, keys: list[bytes], heads: KeptHeads) -> tuple[Inspection, Finding | None]:
    inspection = Inspection(CaseState(history.row.id), history.row.salt, keys, heads.take(history.row.id))
    return inspection, inspection.of_history(history)


def verify(ledger: Ledger, case_ids: Collection[str], heads: GivenHeads, limit: int, scope: Scope) -> Verification:
    keys, named = keys_of(ledger), existing_ids(ledger, case_ids, scope)
    report = Verification(bool(keys))
    with closing(load_heads(heads)) as kept:
        for history in read_histories(ledger, CaseFilter(named, scope=scope)):
            inspection, finding = inspect(history, keys, kept)
            report.count(inspection)
            report.note(finding, limit)
        if not named and scope.tenant is None:  # A case that is gone no longer says whose it was.
            for case_id in orphaned_ids(ledger):
                kept.take(case_id)
                report.note(Finding(case_id, "missing", "Its row is gone, though other rows refer to it."), limit)
            for finding in missing_cases(kept):
                report.note(finding, limit)
    return report


def keys_of(ledger: Ledger) -> list[bytes]:
    return list(dict.fromkeys([*filter(None, [ledger.audit_key]), *audit_keys()]))


def missing_cases(heads: KeptHeads) -> Iterator[Finding]:
    return (
        Finding(case_id, "missing", "A head was saved for it, but it is gone.") for case_id in heads.remaining_ids()
    )
