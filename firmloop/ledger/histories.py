"""Reading the whole history of many cases in constant memory, while others write to the store."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from firmloop.cases.errors import NotFound
from firmloop.cases.events import StoredEvent
from firmloop.cases.hashing import Ref
from firmloop.cases.people import Actor, checked_case_id
from firmloop.cases.sessions import CaseState
from firmloop.cases.tenants import chosen_id, scoped_id
from firmloop.cases.time import Instant
from firmloop.ledger import queues, states
from firmloop.ledger.commits import keys_of
from firmloop.ledger.database import Database, Query, Row, marks
from firmloop.ledger.ledger import Ledger

_CASES_A_PAGE = 250
_EVENTS_A_PAGE = 5000
_BYTES_A_PAGE = 16 << 20
_OLDER = "(started_at, id) < (?, ?) ORDER BY started_at DESC, id DESC"
_INBOX_COLUMNS = "audience, urgency, domain, kind, cost, hidden_from"
_TABLES_OF_CASES = ("events", "states", "payloads", "inbox", "terms")
_EVENTS = f"SELECT case_id, {states.EVENT_COLUMNS} FROM firmloop_events"


class CaseRow(NamedTuple):
    id: str
    domain: str
    status: str
    seq: int
    started_at: Instant
    changed_at: Instant
    due_at: Instant | None
    overdue_at: Instant | None
    salt: str
    tenant: str
    saved_state: str | None


class Payload(NamedTuple):
    ref: Ref
    body: bytes


@dataclass(slots=True)
class CaseHistory:
    """All that is stored of one case, as of one moment. It can be read only until the next one is asked for."""

    row: CaseRow
    inbox: set[Row]
    readers: set[Row]
    terms: set[Row]
    places: set[Row]
    references: set[Row]
    _events: Iterable[Row]
    _bodies: dict[Ref, bytes | None]
    """None for a large one, which is fetched when it is needed."""
    _query: Query

    def events(self) -> Iterator[StoredEvent]:
        return (states.read_event(row[1:]) for row in self._events)

    def state(self) -> CaseState:
        """The state as a run would load it."""
        return states.folded(self._query, [(self.row.id, self.row.seq, self.row.saved_state)])[0]

    def read(self, ref: Ref) -> bytes | None:
        body = self._bodies.get(ref)
        if body is None and ref in self._bodies:
            found = self._query("SELECT body FROM firmloop_payloads WHERE case_id = ? AND ref = ?", [self.row.id, ref])
            body = found[0][0]
        return body

    def records(self) -> Iterator[StoredEvent | Payload]:
        """The events in order, and each payload once, ahead of the first event that refers to it."""
        unseen = set(self._bodies)
        for event in self.events():
            for ref in event.content.values():
                if ref in unseen:
                    unseen.remove(ref)
                    yield Payload(ref, self.read(ref) or b"")
            yield event
        for ref in sorted(unseen):
            yield Payload(ref, self.read(ref) or b"")


@dataclass(frozen=True, slots=True)
class Scope:
    """The cases that a call may touch. By default, all."""

    tenant: str | None = None
    """Only this tenant's. Empty for those with no tenant."""
    reader: Actor | None = None
    """Only those that this actor has a part in, and those of `domains`."""
    domains: Collection[str] = ()

    @classmethod
    def of_tenant(cls, actor: Actor) -> "Scope":
        return cls(actor.tenant or "")

    def admits(self, case: CaseState) -> bool:
        workflow = case.workflow
        may_read = self.reader is None or workflow.readers.admits(self.reader) or workflow.domain in self.domains
        return may_read and self.tenant in (None, workflow.tenant or "")


@dataclass(frozen=True, slots=True)
class CaseFilter:
    """Which cases to read. Each field that is set narrows them."""

    ids: Collection[str] = ()
    domain: str | None = None
    statuses: Collection[str] = ()
    started_by: Instant | None = None
    """The latest time at which they may have started."""
    started_from: Instant | None = None
    """The earliest."""
    newest_first: bool = False
    """The order of `id_pages`, which is otherwise that of the ids."""
    without_pruned: bool = False
    scope: Scope = Scope()


def read_histories(ledger: Ledger, wanted: CaseFilter) -> Iterator[CaseHistory]:
    for page in id_pages(ledger, wanted):
        yield from read_page(ledger, page)


def id_pages(ledger: Ledger, wanted: CaseFilter) -> Iterator[list[str]]:
    """Yield the ids of the wanted cases, in pages that are small enough for `read_page`."""
    page, events = list[str](), 0
    for case_id, seq, _ in _select(ledger.database, wanted):
        size = seq if isinstance(seq, int) else 0  # SQLite takes text in any column.
        if page and (len(page) == _CASES_A_PAGE or events + size > _EVENTS_A_PAGE):
            yield page
            page, events = [], 0
        page.append(case_id)
        events += size
    if page:
        yield page


def _select(database: Database, wanted: CaseFilter) -> Iterator[Row]:
    conditions: dict[str, Sequence[Any]] = {}
    if (scope := wanted.scope).tenant is not None:
        conditions["tenant = ?"] = [scope.tenant]
    if scope.reader is not None:
        keys, domains = keys_of(scope.reader), ["", *scope.domains]
        listed = f"SELECT 1 FROM firmloop_readers WHERE case_id = id AND reader IN ({marks(keys)})"
        conditions[f"(domain IN ({marks(domains)}) OR EXISTS ({listed}))"] = [*domains, *keys]
    if wanted.domain is not None:
        conditions["domain = ?"] = [wanted.domain]
    if wanted.statuses:
        conditions[f"status IN ({marks(wanted.statuses)})"] = [str(status) for status in wanted.statuses]
    if wanted.started_by is not None:
        conditions["started_at <= ?"] = [wanted.started_by]
    if wanted.started_from is not None:
        conditions["started_at >= ?"] = [wanted.started_from]
    if wanted.without_pruned:  # Pruning deletes the first event.
        conditions["EXISTS (SELECT 1 FROM firmloop_events WHERE case_id = id AND firmloop_events.seq = 1)"] = []
    select = f"SELECT id, seq, started_at FROM firmloop_cases WHERE {' AND '.join(conditions) or 'TRUE'} AND"
    values, named = [value for given in conditions.values() for value in given], iter(wanted.ids)
    while batch := [*islice(named, _CASES_A_PAGE)]:
        yield from database.query(f"{select} id IN ({marks(batch)}) ORDER BY id", *values, *batch)
    onward, after = ("id > ? ORDER BY id", [""]) if not wanted.newest_first else (_OLDER, [2**62, ""])
    while not wanted.ids and (rows := database.query(f"{select} {onward} LIMIT 2000", *values, *after)):
        yield from rows
        case_id, _, started_at = rows[-1]
        after = [started_at, case_id] if wanted.newest_first else [case_id]


def orphaned_ids(ledger: Ledger) -> Iterator[str]:
    """Yield the ids of cases that have no row, though other rows refer to them."""
    lost = "WHERE case_id > ? AND NOT EXISTS (SELECT 1 FROM firmloop_cases WHERE id = case_id)"
    parts = [f"SELECT case_id FROM firmloop_{table} {lost}" for table in _TABLES_OF_CASES]
    after = ""
    with ledger.database.snapshot(slow=True) as query:
        while rows := query(f"{' UNION '.join(parts)} ORDER BY case_id LIMIT 50000", [after] * len(parts)):
            yield from (case_id for (case_id,) in rows)
            after = rows[-1][0]


def existing_ids(ledger: Ledger, case_ids: Iterable[str], scope: Scope) -> list[str]:
    """Return the ids as the store spells them. One that names no case is refused."""
    named = list(dict.fromkeys(scoped_id(checked_case_id(each), scope.tenant or None) for each in case_ids))
    found = {case_id for case_id, *_ in _select(ledger.database, CaseFilter(named, scope=scope))} if named else set()
    for case_id in named:
        if case_id not in found:
            raise NotFound(f"There is no case {chosen_id(case_id, scope.tenant)!r}.")
    return named


def read_page(ledger: Ledger, ids: list[str]) -> Iterator[CaseHistory]:
    """Read these cases as of one moment. Otherwise a commit between two reads would look like tampering."""
    with ledger.database.snapshot() as query:
        among = f"IN ({marks(ids)})"
        columns = ", ".join([*CaseRow._fields[:-1], states.SAVED])
        rows = [
            CaseRow(*row) for row in query(f"SELECT {columns} FROM firmloop_cases WHERE id {among} ORDER BY id", ids)
        ]
        events = _by_case(query(f"{_EVENTS} WHERE case_id {among} ORDER BY case_id, seq", ids) if ids[1:] else [])
        inbox = _by_case(query(f"SELECT case_id, {_INBOX_COLUMNS} FROM firmloop_inbox WHERE case_id {among}", ids))
        readers = _by_case(query(f"SELECT case_id, reader, since FROM firmloop_readers WHERE case_id {among}", ids))
        terms = _by_case(query(f"SELECT case_id, term, seq, since FROM firmloop_terms WHERE case_id {among}", ids))
        places = _by_case(query(queues.select_rows(among), ids * 3))
        references = _by_case(
            query(f"SELECT case_id, digest, role FROM firmloop_references WHERE case_id {among}", ids)
        )
        count = query(f"SELECT count(*) FROM firmloop_payloads WHERE case_id {among}", ids)[0][0]
        small = f"CASE WHEN length(body) <= {_BYTES_A_PAGE >> count.bit_length()} THEN body END"
        bodies = _by_case(query(f"SELECT case_id, ref, {small} FROM firmloop_payloads WHERE case_id {among}", ids))
        for row in rows:
            yield CaseHistory(
                row,
                {each[1:] for each in inbox[row.id]},
                {each[1:] for each in readers[row.id]},
                {each[1:] for each in terms[row.id]},
                {each[1:] for each in places[row.id]},
                {each[1:] for each in references[row.id]},
                events[row.id] if ids[1:] else _events_in_pages(query, row.id),
                {ref: body for _, ref, body in bodies[row.id]},
                query,
            )


def _events_in_pages(query: Query, case_id: str) -> Iterator[Row]:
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
