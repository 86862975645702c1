"""What SQLite needs beyond the other store: a recent library, checkpoints that race with no write, care at a fork."""

import sqlite3
import threading
import time
from contextlib import closing

import pytest

from firmloop import Domain, Runtime, StoreError
from firmloop.ledger import database, forks
from firmloop.ledger.sqlite import Sqlite
from tests.engine.helpers import AUTOMATIC, PATIENCE, Stall, connect
from tests.engine.test_lifetimes import exit_code_of_a_fork
from tests.support.refunds import ANN, BO, OPS, Ticket

pytestmark = [
    pytest.mark.parametrize("store", ["sqlite"], indirect=True),
    pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning"),
]


def booking(world, during):
    """A runtime of the refund domain, and a call that keeps a transaction open for as long as `during` runs."""
    domain = Domain("credits", goal="booked")

    @domain.effect("booked", approval=AUTOMATIC)
    def book(transaction) -> None:
        during()

    booker = world.runtime(domain)
    return world.runtime(), lambda: booker.start({}, by=ANN)


def test_a_library_that_is_too_old_is_refused_before_a_file_is_made(store, tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(StoreError, match=r"3\.35"):
        Runtime(store=store)
    assert list(tmp_path.iterdir()) == []


def test_no_checkpoint_runs_while_another_program_could_write(world, monkeypatch):
    could_write, automatic, connect_as_usual = [], set(), Sqlite.connect

    def try_to_write(statement):
        if "wal_checkpoint(PASSIVE)" in statement:
            try:
                other.executescript("BEGIN IMMEDIATE; ROLLBACK")
                could_write.append(True)
            except sqlite3.OperationalError:
                could_write.append(False)

    def watched(*arguments, **options):
        connection = connect_as_usual(*arguments, **options)
        automatic.update(connection.execute("PRAGMA wal_autocheckpoint"))
        connection.set_trace_callback(try_to_write)
        return connection

    monkeypatch.setattr(Sqlite, "connect", watched)
    rt, sizes = world.runtime(), []
    path = rt.ledger.database.path
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)) as other:
        for _ in range(60):
            case = rt.start(Ticket(message="x" * 100_000), by=ANN)
            sizes.append(path.with_name(f"{path.name}-wal").stat().st_size)
        rt.graph.get_state({"configurable": {"thread_id": case.id}})
        rt.erase(rt.cancel(case.id, by=ANN).id, by=OPS)
    assert (len(could_write) > 2, any(could_write), automatic) == (True, False, {(0,)})
    assert max(sizes) < 1000 * 4096  # At that size another program's commit would checkpoint, without the lock.


def test_processes_that_write_and_checkpoint_at_once_lose_nothing(world):
    rt = world.runtime()

    def work():
        for _ in range(40):
            rt.start(Ticket(message="x" * 100_000), by=ANN)

    assert exit_code_of_a_fork(work, meanwhile=work) == 0
    with connect(world.store) as own:
        assert own.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert (rt.verify().ok, rt.verify().cases) == (True, 80)


def test_a_writer_does_not_wait_for_ever_behind_another_thread(world, monkeypatch):
    monkeypatch.setattr("firmloop.ledger.sqlite.database.LOCK_SECONDS", 0.05)
    rt, case = world.runtime(), world.runtime().start(Ticket(), by=ANN)
    stall = Stall()

    def hold():
        with rt.ledger.database.transaction():
            stall()

    monkeypatch.setattr(database, "RETRY_SECONDS", 0)
    with stall.during(hold), pytest.raises(StoreError, match="locked"):
        rt.approve(case.pending.id, by=BO)


def test_a_fork_waits_for_another_threads_write(world):
    writing = threading.Event()
    rt, book = booking(world, lambda: (writing.set(), time.sleep(0.2)))
    thread = threading.Thread(target=book)
    thread.start()
    assert writing.wait(PATIENCE)
    assert exit_code_of_a_fork(lambda: rt.start(Ticket(), by=ANN, case_id="forked")) == 0
    thread.join()
    assert (rt.get("forked").status, len(rt.cases(status="completed"))) == ("waiting", 1)


def refused_in_child(world, rt):
    def child():
        for use in (rt.cases, world.runtime):
            with pytest.raises(StoreError, match="forked"):
                use()

    return exit_code_of_a_fork(child) == 0


def test_a_child_that_was_forked_during_a_long_write_refuses_the_store(world, monkeypatch):
    monkeypatch.setattr(forks, "FORK_WAIT_SECONDS", 0.05)
    rt, book = booking(world, stall := Stall())
    with stall.during(book):
        assert refused_in_child(world, rt)
    assert len(rt.cases(status="completed")) == 1


def test_a_child_that_an_effect_forks_refuses_the_store(world):
    refused = []
    rt, book = booking(world, lambda: refused.append(refused_in_child(world, rt)))
    assert (book().status, refused) == ("completed", [True])
