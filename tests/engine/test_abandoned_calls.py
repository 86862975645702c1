"""An effect that may still be running is never sent again on a no, and one that was kept waiting is gated again."""

import asyncio
import threading
from contextlib import ExitStack, suppress
from datetime import timedelta

import pytest

from firmloop import Approval, Domain, NotPerformed, Retry, Runtime, StoreError
from firmloop.loop import calls
from tests.engine.helpers import (
    AUTOMATIC,
    Stall,
    after,
    eventually,
    in_turn,
    one_driver,
    opened,
    sqlite_only,
    started,
)
from tests.support.refunds import ANN, BO, OPS, kinds

BRIEF = timedelta(milliseconds=50)


def finds_nothing():
    raise NotPerformed("no such payment")


def test_closing_a_runtime_keeps_a_running_effects_mark_and_answer(world):
    world.on_pay = stall = Stall()
    domain = world.domain(reconcile=finds_nothing, timeout=BRIEF)
    closed, other = (world.runtime(domain, lease=2 * BRIEF) for _ in range(2))
    case = closed.approve(closed.start({}, by=ANN).pending.id, by=BO)
    closed.close()
    world.clock.advance(minutes=6)
    assert eventually(lambda: other.ledger.load(case.id).running_until > other.ledger.now())
    assert (after(world, other, case).pending.kind, len(world.keys)) == ("resolution", 1)
    stall.release()
    assert eventually(lambda: closed.ledger.database.closed)
    assert (other.get(case.id).status, world.payments) == ("completed", [10])


def test_closing_from_another_thread_lets_an_effect_record_its_answer(world):
    rt, case = started(world)
    world.on_pay = Stall()

    def approve():
        with suppress(StoreError):  # The store closes as soon as the answer is recorded.
            rt.approve(case.pending.id, by=BO)

    with world.on_pay.during(approve):
        rt.close()
    assert rt.ledger.database.closed and "effect_succeeded" in kinds(world.runtime(), case)


def in_a_thread(world, stall, form="async def", **options):
    async def pay() -> str:
        world.keys.append("sent")
        return await asyncio.to_thread(stall)

    domain = Domain("bank", goal="paid")
    options = {"approval": Approval(), "reconcile": finds_nothing, "name": "pay", **options}
    domain.effect("paid", **options)(pay if form == "async def" else lambda: pay())
    return opened(world, domain)


@pytest.mark.parametrize("form", ["async def", "lambda"])
def test_a_no_does_not_count_after_an_async_effect_timed_out(world, form):
    rt, case = in_a_thread(world, stall := Stall(), form, timeout=4 * BRIEF)
    assert rt.approve(case.pending.id, by=ANN).pending is None
    world.clock.advance(minutes=6)
    request = eventually(lambda: after(world, rt, case).pending)  # A late answer's run may hold the case.
    stall.release()
    assert (request.kind, "may still be running" in request.prompt, world.keys) == ("resolution", True, ["sent"])
    assert rt.resolve(request.id, performed=True, by=OPS, reason="Seen", value="ok").status == "completed"
    assert rt.verify().ok


@sqlite_only
@pytest.mark.parametrize("found", [False, True])
def test_only_a_yes_counts_after_an_async_effects_caller_was_cancelled(world, found):
    answers = in_turn(NotPerformed("not yet"), "paid" if found else NotPerformed("no"))
    rt, case = in_a_thread(world, stall := Stall(), reconcile=lambda: answers())

    async def give_up():
        approving = asyncio.create_task(rt.aapprove(case.pending.id, by=ANN))
        await asyncio.to_thread(eventually, lambda: world.keys)
        approving.cancel()
        await asyncio.to_thread(eventually, lambda: rt.get(case.id).wake_at)
        stall.release()

    asyncio.run(give_up())
    case = after(world, rt, case, minutes=6)
    assert world.keys == ["sent"]
    assert case.status == "completed" if found else case.pending.kind == "resolution"


@pytest.fixture
def beside_a_blocking_tool(world):
    def runtime(domain, stall):
        async def read() -> int:
            return stall() or 1

        blocking = Domain("blocking", goal="it")
        blocking.lookup("it")(read)
        return runtimes.enter_context(Runtime(domain, blocking, store=world.store))

    with ExitStack() as runtimes:
        yield runtime


@sqlite_only
@one_driver
@pytest.mark.parametrize("still_true", [False, True])
def test_an_effect_that_was_kept_waiting_passes_the_gate_again(world, beside_a_blocking_tool, monkeypatch, still_true):
    monkeypatch.setattr(calls, "_MOST_SECONDS_AFTER_GATE", 0.2)
    domain, stall, facts = Domain("bank", goal="paid"), Stall(), {"open": True}
    domain.lookup("is_open")(lambda: facts["open"])

    @domain.effect("paid", approval=Approval(), when=lambda is_open: is_open, retry=Retry(attempts=1))
    async def pay() -> None:
        world.payments.append(facts["open"])

    def change_and_unblock():
        eventually(lambda: "effect_claimed" in kinds(rt, case))
        threading.Event().wait(0.3)
        facts["open"] = still_true
        stall.release()

    rt = beside_a_blocking_tool(domain, stall)
    case = rt.start({}, by=ANN, domain="bank")
    with stall.during(lambda: rt.start({}, by=ANN, domain="blocking")):
        threading.Thread(target=change_and_unblock).start()
        rt.approve(case.pending.id, by=ANN)
    assert world.payments == ([True] if still_true else [])
    assert "effect_failed" in kinds(rt, case) and "effect_unknown" not in kinds(rt, case)


@sqlite_only
@one_driver
@pytest.mark.parametrize("kind", ["lookup", "effect"])
def test_a_tool_that_blocks_the_event_loop_fails_no_other_case(world, beside_a_blocking_tool, kind):
    domain, stall = Domain("healthy", goal="it"), Stall()

    async def tool() -> None:
        world.keys.append("called")

    options = {"approval": AUTOMATIC} if kind == "effect" else {}
    getattr(domain, kind)("it", timeout=timedelta(seconds=0.5), retry=Retry(attempts=1), **options)(tool)
    rt = beside_a_blocking_tool(domain, stall)
    with stall.during(lambda: rt.start({}, by=ANN, domain="blocking")):
        assert rt.start({}, by=ANN, domain="healthy").status == "completed"
    assert world.keys == ["called"]


@sqlite_only
@pytest.mark.parametrize("error", [asyncio.CancelledError(), BaseExceptionGroup("tasks", [SystemExit(1)])])
def test_whatever_a_rule_raises_blocks_its_case(world, error):
    fail = in_turn(*[error] * 9)
    _, case = started(world, when=lambda: fail())
    assert (case.status, type(error).__name__ in case.reason) == ("blocked", True)
