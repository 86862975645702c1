"""What the schema holds, read once inside the transaction."""

import sqlite3
from dataclasses import dataclass
from itertools import pairwise

from firmloop.domains.datafix.sqltext import words

_FTS3_STORAGE = ("content", "docsize", "segdir", "segments", "stat")
_RTREE_STORAGE = ("rowid", "node", "parent")
# Suffixes of the ordinary tables behind each module. The first has one row for each virtual row, with its rowid.
_STORAGE = {
    "FTS3": _FTS3_STORAGE,
    "FTS4": _FTS3_STORAGE,
    "FTS5": ("content", "config", "data", "docsize", "idx"),
    "RTREE": _RTREE_STORAGE,
    "RTREE_I32": _RTREE_STORAGE,
}


@dataclass(frozen=True, slots=True)
class VirtualTable:
    known: bool
    storage: tuple[str, ...]
    rows_in: str | None
    """None for a full-text index that keeps no text of its own."""


class Catalog:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._objects: list[tuple[str, str, str, str]] = db.execute(
            "SELECT type, name, tbl_name, sql FROM main.sqlite_master WHERE sql IS NOT NULL ORDER BY tbl_name, name"
        ).fetchall()
        self.tables = self._of_kind("table")
        self.views = self._of_kind("view")
        self.indexes = self._of_kind("index")
        self.triggers = self._of_kind("trigger")
        self.virtual = {
            name: _virtual_table(name, sql) for name, sql in self.tables.items() if sql.startswith("CREATE VIRTUAL")
        }
        self._storage = {name for table in self.virtual.values() for name in table.storage}

    def is_internal(self, table: str) -> bool:
        return table.startswith("sqlite_") or table in self._storage

    def definitions(self) -> str:
        """The schema as its author wrote it. It holds no rows."""
        return "\n".join(f"{sql};" for _, _, table, sql in self._objects if not self.is_internal(table))

    def _of_kind(self, wanted: str) -> dict[str, str]:
        return {name: sql for kind, name, _, sql in self._objects if kind == wanted}


def _virtual_table(name: str, sql: str) -> VirtualTable:
    found = [word.strip("\"'`[]") for word in words(sql)]
    using = words(sql).index("USING")
    suffixes = _STORAGE.get(found[using + 1], ())
    storage = tuple(f"{name}_{suffix}" for suffix in suffixes)
    if not storage or ("CONTENT", "=") in pairwise(found):
        return VirtualTable(known=bool(storage), storage=storage[1:], rows_in=None)
    return VirtualTable(known=True, storage=storage, rows_in=storage[0])
