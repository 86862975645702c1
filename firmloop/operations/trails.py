"""Reading a whole store in flat memory, while others write to it."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import orjson

from firmloop.cases.errors import NotFound
from firmloop.cases.events import Ref, StoredEvent
from firmloop.cases.people import checked_name
from firmloop.cases.time import Instant
from firmloop.ledger import database as databases
from firmloop.ledger.database import Database, Row
from firmloop.ledger.ledger import Ledger, marks
from firmloop.ledger.sqlite import Sqlite

Query = Callable[[str, Sequence[Any]], list[Row]]

_CASES_A_PAGE = 250
_EVENTS_A_PAGE = 5000
_BYTES_A_PAGE = 16 << 20
_EVENTS = "SELECT case_id, seq, kind, at, actor, decision, data, content, hash FROM firmloop_events"


class CaseRow(NamedTuple):
    id: str
    domain: str
    status: str
    seq: int
    started_at: Instant
    updated_at: Instant
    due_at: Instant | None
    overdue_at: Instant | None
    salt: str
    state: str


class Payload(NamedTuple):
    ref: Ref
    body: bytes


@dataclass(slots=True)
class Trail:
    """All that is stored of one case, as of one moment. It can be read only until the next one is asked for."""

    row: CaseRow
    inbox: set[Row]
    readers: set[Row]
    _events: Iterable[Row]
    _bodies: dict[Ref, bytes | None]
    """None for a large one, which is fetched when it is needed."""
    _query: Query

    def entries(self) -> Iterator[StoredEvent]:
        for _, seq, kind, at, actor, decision, data, content, hash_ in self._events:
            yield StoredEvent(seq, kind, at, actor, decision, orjson.loads(data), orjson.loads(content), hash_)

    def read(self, ref: Ref) -> bytes | None:
        body = self._bodies.get(ref)
        if body is None and ref in self._bodies:
            found = self._query("SELECT body FROM firmloop_payloads WHERE case_id = ? AND ref = ?", [self.row.id, ref])
            body = found[0][0]
        return body

    def records(self) -> Iterator[StoredEvent | Payload]:
        """The entries in order, and each payload once, ahead of the first entry that refers to it."""
        unseen = set(self._bodies)
        for entry in self.entries():
            for ref in entry.content.values():
                if ref in unseen:
                    unseen.remove(ref)
                    yield Payload(ref, self.read(ref) or b"")
            yield entry
        for ref in sorted(unseen):
            yield Payload(ref, self.read(ref) or b"")


def trails(ledger: Ledger, case_ids: Collection[str] = (), domain: str | None = None) -> Iterator[Trail]:
    """The named cases, or else all of them."""
    for page in pages(ledger, case_ids, {"domain = ?": domain}):
        yield from read_page(ledger, page)


def pages(ledger: Ledger, case_ids: Collection[str], conditions: dict[str, Any]) -> Iterator[list[str]]:
    """The ids of the cases that meet each condition (SQL with one parameter) that has a value, a few at a time."""
    page, events = list[str](), 0
    for case_id, seq in _select(ledger.database, case_ids, conditions):
        size = seq if isinstance(seq, int) else 0  # SQLite takes text in any column.
        if page and (len(page) == _CASES_A_PAGE or events + size > _EVENTS_A_PAGE):
            yield page
            page, events = [], 0
        page.append(case_id)
        events += size
    if page:
        yield page


def _select(database: Database, case_ids: Collection[str], conditions: dict[str, Any]) -> Iterator[Row]:
    given = {sql: value for sql, value in conditions.items() if value is not None}
    select = f"SELECT id, seq FROM firmloop_cases WHERE {' AND '.join(given) or 'TRUE'} AND"
    named = iter(case_ids)
    while batch := [*islice(named, _CASES_A_PAGE)]:
        yield from database.query(f"{select} id IN ({marks(batch)}) ORDER BY id", *given.values(), *batch)
    after = ""
    while not case_ids and (rows := database.query(f"{select} id > ? ORDER BY id LIMIT 2000", *given.values(), after)):
        yield from rows
        after = rows[-1][0]


def existing(ledger: Ledger, case_ids: Iterable[str]) -> list[str]:
    """The ids as the store spells them. One that names no case is refused."""
    named = list(dict.fromkeys(checked_name("A case id", each, NotFound) for each in case_ids))
    found = {case_id for case_id, _ in _select(ledger.database, named, {})} if named else set()
    for case_id in named:
        if case_id not in found:
            raise NotFound(f"There is no case {case_id!r}.")
    return named


def read_page(ledger: Ledger, ids: list[str]) -> Iterator[Trail]:
    with _snapshot(ledger.database) as query:
        among = f"IN ({marks(ids)})"
        columns = ", ".join(CaseRow._fields)
        rows = [
            CaseRow(*row) for row in query(f"SELECT {columns} FROM firmloop_cases WHERE id {among} ORDER BY id", ids)
        ]
        events = _by_case(query(f"{_EVENTS} WHERE case_id {among} ORDER BY case_id, seq", ids) if ids[1:] else [])
        inbox = _by_case(
            query(f"SELECT case_id, audience, urgency, domain, kind FROM firmloop_inbox WHERE case_id {among}", ids)
        )
        readers = _by_case(query(f"SELECT case_id, reader, since FROM firmloop_readers WHERE case_id {among}", ids))
        count = query(f"SELECT count(*) FROM firmloop_payloads WHERE case_id {among}", ids)[0][0]
        small = f"CASE WHEN length(body) <= {_BYTES_A_PAGE >> count.bit_length()} THEN body END"
        bodies = _by_case(query(f"SELECT case_id, ref, {small} FROM firmloop_payloads WHERE case_id {among}", ids))
        for row in rows:
            yield Trail(
                row,
                {each[1:] for each in inbox[row.id]},
                {each[1:] for each in readers[row.id]},
                events[row.id] if ids[1:] else _long_story(query, row.id),
                {ref: body for _, ref, body in bodies[row.id]},
                query,
            )


def _long_story(query: Query, case_id: str) -> Iterator[Row]:
    after = -(2**63)
    while rows := query(
        f"{_EVENTS} WHERE case_id = ? AND seq > ? ORDER BY seq LIMIT {_EVENTS_A_PAGE}", [case_id, after]
    ):
        yield from rows
        after = rows[-1][1]


def _by_case(rows: list[Row]) -> defaultdict[str, list[Row]]:
    found = defaultdict(list)
    for row in rows:
        found[row[0]].append(row)
    return found


@contextmanager
def _snapshot(database: Database) -> Iterator[Query]:
    """Reads that all see one moment. Otherwise a commit between two of them would look like tampering."""
    begin = "BEGIN" if isinstance(database, Sqlite) else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    with database.translated(), ExitStack() as held:
        # The pool may still hold connections that a restart has broken, and a retried query clears only some.
        deadline = time.monotonic() + databases.RETRY_SECONDS
        while True:
            try:
                database.execute(connection := held.enter_context(database.connection()), begin)
                break
            except database.error as error:
                if not database.is_transient(error) or time.monotonic() > deadline:
                    raise
                held.close()
                time.sleep(0.05)
        held.callback(database.execute, connection, "ROLLBACK")
        yield partial(_translated, database, connection)


def _translated(database: Database, connection: Any, sql: str, parameters: Sequence[Any]) -> list[Row]:
    # A trail is read in its consumer's frames, where the snapshot's own translation does not reach.
    with database.translated():
        return database.execute(connection, sql, parameters)
