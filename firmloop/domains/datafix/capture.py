"""Learning which rows a statement touches, from TEMP triggers, which belong to the connection and not to the file.

Only keys are logged. The rows themselves are read from the tables, before and after, so the order in which
triggers and cascades fire does not matter, and a key too many does no harm.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from firmloop.domains.datafix.errors import BadStatement
from firmloop.domains.datafix.limits import KEY_BYTES, mebibytes, size_of
from firmloop.domains.datafix.sqltext import quote
from firmloop.domains.datafix.tables import Key, Row, Table, Unique

ROW_LIMIT = 250_000
TOO_MANY_ROWS = f"it writes more than the limit of {ROW_LIMIT:,} rows, with triggers and cascades. Split it into parts."

_WRITES = '"firmloop: writes"'
_CLAIMS = '"firmloop: claims"'


@dataclass(slots=True)
class Touched:
    """What one run did to one table."""

    keys: dict[Key, None] = field(default_factory=dict)
    """In the order of writing, in which they are also cheapest to read."""
    moves: dict[Key, Key] = field(default_factory=dict)
    """The new key of each row whose key was updated."""
    claims: dict[tuple[Unique, Row], None] = field(default_factory=dict)
    """Unique values that were written. REPLACE deletes their earlier holders without firing any trigger."""


class Capture:
    def __init__(self, db: sqlite3.Connection, tables: Sequence[Table], *, may_replace: bool) -> None:
        self._db, self._tables = db, tables
        self._uniques = [table.uniques() if may_replace else [] for table in tables]
        self._widths = [len(table.key_of("")) for table in tables]
        claim_width = max((len(unique.terms) for uniques in self._uniques for unique in uniques), default=1)
        db.execute(f"CREATE TEMP TABLE {_WRITES} (source, event, {_slots(2 * max(self._widths, default=1))})")
        db.execute(f"CREATE TEMP TABLE {_CLAIMS} (source, event, {_slots(claim_width)})")
        self._created = [f"TABLE temp.{_WRITES}", f"TABLE temp.{_CLAIMS}"]
        for number, table in enumerate(tables):
            for moment, steps in self._triggers(number, table):
                name, target = quote(f"firmloop: {moment} {number}"), quote(table.stored_in)
                db.execute(f"CREATE TEMP TRIGGER {name} {moment} ON main.{target} BEGIN {steps} END")
                self._created.append(f"TRIGGER temp.{name}")

    def remove(self) -> None:
        for created in reversed(self._created):
            self._db.execute(f"DROP {created}")

    def touched(self) -> dict[Table, Touched]:
        found = [Touched() for _ in self._tables]
        for row in self._logged(_WRITES):
            touched, width = found[row[0]], self._widths[row[0]]
            key = row[2 : 2 + width]
            touched.keys[key] = None
            if row[1] and (new := row[2 + width : 2 + 2 * width]) != key:
                touched.keys[new] = None
                touched.moves[key] = new
        for row in self._logged(_CLAIMS):
            unique = self._uniques[row[0]][row[1]]
            found[row[0]].claims[unique, row[2 : 2 + len(unique.terms)]] = None
        return dict(zip(self._tables, found, strict=True))

    def _logged(self, log: str) -> Iterator[Any]:
        room = KEY_BYTES
        for row in self._db.execute(f"SELECT * FROM {log}"):
            if (room := room - size_of(row)) < 0:
                raise BadStatement(
                    f"The keys of the rows written pass the limit of {mebibytes(KEY_BYTES)}. Split it into parts."
                )
            yield row

    def _triggers(self, number: int, table: Table) -> Iterator[tuple[str, str]]:
        old, new = table.key_of("OLD."), table.key_of("NEW.")
        limit = f"SELECT RAISE(ABORT, '{TOO_MANY_ROWS}') WHERE last_insert_rowid() > {ROW_LIMIT};"
        claims = "".join(
            _log(_CLAIMS, number, place, [table.value_of_new(term) for term in unique.terms])
            for place, unique in enumerate(self._uniques[number])
        )
        yield "AFTER INSERT", _log(_WRITES, number, 0, new) + limit + claims
        yield "AFTER UPDATE", _log(_WRITES, number, 1, old + new) + limit + claims
        yield "AFTER DELETE", _log(_WRITES, number, 0, old) + limit
        if claims:
            # The row that an update pushes out may cascade to the updated row, and then no AFTER trigger fires.
            yield "BEFORE UPDATE", claims


def _slots(count: int) -> str:
    return ", ".join(f"v{place}" for place in range(count))


def _log(log: str, source: int, event: int, values: list[str]) -> str:
    return f"INSERT INTO {log} (source, event, {_slots(len(values))}) VALUES ({source}, {event}, {', '.join(values)});"
