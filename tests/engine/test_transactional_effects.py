"""An effect that writes to the ledger's own database commits with its record, or not at all."""

import asyncio
import sys
import threading
from contextlib import closing, suppress
from datetime import timedelta
from functools import partial

import psycopg
import pytest
from psycopg.rows import dict_row

from firmloop import Approval, Changed, Domain, DomainError
from firmloop.ledger.postgres.savepoint import controls_transaction
from tests.engine.helpers import AT_ONCE, PATIENCE, after, connect, eventually, in_turn, opened, sqlite_only, together
from tests.support.proxy import Proxy
from tests.support.refunds import ANN, Ticket, World, kinds

postgres_only = pytest.mark.parametrize("store", ["postgres"], indirect=True)
BRIEFLY = timedelta(seconds=0.5)
COUNT_TO = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n{}) SELECT count(*) FROM n"


@pytest.fixture
def credits(world):
    """Reads a table of the user's own, beside the ledger's."""
    with connect(world.store) as database:
        database.execute("CREATE TABLE credits (cents INTEGER UNIQUE)")
        yield lambda: [cents for (cents,) in database.execute("SELECT cents FROM credits")]


def crediting(world, then=lambda transaction: None, **options):
    domain = Domain("credits", goal="credit")

    @domain.effect("credit", approval=Approval(), retry=AT_ONCE, **options)
    def credit(transaction) -> None:
        transaction.execute("INSERT INTO credits VALUES (10)")
        then(transaction)

    return opened(world, domain)


def test_approvals_at_once_write_one_row(world, credits):
    rt, case = crediting(world)
    assert case.pending.arguments == {}
    together(*[partial(rt.approve, case.pending.id, ANN)] * 3, lambda: asyncio.run(rt.aapprove(case.pending.id, ANN)))
    assert (rt.get(case.id).status, credits()) == ("completed", [10])


def test_an_error_rolls_the_write_back_and_leaves_no_doubt(world, credits):
    rt, case = crediting(world, in_turn(OSError("half-way")))
    assert (rt.approve(case.pending.id, by=ANN).status, credits()) == ("completed", [10])
    assert [kinds(rt, case).count(kind) for kind in ("effect_failed", "effect_unknown")] == [1, 0]


def test_a_statement_that_the_database_refuses_fails_the_case_and_writes_nothing(world, credits):
    rt, case = crediting(world, lambda transaction: transaction.execute("INSERT INTO credits VALUES (10)"))
    assert (rt.approve(case.pending.id, by=ANN).status, credits()) == ("failed", [])


def test_changed_rolls_the_write_back_and_asks_again(world, credits):
    rt, case = crediting(world, in_turn(Changed("the balance moved")))
    assert (rt.approve(case.pending.id, by=ANN).pending.kind, credits()) == ("approval", [])


def attempt(world, then, **options):
    """The case after its approval, and how often the effect was called."""
    calls = []
    rt, case = crediting(world, lambda transaction: (calls.append(1), then(transaction)), **options)
    case = rt.approve(case.pending.id, by=ANN)
    assert rt.verify().ok
    return case, len(calls)


def carrying_on(act):
    """An effect that catches whatever `act` raises, and writes again."""

    def effect(transaction):
        with suppress(Exception):
            act(transaction)
        transaction.execute("INSERT INTO credits VALUES (20)")

    return effect


HABITS = {
    "commit()": lambda transaction: transaction.commit(),
    "rollback()": lambda transaction: transaction.rollback(),
    "close()": lambda transaction: transaction.close(),
    "with": lambda transaction: transaction.__exit__(None, None, None),
    "COMMIT": lambda transaction: transaction.execute("COMMIT"),
    "END": lambda transaction: transaction.cursor().execute("/* done */ end"),
    "ROLLBACK": lambda transaction: transaction.execute("ROLLBACK"),
    "script": lambda transaction: getattr(transaction, "executescript", transaction.execute)(
        "BEGIN; INSERT INTO credits VALUES (30); COMMIT;"
    ),
}


@pytest.mark.parametrize("habit", HABITS)
def test_an_effect_that_ends_the_transaction_fails_and_writes_nothing_even_if_it_carries_on(world, credits, habit):
    case, calls = attempt(world, carrying_on(HABITS[habit]))
    assert (case.status, calls, credits(), "must not" in case.reason) == ("failed", 1, [], True)


def test_it_may_use_savepoints_of_its_own(world, credits):
    def partly(transaction):
        for statement in ("SAVEPOINT a", "INSERT INTO credits VALUES (20)", "ROLLBACK TO a", "SELECT '; COMMIT'"):
            transaction.execute(statement)

    assert (attempt(world, partly)[0].status, credits()) == ("completed", [10])


@pytest.mark.parametrize(
    ("script", "controls"),
    [
        ("SELECT 1;\n-- it's done\ncommit", True),
        ("SELECT E'\\''; ABORT; SELECT ''", True),
        ("SELECT '\\'; COMMIT; SELECT ''", True),
        ("SELECT E'it\\'s; COMMIT'", False),
        ("rollback and chain", True),
        ("PREPARE TRANSACTION 'later'", True),
        ("SELECT $1; COMMIT; SELECT $1", True),
        ("DO $$ BEGIN PERFORM 1; END $$", False),
        ("DO $a$ BEGIN PERFORM $$x$$; END $a$", False),
        ("CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT 1; END", False),
        ('SELECT CASE WHEN true THEN 1\nEND AS "; end"', False),
        ("ROLLBACK WORK TO SAVEPOINT a", False),
        ("PREPARE lookup AS SELECT 1", False),
    ],
)
def test_statements_that_control_a_transaction_are_told_from_text_that_looks_so(script, controls):
    assert controls_transaction(script) == controls


@postgres_only
@pytest.mark.parametrize(
    "script",
    [
        "COMMIT",
        "COMMIT AND CHAIN",
        "COMMIT; SELECT pg_terminate_backend(pg_backend_pid())",
        "ROLLBACK; INSERT INTO credits VALUES (10)",
    ],
)
def test_a_commit_that_gets_past_the_check_is_neither_repeated_nor_called_a_failure(world, credits, script):
    rt, case = crediting(world, lambda transaction: psycopg.ClientCursor(transaction).execute(script))
    rt.approve(case.pending.id, by=ANN)
    case = after(world, rt, case, minutes=30)
    assert (case.pending.kind, credits(), "effect_failed" in kinds(rt, case)) == ("resolution", [10], False)
    assert rt.verify().ok


@sqlite_only
@pytest.mark.parametrize("wrapped", [lambda act: act, carrying_on])
def test_a_statement_that_rolls_everything_back_fails_each_attempt(world, credits, wrapped):
    def twice(transaction):
        transaction.execute("INSERT INTO credits VALUES (20)")  # Prepared by now, when `carrying_on` repeats it.
        transaction.execute("INSERT OR ROLLBACK INTO credits VALUES (10)")

    case, calls = attempt(world, wrapped(twice))
    assert (case.status, calls, credits()) == ("failed", 3, [])


@pytest.mark.parametrize("call", ["start", "astart", "cancel", "another runtime", "thread"])
def test_a_write_through_a_runtime_is_refused_at_once(world, credits, call):
    calls = {
        "start": lambda: rt.start({}, by=ANN),
        "astart": lambda: asyncio.run(rt.astart({}, by=ANN)),
        "thread": lambda: asyncio.run(asyncio.to_thread(rt.start, {}, by=ANN)),
        "cancel": lambda: rt.cancel(case.id, by=ANN),
        "another runtime": lambda: other.start(Ticket(), by=ANN),
    }
    other, (rt, case) = world.runtime(), crediting(world, lambda _: calls[call](), timeout=timedelta(seconds=10))
    case = rt.approve(case.pending.id, by=ANN)
    assert (case.status, "Runtime" in case.reason, credits(), len(rt.cases())) == ("failed", True, [], 1)
    assert kinds(rt, case).count("effect_failed") == 1  # One that waited would have timed out, and been tried again.


@sqlite_only
@pytest.mark.parametrize("pragma", ["query_only=1", "count_changes=1", "busy_timeout=1", "wal_autocheckpoint=1"])
def test_a_pragma_reaches_neither_the_ledgers_writes_nor_a_later_case(world, credits, pragma):
    rt, case = crediting(world, lambda transaction: transaction.execute(f"PRAGMA {pragma}"))
    assert (rt.approve(case.pending.id, by=ANN).status, credits()) == ("completed", [10])
    assert rt.ledger.database.query(f"PRAGMA {pragma.partition('=')[0]}") != [(1,)]
    assert (rt.start({}, by=ANN).status, rt.verify().ok) == ("waiting", True)


def test_an_effect_that_exits_fails_like_any_other(world, credits):
    case, calls = attempt(world, lambda _: sys.exit(1))
    assert (case.status, calls, credits(), "SystemExit" in case.reason) == ("failed", 3, [], True)


def test_it_may_read_through_the_runtime(world, credits):
    seen = []
    rt, case = crediting(world, lambda _: seen.append(rt.get(case.id).id))
    assert (rt.approve(case.pending.id, by=ANN).status, seen) == ("completed", [case.id])


def test_an_effect_that_hangs_is_rolled_back_and_can_write_no_more(world, credits):
    woken, late = threading.Event(), []

    def hang(transaction):
        woken.wait(PATIENCE)
        for statement in ("INSERT INTO credits VALUES (20)", "SAVEPOINT anew", "COMMIT"):
            try:
                transaction.execute(statement)
                late.append("ran")
            except Exception:
                late.append("refused")

    turns = iter([hang])
    rt, case = crediting(world, lambda transaction: next(turns, id)(transaction), timeout=BRIEFLY)
    assert rt.approve(case.pending.id, by=ANN).status == "completed"
    woken.set()
    assert eventually(lambda: len(late) == 3)
    assert (late, credits(), kinds(rt, case).count("effect_failed")) == (["refused"] * 3, [10], 1)


def test_a_statement_that_never_ends_is_stopped(world, credits):
    turns = iter([COUNT_TO.format("")])

    def for_each_row(transaction):
        rows = transaction.execute("SELECT 1 UNION ALL SELECT 2 FROM credits")
        for _ in rows:
            transaction.execute(next(turns, "SELECT 1"))

    case, calls = attempt(world, for_each_row, timeout=BRIEFLY)
    assert (case.status, calls, credits()) == ("completed", 2, [10])


def test_an_effect_that_keeps_querying_is_stopped_between_or_within_its_reads(world, credits):
    over = threading.Event()

    def poll(transaction):
        transaction.execute("INSERT INTO credits VALUES (20)")
        half_read = transaction.execute("SELECT cents FROM credits")
        while not over.is_set():
            with suppress(Exception):
                transaction.execute(COUNT_TO.format(" WHERE i < 20000")).fetchall()
        return half_read

    turns = iter([poll])
    try:
        case, calls = attempt(world, lambda transaction: next(turns, id)(transaction), timeout=BRIEFLY)
    finally:
        over.set()
    assert (case.status, calls, credits()) == ("completed", 2, [10])


@postgres_only
def test_an_effect_that_loses_its_connection_each_time_uses_up_its_attempts(world, credits):
    case, calls = attempt(world, lambda own: own.execute("SELECT pg_terminate_backend(pg_backend_pid())"))
    assert (case.status, calls, credits()) == ("failed", 3, [])


@postgres_only
@pytest.mark.parametrize(
    ("lost", "calls"), [(b"BEGIN", 1), (b"effect_claimed", 1), (b"SAVEPOINT", 1), (b"RELEASE", 2), (b"COMMIT\0", 1)]
)
def test_a_connection_that_breaks_at_any_point_leaves_one_write(world, credits, lost, calls):
    called = []
    with Proxy(world.store) as proxy, closing(World(proxy.url)) as proxied:
        rt, case = crediting(proxied, called.append)
        proxy.lose_answer_to(lost)
        assert rt.approve(case.pending.id, by=ANN).status == "completed"
        assert (proxy.answers_lost, len(called), credits(), rt.verify().ok) == (1, calls, [10], True)


@postgres_only
@pytest.mark.parametrize("way", ["postgres_url", "pgbouncer_url"])
def test_settings_that_an_effect_changes_do_not_reach_the_ledger(credits, way, request):
    def wander(transaction):
        transaction.execute("SET search_path = pg_catalog; SET synchronous_commit = off; SET LOCAL ROLE pg_monitor")

    with closing(World(request.getfixturevalue(way))) as world:
        rt, case = crediting(world, wander)
        assert (rt.approve(case.pending.id, by=ANN).status, credits()) == ("completed", [10])
        asked = [rt.ledger.database.query("SELECT current_setting('synchronous_commit')") for _ in range(4)]
        assert (asked, rt.get(case.id).status) == ([[("on",)]] * 4, "completed")


@sqlite_only
def test_it_cannot_be_async(world):
    async def credit(transaction): ...

    domain = Domain("credits", goal="credit")
    domain.effect("credit", approval=Approval())(credit)
    with pytest.raises(DomainError, match="credit"):
        world.runtime(domain)


def test_a_deferred_constraint_fails_the_effect_like_any_other(postgres_url):
    with closing(World(postgres_url)) as world, connect(postgres_url) as database:
        database.execute("CREATE TABLE credits (cents INTEGER UNIQUE DEFERRABLE INITIALLY DEFERRED)")
        rt, case = crediting(world, lambda transaction: transaction.execute("INSERT INTO credits VALUES (10)"))
        case = rt.approve(case.pending.id, by=ANN)
        assert (case.status, "UniqueViolation" in case.reason) == ("failed", True)


def test_a_row_factory_that_an_effect_sets_does_not_reach_the_ledger(world, credits):
    def as_dicts(transaction):
        is_sqlite = world.store.startswith("sqlite")
        transaction.row_factory = (lambda cursor, row: dict(enumerate(row))) if is_sqlite else dict_row

    rt, case = crediting(world, as_dicts)
    rt.approve(case.pending.id, by=ANN)
    assert [rt.get(case.id).status for _ in range(3)] == ["completed"] * 3
