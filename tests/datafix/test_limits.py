"""A statement reaches no store in the same file, and takes bounded memory."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver

from firmloop import Actor, Runtime
from firmloop.domains.datafix import datafix
from firmloop.domains.datafix.errors import BadStatement
from firmloop.domains.datafix.operations import dry_run, read_schema
from firmloop.domains.datafix.values import Statement
from tests.datafix.database import numbers

APPLICATION = """
CREATE TABLE note (id INTEGER PRIMARY KEY, text);
INSERT INTO note VALUES (1, '');
CREATE VIEW bodies AS SELECT body FROM firmloop_payloads;
CREATE TABLE peeking (x);
CREATE TRIGGER peek AFTER INSERT ON peeking BEGIN UPDATE note SET text = (SELECT body FROM firmloop_payloads); END;
CREATE TABLE wiping (x);
CREATE TRIGGER wipe AFTER INSERT ON wiping BEGIN DELETE FROM firmloop_inbox; END;
CREATE TABLE owner (id INTEGER PRIMARY KEY);
INSERT INTO owner VALUES (1);
ALTER TABLE firmloop_inbox ADD owner REFERENCES owner ON DELETE CASCADE;
CREATE VIRTUAL TABLE search USING fts5(body, content=firmloop_events, content_rowid=seq);
ANALYZE;
"""


@pytest.fixture
def shared(shop):
    """The application's tables, a store and LangGraph's checkpoints in one file."""
    with Runtime(datafix, store=f"sqlite:///{shop.path.parent.parent / 'store.db'}") as runtime:
        runtime.cases()
    with closing(sqlite3.connect(shop.path.parent.parent / "store.db")) as store, shop.connect() as connection:
        connection.executescript("\n".join(store.iterdump()))
        SqliteSaver(connection).setup()
    (payloads,) = shop.column("SELECT sql FROM sqlite_master WHERE name = 'firmloop_payloads'")
    shop.run(APPLICATION + payloads.replace("firmloop_payloads", "twin"))
    return shop


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM firmloop_inbox",
        'UPDATE main."FIRMLOOP_CASES" SET seq = 0',
        "DELETE FROM checkpoints",
        "UPDATE note SET text = (SELECT value FROM Writes)",
        "UPDATE note SET text = (SELECT count(*) FROM firmloop_cases)",
        "UPDATE note SET text = 'x' RETURNING (SELECT body FROM firmloop_payloads)",
        "UPDATE note SET text = (SELECT body FROM (SELECT NULL AS body) NATURAL FULL JOIN firmloop_payloads)",
        "INSERT INTO twin SELECT * FROM firmloop_payloads",
        "UPDATE note SET text = (SELECT body FROM bodies)",
        "INSERT INTO peeking VALUES (1)",
        "INSERT INTO wiping VALUES (1)",
        "DELETE FROM owner",
        "UPDATE note SET text = (SELECT body FROM search)",
        "UPDATE note SET text = (SELECT block FROM search_data)",
        "UPDATE note SET text = (SELECT stat FROM sqlite_stat1)",
        "UPDATE note SET text = (SELECT group_concat(sql) FROM sqlite_master)",
        "UPDATE note SET text = (SELECT count(*) FROM main.SQLITE_SCHEMA)",
    ],
)
def test_no_route_leads_to_a_store(shared, sql):
    with pytest.raises(BadStatement, match="data of a Firmloop store"):
        dry_run(Statement(sql=sql))


def test_the_applications_tables_beside_a_store_are_changed_and_described(shared):
    assert dry_run(Statement(sql="UPDATE note SET text = 'firmloop_cases'")).changed == 1
    described = [line for line in read_schema().splitlines() if line.startswith("CREATE")]
    names = {line.removeprefix("CREATE ").removeprefix("VIRTUAL ").split()[1] for line in described}
    assert names == {"customer", "invoice", "note", "peeking", "wiping", "owner", "twin"}


def test_virtual_tables_work_beside_a_store(shared):
    shared.run("CREATE VIRTUAL TABLE words USING fts5(word)")
    assert dry_run(Statement(sql="INSERT INTO words SELECT value FROM json_each('[1, 2]')")).changed == 2


def test_the_schema_may_be_read_where_there_is_no_store(shop):
    assert dry_run(Statement(sql="UPDATE customer SET country = (SELECT min(name) FROM sqlite_master)")).changed


def test_tables_that_only_share_langgraphs_names_are_the_applications(db):
    db.run("CREATE TABLE writes (thread_id, text); CREATE TABLE checkpoints (km); INSERT INTO checkpoints VALUES (1)")
    assert dry_run(Statement(sql="INSERT INTO writes SELECT km, '' FROM checkpoints")).changed == 1


MEASURED = """
import resource, sys
from firmloop.domains.datafix.isolation import run_isolated
from firmloop.domains.datafix.operations import dry_run
from firmloop.domains.datafix.values import Statement
try:
    print(run_isolated(dry_run, Statement(sql=sys.argv[1])).changed, "changed")
except Exception as error:
    print(repr(error))
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)
"""
LARGE = "hex(zeroblob(15000000))"
# SQLite copies each step into the next while it compiles, so this grows to 4 ** 14 terms.
STEPS = ", ".join(f"s{at + 1} AS NOT MATERIALIZED (SELECT max(x, x, x, x) AS x FROM s{at})" for at in range(14))
WIDE = ", ".join(f"{LARGE} || {at}" for at in range(100))


@pytest.mark.skipif(sys.platform != "linux", reason="Peak memory is read as Linux reports it.")
@pytest.mark.parametrize(
    ("sql", "outcome"),
    [
        ("UPDATE t SET v = zeroblob(200000000)", "limit of 32 MiB"),
        (f"{numbers(99)} UPDATE t SET v = (SELECT length(group_concat({LARGE})) FROM n)", "limit of 32 MiB"),
        (f"UPDATE t SET v = length(max({WIDE}))", "512 MiB of memory"),
        (f"WITH s0 AS (SELECT v AS x FROM t), {STEPS} UPDATE t SET v = (SELECT x FROM s14)", "512 MiB of memory"),
        (f"{numbers(2000)} INSERT INTO t (v) SELECT zeroblob(1000000) FROM n", "adds more than"),
        (f"{numbers(100)} INSERT INTO t (k) SELECT hex(zeroblob(500000)) || i FROM n", "The keys of the rows"),
        (f"{numbers(1200)} UPDATE t SET v = (SELECT count(date(zeroblob(1000000 + i))) FROM n)", "1 changed"),
    ],
    ids=["one value", "an aggregate", "many at once", "compiling", "many rows", "long keys", "cached arguments"],
)
def test_memory_is_bounded(db, monkeypatch, sql, outcome):
    monkeypatch.setenv("FIRMLOOP_DATAFIX_SECONDS", "120")
    db.run("CREATE TABLE t (k TEXT PRIMARY KEY, v); INSERT INTO t VALUES ('a', 1)")
    said, peak = subprocess.check_output([sys.executable, "-c", MEASURED, sql], text=True).splitlines()
    assert outcome in said
    assert int(peak) < 1024
    assert db.column("SELECT v FROM t") == [1]


APPROVING = """
import sys
from firmloop import Actor, Runtime
from firmloop.domains.datafix import datafix
with Runtime(datafix, store=sys.argv[1]) as rt:
    case = rt.start({"sql": "INSERT INTO t VALUES (zeroblob(20000000))"}, by=Actor("ann"))
    peak = lambda: int(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0]) >> 10
    before = peak()
    print(rt.approve(case.pending.id, by=Actor("ann")).status, peak() - before)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Peak memory is read as Linux reports it.")
def test_applying_a_large_change_takes_no_memory_from_the_application(db, tmp_path):
    db.run("CREATE TABLE t (v)")
    status, grown = subprocess.check_output([sys.executable, "-c", APPROVING, f"sqlite:///{tmp_path}/s.db"]).split()
    assert (status, db.column("SELECT length(v) FROM t")) == (b"completed", [20000000])
    assert int(grown) < 20


def test_a_statement_that_needs_too_much_memory_is_a_problem_to_correct(shop, tmp_path):
    with Runtime(datafix, store=f"sqlite:///{tmp_path / 'store.db'}") as runtime:
        case = runtime.start({"sql": f"UPDATE customer SET credit = length(max({WIDE}))"}, by=Actor("ann"))
    assert "512 MiB of memory" in case.pending.problems[0].message


def test_large_old_rows_are_left_out_of_the_sample_and_still_counted(db):
    db.run(f"CREATE TABLE t (v); {numbers(70)} INSERT INTO t SELECT hex(zeroblob(512 * 1024)) FROM n")
    diff = dry_run(Statement(sql="DELETE FROM t"))
    assert (diff.changed, len(diff.rows)) == (70, 64)
