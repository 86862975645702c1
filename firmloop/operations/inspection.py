"""Checking one case: its chain, its payloads, and what the store derives from them."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Literal

from firmloop.cases.errors import InvalidAnswer
from firmloop.cases.events import CaseEvent, StoredEvent
from firmloop.cases.events.stored import KEYED, MALFORMED, link
from firmloop.cases.fold import apply
from firmloop.cases.hashing import Ref, reference
from firmloop.cases.queues import places_of
from firmloop.cases.sessions import CaseState
from firmloop.ledger import queues, terms
from firmloop.ledger.commits import inbox_rows, reader_rows
from firmloop.ledger.histories import CaseHistory, Payload
from firmloop.ledger.payloads import ERASED
from firmloop.operations import tombstones
from firmloop.policy import confirmations, schedule

Fault = Literal["chain", "unkeyed", "payload", "state", "index", "head", "missing", "export"]


@dataclass(frozen=True, slots=True)
class Finding:
    """The first thing that is wrong with a case. It quotes no content."""

    case_id: str
    fault: Fault
    message: str
    seq: int | None = None


def audit_keys() -> list[bytes]:
    """The key in use, and those that were before it."""
    keys = [os.environ.get("FIRMLOOP_AUDIT_KEY", ""), *os.environ.get("FIRMLOOP_RETIRED_AUDIT_KEYS", "").splitlines()]
    return [key.strip().encode() for key in keys if key.strip()]


def keys_for(hash_: str, keys: list[bytes], what: str) -> list[bytes] | list[None]:
    if not hash_.startswith(KEYED):
        return [None]
    if not keys:
        raise InvalidAnswer(f"{what} is keyed. Set FIRMLOOP_AUDIT_KEY to the key that it was written with.")
    return keys


@dataclass(slots=True)
class Inspection:
    case: CaseState
    """The fold of the events that have passed."""
    salt: str | None
    """None where the content was left out on purpose."""
    keys: list[bytes]
    heads: set[str]
    """Kept elsewhere, and not yet met in the chain."""
    events: int = 0
    pruned: bool = False
    _last_at: int = 0
    _unkeyed: int | None = None
    """The first unkeyed event that no kept head vouches for."""
    _payloads: set[Ref] = field(default_factory=set)
    _effect_terms: set[terms.TermRow] = field(default_factory=set)
    _confirmable: list[CaseEvent] = field(default_factory=list)
    """The events that say what a confirmation can find the case by."""
    _partial: int | None = None
    """The first event whose payload is absent, which is right only if the case turns out to be erased."""

    def of_records(self, records: Iterable[StoredEvent | Payload]) -> Finding | None:
        return self._first(self._records(records))

    def of_history(self, history: CaseHistory) -> Finding | None:
        return self.of_records(history.records()) or self._first(self._derived(history))

    def _first(self, faults: Iterator[tuple[Fault, str, int | None]]) -> Finding | None:
        try:
            found = next(faults, None)
        except MALFORMED:
            found = "chain", f"What follows event {self.case.seq} is malformed.", self.case.seq + 1
        return found and Finding(self.case.id, *found)

    def _records(self, records: Iterable[StoredEvent | Payload]) -> Iterator[tuple[Fault, str, int | None]]:
        for record in records:
            if isinstance(record, StoredEvent):
                if broken := self._check_event(record):
                    yield "chain", broken, record.seq
            elif isinstance(record.body, bytes) and reference(self.salt or "", record.body) == record.ref:
                self._payloads.add(record.ref)
            else:
                yield "payload", f"Payload {record.ref!s:.32} is not the one that was recorded.", self.case.seq + 1
        if not self.events:
            yield "chain", "It has no events.", None
        # A head from before the pruning has nothing left to be compared with.
        if self.heads and not self.pruned:
            yield "head", "A saved head is not in its chain: events were rewritten or removed.", None
        if self._unkeyed is not None and self.keys:
            why = "it was rewritten without the key, or written before the key was set"
            yield "unkeyed", f"Event {self._unkeyed} is not keyed, and no saved head covers it: {why}.", self._unkeyed
        if self.case.workflow.erased and (self.salt or self._payloads):
            yield "payload", "It was erased, but its salt or a payload is still stored.", None
        if not self.case.workflow.erased and self._partial is not None and self.salt is not None:
            yield "payload", f"A payload of event {self._partial} is gone, and no erasure is recorded.", self._partial

    def _check_event(self, event: StoredEvent) -> str | None:
        if not self.events and (tombstone := tombstones.read_tombstone(event)):
            self.case, self.pruned = tombstones.state_before(self.case.id, tombstone), True
        case, keyed = self.case, event.hash.startswith(KEYED)
        if event.seq != case.seq + 1:
            return f"Event {case.seq + 1} is missing."
        if not keyed and case.head.startswith(KEYED):
            return f"Event {event.seq} is not keyed, though the one before it is."
        for key in keys_for(event.hash, self.keys, f"The chain of case {case.id}"):
            if link(case.id, case.head, event, key) == event.hash:
                break
        else:
            doubt = ", or the audit key is not the one that it was written with" if keyed else ""
            return f"Event {event.seq} does not match its hash: it was altered{doubt}."
        if event.hash in self.heads:
            self.heads.remove(event.hash)
            self._unkeyed = None
        elif not keyed and self._unkeyed is None:
            self._unkeyed = event.seq
        if self._partial is None and not self._payloads.issuperset(event.content.values()):
            self._partial = event.seq
        typed = event.typed()
        self._effect_terms.update(terms.effect_rows(case, typed))
        apply(case, typed)
        case.head = event.hash
        if "confirmed_by" in event.data or "confirmed_by" in event.data.get("terms", ()):
            self._confirmable.append(typed)
        self.events, self._last_at = self.events + 1, event.at
        return None

    def _derived(self, history: CaseHistory) -> Iterator[tuple[Fault, str, int | None]]:
        case, workflow, row = self.case, self.case.workflow, history.row
        if stored_state(history) != case:
            yield "state", f"Its stored state does not follow from its {self.events} events.", None
        columns = {
            "domain": workflow.domain,
            "tenant": workflow.tenant or "",
            "status": workflow.shown_status,
            "seq": case.seq,
            "started_at": workflow.started_at,
            "changed_at": self._last_at,
            "overdue_at": schedule.overdue_from(case),
        }
        for column, expected in columns.items():
            if getattr(row, column) != expected:
                yield "index", f"Its column {column} does not follow from its events.", None
        # Workers move a timer without recording an event, so only its absence shows.
        if row.due_at is None and schedule.next_timer(case, timedelta(0)) is not None:
            yield "index", "Its timer is gone, so no worker would pick it up.", None
        if history.inbox != set(inbox_rows(case)):
            yield "index", "Its inbox rows are not those of its open Request.", None
        if history.readers != set(reader_rows(case)):
            yield "index", "It is not listed for exactly those who may read it.", None
        labels = (workflow.labelled and history.read(workflow.labelled[1])) or b"null"
        if history.terms != terms.case_rows(case) | terms.label_rows(case, labels) | self._effect_terms:
            yield "index", "Its rows in the search index do not follow from its events.", None
        yield from self._among_other_cases(history)

    def _among_other_cases(self, history: CaseHistory) -> Iterator[tuple[Fault, str, int | None]]:
        def read(ref: Ref) -> bytes:
            return history.read(ref) or ERASED

        workflow = self.case.workflow
        if history.places != queues.rows_for(places_of(self.case, read)):
            yield "index", "Its exclusive key, parent or place in a queue does not follow from its events.", None
        confirmable = [] if workflow.erased else self._confirmable
        if history.references != confirmations.index_entries(workflow.tenant, confirmable, read):
            yield "index", "A confirmation would not find it by exactly its own keys and references.", None


def stored_state(history: CaseHistory) -> CaseState | None:
    try:
        return history.state()
    except MALFORMED:
        return None
