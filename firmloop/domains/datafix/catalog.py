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

_SCHEMA_PAGE = 1
_STORE_PREFIX = "firmloop_"
# LangGraph's names are ones that an application may use too, so its tables are known by their columns.
_CHECKPOINT_TABLES = {"checkpoints", "writes"}
_CHECKPOINT_COLUMNS = {"THREAD_ID", "CHECKPOINT_NS", "CHECKPOINT_ID"}
# These show the pages, sizes or sampled values of every table in the file.
_FILE_VIEWS = {"dbstat", "sqlite_dbpage", "sqlite_stat1", "sqlite_stat3", "sqlite_stat4"}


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
        self._of_store = {name.lower() for name, sql in self.tables.items() if _is_store_table(name, sql)}
        for name, table in self.virtual.items():  # A search index over a store's table holds its words.
            if not self._of_store.isdisjoint(map(str.lower, _names(self.tables[name]))):
                self._of_store.update(map(str.lower, (name, *table.storage)))
        self.store_pages: dict[int, str] = {
            page: table
            for page, table in db.execute("SELECT rootpage, tbl_name FROM main.sqlite_master WHERE rootpage")
            if self.reveals_store(table)
        }
        """The table behind the root page of each table and index that `reveals_store`, and of the schema."""
        if self._of_store:  # By its page, since SQLite itself names this table when it sets up a virtual one.
            self.store_pages[_SCHEMA_PAGE] = "sqlite_master"

    def reveals_store(self, table: str) -> bool:
        """Whether the table is part of a Firmloop store in this file, or shows what such a store holds."""
        return table.lower() in self._of_store or (bool(self._of_store) and table.lower() in _FILE_VIEWS)

    def is_internal(self, table: str) -> bool:
        return table.startswith("sqlite_") or table in self._storage

    def definitions(self) -> str:
        """The schema as its author wrote it, without a store's tables and what is built on them. It holds no rows."""
        return "\n".join(
            f"{sql};"
            for kind, _, table, sql in self._objects
            if not (self.is_internal(table) or self.reveals_store(table))
            and (kind == "table" or self._of_store.isdisjoint(map(str.lower, _names(sql))))
        )

    def _of_kind(self, wanted: str) -> dict[str, str]:
        return {name: sql for kind, name, _, sql in self._objects if kind == wanted}


def _names(sql: str) -> list[str]:
    return [word.strip("\"'`[]") for word in words(sql)]


def _is_store_table(name: str, sql: str) -> bool:
    if name.lower() in _CHECKPOINT_TABLES:
        return _CHECKPOINT_COLUMNS.issubset(_names(sql))
    return name.lower().startswith(_STORE_PREFIX)


def _virtual_table(name: str, sql: str) -> VirtualTable:
    found = _names(sql)
    using = words(sql).index("USING")
    suffixes = _STORAGE.get(found[using + 1], ())
    storage = tuple(f"{name}_{suffix}" for suffix in suffixes)
    if not storage or ("CONTENT", "=") in pairwise(found):
        return VirtualTable(known=bool(storage), storage=storage[1:], rows_in=None)
    return VirtualTable(known=True, storage=storage, rows_in=storage[0])
