"""An effect that writes to the ledger's own database commits with its record, or not at all."""

import asyncio
from contextlib import closing
from functools import partial

import pytest
from psycopg.rows import dict_row

from firmloop import Approval, Changed, Domain, DomainError
from tests.engine.helpers import AT_ONCE, connect, in_turn, opened, sqlite_only, together
from tests.support.refunds import ANN, World, kinds


@pytest.fixture
def credits(world):
    """Reads a table of the user's own, beside the ledger's."""
    with connect(world.store) as database:
        database.execute("CREATE TABLE credits (cents INTEGER UNIQUE)")
        yield lambda: [cents for (cents,) in database.execute("SELECT cents FROM credits")]


def crediting(world, then=lambda transaction: None):
    domain = Domain("credits", goal="credit")

    @domain.effect("credit", approval=Approval(), retry=AT_ONCE)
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


@pytest.mark.parametrize("habit", ["commit", "rollback"])
def test_an_effect_that_ends_the_transaction_itself_fails_and_writes_nothing(world, credits, habit):
    rt, case = crediting(world, lambda transaction: getattr(transaction, habit)())
    assert (rt.approve(case.pending.id, by=ANN).status, credits()) == ("failed", [])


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
