"""PostgreSQL restarts under a Runtime that stays up, reached directly and through PgBouncer in transaction mode."""

import threading
from contextlib import ExitStack, closing
from datetime import timedelta

import pytest

from tests.conftest import skipped_unless_installed
from tests.operations.stores import exported, waiting
from tests.support.postgres import PgBouncer
from tests.support.refunds import BO, OPS, World, kinds


@pytest.fixture(params=["direct", "pgbouncer"])
def world(request, own_postgres):
    with ExitStack() as stack:
        url = own_postgres.url
        if request.param == "pgbouncer":
            with skipped_unless_installed("This test connects through it."):
                url = stack.enter_context(PgBouncer(url, server_login_retry=0.2)).url
        yield stack.enter_context(closing(World(url)))


def test_restarts_during_a_wait_and_as_the_effect_returns_leave_one_recorded_effect(world, own_postgres):
    rt, coming_back = world.runtime(), threading.Timer(0.5, own_postgres.start)
    request = waiting(rt, "a").pending
    own_postgres.restart()
    assert rt.inbox(BO) == [request]
    own_postgres.restart(crash=True)

    def crash():
        own_postgres.crash()  # It is still down when the effect returns.
        coming_back.start()

    world.on_pay = crash
    case = rt.approve(request.id, BO)
    coming_back.join()

    assert (case.status, world.payments, len(world.keys), world.drafted) == ("completed", [10], 1, 1)
    assert [kind for kind in kinds(rt, case) if kind.startswith("effect")] == ["effect_claimed", "effect_succeeded"]
    assert world.runtime().get("a").results["receipt"].value == "receipt-1"

    own_postgres.restart()
    assert (rt.verify().ok, rt.replay().ok, exported(rt)[-1]["type"]) == (True, True, "end")
    assert (rt.erase("a", by=OPS), rt.prune(timedelta(0), OPS).pruned, rt.verify().ok) == (1, 1, True)
