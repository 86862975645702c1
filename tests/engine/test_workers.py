"""Leases, heartbeats, and workers side by side."""

import asyncio
import threading
from datetime import timedelta

from firmloop import Domain
from firmloop.runtime.worker import Worker
from tests.engine.helpers import (
    AUTOMATIC,
    PATIENCE,
    Stall,
    after,
    cents,
    connect,
    eventually,
    in_turn,
    recorded,
    sqlite_only,
    started,
    together,
)
from tests.support.refunds import ANN, BO, Ticket, kinds


def due_cases(world, count):
    """Cases whose first lookup failed, and whose retry is now due."""
    world.drafts, world.on_lookup = [10], in_turn(*[OSError()] * count)
    domain = world.domain(approval=AUTOMATIC)
    rt = world.runtime(domain)
    cases = [rt.start(Ticket(), by=ANN) for _ in range(count)]
    world.clock.advance(minutes=1)
    return domain, rt, cases


def test_several_workers_run_each_due_case_once(world):
    domain, rt, cases = due_cases(world, 12)
    assert sum(together(*(world.runtime(domain).tick for _ in range(3)))) == 12
    assert ({rt.get(case.id).status for case in cases}, len(world.keys), len(set(world.keys))) == (
        {"completed"},
        12,
        12,
    )


def test_a_slow_case_holds_up_no_other_worker(world):
    domain, rt, _ = due_cases(world, 3)
    world.on_pay = in_turn(stall := Stall())
    with stall.during(lambda: rt.tick(concurrency=1)):
        assert (world.runtime(domain).tick(), len(world.payments)) == (2, 2)


@sqlite_only
def test_a_worker_runs_as_many_cases_at_once_as_it_may_and_no_more(world):
    _, rt, _ = due_cases(world, 6)
    pair, in_flight = threading.Barrier(2), []

    def pay():
        in_flight.append(len(world.keys) - len(world.payments))
        pair.wait(PATIENCE)

    world.on_pay = pay
    rt.tick(concurrency=2)
    assert (len(world.payments), max(in_flight)) == (6, 2)


@sqlite_only
def test_a_stopped_worker_finishes_what_it_began_and_takes_nothing_more(world):
    _, rt, cases = due_cases(world, 3)
    worker = Worker(rt.loop, concurrency=1)
    world.on_pay = worker.stop
    worker.run()
    assert sorted(rt.get(case.id).status for case in cases) == ["completed", "waiting", "waiting"]
    assert rt.tick() == 2


@sqlite_only
def test_a_worker_leaves_cases_of_domains_that_it_does_not_have(world):
    _, rt, _ = due_cases(world, 1)
    assert (world.runtime(Domain("other", goal="task")).tick(), rt.tick()) == (0, 1)


def test_heartbeats_keep_the_lease_of_a_long_call(world):
    lease, stall = timedelta(milliseconds=80), Stall()
    world.on_pay = stall
    rt, other = world.runtime(lease=lease), world.runtime(lease=lease)
    case = rt.start(Ticket(), by=ANN)
    with stall.during(lambda: rt.approve(case.pending.id, by=BO)):
        world.clock.advance(minutes=5)
        assert eventually(lambda: rt.ledger.load(case.id).leased_until > rt.ledger.now())
        assert after(world, other, case).status == "running"
    assert (rt.get(case.id).status, "effect_unknown" in kinds(rt, case)) == ("completed", False)


def test_an_effect_that_outlives_its_cancelled_caller_keeps_its_lease(world):
    stall, paying = Stall(), threading.Event()
    world.on_pay = lambda: (paying.set(), stall())
    rt = world.runtime(lease=timedelta(milliseconds=80))
    case = rt.start(Ticket(), by=ANN)

    async def hang_up():
        call = asyncio.create_task(rt.aapprove(case.pending.id, by=BO))
        await asyncio.to_thread(paying.wait, PATIENCE)
        call.cancel()
        await asyncio.wait([call])

    asyncio.run(hang_up())
    world.clock.advance(minutes=5)
    assert eventually(lambda: rt.ledger.load(case.id).leased_until > rt.ledger.now())
    assert after(world, rt, case).status == "running"
    stall.release()
    assert eventually(lambda: rt.get(case.id).status == "completed")


def test_a_repeated_start_does_not_ask_a_model_that_is_still_thinking(world):
    rt, stall = world.runtime(), Stall()
    world.on_draft = stall
    with stall.during(lambda: rt.start(Ticket(), by=ANN, case_id="c")):
        assert world.runtime().start(Ticket(), by=ANN, case_id="c").status == "running"
    assert (cents(rt.get("c")), world.drafted) == (10, 1)


def test_a_displaced_workers_model_answer_is_kept_but_changes_nothing(world):
    rt, stall = world.runtime(), Stall()
    world.drafts, world.on_draft = [10, 30], in_turn(stall)
    with stall.during(lambda: rt.start(Ticket(), by=ANN, case_id="c")):
        case = after(world, world.runtime(), rt.get("c"), minutes=2)
    assert (cents(case), rt.get("c").pending) == (30, case.pending)
    assert [event.data["value"] for event in recorded(rt, case, "superseded")] == [{"cents": 10}]


def test_a_model_answer_that_loses_a_race_to_commit_is_not_dropped(world):
    rt = world.runtime()
    world.on_draft = lambda: rt.send("c", "Any news?", by=ANN)
    assert (cents(rt.start(Ticket(), by=ANN, case_id="c")), world.drafted) == (10, 1)


def test_no_transaction_or_connection_is_held_during_a_tool(world):
    rt, case = started(world)
    single = world.runtime(connections=1)
    world.drafts, world.on_pay = [10], in_turn(lambda: single.start(Ticket(), by=ANN))
    assert (single.approve(case.pending.id, by=BO).status, len(rt.inbox(BO))) == ("completed", 1)


@sqlite_only
def test_an_idle_tick_does_the_same_work_however_many_cases_are_parked(world):
    rt, _ = started(world)

    def instructions_in_a_tick():
        counted = []
        with rt.ledger.database.connection() as connection:
            connection.set_progress_handler(lambda: counted.append(1), 1)
        assert rt.tick() == 0
        return len(counted)

    instructions_in_a_tick()  # The first also reads the schema.
    few = instructions_in_a_tick()
    with connect(world.store) as database:
        database.execute(
            "WITH RECURSIVE copy(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < 20000) "
            "INSERT INTO firmloop_cases (id, domain, status, seq, started_at, changed_at, due_at, code, salt) "
            "SELECT n, domain, status, seq, started_at, changed_at, due_at, code, salt FROM copy, firmloop_cases"
        )
    assert 0 < instructions_in_a_tick() <= few
