"""The outbox consumer, and the timers that run beside it in the server's lifespan."""

import asyncio
from datetime import timedelta

import pytest
from starlette.testclient import TestClient

from firmloop.server import Authenticator, Server
from firmloop.server.outbox import Outbox
from tests.server.hosts import eventually
from tests.support.refunds import ANN, BO, World


@pytest.fixture
def world(store):
    world = World(store)
    yield world
    world.close()


def subscribed(runtime, deliver, kinds=("requested",), name="test", **options):
    outbox = Outbox(runtime.ledger, name, kinds, deliver, **options)
    outbox.subscribe()
    return outbox


def noting(received, error=None):
    async def deliver(notice):
        received.append(notice)
        if error:
            raise error

    return deliver


def test_each_subscriber_gets_the_kinds_that_it_last_asked_for(world):
    runtime, first, second = world.runtime(), [], []
    subscribed(runtime, noting(first), ["started"], "first")
    outboxes = subscribed(runtime, noting(first), ["completed"], "first"), subscribed(runtime, noting(second))
    runtime.approve(runtime.start({}, by=ANN).pending.id, by=BO)

    assert [asyncio.run(outbox.tick()) for outbox in outboxes * 2] == [1, 1, 0, 0]
    assert [notice.kind for notice in first + second] == ["completed", "requested"]


def test_consumers_that_share_a_store_deliver_each_notice_once(world):
    received, runtimes = [], [world.runtime() for _ in range(3)]
    outboxes = [subscribed(runtime, noting(received), concurrency=2) for runtime in runtimes]
    started = [runtimes[0].start({}, by=ANN).id for _ in range(12)]

    async def together():
        await asyncio.gather(*(outbox.tick() for outbox in outboxes))

    asyncio.run(together())
    assert sorted(notice.case_id for notice in received) == sorted(started)


def test_a_failed_delivery_is_tried_ever_later_and_then_dropped_without_logging_its_message(world, caplog):
    runtime, tries = world.runtime(), []
    outbox = subscribed(runtime, noting([], ValueError("a secret")), attempts=3, backoff=timedelta(seconds=10))
    runtime.start({}, by=ANN)
    for seconds in (0, 9, 1, 19, 1, 10_000):
        world.clock.advance(seconds=seconds)
        tries.append(asyncio.run(outbox.tick()))

    assert tries == [1, 0, 1, 0, 1, 0]
    assert "giving up" in caplog.text
    assert "a secret" not in caplog.text


def test_a_hung_delivery_holds_up_no_other_and_comes_again_after_its_consumer_is_gone(world):
    runtime, received = world.runtime(), []

    async def hang_once():
        other = asyncio.Event()

        async def deliver(notice):
            await asyncio.Event().wait() if notice.case_id == "hangs" else other.set()

        async with Outbox(runtime.ledger, "test", ["requested"], deliver, poll_seconds=0.01).running():
            await runtime.astart({}, by=ANN, case_id="hangs")
            await runtime.astart({}, by=ANN, case_id="other")
            await asyncio.wait_for(other.wait(), 20)

    asyncio.run(hang_once())
    world.clock.advance(minutes=2)
    asyncio.run(subscribed(runtime, noting(received)).tick())
    assert ("hangs", 2) in [(notice.case_id, notice.attempt) for notice in received]


def test_the_server_alone_runs_timers_and_leaves_no_notices_for_threads(world):
    runtime = world.runtime()
    with TestClient(Server(runtime, Authenticator()).app):
        case = runtime.start({}, by=ANN)
        world.clock.advance(days=8)
        eventually(lambda: runtime.get(case.id).status == "blocked")
    assert runtime.ledger.database.query("SELECT * FROM firmloop_outbox WHERE subscriber = 'threads'") == []
