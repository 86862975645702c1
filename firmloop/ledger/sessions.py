"""Sign-ins to the inbox. They are in the store so that one which has ended has ended on every replica."""

from collections.abc import Collection
from datetime import timedelta

from firmloop.cases.tenants import PREFIX_PATTERN, split_prefix, tenant_prefix
from firmloop.cases.time import span
from firmloop.ledger.database import marks
from firmloop.ledger.ledger import Ledger


def create(ledger: Ledger, session_id: str, name: str, content: str, lasts: timedelta) -> None:
    database = ledger.database
    database.query(f"DELETE FROM firmloop_sessions WHERE expires_at <= {database.now}")
    database.query(
        f"INSERT INTO firmloop_sessions VALUES (?, ?, ?, {database.now} + ?) ON CONFLICT DO NOTHING",
        *(session_id, name, content, span(lasts)),
    )


def load(ledger: Ledger, session_id: str) -> str | None:
    live = f"id = ? AND expires_at > {ledger.database.now}"
    rows = ledger.database.query(f"SELECT content FROM firmloop_sessions WHERE {live}", session_id)
    return str(rows[0][0]) if rows else None


def delete(ledger: Ledger, session_id: str) -> None:
    ledger.database.query("DELETE FROM firmloop_sessions WHERE id = ?", session_id)


def delete_all(ledger: Ledger, names: Collection[str]) -> int:
    """End the sessions of these normalised names, and count them."""
    live = f"name IN ({marks(names)}) AND expires_at > {ledger.database.now}"
    return len(ledger.database.query(f"DELETE FROM firmloop_sessions WHERE {live} RETURNING 1", *names))


def count_by_name(ledger: Ledger, limit: int, tenant: str | None) -> list[tuple[str, int]]:
    """List who of a tenant is signed in and how many times, the latest first."""
    like, pattern = ("LIKE", f"{tenant_prefix(tenant)}%") if tenant else ("NOT LIKE", PREFIX_PATTERN)
    rows = ledger.database.query(
        f"SELECT name, count(*) FROM firmloop_sessions WHERE expires_at > {ledger.database.now} "
        f"AND name {like} ? GROUP BY name ORDER BY max(expires_at) DESC LIMIT ?",
        *(pattern, limit),
    )
    return [(split_prefix(name)[1], count) for name, count in rows]
