"""Head hashes that are kept away from the store. Each vouches for its case up to that entry."""

import sqlite3
from collections.abc import Iterator, Mapping
from typing import BinaryIO

from firmloop.cases.errors import InvalidAnswer
from firmloop.ledger.ledger import Ledger, marks
from firmloop.operations.lines import File, line, read_lines
from firmloop.operations.trails import pages

GivenHeads = Mapping[str, str] | File | None
"""Each case's `head` by its id, or a file that `write_heads` wrote."""


def write_heads(ledger: Ledger, file: BinaryIO) -> int:
    count = 0
    for page in pages(ledger, (), {}):
        last = "SELECT hash FROM firmloop_events WHERE case_id = id ORDER BY seq DESC LIMIT 1"
        rows = ledger.database.query(f"SELECT id, ({last}) FROM firmloop_cases WHERE id IN ({marks(page)})", *page)
        file.write(b"".join(line({"case": case_id, "head": head or ""}) for case_id, head in rows))
        count += len(rows)
    return count


class Heads:
    """Held in a temporary database, so that they may come in any order and number."""

    def __init__(self, given: GivenHeads) -> None:
        self._table, self._any = sqlite3.connect(""), given is not None
        self._table.execute("CREATE TABLE heads (id TEXT, head TEXT, PRIMARY KEY (id, head)) WITHOUT ROWID")
        pairs = () if given is None else given.items() if isinstance(given, Mapping) else _read(given)
        tidy = ((case_id.strip(), head.strip().lower()) for case_id, head in pairs)
        try:
            self._table.executemany("INSERT OR IGNORE INTO heads VALUES (?, ?)", tidy)
        except BaseException:
            self.close()
            raise

    def take(self, case_id: str) -> set[str]:
        rows = self._table.execute("DELETE FROM heads WHERE id = ? RETURNING head", [case_id]) if self._any else ()
        return {head for (head,) in rows}

    def untaken(self) -> Iterator[str]:
        return (case_id for (case_id,) in self._table.execute("SELECT DISTINCT id FROM heads"))

    def close(self) -> None:
        self._table.close()


def _read(path: File) -> Iterator[tuple[str, str]]:
    number = 0
    for number, found in read_lines(path):
        if not isinstance(found.get("case"), str) or not isinstance(found.get("head"), str):
            raise InvalidAnswer(f'Line {number} of {path} is not of the form {{"case": "...", "head": "..."}}.')
        yield found["case"], found["head"]
    if not number:
        raise InvalidAnswer(f"{path} holds no heads, so it vouches for nothing.")
