"""The ledger: the only authority on what has happened to each case."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

from firmloop.cases.errors import DomainError, NotFound
from firmloop.cases.events import StoredEvent
from firmloop.cases.hashing import Ref
from firmloop.cases.people import Actor
from firmloop.cases.sessions import CaseState
from firmloop.cases.state.calls import Draw
from firmloop.cases.tenants import scoped_id, tenant_prefix
from firmloop.cases.time import Instant, instant, span
from firmloop.ledger import commits, queues, states
from firmloop.ledger.clock import DatabaseClock, local_time
from firmloop.ledger.database import Statement, Violation, marks
from firmloop.ledger.stores import migrate, open_database

Clock = Callable[[], datetime]
NOTIFIED = "notify:"
"""Starts the name of each subscriber that is a receiver of notifications."""
_BATCH = 500
_SEARCHES_AT_ONCE = 100


class SequenceConflict(Exception):
    """Another commit to the case came first."""


class CallRefused(Exception):
    """The store refused a commit, because the call that it records may not be made."""


class Overdrawn(CallRefused):
    """A shared budget cannot afford the commit."""


class Suspended(CallRefused):
    """A suspension covers the effect that the commit would send."""


@dataclass(frozen=True, slots=True)
class Stored:
    case: CaseState
    salt: str
    leased_until: Instant
    running_until: Instant
    payloads: dict[Ref, bytes]


class Ledger:
    def __init__(self, url: str | Path | None, clock: Clock | None = None, connections: int = 10) -> None:
        if clock is not None and not callable(clock):
            raise DomainError(f"clock= takes a function that returns the time, not {clock!r:.80}.")
        if type(connections) is not int or connections < 1:
            raise DomainError(f"connections= must be a whole number from 1, not {connections!r:.80}.")
        self.database, self._clock = open_database(url, connections), clock
        self.audit_key = os.environ.get("FIRMLOOP_AUDIT_KEY", "").strip().encode() or None
        try:
            self.store_id = migrate(self.database)
            self._shared_clock = DatabaseClock(lambda: self.database.query(f"SELECT {self.database.now}")[0][0])
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.database.close()

    def now(self) -> Instant:
        return instant(self._clock()) if self._clock else self._shared_clock.now()

    @property
    def has_own_clock(self) -> bool:
        return self._clock is not None

    def database_time(self) -> Instant:
        """The time by the database, even if a test has given the ledger another clock."""
        return self._shared_clock.now()

    def load(self, case_id: str, *, with_payloads: bool = False) -> Stored | None:
        """`with_payloads` saves a short case a second round trip, by bringing its small payloads along."""
        columns = f"seq, {states.SAVED}, salt, leased_until, running_until, {self.database.now}, NULL"
        query = f"SELECT {columns} FROM firmloop_cases WHERE id = ?"
        small = (
            " UNION ALL SELECT NULL, NULL, ref, NULL, NULL, NULL, body FROM firmloop_payloads WHERE case_id = ? "
            "AND length(body) <= 16384 AND (SELECT seq FROM firmloop_cases WHERE id = ?) <= 32"
        )
        statement = (query + small, case_id, case_id, case_id) if with_payloads else (query, case_id)
        asked_at, rows = local_time(), self.database.query(*statement)
        payloads = {ref: body for seq, _, ref, *_, body in rows if seq is None}
        for seq, saved, salt, leased_until, running_until, now, _ in rows:
            if seq is not None:
                self._shared_clock.note(now, asked_at)
                (case,) = states.current(self.database, [(case_id, seq, saved)])
                return Stored(case, salt, leased_until, running_until, payloads)
        return None

    def load_for(self, case_id: str, actor: Actor | None, *, with_payloads: bool = False) -> Stored | None:
        """Load the case that an actor means by this id. Every call on someone's behalf comes through here.

        Another tenant's case raises `NotFound`, since its id cannot be taken either.
        """
        case_id = scoped_id(case_id, actor.tenant if actor else None)
        stored = self.load(case_id, with_payloads=with_payloads)
        if stored and actor and stored.case.workflow.tenant != actor.tenant:
            raise NotFound(f"There is no case {case_id!r}.")
        return stored

    def payloads(self, wanted: Iterable[tuple[str, Ref]]) -> dict[tuple[str, Ref], bytes]:
        """Payloads by case and reference. Those that were erased are left out."""
        found, pairs = {}, sorted(wanted)
        for start in range(0, len(pairs), _BATCH):
            cases, refs = (sorted(set(each)) for each in zip(*pairs[start : start + _BATCH], strict=True))
            where = f"case_id IN ({marks(cases)}) AND ref IN ({marks(refs)})"
            rows = self.database.query(f"SELECT case_id, ref, body FROM firmloop_payloads WHERE {where}", *cases, *refs)
            found.update({(case_id, ref): body for case_id, ref, body in rows})
        return found

    def events(
        self, case_id: str, kinds: Collection[str] = (), since: int = 0, limit: int | None = None, *, last: bool = False
    ) -> list[StoredEvent]:
        """A case's events in order, from the sequence number `since` on. With `last`, the limit keeps the latest."""
        where = f"case_id = ? AND seq >= ?{f' AND kind IN ({marks(kinds)})' if kinds else ''}"
        order = "DESC" if last else "ASC"
        rows = self.database.query(
            f"SELECT {states.EVENT_COLUMNS} FROM firmloop_events WHERE {where} ORDER BY seq {order} LIMIT ?",
            *(case_id, since, *map(str, kinds), 2**62 if limit is None else limit),
        )
        return [states.read_event(row) for row in (rows[::-1] if last else rows)]

    def events_with_key(self, case_id: str, kind: str, key: Ref) -> list[StoredEvent]:
        """A case's events of one kind whose data holds this key."""
        rows = self.database.query(
            f"SELECT {states.EVENT_COLUMNS} FROM firmloop_events WHERE case_id = ? AND kind = ? AND data LIKE ? "
            "ORDER BY seq",
            *(case_id, str(kind), f"%{key}%"),
        )
        return [states.read_event(row) for row in rows]

    def count_by_actor(self, case_id: str, kinds: Collection[str], up_to: int) -> dict[str | None, int]:
        """Count each actor's events of these kinds in a case, up to a sequence number."""
        where = f"case_id = ? AND seq <= ? AND kind IN ({marks(kinds)})"
        counting = f"SELECT actor, count(*) FROM firmloop_events WHERE {where} GROUP BY actor"
        return dict(self.database.query(counting, case_id, up_to, *map(str, kinds)))

    def commit(self, commit: commits.Commit, transaction: Any = None) -> None:
        database, statements = self.database, commits.statements(commit)
        try:
            if transaction is None:
                self.write(statements)
            else:
                with database.translated():
                    database.execute_together(transaction, statements)
        except Violation as violation:
            if "drawn" in str(violation):
                raise Overdrawn from None
            if commit.send and "status" in str(violation):
                raise Suspended from None
            # If the connection broke just as the commit went through, the repeat lost to the first try.
            if transaction is not None or not self._holds(commit.case.id, commit.events[-1]):
                raise SequenceConflict from None
            # A server shows a commit that no standby has yet. Another write waits for the standby to have both.
            self.write([("UPDATE firmloop_cases SET seq = seq WHERE id = ?", [commit.case.id])])

    def _holds(self, case_id: str, event: StoredEvent) -> bool:
        return any(each.hash == event.hash for each in self.events(case_id, since=event.seq, limit=1))

    def write(self, statements: Sequence[Statement]) -> None:
        """Run writes that are safe to repeat: all of them, or none."""
        self.database.with_retry(lambda connection: self.database.execute_together(connection, statements))

    def drawn(self, counter: str, tenant: str | None) -> Decimal:
        """Return how much has been taken from a shared budget's counter."""
        rows = self.database.query(
            "SELECT drawn FROM firmloop_counters WHERE name = ?", tenant_prefix(tenant) + counter
        )
        return Decimal(rows[0][0] if rows else 0) / commits.millionths(Decimal(1))

    def affords(self, draw: Draw, tenant: str | None) -> bool:
        drawn = commits.millionths(self.drawn(draw.counter, tenant))
        return drawn + commits.millionths(draw.amount) <= commits.ceiling(draw.limit)

    # Timers and leases

    def claim_due_cases(
        self, domains: Mapping[str, Sequence[str]], now: Instant, until: Instant, limit: int
    ) -> list[tuple[str, int]]:
        """Take due cases, hiding them from other workers for a while. Gives each one's pickups since it last paused.

        Args:
            domains: In the order in which to take from them, each with the versions of the code whose cases to leave.
        """
        searches: list[Statement] = []
        for domain, codes in domains.items():
            excluded = f"AND code NOT IN ({marks(codes)})" if codes else ""
            searches.append((f"due_at <= ? {excluded} ORDER BY due_at", [domain, now, *codes]))
        picked: list[tuple[str, int]] = []
        for start in range(0, len(searches), _SEARCHES_AT_ONCE):
            if len(picked) < limit:
                picked += self._claim(searches[start : start + _SEARCHES_AT_ONCE], until, limit - len(picked))
        return picked

    def claim_cases_of_code(
        self, domain: str, codes: Sequence[str], until: Instant, limit: int
    ) -> list[tuple[str, int]]:
        """Take cases that these versions of the code left waiting, whether or not they are due."""
        # Spelt as in the index by code. With IS NOT NULL, SQLite may scan the index of timers instead.
        waiting = f"code IN ({marks(codes)}) AND coalesce(due_at, -1) >= 0 AND status <> 'running' AND pickups = 0"
        return self._claim([(waiting, [domain, *codes])], until, limit)

    def _claim(self, searches: Sequence[Statement], until: Instant, limit: int) -> list[tuple[str, int]]:
        """Take cases by the first search, and by the next while there is room."""
        found = " UNION ALL ".join(
            f"SELECT id FROM (SELECT id FROM firmloop_cases WHERE domain = ? AND {condition} "
            f"LIMIT ? {self.database.skip_locked}) AS search"
            for condition, _ in searches
        )
        values = [each for _, given in searches for each in (*given, limit)]
        rows = self.database.query(
            f"WITH found AS MATERIALIZED ({found} LIMIT ?) UPDATE firmloop_cases SET due_at = ?, pickups = pickups + 1 "
            "WHERE id IN (SELECT id FROM found) RETURNING id, pickups",
            *(*values, limit, until),
        )
        return [(case_id, pickups) for case_id, pickups in rows]

    def reset_timer(self, case: CaseState, due_at: Instant | None, queue: str | None = None) -> None:
        """Set a case's timer without recording anything, unless the case has moved on. It may wait in a `queue`."""
        reset = "UPDATE firmloop_cases SET due_at = ?, pickups = 0 WHERE id = ? AND seq = ?"
        self.write([(reset, [due_at, case.id, case.seq]), *([queues.wakeup(queue)] if queue else [])])

    def extend_leases(self, case_ids: Sequence[str], until: Instant) -> None:
        # A row that is locked is being committed to, which shows as well that its worker lives.
        self._renew("leased_until", case_ids, until, self.database.skip_locked)

    def mark_still_running(self, case_ids: Sequence[str], until: Instant) -> None:
        self._renew("running_until", case_ids, until, "")

    def _renew(self, column: str, case_ids: Sequence[str], until: Instant, locking: str) -> None:
        for start in range(0, len(case_ids), _BATCH):
            batch = case_ids[start : start + _BATCH]
            free = f"SELECT id FROM firmloop_cases WHERE id IN ({marks(batch)}) {locking}"
            self.database.query(f"UPDATE firmloop_cases SET {column} = ? WHERE id IN ({free})", until, *batch)

    def drop_abandoned_notifications(self) -> list[str]:
        """Those that no process has tried for 30 days, as when their receiver is gone. Gives each one's receiver."""
        receivers = "SELECT subscriber FROM firmloop_subscriptions WHERE subscriber LIKE ?"
        rows = self.database.query(
            f"DELETE FROM firmloop_outbox WHERE subscriber IN ({receivers}) AND due_at < ? RETURNING subscriber",
            *(f"{NOTIFIED}%", self.now() - span(timedelta(days=30))),
        )
        return [subscriber.removeprefix(NOTIFIED) for (subscriber,) in rows]
