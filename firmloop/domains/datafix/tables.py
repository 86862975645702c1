"""How the rows of one table are told apart and found again, always through an index."""

import re
import sqlite3
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, repeat

from firmloop.domains.datafix.catalog import Catalog
from firmloop.domains.datafix.errors import BadStatement
from firmloop.domains.datafix.sqltext import index_parts, quote

Cell = int | float | str | bytes | None
Row = tuple[Cell, ...]
Key = tuple[Cell, ...]

_UNDECODED = re.compile("[\udc80-\udcff]")


def is_broken_text(cell: Cell) -> bool:
    return isinstance(cell, str) and not cell.isascii() and _UNDECODED.search(cell) is not None


def stored_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _bindable(cell: Cell) -> Cell:
    return stored_bytes(str(cell)) if is_broken_text(cell) else cell


@dataclass(frozen=True, slots=True)
class Term:
    sql: str
    collation: str = "BINARY"
    is_column: bool = True


@dataclass(frozen=True, slots=True)
class Unique:
    terms: tuple[Term, ...]
    condition: str = "1"


class Table:
    """A row's key is its primary key, else its rowid. SQLite lets a primary key be NULL; then the rowid is added."""

    def __init__(self, db: sqlite3.Connection, catalog: Catalog, name: str) -> None:
        self._db, self._catalog, self.name = db, catalog, name
        self.sql_name = f"main.{quote(name)}"
        virtual = catalog.virtual.get(name)
        self.stored_in = (virtual and virtual.rows_in) or name
        described = db.execute("SELECT name, pk FROM pragma_table_xinfo(?) WHERE hidden != 1", (name,)).fetchall()
        self.columns: list[str] = [column for column, _ in described]
        self._indexes: list[tuple[str, str]] = db.execute(
            'SELECT name, origin FROM pragma_index_list(?) WHERE "unique" ORDER BY name', (name,)
        ).fetchall()
        primary = next((index for index, origin in self._indexes if origin == "pk"), None)
        declared = [column for column, position in described if position]
        self._rowid = self._rowid_term(alias=None if primary else next(iter(declared), None))
        self._by_rowid = self._rowid and Unique((self._rowid,))
        self.hides_rowid = bool(primary and self._rowid)
        if primary:
            self._primary = self._unique(primary)
            self._key_names = [column for (column,) in db.execute("SELECT name FROM pragma_index_info(?)", (primary,))]
        else:
            assert self._by_rowid  # Only a table with a primary key can do without one.
            self._primary = self._by_rowid
            self._key_names = declared or ["rowid"]
        self.key_width = len(self.key_of(""))
        self._select = f"SELECT {', '.join(self.key_of(''))}, * FROM {self.sql_name}"
        self._queries: dict[tuple[Unique, tuple[bool, ...]], str] = {}

    def key_of(self, prefix: str) -> list[str]:
        """SQL for a row's key, where `prefix` is "", "OLD." or "NEW."."""
        parts = [prefix + term.sql for term in self._primary.terms]
        if self.hides_rowid and self._rowid:
            any_null = " OR ".join(f"{part} IS NULL" for part in parts)
            parts.append(f"CASE WHEN {any_null} THEN {prefix}{self._rowid.sql} END")
        return parts

    def named(self, key: Key) -> dict[str, Cell]:
        named = dict(zip(self._key_names, key, strict=False))
        return named | {"rowid": key[-1]} if self._needs_rowid(key) else named

    def uniques(self) -> list[Unique]:
        """Every constraint under which REPLACE can push a row out."""
        by_rowid = [self._by_rowid] if self._by_rowid else []
        return by_rowid + [self._unique(index) for index, _ in self._indexes]

    def value_of_new(self, term: Term) -> str:
        """SQL, for use in a trigger, for what the new row holds in an index."""
        if term.is_column:
            return f"NEW.{term.sql}"
        located = [self._rowid] if self._rowid else self._primary.terms
        same_row = " AND ".join(f"{part.sql} = NEW.{part.sql} COLLATE {quote(part.collation)}" for part in located)
        return f"(SELECT {term.sql} FROM {self.sql_name} WHERE {same_row})"

    def rows(self, keys: Collection[Key]) -> Iterator[Row]:
        """Read the rows that now have these keys. Each starts with its stored key, which a collation may let differ."""
        if not (self.hides_rowid and self._by_rowid):
            return self.holding(self._primary, keys)
        return chain(
            self.holding(self._primary, [key[:-1] for key in keys if not self._needs_rowid(key)]),
            self.holding(self._by_rowid, [key[-1:] for key in keys if self._needs_rowid(key)]),
        )

    def holding(self, unique: Unique, wanted: Collection[Row]) -> Iterator[Row]:
        """Read the rows that hold any of these values in a unique index. Each starts with its key."""
        cursor = self._db.cursor()
        if not any(map(is_broken_text, chain.from_iterable(wanted))):
            # No Python code runs for each row: this is most of the time for which the write lock is held.
            query = self._query(unique, (False,) * len(unique.terms))
            return chain.from_iterable(map(cursor.execute, repeat(query), wanted))
        return chain.from_iterable(
            cursor.execute(self._query(unique, tuple(map(is_broken_text, values))), list(map(_bindable, values)))
            for values in wanted
        )

    def _query(self, unique: Unique, broken: tuple[bool, ...]) -> str:
        if (query := self._queries.get((unique, broken))) is None:
            # Python cannot bind text that is not UTF-8. Joining its bytes to '' makes them text again.
            marks = ["(? || '')" if bad else "?" for bad in broken]
            tests = [
                f"({term.sql}) COLLATE {quote(term.collation)} = {mark}"
                for term, mark in zip(unique.terms, marks, strict=True)
            ]
            query = f"{self._select} WHERE {' AND '.join(tests)} AND ({unique.condition})"
            self._queries[unique, broken] = query
        return query

    def _needs_rowid(self, key: Key) -> bool:
        return self.hides_rowid and key[-1] is not None

    def _rowid_term(self, alias: str | None) -> Term | None:
        if alias:
            return Term(quote(alias))
        if self._db.execute("SELECT 1 FROM pragma_index_info(?)", (self.name,)).fetchall():
            return None  # A WITHOUT ROWID table is an index.
        taken = {column.lower() for column in self.columns}
        for name in ("_rowid_", "rowid", "oid"):
            if name not in taken:
                return Term(name)
        raise BadStatement(f"The rows of {self.name} cannot be told apart: its columns hide every name for the rowid.")

    def _unique(self, index: str) -> Unique:
        definition = self._catalog.indexes.get(index)
        expressions, condition = index_parts(definition) if definition else ([], "1")
        parts = self._db.execute("SELECT seqno, name, coll FROM pragma_index_xinfo(?) WHERE key", (index,))
        terms = (
            Term(expressions[place], collation, is_column=False) if column is None else Term(quote(column), collation)
            for place, column, collation in parts
        )
        return Unique(tuple(terms), condition)
