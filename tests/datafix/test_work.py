"""How much is done, and how much of that under the write lock. Work is counted, not timed."""

import sys

import pytest

from firmloop.domains.datafix import capture, copies, footprint, trial
from firmloop.domains.datafix.errors import BadStatement, Unavailable
from firmloop.domains.datafix.operations import commit_if_same, dry_run
from firmloop.domains.datafix.values import Statement
from tests.datafix.database import numbers
from tests.support.counting import python_calls

RAISE = Statement(sql="UPDATE t SET v = 1 WHERE wanted")


@pytest.fixture
def table(db):
    db.run(
        f"CREATE TABLE t (id INTEGER PRIMARY KEY, v, wanted); {numbers(50)} INSERT INTO t SELECT i, 0, i <= 40 FROM n"
    )
    return db


@pytest.fixture
def runs(monkeypatch):
    """Gets an item for each run of the statement."""
    made, execute = [], trial._Trial._execute
    monkeypatch.setattr(trial._Trial, "_execute", lambda self: made.append(1) or execute(self))
    return made


def test_a_dry_run_takes_two_runs_and_the_commit_one(table, runs):
    diff = dry_run(RAISE)
    assert len(runs) == 2
    commit_if_same(RAISE, diff)
    assert (len(runs), table.column("SELECT sum(v) FROM t")) == (3, [40])


def test_a_row_that_is_written_and_not_changed_does_not_stop_the_commit(table):
    diff = dry_run(RAISE)
    table.run("UPDATE t SET v = 1, wanted = 1 WHERE id = 50")
    commit_if_same(RAISE, diff)
    assert table.column("SELECT sum(v) FROM t") == [41]


@pytest.mark.parametrize(
    "meanwhile",
    [
        "UPDATE t SET wanted = 1 WHERE id = 50",
        "UPDATE t SET wanted = 0 WHERE id = 1",
        "UPDATE t SET v = 0.0 WHERE id = 1",
        "DELETE FROM t WHERE id = 1",
        "CREATE TABLE log (id); CREATE TRIGGER noting AFTER UPDATE ON t BEGIN INSERT INTO log VALUES (NEW.id); END",
        "CREATE TRIGGER more AFTER UPDATE ON t BEGIN DELETE FROM t WHERE id = 50; END",
        "CREATE UNIQUE INDEX one ON t (v) WHERE v AND id IN (1, 50); UPDATE t SET v = 1 WHERE id = 50;"
        "CREATE TRIGGER pushing BEFORE UPDATE ON t WHEN NEW.id = 1 "
        "BEGIN UPDATE OR REPLACE t SET v = 1 WHERE id = 1; END",
        "ALTER TABLE t RENAME TO old; CREATE TABLE t (id, v, wanted, PRIMARY KEY (id, wanted));"
        "INSERT INTO t SELECT * FROM old",
    ],
    ids=["one more", "one fewer", "a type", "one gone", "another table", "a trigger", "pushed out", "another key"],
)
def test_the_one_run_of_a_commit_misses_no_difference(table, meanwhile):
    diff = dry_run(RAISE)
    table.run(meanwhile)
    before = table.files()
    with pytest.raises(BadStatement, match="rows changed"):
        commit_if_same(RAISE, diff)
    assert table.files() == before


def test_a_dry_run_hashes_each_row_twice_and_after_it_has_released_the_lock(table, monkeypatch):
    hashed = []

    def hash_of(key, row):
        with table.connect() as other:
            other.executescript("PRAGMA busy_timeout = 0; BEGIN IMMEDIATE")
        hashed.append(key)
        return footprint.hash_of(key, row)

    monkeypatch.setattr(copies, "hash_of", hash_of)
    dry_run(RAISE)
    assert len(hashed) == 2 * 40


@pytest.mark.parametrize("module", [capture, trial])
def test_no_python_function_follows_the_rows_under_the_lock(table, module):
    def calls(rows):
        return python_calls(module, lambda: dry_run(Statement(sql=f"UPDATE t SET v = 1 WHERE id <= {rows}")))

    assert calls(50) == calls(2)


@pytest.mark.skipif(sys.platform != "linux", reason="It needs /dev/full.")
def test_a_full_temporary_disk_changes_nothing(table, monkeypatch):
    diff = dry_run(RAISE)
    monkeypatch.setattr(copies, "TemporaryFile", lambda: open("/dev/full", "w+b"))  # noqa: SIM115
    with pytest.raises(Unavailable, match="temporary file"):
        commit_if_same(RAISE, diff)
    assert table.column("SELECT sum(v) FROM t") == [0]
