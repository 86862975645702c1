"""Making the cases of a format-1 store findable, as part of its migration."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any

from firmloop.cases.events import Kind
from firmloop.cases.events.stored import MALFORMED
from firmloop.cases.serialization import from_text
from firmloop.cases.sessions import CaseState
from firmloop.ledger import commits, states, terms
from firmloop.ledger.database import Database, Row, Statement

_PAGE = "SELECT case_id, state FROM firmloop_states WHERE case_id > ? ORDER BY case_id LIMIT 200"
_EVENTS_UP_TO_LAST_EFFECT = (
    f"SELECT case_id, {states.EVENT_COLUMNS} FROM firmloop_events AS e "
    "WHERE case_id BETWEEN ? AND ? AND EXISTS (SELECT 1 FROM firmloop_events AS later "
    "WHERE later.case_id = e.case_id AND later.seq >= e.seq AND later.kind IN (?, ?)) ORDER BY case_id, seq"
)


def index_format_1_cases(database: Database, connection: Any) -> None:
    after = ""
    while page := database.execute(connection, _PAGE, [after]):
        after, kinds = page[-1][0], [str(Kind.EFFECT_CLAIMED), str(Kind.EFFECT_SUCCEEDED)]
        rows = database.execute(connection, _EVENTS_UP_TO_LAST_EFFECT, [page[0][0], after, *kinds])
        events = {case_id: list(group) for case_id, group in groupby(rows, lambda row: row[0])}
        statements: list[Statement] = []
        for case_id, state in page:
            with suppress(*MALFORMED):  # A damaged case must not keep the store shut. `verify` reports it.
                statements += _statements(from_text(CaseState, state), events.get(case_id, ()))
        for statement in statements:
            database.execute(connection, *statement)


def _statements(case: CaseState, events: Iterable[Row]) -> Iterator[Statement]:
    stored = (states.read_event(row[1:]) for row in events)
    yield commits.add_terms(case.id, {*terms.case_rows(case), *terms.all_effect_rows(case.id, stored)})
    for *_, cost, hidden_from in commits.inbox_rows(case)[:1]:
        yield "UPDATE firmloop_inbox SET cost = ?, hidden_from = ? WHERE case_id = ?", [cost, hidden_from, case.id]
