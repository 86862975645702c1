"""What the reviewer sees: rows as JSON that cannot be mistaken for other rows, and a bounded number of them."""

import hashlib
import math
from itertools import compress, count
from operator import ne
from typing import Any

from firmloop.domains.datafix.changes import TableChanges, sample
from firmloop.domains.datafix.limits import SAMPLED_ROW_BYTES, size_of
from firmloop.domains.datafix.tables import Cell, Key, Row, Table, is_broken_text, stored_bytes
from firmloop.domains.datafix.values import Counts, Diff, RowChange, Statement

SHOWN_ROWS = 25_000
_SHOWN_BYTES = 7 * 2**20
"""For the rows and the signature together, which must fit in one Result."""
_LONGEST_TEXT = 2000
_LONGEST_BYTES = 64
_LEAD = 20


def _row_change(table: Table, key: Key, before: Row | None, after: Row | None) -> RowChange:
    def side(row: Row | None, other: Row | None) -> dict[str, Any] | None:
        if row is None:
            return None
        return {name: _shown(*cells) for name, *cells in zip(table.columns, row, other or row, strict=True)}

    shown_key = {name: _shown(cell, cell) for name, cell in table.named(key).items()}
    return RowChange(table=table.name, key=shown_key, before=side(before, after), after=side(after, before))


def sampled_rows(tables: list[TableChanges], signature: str) -> list[RowChange]:
    """Show the rows that there is room for, in the order of their tables and keys."""
    kept, room, room_to_read = [], _SHOWN_BYTES - len(signature), SAMPLED_ROW_BYTES
    for source, old, new, place in sample(tables, SHOWN_ROWS):
        before = source.before.row(old)
        if (size := size_of(before or ())) > room_to_read:
            continue
        room_to_read -= size
        after = source.after.row(new)
        if _least_size(before) + _least_size(after) > room:
            continue
        row = _row_change(source.table, old or new or (), before, after)
        if (size := len(row.model_dump_json().encode()) + 1) <= room:
            kept.append((source.table.name, place, row))
            room -= size
    return [row for *_, row in sorted(kept, key=lambda each: each[:2])]


def _least_size(row: Row | None) -> int:
    """Count the text that is shown whole, which is far quicker than showing the row."""
    return sum(len(cell) for cell in row or () if type(cell) is str and len(cell) <= _LONGEST_TEXT)


def preview(statement: Statement, diff: Diff) -> dict[str, Any]:
    shown: dict[str, Any] = {
        "database": diff.database,
        "statement": statement.sql,
        "changed": diff.changed,
        "summary": "; ".join(f"{name}: {_in_words(counts)}" for name, counts in diff.tables.items()),
        "rows": [row.model_dump() for row in diff.rows],
    }
    if len(diff.rows) < diff.changed:
        shown["sample"] = (
            f"Only {len(diff.rows):,} of the {diff.changed:,} rows are shown. Approval covers them all. "
            "To see every row, split the statement into parts."
        )
    if diff.also:
        shown["also"] = "; ".join(diff.also)
    if statement.now:
        shown["now"] = statement.now.isoformat()
    return shown


def _in_words(counts: Counts) -> str:
    return ", ".join(f"{rows:,} {verb}" for verb, rows in counts if rows)


def _shown(cell: Cell, other: Cell) -> Any:
    """What JSON has no form for becomes an object, which no ordinary cell is."""
    if isinstance(cell, float) and math.isinf(cell):
        return {"real": "Infinity" if cell > 0 else "-Infinity"}
    if isinstance(cell, bytes):
        return _excerpt("blob", cell, other, _LONGEST_BYTES)
    if isinstance(cell, str) and is_broken_text(cell):
        return _excerpt("invalid_utf8", cell, other, _LONGEST_TEXT)
    if isinstance(cell, str) and len(cell) > _LONGEST_TEXT:
        return _excerpt("text", cell, other, _LONGEST_TEXT)
    return cell


def _excerpt(kind: str, value: str | bytes, other: Any, longest: int) -> dict[str, Any]:
    """A long value is cut to the part where it first differs from the other side."""
    if len(value) <= longest:
        return {kind: _spelt(value)}
    start = 0
    if type(other) is type(value) and other != value:
        first_difference = next(compress(count(), map(ne, value, other)), min(len(value), len(other)))
        start = max(0, first_difference - _LEAD)
    whole = value if isinstance(value, bytes) else stored_bytes(value)
    return {
        kind: _spelt(value[start : start + longest]),
        "from": start,
        "length": len(value),
        "sha256": hashlib.sha256(whole).hexdigest(),
    }


def _spelt(value: str | bytes) -> str:
    return value.hex() if isinstance(value, bytes) else stored_bytes(value).decode(errors="backslashreplace")
