"""Whole datafix cases on a large database."""

import os

from benchmarks.harness import figure, require, table, timed
from benchmarks.peers.with_firmloop import AUTHOR, expect
from firmloop import Actor, Runtime
from firmloop.domains.datafix import datafix
from tests.datafix.database import Database, numbers

METHOD = "One `UPDATE` each, on a file that is in the page cache. The ledger is in {}."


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
            starting, case = timed(rt.start, {"sql": f"UPDATE t SET n = n + 1 WHERE {condition}"}, by=AUTHOR)
            approver = Actor("bo", roles={"dba"}) if case.pending.audience.roles else AUTHOR
            approving, case = timed(rt.approve, case.pending.id, by=approver)
            diff = expect("completed", case).results["diff"].stored
            rows.append([name, figure(starting), figure(approving), figure(len(diff) / 1000)])
    require(database.column("SELECT sum(n) FROM t") == [2 * count + 1], "The database does not hold the changes.")
    title = f"datafix on a database of {database.path.stat().st_size / 1e9:.2f} GB"
    yield table(title, METHOD.format(kind), ["Updated", "Start, s", "Approve, s", "Stored diff, KB"], rows)
