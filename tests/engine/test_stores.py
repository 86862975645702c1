"""Opening a store: its URL, its set-up, and its migrations."""

from functools import partial
from pathlib import Path

import pytest

from firmloop import Runtime, StoreError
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
        "sqlite:///:memory:",
        "sqlite:///a.db?timeout=5",
        Path("a.db"),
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


def test_a_missing_database_is_named_without_its_password(postgres_url):
    with pytest.raises(StoreError, match="missing") as error:
        Runtime(store=f"{postgres_url}{'&' if '?' in postgres_url else '?'}dbname=missing&password=hunter2")
    assert "hunter2" not in str(error.value)
