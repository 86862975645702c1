"""Foreign keys: finding deferred violations without a commit, and saying which keys are involved."""

import sqlite3
from collections.abc import Collection

from firmloop.domains.datafix.errors import BadStatement

_PROBE = '"firmloop: probe"'


def has_deferred_violations(db: sqlite3.Connection) -> bool:
    """Whether COMMIT would fail on a deferred foreign key.

    Python cannot read SQLite's count of these, and `foreign_key_check` reads whole tables and reports old
    violations too. But DROP TABLE first deletes the rows of a deferred child only while that count is not zero.
    """
    db.execute(f'CREATE TEMP TABLE {_PROBE} (x REFERENCES "firmloop: none" DEFERRABLE INITIALLY DEFERRED)')
    db.execute('CREATE TEMP TABLE IF NOT EXISTS "firmloop: none" (x PRIMARY KEY)')
    db.execute(f"INSERT INTO {_PROBE} VALUES (NULL)")
    changes = db.total_changes
    db.execute(f"DROP TABLE {_PROBE}")
    return db.total_changes > changes


def violation(db: sqlite3.Connection, written: Collection[str]) -> BadStatement:
    """SQLite does not say which key failed, so name those that could have."""
    names = {name.lower() for name in written}
    keys = db.execute(
        """SELECT child.name, group_concat(link."from", ', '), link."table"
           FROM main.sqlite_master AS child, pragma_foreign_key_list(child.name) AS link
           WHERE child.type = 'table' GROUP BY child.name, link.id"""
    )
    involved = [
        f"{child}({columns}) references {parent}"
        for child, columns, parent in keys
        if names & {child.lower(), parent.lower()}
    ]
    return BadStatement(f"FOREIGN KEY constraint failed. The keys involved: {'; '.join(involved)}.")
