"""What a statement may do, as SQLite's authorizer reports while compiling it, with its triggers and cascades."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from firmloop.domains.datafix.catalog import Catalog
from firmloop.domains.datafix.errors import BadStatement
from firmloop.domains.datafix.sqltext import mentions_replace, only_statement, words

_WRITES = {sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE}
_READS = {sqlite3.SQLITE_READ, sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE}
_NATIVE_CODE = {"load_extension", "fts3_tokenizer"}
_ASKED_BY_VIRTUAL_TABLES = {"data_version", "page_size"}
_OPENING_A_TABLE = {"OpenRead", "OpenWrite", "ReopenIdx"}
_MAIN_DATABASE = 0
_OPENINGS = {"INSERT", "REPLACE", "UPDATE", "DELETE", "WITH"}


class Plan:
    """Exactly one INSERT, UPDATE or DELETE. Making a Plan of anything else raises `BadStatement`."""

    def __init__(self, db: sqlite3.Connection, catalog: Catalog, text: str) -> None:
        self._db, self._catalog = db, catalog
        self.sql = only_statement(text)
        if (opening := words(self.sql)[0]) not in _OPENINGS:  # For the message: the authorizer does not rely on it.
            raise _not_allowed(opening)
        self._denied: BadStatement | None = None
        self._writers: defaultdict[str, set[str | None]] = defaultdict(set)
        self._callers: defaultdict[str, set[str | None]] = defaultdict(set)
        self.sets_rowid: set[str] = set()
        # A virtual table compiles SQL of its own when first used, so only the second pass is the statement's alone.
        for _ in range(2):
            self._writers.clear()
            with self.enforced():
                self._check_program(db.execute(f"EXPLAIN {self.sql}"))
        if not self._writers:
            raise _not_allowed("a query")
        for table, writers in self._writers.items():
            self._check_target(table, directly=None in writers)
        self.written = sorted(name for name in self._writers if name not in catalog.views)
        triggers = [catalog.triggers.get(name or "", "") for writers in self._writers.values() for name in writers]
        involved = {self.sql, *triggers, *(catalog.tables[name] for name in self.written)}
        self.may_replace = any(map(mentions_replace, involved))

    @contextmanager
    def enforced(self) -> Iterator[None]:
        self._db.set_authorizer(self._authorize)
        try:
            yield
        except sqlite3.Error as error:
            if self._denied:
                raise self._denied from error
            raise
        finally:
            self._db.set_authorizer(None)

    def caller_of(self, function: str) -> str:
        """Where a call of `function` comes from, in words. Not every version of SQLite reports those in defaults."""
        places = ["the statement"] if function.upper() in words(self.sql) else []
        for kind, names in (("trigger", self._catalog.triggers), ("view", self._catalog.views)):
            places += [f"{kind} {name}" for name in names if name in self._callers[function]]
        return " or ".join(places) or "a column's default"

    def _authorize(self, action: int, first: str | None, second: str | None, _: str | None, inside: str | None) -> int:
        if action in (*_WRITES, sqlite3.SQLITE_READ) and self._catalog.reveals_store(str(first)):
            self._denied = _reaches_store(str(first))
        elif action in _WRITES:
            self._writers[str(first)].add(inside)
            if second == "ROWID":
                self.sets_rowid.add(str(first))
        elif action == sqlite3.SQLITE_FUNCTION:
            self._callers[str(second).lower()].add(inside)
            if second in _NATIVE_CODE:
                self._denied = _not_allowed(f"{second}()")
        elif action not in _READS and not (
            action == sqlite3.SQLITE_PRAGMA and first in _ASKED_BY_VIRTUAL_TABLES and second is None
        ):
            self._denied = _not_allowed("a PRAGMA")  # The only other action that can hide in an allowed statement.
        return sqlite3.SQLITE_DENY if self._denied else sqlite3.SQLITE_OK

    def _check_program(self, instructions: sqlite3.Cursor) -> None:
        """Refuse a program that opens a store's table. The authorizer is not told of all that a NATURAL JOIN reads."""
        for _, opcode, _, page, database, *_ in instructions:
            if opcode in _OPENING_A_TABLE and database == _MAIN_DATABASE and page in self._catalog.store_pages:
                raise _reaches_store(self._catalog.store_pages[page])

    def _check_target(self, table: str, *, directly: bool) -> None:
        if table in self._catalog.views:
            return
        if self._catalog.is_internal(table) or table not in self._catalog.tables:
            raise BadStatement(f"{table} is one of SQLite's internal tables, which cannot be changed here.")
        virtual = self._catalog.virtual.get(table)
        if virtual and not virtual.known:
            raise BadStatement(f"Changes to the virtual table {table} cannot be shown, so they cannot be approved.")
        if virtual and virtual.rows_in is None and directly:
            raise BadStatement(f"{table} is a search index with no rows of its own. Change the table that it indexes.")


def _reaches_store(table: str) -> BadStatement:
    return BadStatement(
        f"The statement, or a view, trigger or foreign key that it involves, uses {table}. "
        "That holds data of a Firmloop store, which datafix neither reads nor changes."
    )


def _not_allowed(what: str) -> BadStatement:
    return BadStatement(f"Only one INSERT, UPDATE or DELETE is allowed, not {what}.")
