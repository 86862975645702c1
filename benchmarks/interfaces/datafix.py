"""Whole datafix cases on a large database."""

import os
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from benchmarks.harness import figure, require, table, timed
from benchmarks.peers.with_firmloop import AUTHOR, expect
from firmloop import Actor, Runtime
from firmloop.domains.datafix import datafix
from tests.datafix.database import Database, numbers

METHOD = """
    One `UPDATE` each, on a file that is in the page cache. The ledger is in {}. The lock is the longest time for which
    another writer, which tries every 5 ms, could not begin."""
_COLUMNS = ["Updated", "Start, s", "Its lock, s", "Approve, s", "Its lock, s", "Stored diff, KB"]


def _longest_lock(path, done):
    longest, free_at = 0.0, time.perf_counter()
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as writer:
        while not done.wait(0.005):
            try:
                writer.executescript("BEGIN IMMEDIATE; ROLLBACK")
                free_at = time.perf_counter()
            except sqlite3.OperationalError as error:
                require(error.sqlite_errorcode == sqlite3.SQLITE_BUSY, f"The other writer failed: {error}")
                longest = max(longest, time.perf_counter() - free_at)
    return longest


def _timed_beside_a_writer(path, call, *arguments, **options):
    """Return the call's seconds and those of its longest lock, and then its value."""
    done = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        lock = pool.submit(_longest_lock, path, done)
        try:
            seconds, value = timed(call, *arguments, **options)
        finally:
            done.set()
    return [figure(seconds), figure(lock.result())], value


def tables(options, bench):
    count, database = options.rows, Database(bench.folder() / "large.db")
    database.run(f"""
        CREATE TABLE t (id INTEGER PRIMARY KEY, email TEXT UNIQUE, n, body);
        {numbers(20 * count)} INSERT INTO t SELECT i, printf('%08d@example.com', i), 0, printf('%.460c', 'x') FROM n;
    """)
    with database.path.open("rb") as file:
        os.fsync(file.fileno())  # Or the first commit would wait for all of it.
    os.environ["FIRMLOOP_DATAFIX_DB"] = str(database.path)
    conditions = {
        "1 row": f"id = {12 * count}",
        f"{count:,} adjacent rows": f"id <= {count}",
        f"{count:,} scattered rows": "id % 20 = 0",
    }
    rows, kind = [], bench.stores[0]
    with bench.store(kind) as store, Runtime(datafix, store=store) as rt:
        for name, condition in conditions.items():
            task = {"sql": f"UPDATE t SET n = n + 1 WHERE {condition}"}
            starting, case = _timed_beside_a_writer(database.path, rt.start, task, by=AUTHOR)
            approver = Actor("bo", roles={"dba"}) if case.pending.audience.roles else AUTHOR
            approving, case = _timed_beside_a_writer(database.path, rt.approve, case.pending.id, by=approver)
            diff = expect("completed", case).results["diff"].stored
            rows.append([name, *starting, *approving, figure(len(diff) / 1000)])
    require(database.column("SELECT sum(n) FROM t") == [2 * count + 1], "The database does not hold the changes.")
    title = f"datafix on a database of {database.path.stat().st_size / 1e9:.2f} GB"
    yield table(title, METHOD.format(kind), _COLUMNS, rows)
