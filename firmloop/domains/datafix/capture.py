"""Learning which rows a statement touches, from TEMP triggers, which belong to the connection and not to the file.

Only keys are logged. The rows themselves are read from the tables, before and after, so the order in which
triggers and cascades fire does not matter, and a key too many does no harm.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from firmloop.domains.datafix.errors import BadStatement
from firmloop.domains.datafix.limits import KEY_BYTES, mebibytes
from firmloop.domains.datafix.sqltext import quote
from firmloop.domains.datafix.tables import Key, Row, Table, Unique

ROW_LIMIT = 250_000
TOO_MANY_ROWS = f"it writes more than the limit of {ROW_LIMIT:,} rows, with triggers and cascades. Split it into parts."

_WRITES = '"firmloop: writes"'
_CLAIMS = '"firmloop: claims"'


@dataclass(slots=True)
class Touched:
    """What one run did to one table."""

    keys: dict[Key, None]
    """In the order of writing, in which they are also cheapest to read."""
    moves: dict[Key, Key]
    """The new key of each row whose key was updated."""
    claims: dict[Unique, list[Row]]
    """Unique values that were written. REPLACE deletes their earlier holders without firing any trigger."""


class Capture:
    def __init__(self, db: sqlite3.Connection, tables: Sequence[Table], *, may_replace: bool) -> None:
        self._db, self._tables = db, tables
        self._uniques = [table.uniques() if may_replace else [] for table in tables]
        claim_width = max((len(unique.terms) for uniques in self._uniques for unique in uniques), default=1)
        self._widths = {_WRITES: 2 * max((table.key_width for table in tables), default=1), _CLAIMS: claim_width}
        for log, width in self._widths.items():
            db.execute(f"CREATE TEMP TABLE {log} (source, event, {_slots(width)})")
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
        for log, width in self._widths.items():
            self._check_size(log, width)
        return {table: self._touched(number, table.key_width) for number, table in enumerate(self._tables)}

    def _touched(self, number: int, width: int) -> Touched:
        old, new = _slots(width), _slots(width, start=width)
        keys = dict.fromkeys(self._db.execute(f"SELECT {old} FROM {_WRITES} WHERE source = {number}"))
        moved = f"SELECT {old}, {new} FROM {_WRITES} WHERE source = {number} AND event AND ({old}) IS NOT ({new})"
        moves = {}
        for both in self._db.execute(moved):
            keys[both[width:]], moves[both[:width]] = None, both[width:]
        claims: dict[Unique, list[Row]] = {}
        for place, unique in enumerate(self._uniques[number]):
            logged = f"SELECT {_slots(len(unique.terms))} FROM {_CLAIMS} WHERE source = {number} AND event = {place}"
            claims.setdefault(unique, []).extend(dict.fromkeys(self._db.execute(logged)))
        return Touched(keys, moves, claims)

    def _check_size(self, log: str, width: int) -> None:
        # Text and blobs sort after every number. The length of text would stop at a NUL.
        sizes = (f"total(length(CAST(v{place} AS BLOB))) FILTER (WHERE v{place} >= '')" for place in range(width))
        if sum(self._db.execute(f"SELECT {', '.join(sizes)} FROM {log}").fetchone()) > KEY_BYTES:
            raise BadStatement(
                f"The keys of the rows written pass the limit of {mebibytes(KEY_BYTES)}. Split it into parts."
            )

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


def _slots(count: int, start: int = 0) -> str:
    return ", ".join(f"v{place}" for place in range(start, start + count))


def _log(log: str, source: int, event: int, values: list[str]) -> str:
    return f"INSERT INTO {log} (source, event, {_slots(len(values))}) VALUES ({source}, {event}, {', '.join(values)});"
