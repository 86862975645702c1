"""A Runtime's threads and connections: across a fork, a failure to open, and closing."""

import asyncio
import multiprocessing
import threading
from contextlib import ExitStack
from datetime import timedelta

import pytest

from firmloop import Approval, Domain, Runtime, StoreError
from tests.engine.helpers import PATIENCE, after, connect, eventually, in_turn, opened, sqlite_only, started
from tests.support.refunds import ANN, BO, Ticket, World

forks = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


def exit_code_of_a_fork(work, meanwhile=lambda: None):
    child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    child.start()
    try:
        meanwhile()
        child.join(PATIENCE)
        return child.exitcode
    finally:
        child.kill()


@forks
def test_a_runtime_made_before_a_fork_serves_both_processes(world):
    rt = world.runtime()

    def work():
        for _ in range(5):
            assert rt.approve(asyncio.run(rt.astart(Ticket(), by=ANN)).pending.id, by=BO).status == "completed"
            thread = {"configurable": {"thread_id": rt.start(Ticket(), by=ANN).id}}
            assert rt.graph.get_state(thread).next == ("approval",)

    world.drafts = [10]
    work()
    assert exit_code_of_a_fork(work, meanwhile=work) == 0
    assert len(rt.cases(status="completed")) == 15


@forks
@sqlite_only
def test_what_a_forked_child_commits_survives_its_parent_closing(world):
    rt, _ = started(world)
    turns = multiprocessing.get_context("fork").Barrier(2, timeout=PATIENCE)

    def child():
        own = world.runtime()
        turns.wait()
        turns.wait()
        own.start(Ticket(), by=ANN, case_id="forked")

    assert exit_code_of_a_fork(child, meanwhile=lambda: (turns.wait(), rt.close(), turns.wait())) == 0
    assert world.runtime().get("forked").status == "waiting"


@sqlite_only
def test_an_idle_runtime_keeps_no_thread(world):
    before = set(threading.enumerate())
    world.runtime(lease=timedelta(milliseconds=40)).start(Ticket(), by=ANN)
    assert eventually(lambda: set(threading.enumerate()) <= before)


def test_a_runtime_that_fails_to_open_leaves_nothing_behind(postgres_url):
    with connect(postgres_url) as database:
        database.execute("CREATE TABLE firmloop_cases (other TEXT)")
        before = set(threading.enumerate())
        with pytest.raises(StoreError) as _kept_alive:
            Runtime(store=postgres_url)
        ours = "SELECT 1 FROM pg_stat_activity WHERE application_name = 'firmloop' AND datname = current_database()"
        assert eventually(lambda: not database.execute(ours).fetchall() and set(threading.enumerate()) <= before)


def test_every_call_after_closing_says_so(world):
    rt, case = started(world)
    rt.close()
    thread = {"configurable": {"thread_id": case.id}}
    for call in (
        lambda: rt.approve(case.pending.id, by=BO),
        lambda: asyncio.run(rt.aapprove(case.pending.id, by=BO)),
        lambda: asyncio.run(rt.aget(case.id)),
        lambda: rt.graph.get_state(thread),
        rt.tick,
    ):
        with pytest.raises(StoreError, match="closed"):
            call()


@sqlite_only
def test_an_async_tool_that_exits_does_not_take_later_ones_with_it(world):
    domain, outcome = Domain("exits", goal="receipt"), in_turn(SystemExit(), "paid")

    @domain.effect("receipt", approval=Approval(), idempotent=True)
    async def pay() -> str:
        return outcome()

    rt, case = opened(world, domain)
    assert "unknown" in rt.approve(case.pending.id, by=ANN).reason
    assert after(world, rt, case, minutes=2).status == "completed"


def test_a_threads_state_is_found_when_every_pooled_connection_has_died(postgres_url):
    with Runtime(World(postgres_url).domain(), store=postgres_url) as rt, connect(postgres_url) as database:
        thread = {"configurable": {"thread_id": rt.start(Ticket(), by=ANN).id}}
        with ExitStack() as held:
            backends = [held.enter_context(rt.ledger.database.connection()).info.backend_pid for _ in range(4)]
        database.execute("SELECT pg_terminate_backend(pid, 5000) FROM unnest(%s::int[]) AS pid", [backends])
        assert rt.graph.get_state(thread).next == ("approval",)
