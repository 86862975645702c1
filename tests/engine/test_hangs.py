"""Every call has a time limit, and a call that hangs holds up no other case."""

import asyncio
import sys
import threading
from contextlib import contextmanager
from datetime import timedelta

import pytest

from firmloop import Approval, Domain, Escalation, Interaction, NotPerformed, Retry, StoreError
from firmloop.runtime.worker import Worker
from tests.engine.helpers import (
    AUTOMATIC,
    PATIENCE,
    Stall,
    after,
    connect,
    eventually,
    in_turn,
    one_driver,
    opened,
    recorded,
    sqlite_only,
    started,
)
from tests.support.refunds import ANN, BO, OPS, Ticket, kinds

SHORT_LEASE = timedelta(milliseconds=80)
ONCE = Retry(attempts=1)


def hanging_in(kind, hang):
    """A domain, and options for its Runtime, in which one kind of call runs `hang`."""
    domain, options = Domain("hangs", goal="done"), {}
    if kind == "chooser":
        domain.generate("done", name="one")(lambda: 1)
        domain.generate("done", name="other")(lambda: 2)
        options["chooser"] = lambda case, allowed: hang() or allowed[0]
    elif kind == "validate":
        domain.generate("done")(lambda: 1)
        domain.validate("done", retry=ONCE)(lambda done: hang() or [])
    else:
        answer = Interaction("TEXT", "Well?") if kind == "ask" else 1
        getattr(domain, kind)("done", retry=ONCE)(lambda: hang() or answer)
    return domain, options


@contextmanager
def working(rt, concurrency):
    worker = Worker(rt.loop, concurrency)
    thread = threading.Thread(target=worker.run, args=[0.01])
    thread.start()
    try:
        yield
    finally:
        worker.stop()
        thread.join(PATIENCE)


@sqlite_only
@pytest.mark.parametrize("kind", ["lookup", "generate", "validate", "ask", "chooser"])
def test_a_call_fails_after_ten_minutes_while_its_caller_still_waits(world, kind):
    domain, options = hanging_in(kind, stall := Stall())
    rt = world.runtime(domain, lease=SHORT_LEASE, **options)
    with stall.during(lambda: rt.start({}, by=ANN, case_id="hung")):
        world.clock.advance(minutes=9)
        assert eventually(lambda: rt.ledger.load("hung").leased_until > rt.ledger.now())
        assert "tool_failed" not in kinds(rt, rt.get("hung"))
        world.clock.advance(minutes=2)
        assert eventually(lambda: recorded(rt, rt.get("hung"), "tool_failed"))
        assert "no answer within 0:10:00" in recorded(rt, rt.get("hung"), "tool_failed")[0].data["error"]
    assert rt.verify().ok


@sqlite_only
@pytest.mark.parametrize("kind", ["lookup", "generate", "chooser"])
def test_an_async_caller_gets_its_case_back_at_the_limit(world, kind):
    domain, options = hanging_in(kind, stall := Stall())
    rt = world.runtime(domain, timeout=0.05, **options)
    case = asyncio.run(rt.astart({}, by=ANN))
    stall.release()
    assert "TimeoutError" in case.reason


@sqlite_only
@one_driver
def test_a_tool_with_no_timeout_of_its_own_runs_on_its_callers_thread(world):
    threads = []
    world.on_lookup = world.on_draft = world.on_pay = lambda: threads.append(threading.current_thread())
    started(world, approval=AUTOMATIC)
    assert set(threads) == {threading.current_thread()}


def test_a_hung_effect_reaches_an_operator_though_reconcile_finds_nothing(world):
    def finds_nothing():
        raise NotPerformed("no such payment")

    world.on_pay = stall = Stall()
    rt = world.runtime(world.domain(reconcile=finds_nothing, settle=timedelta(0)), lease=SHORT_LEASE)
    case = rt.start(Ticket(), by=ANN)
    with stall.during(lambda: rt.approve(case.pending.id, by=BO)):
        world.clock.advance(minutes=11)
        assert eventually(lambda: "effect_unknown" in kinds(rt, case))

        def asks_an_operator():
            world.clock.advance(milliseconds=20)
            assert eventually(lambda: rt.ledger.load(case.id).running_until > rt.ledger.now())
            return rt.tick() >= 0 and rt.inbox(OPS)

        assert eventually(asks_an_operator)
        assert len(world.keys) == 1
    assert (rt.get(case.id).status, world.payments) == ("completed", [10])


@one_driver
def test_a_worker_leaves_a_case_alone_whose_lookup_is_still_running(world):
    calls, stall = [], Stall()
    world.on_lookup = lambda: (calls.append(1), stall())
    rt, other = world.runtime(lease=SHORT_LEASE), world.runtime(lease=SHORT_LEASE)
    with stall.during(lambda: rt.start(Ticket(), by=ANN, case_id="slow")):
        for _ in range(4):
            world.clock.advance(minutes=1)
            assert eventually(lambda: rt.ledger.load("slow").leased_until > rt.ledger.now())
            other.tick()
        assert (len(calls), kinds(rt, rt.get("slow"))) == (1, ["started"])


@sqlite_only
@one_driver
def test_more_hung_cases_than_a_worker_has_room_for_stop_no_other_timer(world):
    chain = Approval(role="finance", escalate=[Escalation(timedelta(minutes=2), "director")])
    rt = world.runtime(world.domain(approval=chain), lease=SHORT_LEASE)
    waiting, stall = rt.start(Ticket(), by=ANN), Stall()
    world.on_lookup = in_turn(*[ConnectionError("down")] * 5, *[stall] * 5)
    for _ in range(5):
        rt.start(Ticket(), by=ANN)
    world.clock.advance(minutes=3)
    with working(rt, concurrency=2):
        assert eventually(lambda: rt.get(waiting.id).pending.escalated == ["director"])
        stall.release()


@sqlite_only
@one_driver
def test_an_effect_does_not_queue_behind_other_cases_tools(world):
    rt, case = started(world)
    world.on_draft, entered, release = (
        lambda: (entered.release(), release.wait(PATIENCE)),
        threading.Semaphore(0),
        threading.Event(),
    )

    async def approve_while_busy():
        busy = [asyncio.create_task(rt.astart(Ticket(), by=ANN)) for _ in range(40)]
        assert await asyncio.to_thread(lambda: all(entered.acquire(timeout=PATIENCE) for _ in busy))
        approved = await rt.aapprove(case.pending.id, by=BO)
        release.set()
        await asyncio.gather(*busy)
        return approved

    assert asyncio.run(approve_while_busy()).status == "completed"


@sqlite_only
@pytest.mark.parametrize("kind", ["lookup", "generate", "validate", "ask", "chooser"])
def test_a_tools_exit_is_its_error(world, kind):
    domain, options = hanging_in(kind, lambda: sys.exit(2))
    assert "SystemExit: 2" in opened(world, domain, **options)[1].reason


@sqlite_only
def test_a_rules_exit_blocks_its_case(world):
    _, case = started(world, when=lambda: sys.exit(2))
    assert (case.status, "SystemExit" in case.reason) == ("blocked", True)


@sqlite_only
def test_an_effects_answer_is_saved_once_the_store_is_back(world, monkeypatch):
    rt, case = started(world)

    def store_fails(*_):
        raise StoreError("The disk is full.")

    with monkeypatch.context() as outage:
        world.on_pay = lambda: outage.setattr(rt.ledger, "commit", store_fails)
        with pytest.raises(StoreError):
            rt.approve(case.pending.id, by=BO)
    assert eventually(lambda: rt.get(case.id).status == "completed")
    assert "effect_unknown" not in kinds(rt, after(world, rt, case, minutes=2))


@sqlite_only
@one_driver
def test_an_error_from_start_names_the_case_that_it_may_have_made(world, monkeypatch):
    rt = world.runtime(world.domain(approval=AUTOMATIC))
    with monkeypatch.context() as outage, pytest.raises(StoreError) as caught:
        world.on_pay = lambda: outage.setattr(rt.ledger, "commit", in_turn(*[StoreError("The disk is full.")] * 99))
        rt.start(Ticket(), by=ANN)
    assert caught.value.case_id in str(caught.value)
    rt.start(Ticket(), by=ANN, case_id=caught.value.case_id)
    assert eventually(lambda: rt.get(caught.value.case_id).status == "completed")
    assert world.payments == [10]


@one_driver
def test_a_store_that_refuses_every_event_is_an_error_and_no_endless_race(world):
    rt, case = started(world)
    with connect(world.store) as connection:
        connection.execute(
            "CREATE TRIGGER no_more BEFORE INSERT ON firmloop_events BEGIN SELECT raise(ABORT, 'no_more'); END"
            if world.store.startswith("sqlite")
            else "ALTER TABLE firmloop_events ADD CONSTRAINT no_more CHECK (false) NOT VALID"
        )
    for call in (lambda: rt.start(Ticket(), by=ANN), lambda: rt.approve(case.pending.id, by=BO)):
        with pytest.raises(StoreError, match="no_more"):
            call()
    assert world.payments == []
