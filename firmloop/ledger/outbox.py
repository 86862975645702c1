"""The outbox's tables: who subscribes to which events, and the notices that wait for each subscriber."""

from collections.abc import Sequence
from dataclasses import dataclass

from firmloop.cases.time import Instant
from firmloop.ledger.database import marks
from firmloop.ledger.ledger import Ledger

_ROW = "subscriber = ? AND case_id = ? AND seq = ?"


@dataclass(frozen=True, slots=True)
class Notice:
    """That a case recorded an event. It holds no content: read the event by its `seq`."""

    case_id: str
    seq: int
    kind: str
    attempt: int
    """From 1."""


def subscribe(ledger: Ledger, subscriber: str, kinds: Sequence[str]) -> None:
    """From now on every commit, by any process, leaves notices of these kinds and no others."""
    query = ledger.database.query
    for kind in kinds:
        query("INSERT INTO firmloop_subscriptions VALUES (?, ?) ON CONFLICT DO NOTHING", kind, subscriber)
    others = f" AND kind NOT IN ({marks(kinds)})" if kinds else ""
    query(f"DELETE FROM firmloop_subscriptions WHERE subscriber = ?{others}", subscriber, *kinds)


def unsubscribe(ledger: Ledger, subscriber: str) -> None:
    """End a subscription, and drop what waits for it."""
    for table in ("subscriptions", "outbox", "outbox_pauses"):
        ledger.database.query(f"DELETE FROM firmloop_{table} WHERE subscriber = ?", subscriber)


def claim(ledger: Ledger, subscriber: str, now: Instant, until: Instant, limit: int) -> list[Notice]:
    """Take notices that are due, hiding them from other processes for a while."""
    paused = "SELECT 1 FROM firmloop_outbox_pauses WHERE subscriber = ? AND paused_until > ?"
    due = (
        "SELECT case_id, seq FROM firmloop_outbox "
        f"WHERE subscriber = ? AND due_at <= ? AND NOT EXISTS ({paused}) ORDER BY due_at LIMIT ?"
    )
    rows = ledger.database.query(
        f"WITH due AS MATERIALIZED ({due} {ledger.database.skip_locked}) "
        "UPDATE firmloop_outbox SET due_at = ?, attempts = attempts + 1 WHERE subscriber = ? "
        "AND (case_id, seq) IN (SELECT case_id, seq FROM due) RETURNING case_id, seq, kind, attempts",
        *(subscriber, now, subscriber, now, limit, until, subscriber),
    )
    return [Notice(*row) for row in sorted(rows)]


def postpone(ledger: Ledger, subscriber: str, notice: Notice, until: Instant) -> None:
    ledger.database.query(
        f"UPDATE firmloop_outbox SET due_at = ? WHERE {_ROW}", until, subscriber, notice.case_id, notice.seq
    )


def pause(ledger: Ledger, subscriber: str, until: Instant) -> None:
    """Hold back all of a subscriber's notices, including those still to come."""
    ledger.database.query(
        "INSERT INTO firmloop_outbox_pauses AS pause VALUES (?, ?) ON CONFLICT (subscriber) DO UPDATE "
        "SET paused_until = excluded.paused_until WHERE pause.paused_until < excluded.paused_until",
        *(subscriber, until),
    )


def remove(ledger: Ledger, subscriber: str, notice: Notice) -> None:
    ledger.database.query(f"DELETE FROM firmloop_outbox WHERE {_ROW}", subscriber, notice.case_id, notice.seq)
