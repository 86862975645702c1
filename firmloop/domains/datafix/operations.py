"""What datafix does to the database, with no knowledge of cases."""

import sqlite3
from collections.abc import Callable

from firmloop.domains.datafix import footprint, trial
from firmloop.domains.datafix.catalog import Catalog
from firmloop.domains.datafix.copies import file_for_copies
from firmloop.domains.datafix.database import configured_path, error_code, opened
from firmloop.domains.datafix.errors import BadStatement, CommitInDoubt, Unavailable
from firmloop.domains.datafix.values import Diff, Statement


def read_schema() -> str:
    with opened(configured_path()) as db:
        return Catalog(db).definitions()


def dry_run(statement: Statement) -> Diff:
    path = configured_path()
    with file_for_copies() as file:
        with opened(path) as db:
            db.execute("BEGIN IMMEDIATE")
            outcome = trial.run(db, file, statement)
        return outcome.diff(path)


def commit_if_same(statement: Statement, approved: Diff, before_commit: Callable[[], None] = lambda: None) -> None:
    """Compare and commit under one write lock. `BadStatement` and `Unavailable` mean that nothing changed."""
    path = configured_path()
    if str(path) != approved.database:
        raise BadStatement(f"The approval is for {approved.database}, but FIRMLOOP_DATAFIX_DB now names {path}.")
    expected = footprint.unpack(packed) if (packed := approved.footprint.keys) else None
    with file_for_copies() as file, opened(path) as db:
        db.execute("BEGIN IMMEDIATE")
        if trial.run(db, file, statement, expected).digest() != approved.digest:
            raise BadStatement("The rows changed after they were shown.")
        before_commit()
        try:
            db.execute("COMMIT")
        except MemoryError as error:
            raise CommitInDoubt(f"The commit to {path} ran out of memory.") from error
        except sqlite3.Error as error:
            if error_code(error) == sqlite3.SQLITE_BUSY:
                raise
            if error_code(error) == sqlite3.SQLITE_CONSTRAINT:
                raise Unavailable(f"The database {path} refused the commit: {error}.") from error
            raise CommitInDoubt(f"The commit to {path} failed: {error}.") from error
