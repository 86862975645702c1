"""Opening a store: its URL, its set-up, and its migrations."""

import os
import socket
import time
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from firmloop import Runtime, StoreError
from firmloop.cases.time import moment
from firmloop.ledger import stores
from tests.engine.helpers import connect, started, together
from tests.support.refunds import ANN, BO, Ticket, World


def start_in(store):
    with Runtime(World(store).domain(), store=store) as rt:
        return rt.start(Ticket(), by=ANN)


def test_several_processes_may_set_up_an_empty_database_at_once(world):
    assert [case.status for case in together(*[partial(start_in, world.store)] * 4)] == ["waiting"] * 4
    assert len(world.runtime().cases()) == 4


def later_release(monkeypatch, script):
    monkeypatch.setattr(stores, "migrations", lambda known=stores.migrations(): [*known, script])  # noqa: B008


def test_a_migration_is_applied_once_and_a_waiting_case_carries_on(world, monkeypatch):
    _, case = started(world)
    later_release(monkeypatch, "CREATE TABLE added (n INTEGER);\nINSERT INTO added VALUES (1);\n")
    runtimes = together(*[world.runtime] * 4)
    with connect(world.store) as database:
        assert database.execute("SELECT n FROM added").fetchall() == [(1,)]
    assert [rt.approve(case.pending.id, by=BO).status for rt in runtimes] == ["completed"] * 4
    monkeypatch.undo()
    with pytest.raises(StoreError, match="newer"):
        world.runtime()


def test_a_migration_that_fails_changes_nothing(world, monkeypatch):
    world.runtime()
    for script, works in (
        ("CREATE TABLE added (n INTEGER);\nNOT SQL;\n", False),
        ("CREATE TABLE added (n INTEGER);\n", True),
    ):
        with monkeypatch.context() as release:
            later_release(release, script)
            assert isinstance(together(world.runtime)[0], Runtime if works else StoreError)


@pytest.mark.parametrize(
    ("url", "file"),
    [
        (None, ".firmloop/firmloop.db"),
        ("sqlite:///cases.db", "cases.db"),
        (" SQLite:///new folder/cases.db\n", "new folder/cases.db"),
        ("sqlite:///{here}/absolute.db", "absolute.db"),
        ("sqlite+pysqlite:///cases.db", "cases.db"),
        ("sqlite:///~/home.db", "home.db"),
    ],
)
def test_sqlite_urls_name_the_file_that_people_expect(url, file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    case = start_in(url and url.format(here=tmp_path))
    with Runtime(store=f"sqlite:///{tmp_path / file}") as rt:
        assert rt.get(case.id).status == "waiting"


@pytest.mark.parametrize("scheme", ["postgres", "POSTGRESQL", "postgresql+psycopg"])
def test_postgres_urls_work_however_they_are_spelt_and_from_the_environment(postgres_url, scheme, monkeypatch):
    monkeypatch.setenv("FIRMLOOP_STORE", f" {scheme}://{postgres_url.partition('://')[2]}\r\n")
    case = start_in(None)
    with Runtime(store=postgres_url) as rt:
        assert rt.get(case.id).status == "waiting"


@pytest.mark.parametrize(
    "url",
    [
        "cases.db",
        "sqlite://cases.db",
        "sqlite:///",
        "mysql:///cases",
    ],
)
def test_anything_else_is_refused_with_the_right_spelling(url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(StoreError, match="sqlite:///"):
        Runtime(store=url)
    assert list(tmp_path.iterdir()) == []


def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text(text := "Not a database.\n" * 100)
    for path in (notes, tmp_path, notes / "below.db"):
        with pytest.raises(StoreError, match=path.name):
            Runtime(store=f"sqlite:///{path}")
    assert notes.read_text() == text


@pytest.mark.parametrize("is_replaced", [False, True])
def test_no_effect_runs_on_a_file_that_was_deleted(tmp_path, is_replaced):
    world = World(f"sqlite:///{tmp_path}/store.db")
    rt, case = started(world)
    (tmp_path / "store.db").unlink()
    if is_replaced:
        (tmp_path / "store.db").touch()
    with pytest.raises(StoreError, match="deleted, moved or replaced"):
        rt.approve(case.pending.id, by=BO)
    world.close()
    assert world.payments == []


@pytest.mark.parametrize("column", ["updated_at", "state"], ids=["format-1", "format-2"])
def test_the_commits_of_earlier_formats_no_longer_work(world, column):
    rt, case = started(world)
    with pytest.raises(StoreError, match=column):
        rt.ledger.write([(f"UPDATE firmloop_cases SET seq = seq + 1, {column} = ? WHERE id = ?", [0, case.id])])


def test_a_missing_database_is_named_without_its_password(postgres_url):
    with pytest.raises(StoreError, match="missing") as error:
        Runtime(store=f"{postgres_url}{'&' if '?' in postgres_url else '?'}dbname=missing&password=hunter2")
    assert "hunter2" not in str(error.value)


def test_a_connection_that_goes_silent_is_given_up_by_both_ends(postgres_url):
    with Runtime(store=postgres_url) as rt, rt.ledger.database.connection() as connection:
        with socket.socket(fileno=os.dup(connection.fileno())) as ours:
            if ours.family == socket.AF_UNIX or not hasattr(socket, "TCP_USER_TIMEOUT"):
                pytest.skip("It needs TCP on Linux.")
            assert 0 < ours.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE) <= 60
            assert 0 < ours.getsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT) <= 60_000
        assert int(connection.execute("SHOW tcp_keepalives_idle").fetchone()[0]) <= 60


def test_the_time_is_the_databases_when_this_machines_clock_is_set(postgres_url, monkeypatch):
    with Runtime(World(postgres_url).domain(), store=postgres_url) as rt:
        monkeypatch.setattr(time, "time_ns", lambda true=time.time_ns: true() - 86400 * 10**9)
        assert abs(rt.start(Ticket(), by=ANN).started_at - datetime.now(UTC)) < timedelta(hours=1)


def test_a_stall_while_the_time_is_read_does_not_put_the_clock_back(tmp_path, monkeypatch):
    with Runtime(store=f"sqlite:///{tmp_path}/cases.db") as rt:
        case, query = start_in(rt.ledger.database.name), rt.ledger.database.query

        def stalling(*arguments):
            rows = query(*arguments)
            for clock in ("time_ns", "monotonic_ns"):
                monkeypatch.setattr(time, clock, partial(lambda true: true() + 3600 * 10**9, getattr(time, clock)))
            return rows

        monkeypatch.setattr(rt.ledger.database, "query", stalling)
        rt.ledger.load(case.id)
        assert moment(rt.ledger.now()) >= case.started_at + timedelta(minutes=59)


def test_a_database_that_defaults_to_serializable_is_set_up_at_once_too(postgres_url):
    with connect(postgres_url) as database:
        database.execute(f"ALTER DATABASE {database.info.dbname} SET default_transaction_isolation = 'serializable'")
    assert [case.status for case in together(*[partial(start_in, postgres_url)] * 4)] == ["waiting"] * 4
