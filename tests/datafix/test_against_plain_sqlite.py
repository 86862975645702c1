"""Random schemas and statements, checked against an independent oracle: plain SQLite and whole-table comparison."""

import os
import random
import shutil
import sqlite3
from collections import Counter

import pytest

from firmloop.domains.datafix.errors import BadStatement
from firmloop.domains.datafix.operations import commit_if_same, dry_run
from firmloop.domains.datafix.values import Statement
from tests.datafix.database import Database

SEEDS = int(os.environ.get("FIRMLOOP_TEST_DATAFIX_SEEDS", "30"))
VALUES = ["1", "2", "3", "4", "5", "2.0", "'2'", "'a'", "'A'", "x'61'", "NULL"]
ACTIONS = ["CASCADE", "CASCADE", "SET NULL", "NO ACTION", "NO ACTION DEFERRABLE INITIALLY DEFERRED"]
# Any trigger changes the order in which SQLite visits rows, and when it counts foreign key violations.
IDLE_TRIGGERS = "".join(
    f"CREATE TEMP TRIGGER idle_{table}_{event} AFTER {event} ON {table} BEGIN SELECT 1; END;"
    for table in "pq"
    for event in ("INSERT", "UPDATE", "DELETE")
)


def schema(rng):
    pick = rng.choice
    for table in "pq":
        kind = pick(["INTEGER", "TEXT", "", "TEXT COLLATE NOCASE"])
        unique = pick(["", "UNIQUE", "UNIQUE ON CONFLICT REPLACE", "TEXT COLLATE NOCASE UNIQUE", "REAL UNIQUE"])
        link = pick(["", f"REFERENCES p (k) ON UPDATE CASCADE ON DELETE {pick(ACTIONS)}"])
        key = pick(["PRIMARY KEY (k)", "PRIMARY KEY (k DESC)", "UNIQUE (k)", "PRIMARY KEY (u, k), UNIQUE (k)"])
        rowid = pick(["", "WITHOUT ROWID"]) if "PRIMARY" in key else ""
        yield f"CREATE TABLE {table} (k {kind}, u {unique}, r {link}, g AS (k || u), {key}) {rowid}"
        if rng.random() < 0.4:
            terms = pick(["(lower(u))", "(g)", "(u, r) WHERE k > 1", "(k % 4, u DESC)"])
            yield f"CREATE UNIQUE INDEX {table}_index ON {table} {terms}"
        for _ in range(8):
            yield f"INSERT OR IGNORE INTO {table} VALUES ({pick(VALUES)}, {pick(VALUES)}, {pick(VALUES)})"
    for number in range(rng.randrange(3)):
        event = pick(["INSERT", "UPDATE", "DELETE"])
        body = statement(rng, [*VALUES, "OLD.k" if event == "DELETE" else "NEW.u"])
        yield f"CREATE TRIGGER t{number} AFTER {event} ON {pick('pq')} BEGIN {body}; END"


def statement(rng, values=VALUES):
    pick = rng.choice
    table, conflict = pick("pq"), pick(["", "OR REPLACE", "OR REPLACE", "OR IGNORE"])
    where = pick(["1", f"k = {pick(values)}", f"u > {pick(values)}"])
    row = f"({pick(values)}, {pick(values)}, {pick([*values, 'NULL', 'NULL'])})"
    return pick(
        [
            f"INSERT {conflict} INTO {table} VALUES {row}",
            f"INSERT INTO {table} VALUES {row} ON CONFLICT (k) DO UPDATE SET u = excluded.u",
            f"UPDATE {conflict} {table} SET {pick('kur')} = {pick([*values, 'k + 1', 'u'])} WHERE {where}",
            f"DELETE FROM {table} WHERE {where}",
        ]
    )


def entry(table, cells):
    return table, repr([{"blob": cell.hex()} if isinstance(cell, bytes) else cell for cell in cells])


def contents(db):
    with db.connect() as connection:
        return Counter(entry(table, row) for table in "pq" for row in connection.execute(f"SELECT * FROM {table}"))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_diff_is_exactly_what_plain_sqlite_does(db, tmp_path, seed):
    rng = random.Random(seed)
    with db.connect() as connection:
        for step in schema(rng):
            try:
                connection.execute(step)
            except sqlite3.IntegrityError:
                assert step.startswith("INSERT")  # Text for an INTEGER PRIMARY KEY.
    for _ in range(12):
        sql, before = statement(rng), contents(db)
        oracle = Database(shutil.copy(db.path, tmp_path / "oracle.db"))
        try:
            oracle.run(f"PRAGMA foreign_keys = ON; {IDLE_TRIGGERS} BEGIN; {sql}; COMMIT")
            expected = contents(oracle)
        except sqlite3.Error:
            expected = before
        try:
            diff = dry_run(Statement(sql=sql))
        except BadStatement as error:
            assert expected == before, (sql, error)
            continue
        shown = before.copy()
        shown.subtract(entry(row.table, row.before.values()) for row in diff.rows if row.before)
        shown.update(entry(row.table, row.after.values()) for row in diff.rows if row.after)
        assert shown == expected, sql
        commit_if_same(Statement(sql=sql), diff)
        assert contents(db) == expected, sql
