"""The hash at the head of each case's chain: those in the store, and those that were kept elsewhere."""

import sqlite3
from collections.abc import Iterable, Iterator

from firmloop.ledger.database import marks
from firmloop.ledger.histories import CaseFilter, Scope, id_pages
from firmloop.ledger.ledger import Ledger


def stored_heads(ledger: Ledger, scope: Scope) -> Iterator[tuple[str, str]]:
    """Yield each case's id with the hash of its last event."""
    last = "SELECT hash FROM firmloop_events WHERE case_id = id ORDER BY seq DESC LIMIT 1"
    for page in id_pages(ledger, CaseFilter(scope=scope)):
        rows = ledger.database.query(f"SELECT id, ({last}) FROM firmloop_cases WHERE id IN ({marks(page)})", *page)
        yield from ((case_id, head or "") for case_id, head in rows)


class KeptHeads:
    """Heads to check cases against. They are held in a temporary database, so they may come in any order and number."""

    def __init__(self, heads: Iterable[tuple[str, str]]) -> None:
        self._table = sqlite3.connect("")
        self._table.execute("CREATE TABLE heads (id TEXT, head TEXT, PRIMARY KEY (id, head)) WITHOUT ROWID")
        try:
            self._any = self._table.executemany("INSERT OR IGNORE INTO heads VALUES (?, ?)", heads).rowcount > 0
        except BaseException:
            self.close()
            raise

    def take(self, case_id: str) -> set[str]:
        """Remove a case's heads, and return them."""
        rows = self._table.execute("DELETE FROM heads WHERE id = ? RETURNING head", [case_id]) if self._any else ()
        return {head for (head,) in rows}

    def remaining_ids(self) -> Iterator[str]:
        return (case_id for (case_id,) in self._table.execute("SELECT DISTINCT id FROM heads"))

    def close(self) -> None:
        self._table.close()
