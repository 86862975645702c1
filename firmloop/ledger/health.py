"""What a health check asks of the store."""

import secrets
from collections.abc import Iterable
from typing import Any

from firmloop.cases.time import Instant
from firmloop.ledger.ledger import Ledger

# More than a page, since a full store can still change a row in place.
_FILLER_BYTES = 9000


def probe_write(ledger: Ledger) -> None:
    """Commit a write that leaves nothing behind. Raises `StoreError` if the store is read-only or full."""
    database = ledger.database

    def write(connection: Any) -> None:
        row = secrets.token_hex(16), secrets.token_bytes(_FILLER_BYTES)
        with database.begin(connection):
            database.execute(connection, "INSERT INTO firmloop_probes VALUES (?, ?)", row)
            database.execute(connection, "DELETE FROM firmloop_probes WHERE id = ?", row[:1])

    database.with_retry(write)


def earliest_timer(ledger: Ledger, domains: Iterable[str]) -> Instant | None:
    earliest = "SELECT min(due_at) FROM firmloop_cases WHERE domain = ? AND due_at IS NOT NULL"
    times: list[Instant | None] = [ledger.database.query(earliest, domain)[0][0] for domain in domains]
    return min((each for each in times if each is not None), default=None)
