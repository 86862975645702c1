"""After a crash: did the change land? The answer is given only where the rows leave no fair doubt."""

import sqlite3
from datetime import datetime

from firmloop.domains.datafix import footprint, trial
from firmloop.domains.datafix.catalog import Catalog
from firmloop.domains.datafix.copies import file_for_copies
from firmloop.domains.datafix.database import configured_path, opened, written_since
from firmloop.domains.datafix.errors import BadStatement
from firmloop.domains.datafix.outcome import NoRows
from firmloop.domains.datafix.tables import Key, Table
from firmloop.domains.datafix.values import Diff, Statement

_NOTHING = "no rows"


class CannotTell(Exception):
    """A person has to look."""


def was_applied(statement: Statement, diff: Diff, asked_at: datetime) -> bool:
    path = configured_path()
    if str(path) != diff.database:
        raise CannotTell(f"The change was for {diff.database}, but FIRMLOOP_DATAFIX_DB now names {path}.")
    with opened(path) as db:
        db.execute("BEGIN IMMEDIATE")  # Waits for the first attempt, should it still be running.
        quiet = not written_since(path, asked_at)
        rows = _digest_of_rows(db, diff)
        leaves_rows = any(counts.inserted or counts.updated for counts in diff.tables.values())
        if rows == diff.footprint.after and leaves_rows:
            return True
        again = _rerun(db, statement)
        # Rows also vanish for other reasons, so their absence counts only if there is nothing left to delete.
        if rows == diff.footprint.after and again == _NOTHING:
            return True
        if rows != diff.footprint.before and again != diff.digest:
            raise CannotTell(f"The rows in {path} could not be matched with those before the change or those after it.")
        # Another program may have undone the change: consumed the new row, or moved a balance back. So what adds
        # or accumulates is run again only if nobody has written to the file.
        found_rows = any(counts.updated or counts.deleted for counts in diff.tables.values())
        if quiet or (found_rows and again not in (None, _NOTHING) and _rerun(db, statement) == _NOTHING):
            return False
        raise CannotTell(
            f"The rows in {path} are as they were before the change, so it was probably not applied. "
            "But the file has been written to since, and another program could have undone it."
        )


def _digest_of_rows(db: sqlite3.Connection, diff: Diff) -> str | None:
    catalog = Catalog(db)
    if not diff.footprint.keys or not diff.tables.keys() <= catalog.tables.keys():
        return None
    keys = footprint.unpack(diff.footprint.keys)
    return footprint.digest({name: _hashes(Table(db, catalog, name), keys[name]) for name in keys})


def _hashes(table: Table, keys: list[Key]) -> set[bytes]:
    width = table.key_width
    return {footprint.hash_of(row[:width], row[width:]) for row in table.rows(keys)}


def _rerun(db: sqlite3.Connection, statement: Statement) -> str | None:
    """The digest of what the statement does now, or None if it fails. It is never committed."""
    try:
        with file_for_copies() as file:
            return trial.run(db, file, statement).digest()
    except NoRows:
        return _NOTHING
    except (BadStatement, sqlite3.Error):
        return None
