"""Running a statement inside an open transaction, and working out its diff. A dry run and the real one share this."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path

from firmloop.domains.datafix import display, footprint, foreign_keys
from firmloop.domains.datafix.capture import Capture, Touched
from firmloop.domains.datafix.catalog import Catalog
from firmloop.domains.datafix.changes import Change, TableChanges, sample
from firmloop.domains.datafix.database import growth_limit, time_limit
from firmloop.domains.datafix.errors import BadStatement
from firmloop.domains.datafix.footprint import Hashes, hashes
from firmloop.domains.datafix.limits import SAMPLED_ROW_BYTES, size_of
from firmloop.domains.datafix.plan import Plan
from firmloop.domains.datafix.repeatable import repeatable
from firmloop.domains.datafix.tables import Key, Row, Table
from firmloop.domains.datafix.values import Diff, Footprint, RowChange, Statement


class NoRows(BadStatement):
    """The statement is sound, but there is nothing for it to do."""


def run(db: sqlite3.Connection, path: Path, statement: Statement) -> Diff:
    """Make the change and describe it. The caller has begun a transaction, and decides whether to commit."""
    catalog = Catalog(db)
    plan = Plan(db, catalog, statement.sql)
    with repeatable(db, statement.now, plan.caller_of), growth_limit(db):
        return _Trial(db, catalog, plan).diff(path)


class _Trial:
    """The statement runs twice: once to learn which rows to read beforehand, and once more for good."""

    def __init__(self, db: sqlite3.Connection, catalog: Catalog, plan: Plan) -> None:
        self._db, self._catalog, self._plan = db, catalog, plan
        virtual = catalog.virtual
        self._search_indexes = [name for name in plan.written if name in virtual and not virtual[name].rows_in]
        tables = [Table(db, catalog, name) for name in plan.written if name not in self._search_indexes]
        for table in tables:
            if table.hides_rowid and table.name in plan.sets_rowid:
                raise BadStatement(f"The rowid of {table.name} is not one of its columns, so a diff cannot show it.")
        self._capture = Capture(db, tables, may_replace=plan.may_replace)

    def diff(self, path: Path) -> Diff:
        self._db.execute("SAVEPOINT trial")
        touched, after = self._execute()
        self._db.execute("ROLLBACK TO trial")

        tables = [TableChanges(table, _state(table, t), after[table], t.moves) for table, t in touched.items()]
        tables = [changes for changes in tables if changes.keys]
        if not tables:
            raise NoRows("The statement changes no rows: none matches, or all have these values already.")
        shown = list(_with_old_rows(sample(tables, display.SHOWN_ROWS)))
        old_counters = self._counters()

        if self._execute() != (touched, after):
            raise BadStatement("The change cannot be repeated: two runs of the statement gave different rows.")
        self._capture.remove()
        if foreign_keys.has_deferred_violations(self._db):
            raise foreign_keys.violation(self._db, self._plan.written)
        rows = (
            (each, display.row_change(each.table, each.old or each.new or (), old, _row(each.table, each.new)))
            for each, old in shown
        )
        return _described(path, tables, rows, self._side_effects(old_counters))

    def _execute(self) -> tuple[dict[Table, Touched], dict[Table, Hashes]]:
        try:
            with time_limit(self._db), self._plan.enforced():
                for _ in self._db.execute(self._plan.sql):  # RETURNING
                    pass
        except sqlite3.IntegrityError as error:
            if str(error) == "FOREIGN KEY constraint failed":  # RESTRICT has the error code of a trigger.
                raise foreign_keys.violation(self._db, self._plan.written) from error
            raise
        touched = self._capture.touched()
        return touched, {table: _state(table, found) for table, found in touched.items()}

    def _counters(self) -> dict[str, int]:
        if "sqlite_sequence" not in self._catalog.tables:
            return {}
        return dict(self._db.execute("SELECT name, seq FROM main.sqlite_sequence ORDER BY name"))

    def _side_effects(self, old_counters: dict[str, int]) -> list[str]:
        counters = [
            f"the AUTOINCREMENT counter of {name} goes from {old_counters.get(name, 0)} to {value}"
            for name, value in self._counters().items()
            if value != old_counters.get(name, 0)
        ]
        return counters + [f"triggers maintain the search index {name}" for name in self._search_indexes]


def _state(table: Table, touched: Touched) -> Hashes:
    holders = {key: None for unique, values in touched.claims for key, _ in table.holding(unique, values)}
    return hashes(table.rows(touched.keys | holders))


def _with_old_rows(changes: list[Change]) -> Iterator[tuple[Change, Row | None]]:
    """Read each row as it is before the change, leaving out those for which there is no room."""
    room = SAMPLED_ROW_BYTES
    for change in changes:
        row = _row(change.table, change.old)
        if (size := size_of(row or ())) <= room:
            room -= size
            yield change, row


def _row(table: Table, key: Key | None) -> Row | None:
    return None if key is None else next(table.rows([key]))[1]


def _described(
    path: Path, tables: list[TableChanges], rows: Iterable[tuple[Change, RowChange]], also: list[str]
) -> Diff:
    counts = {changes.table.name: changes.counts() for changes in tables}
    before = footprint.digest({changes.table.name: changes.before for changes in tables})
    after = footprint.digest({changes.table.name: changes.after for changes in tables})
    columns = [changes.table.columns for changes in tables]
    digest = hashlib.sha256(ascii((columns, before, after, also)).encode()).hexdigest()
    keys = footprint.pack({changes.table.name: changes.keys for changes in tables})
    signature = ":".join(Footprint(digest, before, after, keys))
    return Diff(
        database=str(path),
        changed=sum(count for kinds in counts.values() for _, count in kinds),
        tables=counts,
        rows=display.within_budget(rows, signature),
        also=also,
        signature=signature,
    )
