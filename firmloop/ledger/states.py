"""Saving and loading the folded state of cases.

The state is saved whenever a case stops running, and otherwise only now and then. So to load a running case is to
take what was saved, and fold the events after it.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import orjson

from firmloop.cases.errors import StoreError
from firmloop.cases.events import StoredEvent
from firmloop.cases.fold import apply_stored
from firmloop.cases.serialization import as_text, from_text
from firmloop.cases.sessions import CaseState, Status
from firmloop.ledger.database import Database, Query, Statement, marks, values

SAVED = "(SELECT state FROM firmloop_states WHERE firmloop_states.case_id = firmloop_cases.id)"
"""SQL for the saved state of a row of `firmloop_cases`. It is NULL until the first is saved."""
EVENT_COLUMNS = "seq, kind, at, actor, decision, data, content, hash"
_SAVED_EVERY = 64

Saved = tuple[str, int, str | None]
"""A case's id, the `seq` of its last event, and its saved state."""


def statements(case: CaseState, previous_seq: int) -> list[Statement]:
    if case.workflow.status == Status.RUNNING and case.seq // _SAVED_EVERY == previous_seq // _SAVED_EVERY:
        return []
    save = "INSERT INTO firmloop_states VALUES (?, ?) ON CONFLICT (case_id) DO UPDATE SET state = excluded.state"
    return [(save, [case.id, as_text(case)])]


def load(database: Database, ids: Collection[str]) -> list[CaseState]:
    return load_where(database, f"id IN ({marks(ids)})", *ids) if ids else []


def load_where(database: Database, condition: str, *parameters: Any) -> list[CaseState]:
    """Load the cases whose rows meet a condition, which may end in an order."""
    rows = database.query(f"SELECT id, seq, {SAVED} FROM firmloop_cases WHERE {condition}", *parameters)
    return current(database, rows)


def current(database: Database, rows: Sequence[Saved]) -> list[CaseState]:
    cases = folded(lambda sql, parameters: database.query(sql, *parameters), rows)
    return [
        case if case.seq >= seq else _after_pruning(database, case.id, seq)
        for case, (_, seq, _) in zip(cases, rows, strict=True)
    ]


def _after_pruning(database: Database, case_id: str, seq: int) -> CaseState:
    """Load a case whose events were gone. It may have ended, and been pruned, since its row was read."""
    for case in load_where(database, "id = ? AND seq > ?", case_id, seq):
        return case
    raise StoreError(f"Events of case {case_id} are missing from the store. `firmloop verify` says which.")


def folded(query: Query, rows: Iterable[Saved]) -> list[CaseState]:
    """Bring saved states up to their cases' last events, or up to the first event that is missing."""
    cases, gaps = dict[str, CaseState](), []
    for case_id, seq, saved in rows:
        case = cases[case_id] = CaseState(case_id) if saved is None else from_text(CaseState, saved)
        if case.seq < seq:
            gaps.append((case_id, case.seq, seq))
    if gaps:
        later = (
            f"SELECT case_id, {EVENT_COLUMNS} FROM (VALUES {values(gaps)}) AS gap CROSS JOIN firmloop_events "
            "WHERE case_id = column1 AND seq > column2 AND seq <= column3 ORDER BY case_id, seq"
        )
        for case_id, *columns in query(later, [each for gap in gaps for each in gap]):
            if (event := read_event(columns)).seq == cases[case_id].seq + 1:
                apply_stored(cases[case_id], event)
    return list(cases.values())


def read_event(columns: Sequence[Any]) -> StoredEvent:
    """Read a row of `EVENT_COLUMNS`."""
    seq, kind, at, actor, decision, data, content, hash_ = columns
    return StoredEvent(seq, kind, at, actor, decision, orjson.loads(data), orjson.loads(content), hash_)
