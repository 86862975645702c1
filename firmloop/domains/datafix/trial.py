"""Running a statement inside an open transaction, and copying the rows that it touches.

This is all that needs the write lock. A dry run and the real one share it.
"""

import sqlite3
from collections.abc import Collection, Mapping
from typing import IO

from firmloop.domains.datafix import foreign_keys
from firmloop.domains.datafix.capture import Capture, Touched
from firmloop.domains.datafix.catalog import Catalog
from firmloop.domains.datafix.copies import Copy
from firmloop.domains.datafix.database import growth_limit, large_cache, time_limit
from firmloop.domains.datafix.errors import BadStatement
from firmloop.domains.datafix.outcome import Outcome
from firmloop.domains.datafix.plan import Plan
from firmloop.domains.datafix.repeatable import repeatable
from firmloop.domains.datafix.tables import Key, Table
from firmloop.domains.datafix.values import Statement


def run(
    db: sqlite3.Connection, file: IO[bytes], statement: Statement, expected: Mapping[str, list[Key]] | None = None
) -> Outcome:
    """Make the change. The caller has begun a transaction, and decides whether to commit.

    Args:
        file: Where rows are copied to. It must stay open while the outcome is read.
        expected: The keys of the rows that it changed before, by table. If it touches no others, it runs only once.
    """
    catalog = Catalog(db)
    plan = Plan(db, catalog, statement.sql)
    with repeatable(db, statement.now, plan.caller_of), growth_limit(db):
        return _Trial(db, file, catalog, plan).run(expected)


class _Trial:
    def __init__(self, db: sqlite3.Connection, file: IO[bytes], catalog: Catalog, plan: Plan) -> None:
        self._db, self._file, self._catalog, self._plan = db, file, catalog, plan
        virtual = catalog.virtual
        self._search_indexes = [name for name in plan.written if name in virtual and not virtual[name].rows_in]
        tables = [Table(db, catalog, name) for name in plan.written if name not in self._search_indexes]
        for table in tables:
            if table.hides_rowid and table.name in plan.sets_rowid:
                raise BadStatement(f"The rowid of {table.name} is not one of its columns, so a diff cannot show it.")
        self._tables, self._capture = tables, Capture(db, tables, may_replace=plan.may_replace)

    def run(self, expected: Mapping[str, list[Key]] | None) -> Outcome:
        old_counters, keys = self._counters(), self._expected_keys(expected)
        before = self._copy(keys)
        self._db.execute("SAVEPOINT trial")
        touched = self._execute()
        again: dict[Table, Copy] | None
        if keys and all(found.keys.keys() <= set(keys[table]) for table, found in touched.items()):
            after = again = self._copy(keys)
        else:
            # Only now is it known which rows to read beforehand. The second run also shows if the change repeats.
            after = self._copy_touched(touched)
            self._db.execute("ROLLBACK TO trial")
            before = self._copy_touched(touched)
            again = self._copy_touched(touched) if self._execute() == touched else None
        self._capture.remove()
        violated = foreign_keys.has_deferred_violations(self._db)
        return Outcome(
            before=before,
            after=after,
            again=again,
            moves={table: found.moves for table, found in touched.items()},
            also=self._side_effects(old_counters),
            violation=foreign_keys.violation(self._db, self._plan.written) if violated else None,
        )

    def _expected_keys(self, expected: Mapping[str, list[Key]] | None) -> dict[Table, list[Key]]:
        if expected is None or self._plan.may_replace:  # No trigger reports the rows that REPLACE pushes out.
            return {}
        # A table may have been given another key since.
        return {
            table: [key for key in expected.get(table.name, ()) if len(key) == table.key_width]
            for table in self._tables
        }

    def _copy_touched(self, touched: dict[Table, Touched]) -> dict[Table, Copy]:
        return self._copy({table: found.keys | _holders(table, found) for table, found in touched.items()})

    def _copy(self, keys: Mapping[Table, Collection[Key]]) -> dict[Table, Copy]:
        with large_cache(self._db):
            return {table: Copy(self._file, table.key_width, table.rows(wanted)) for table, wanted in keys.items()}

    def _execute(self) -> dict[Table, Touched]:
        try:
            with time_limit(self._db), self._plan.enforced():
                for _ in self._db.execute(self._plan.sql):  # RETURNING
                    pass
        except sqlite3.IntegrityError as error:
            if str(error) == "FOREIGN KEY constraint failed":  # RESTRICT has the error code of a trigger.
                raise foreign_keys.violation(self._db, self._plan.written) from error
            raise
        return self._capture.touched()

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


def _holders(table: Table, touched: Touched) -> dict[Key, None]:
    rows = (row for unique, values in touched.claims.items() for row in table.holding(unique, values))
    return {row[: table.key_width]: None for row in rows}
