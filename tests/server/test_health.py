"""What the health route says of a store that cannot be written, and of timers that are late or have stopped."""

import resource
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psycopg
import pytest
from starlette.testclient import TestClient

from firmloop import Domain, Runtime
from firmloop.runtime.worker import Worker
from firmloop.server import Authenticator, Server, health
from tests.server.hosts import eventually
from tests.support.refunds import ANN, World


def client(runtime):
    return TestClient(Server(runtime, Authenticator()).app, "http://localhost/api")


def statuses(api):
    return [api.get(f"/health?probe={probe}").status_code for probe in ("all", "ready", "live")]


@contextmanager
def full_disk():
    handler, limits = signal.signal(signal.SIGXFSZ, signal.SIG_IGN), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(health, "_PAUSE_SECONDS", 0.1)


def test_a_full_disk_is_reported_without_the_stores_address_until_there_is_room(tmp_path, monkeypatch):
    monkeypatch.setattr(health._log, "disabled", True)  # A captured log is a file too.
    with World(f"sqlite:///{tmp_path}/firmloop.db").runtime() as runtime:
        api = client(runtime)
        assert api.get("/health").json() == {"ok": True}
        with full_disk():
            seen, answer = statuses(api), api.get("/health")
        assert (seen, answer.json()["problems"], "firmloop.db" in answer.text) == ([503, 503, 200], ["store"], False)
        eventually(lambda: statuses(api) == [200, 200, 200])


def test_a_postgres_that_has_turned_read_only_is_reported_until_it_takes_writes(postgres):
    def set_read_only(value):
        admin.execute(f'ALTER DATABASE "{admin.info.dbname}" SET default_transaction_read_only = {value}')
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        admin.execute(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {others}")

    with postgres.database() as store, psycopg.connect(store, autocommit=True) as admin, World(store).runtime() as rt:
        api = client(rt)
        set_read_only("on")
        assert [api.get(path).status_code for path in ("/health", "/health?probe=live")] == [503, 200]
        set_read_only("off")
        eventually(lambda: api.get("/health").is_success)


def test_a_late_timer_of_a_loaded_domain_is_reported_but_fails_no_probe(store):
    world = World(store)
    with world.runtime() as runtime, Runtime(Domain("notes", goal="task"), store=store, clock=world.clock) as other:
        api, case = client(runtime), runtime.start({}, by=ANN)
        assert statuses(api) == [200, 200, 200]
        world.clock.advance(days=8)
        assert (statuses(api), statuses(client(other))) == ([503, 200, 200], [200, 200, 200])
        answer = api.get("/health")
        assert (answer.json()["problems"], case.id in answer.text) == (["timers_late"], False)
        runtime.tick()
        assert statuses(api) == [200, 200, 200]


def test_a_process_whose_timers_have_stopped_asks_to_be_restarted(tmp_path, monkeypatch):
    stop = threading.Event()
    monkeypatch.setattr(Worker, "run", lambda worker: stop.wait(60))
    with World(f"sqlite:///{tmp_path}/firmloop.db").runtime() as runtime, client(runtime) as api:
        assert statuses(api) == [200, 200, 200]
        stop.set()
        eventually(lambda: statuses(api) == [503, 200, 503])


def test_many_callers_share_a_probe_that_leaves_nothing_behind(tmp_path, monkeypatch):
    probes, probe_write = [], health.probe_write
    monkeypatch.setattr(health, "probe_write", lambda ledger: probes.append(probe_write(ledger)))
    monkeypatch.setattr(health, "_PAUSE_SECONDS", 0.5)
    with World(f"sqlite:///{tmp_path}/firmloop.db").runtime() as runtime, client(runtime) as api:
        with ThreadPoolExecutor(40) as callers:
            assert set(callers.map(lambda _: api.get("/health").status_code, range(40))) == {200}
        assert (len(probes) < 20, runtime.ledger.database.query("SELECT * FROM firmloop_probes")) == (True, [])
