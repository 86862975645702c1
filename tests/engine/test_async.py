"""Tools may be `def` or `async def`, under sync and async calls alike."""

import asyncio
import threading
from contextvars import ContextVar
from datetime import timedelta

import pytest

from firmloop import Approval, Domain, Interaction, NotAuthorized, Problem, Runtime
from tests.engine.helpers import AT_ONCE, AUTOMATIC, PATIENCE, after, eventually, in_turn, opened, sqlite_only
from tests.support.refunds import ANN, BO, OPS, Refund, Ticket

TENANT = ContextVar("tenant")


def as_async(function):
    async def tool(**inputs):
        await asyncio.sleep(0)
        return function(**inputs)

    tool.__wrapped__ = function
    return tool


def caller(rt, how):
    if how == "sync":
        return lambda name, *given: getattr(rt, name)(*given)
    return lambda name, *given: asyncio.run(getattr(rt, f"a{name}")(*given))


calls = pytest.mark.parametrize("how", ["sync", "async"])
tools = pytest.mark.parametrize("form", [lambda function: function, as_async], ids=["def", "async def"])


@calls
@tools
def test_every_kind_of_tool_runs_and_sees_the_callers_context(world, how, form):
    domain = Domain("all", goal="receipt")
    domain.lookup("limit", name="read")(form(lambda: 5))
    domain.ask("why", name="ask")(form(lambda: Interaction("TEXT", "Why?")))
    domain.generate("cents", name="draft")(form(lambda why: 9))
    domain.validate("cents", name="check")(form(lambda cents, limit: [Problem("too much")] if cents > limit else []))
    domain.repair("cents", name="fix")(form(lambda limit: limit))
    reconcile = form(lambda cents: f"{cents} for {TENANT.get()}")
    domain.effect("receipt", name="pay", approval=Approval(), reconcile=reconcile)(form(lambda cents: 1 / 0))
    call = caller(world.runtime(domain), how)
    TENANT.set("acme")
    case = call("answer", call("start", {}, ANN).pending.id, "Broken", ANN)
    assert call("approve", case.pending.id, ANN).results["receipt"].value == "5 for acme"


@sqlite_only
@calls
@pytest.mark.parametrize("is_async", [False, True], ids=["def", "async def"])
def test_a_timeout_is_a_failure_for_a_lookup_and_a_doubt_for_an_effect(world, how, is_async):
    over, brief = threading.Event(), {"timeout": timedelta(milliseconds=10), "retry": AT_ONCE}

    async def wait():
        await asyncio.sleep(PATIENCE)

    hang = wait if is_async else lambda: over.wait(PATIENCE) / 0
    reading, acting = Domain("reading", goal="it"), Domain("acting", goal="it")
    reading.lookup("it", **brief)(hang)
    acting.effect("it", approval=AUTOMATIC, **brief)(hang)
    assert caller(world.runtime(reading), how)("start", {}, ANN).status == "failed"
    assert caller(world.runtime(acting), how)("start", {}, ANN).pending.kind == "resolution"
    over.set()


def test_each_call_has_an_async_twin(world):
    async def story():
        async with Runtime(world.domain(), store=world.store, clock=world.clock) as rt:
            case = await rt.astart(Ticket(), by=ANN)
            with pytest.raises(NotAuthorized):
                await rt.aapprove(case.pending.id, by=ANN)
            await rt.arequest_changes(case.pending.id, by=BO, reason="More")
            await rt.arevise(case.id, "refund", by=OPS, reason="Again")
            await rt.asend(case.id, "Any news?", by=ANN)
            await rt.aedit(case.id, "refund", Refund(cents=60), by=OPS)
            await rt.areject((await rt.ainbox(BO))[0].id, by=BO)
            case = await rt.aapprove((await rt.aretry(case.id, by=OPS)).pending.id, by=BO)
            await rt.aresolve(case.pending.id, performed=False, by=OPS, reason="Not there")
            other = await rt.acancel((await rt.astart(Ticket(), by=ANN)).id, by=ANN)
            assert ((await rt.aget(case.id)).status, other.status, await rt.atick()) == ("completed", "cancelled", 0)
            assert (await rt.aevents(case.id))[-1].kind == "completed"

    world.on_pay = in_turn(OSError())
    asyncio.run(story())
    assert world.payments == [60]


def test_more_cases_than_connections_wait_on_their_tools_at_once(world):
    async def story():
        everyone = asyncio.Barrier(12)
        domain = Domain("crowd", goal="done")

        @domain.effect("done", approval=AUTOMATIC, timeout=timedelta(seconds=PATIENCE))
        async def meet() -> int:
            return await everyone.wait()

        rt = world.runtime(domain, connections=2)
        return await asyncio.gather(*(rt.astart({}, by=ANN) for _ in range(12)))

    assert {case.status for case in asyncio.run(story())} == {"completed"}


@sqlite_only
def test_a_sync_call_works_inside_a_running_event_loop(world):
    domain = Domain("notebook", goal="it")
    domain.generate("it")(as_async(lambda: 1))

    async def cell():
        return opened(world, domain)[1]

    assert asyncio.run(cell()).status == "completed"


@sqlite_only
def test_an_async_effect_whose_caller_is_cancelled_becomes_a_doubt(world):
    domain, entered = Domain("slow", goal="done"), asyncio.Event()

    @domain.effect("done", approval=Approval())
    async def pay(key: str) -> None:
        world.keys.append(key)
        entered.set()
        await asyncio.sleep(PATIENCE)

    async def give_up():
        approving = asyncio.create_task(rt.aapprove(case.pending.id, by=ANN))
        await entered.wait()
        approving.cancel()
        await asyncio.wait([approving])

    rt, case = opened(world, domain)
    asyncio.run(give_up())
    assert (after(world, rt, case, minutes=2).pending.kind, len(world.keys)) == ("resolution", 1)


@sqlite_only
def test_an_async_tool_that_makes_a_sync_call_to_the_runtime_does_not_deadlock(world):
    child, parent = Domain("child", goal="it"), Domain("parent", goal="it")
    child.generate("it")(as_async(lambda: 1))
    parent.generate("it", retry=AT_ONCE)(as_async(lambda: rt.start({}, by=ANN, domain="child").id))
    with Runtime(child, parent, store=world.store) as rt:
        starting = threading.Thread(target=lambda: rt.start({}, by=ANN, domain="parent"), daemon=True)
        starting.start()
        starting.join(PATIENCE)
        assert not starting.is_alive()


@sqlite_only
def test_a_cancellation_from_within_a_tool_is_a_failed_attempt(world):
    domain = Domain("cancelled", goal="it")
    domain.lookup("it", retry=AT_ONCE)(as_async(lambda: in_turn(asyncio.CancelledError())()))
    assert opened(world, domain)[1].status == "failed"


def test_a_call_cancelled_between_the_claim_and_the_effect_leaves_no_doubt(world):
    rt, claimed, cancelled = world.runtime(), threading.Event(), threading.Event()
    case = rt.start(Ticket(), by=ANN)

    def hold_the_claim(state, events):
        if events[-1].kind == "effect_claimed":
            claimed.set()
            cancelled.wait(PATIENCE)

    async def hang_up():
        call = asyncio.create_task(rt.aapprove(case.pending.id, by=BO))
        await asyncio.to_thread(claimed.wait, PATIENCE)
        call.cancel()
        await asyncio.wait([call])

    rt._services.listeners.append(hold_the_claim)
    asyncio.run(hang_up())
    cancelled.set()
    assert eventually(lambda: rt.get(case.id).wake_at) and world.payments == []
    assert (after(world, rt, case, seconds=1).status, world.payments) == ("completed", [10])


def test_an_async_tick_runs_async_tools_on_the_callers_loop(world):
    domain, loops, outcome = Domain("loops", goal="stock"), [], in_turn(OSError("down"), 3)

    @domain.lookup("stock")
    async def count() -> int:
        loops.append(asyncio.get_running_loop())
        return outcome()

    async def serve():
        rt = world.runtime(domain)
        case = await rt.astart({}, by=ANN)
        world.clock.advance(seconds=1)
        assert (await rt.atick(), (await rt.aget(case.id)).status) == (1, "completed")
        assert loops == [asyncio.get_running_loop()] * 2

    asyncio.run(serve())
