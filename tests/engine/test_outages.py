"""PostgreSQL fails over, turns read-only, goes silent or drops a connection, under a Runtime that stays up."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from firmloop import StoreError
from firmloop.ledger import database
from firmloop.ledger.postgres import connection
from tests.engine.helpers import connect, eventually, started
from tests.support.proxy import Proxy
from tests.support.refunds import ANN, BO, OPS, Ticket, World, kinds

both_ways = pytest.mark.parametrize("way", ["postgres_url", "pgbouncer_url"])


@pytest.fixture
def admin(postgres):
    with connect(postgres.url) as administrator:
        yield administrator


@pytest.fixture
def name(postgres_url):
    with connect(postgres_url) as own:
        return own.info.dbname


def effect_events(rt, case):
    return [kind for kind in kinds(rt, case) if kind.startswith("effect")]


def test_failovers_during_a_wait_and_during_the_effect_leave_one_recorded_effect(replicated_postgres):
    # As people write it: two hosts, and nothing about which one to prefer.
    with closing(World(replicated_postgres.url.partition("?")[0])) as world:
        rt, case = started(world)
        replicated_postgres.fail_over()  # The first host is now a standby.
        assert rt.inbox(BO) == [case.pending]
        assert rt.ledger.database.query("SELECT pg_is_in_recovery()") == [(False,)]
        world.on_pay = replicated_postgres.fail_over
        assert (rt.approve(case.pending.id, by=BO).status, world.payments) == ("completed", [10])
        assert (effect_events(rt, case), rt.verify().ok) == (["effect_claimed", "effect_succeeded"], True)


@pytest.mark.parametrize("interrupt", ["pg_cancel_backend", "pg_terminate_backend"])
def test_no_effect_runs_until_a_standby_has_its_claim(replicated_postgres, interrupt):
    waiting = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
    with (
        closing(World(replicated_postgres.url)) as world,
        connect(replicated_postgres.primary.url) as dba,
        ThreadPoolExecutor() as threads,
    ):
        rt, case = started(world)
        with replicated_postgres.without_standby():
            approving = threads.submit(rt.approve, case.pending.id, by=BO)
            for _ in range(8):  # More often than the approval commits.
                eventually(lambda: dba.execute(waiting).fetchone())
                (pid,) = dba.execute(waiting).fetchone()
                dba.execute(f"SELECT {interrupt}(%s)", [pid])
                eventually(lambda pid=pid: (pid,) not in dba.execute(waiting).fetchall())
            assert world.payments == []
        assert (approving.result().status, world.payments) == ("completed", [10])


@both_ways
def test_an_answer_is_saved_once_a_read_only_moment_is_over(way, request, admin, name):
    writable_again = threading.Timer(0.3, admin.execute, [f"ALTER DATABASE {name} RESET ALL"])

    def demote():  # Sessions that open in this moment stay read-only, as those to an old primary do.
        admin.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
        admin.execute("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s", [name])
        writable_again.start()

    with closing(World(request.getfixturevalue(way))) as world:
        rt, case = started(world)
        world.on_pay = demote
        assert (rt.approve(case.pending.id, by=BO).status, world.payments) == ("completed", [10])
        writable_again.join()


@both_ways
def test_connections_that_go_silent_are_all_left_behind_at_once(way, request, monkeypatch):
    with Proxy(request.getfixturevalue(way)) as proxy, closing(World(proxy.url)) as world:
        rt, case = started(world)
        with ExitStack() as held:
            for _ in range(5):
                held.enter_context(rt.ledger.database.connection())
        monkeypatch.setattr(connection, "ANSWER_SECONDS", 1)
        monkeypatch.setattr(database, "RETRY_SECONDS", 3)  # Too short to try each of them.
        world.on_pay = proxy.go_silent
        assert (rt.approve(case.pending.id, by=BO).status, world.payments) == ("completed", [10])


def test_a_store_that_stays_silent_is_an_error(postgres_url, monkeypatch):
    with Proxy(postgres_url) as proxy, closing(World(f"{proxy.url}&connect_timeout=2")) as world:
        rt, case = started(world)
        monkeypatch.setattr(connection, "ANSWER_SECONDS", 0.2)
        monkeypatch.setattr(database, "RETRY_SECONDS", 0)
        proxy.go_silent(for_good=True)
        with pytest.raises(StoreError, match="did not answer"):
            rt.get(case.id)


@pytest.mark.parametrize("kind", [b"effect_claimed", b"effect_succeeded"])
def test_a_commit_whose_answer_is_lost_counts_once(postgres_url, kind):
    with Proxy(postgres_url) as proxy, closing(World(proxy.url)) as world:
        rt, case = started(world)
        proxy.lose_answer_to(kind)
        assert (rt.approve(case.pending.id, by=BO).status, world.payments) == ("completed", [10])
        assert (proxy.answers_lost, effect_events(rt, case)) == (1, ["effect_claimed", "effect_succeeded"])


@both_ways
def test_a_write_that_waits_for_a_lock_gives_up_on_the_server_too(way, request, postgres_url, monkeypatch):
    monkeypatch.setattr("firmloop.ledger.postgres.database.ANSWER_SECONDS", 2)
    with closing(World(request.getfixturevalue(way))) as world, connect(postgres_url) as other:
        rt, case = started(world)
        monkeypatch.setattr(database, "RETRY_SECONDS", 0)
        with other.transaction():
            other.execute("SELECT 1 FROM firmloop_cases FOR UPDATE")
            with pytest.raises(StoreError, match="statement timeout"):
                rt.cancel(case.id, by=ANN)
        assert rt.get(case.id).status == "waiting"


@both_ways
def test_every_write_waits_for_the_disk_whatever_the_default(way, request, postgres_url, admin, name):
    admin.execute(f"ALTER DATABASE {name} SET synchronous_commit = off")
    with closing(World(request.getfixturevalue(way))) as world, connect(postgres_url) as own:
        rt = world.runtime()
        own.execute("""
            CREATE TABLE seen (setting text);
            CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS
                $$ BEGIN INSERT INTO seen VALUES (current_setting('synchronous_commit')); RETURN NULL; END $$;
            CREATE CONSTRAINT TRIGGER noting AFTER INSERT OR UPDATE ON firmloop_cases
                INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note()
        """)
        case = rt.approve(rt.start(Ticket(), by=ANN).pending.id, by=BO)
        rt.ledger.extend_leases([case.id], 1)
        rt.erase(case.id, by=OPS)
        assert own.execute("SELECT DISTINCT setting FROM seen").fetchall() == [("on",)]
    with connect(request.getfixturevalue(way)) as neighbour:
        assert neighbour.execute("SHOW synchronous_commit").fetchall() == [("off",)]
