"""What a call of the graph reads and writes, counted."""

import asyncio
import threading

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

from firmloop import Domain
from firmloop.graph.display import Display
from tests.engine.helpers import AUTOMATIC, PATIENCE, eventually, one_driver, sqlite_only
from tests.support.counting import counted
from tests.support.refunds import ANN, BO, OPS, kinds

pytestmark = one_driver
THREAD = {"configurable": {"thread_id": "case"}}
STEPS_TO_APPROVAL = ["__start__", "policy", "lookup", "policy", "generate", "policy", "validate", "policy", "approval"]


def start(graph, config=THREAD, **options):
    return graph.invoke({"task": {}}, config, context={"actor": ANN}, **options)


def approve(rt, **options):
    answer = {"request": rt.get("case").pending.id, "action": "approve"}
    return rt.graph.invoke(Command(resume=answer), THREAD, context={"actor": BO}, **options)


def saved_steps(graph):
    return [state.next[0] if state.next else None for state in graph.get_state_history(THREAD)][::-1]


def test_with_exit_each_call_saves_one_checkpoint_and_still_visits_each_node(world):
    rt = world.runtime()
    updates = start(rt.graph, stream_mode="updates", durability="exit")
    assert [node for update in updates for node in update] == [*STEPS_TO_APPROVAL[1:-1], "__interrupt__"]
    assert approve(rt, durability="exit")["status"] == "completed"
    assert saved_steps(rt.graph) == ["approval", None]
    assert [state.values["status"] for state in rt.graph.get_state_history(THREAD)] == ["completed", "waiting"]


@sqlite_only
@pytest.mark.parametrize("options", [{}, {"durability": "sync"}, {"durability": "async"}], ids=str)
def test_otherwise_each_step_is_saved(world, options):
    graph = world.runtime().graph
    start(graph, **options)
    assert saved_steps(graph) == STEPS_TO_APPROVAL


@sqlite_only
def test_each_step_is_saved_on_from_a_breakpoint(world):
    graph = world.runtime().graph
    start(graph, interrupt_before=["generate"])
    graph.invoke(None, THREAD)
    assert saved_steps(graph) == STEPS_TO_APPROVAL


@sqlite_only
def test_an_explicit_exit_is_obeyed_at_a_breakpoint(world):
    graph = world.runtime().graph
    start(graph, interrupt_before=["generate"], durability="exit")
    assert saved_steps(graph) == ["generate"]


@sqlite_only
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("checkpointer", [None, InMemorySaver()], ids=["none", "stock"])
def test_another_checkpointer_or_none_needs_no_option(world, checkpointer):
    graph = world.runtime().graph.copy({"checkpointer": checkpointer})
    assert start(graph)["status"] == "waiting"
    assert checkpointer is None or saved_steps(graph) == STEPS_TO_APPROVAL


def test_a_start_reads_no_checkpoint_and_a_resume_reads_one(world, monkeypatch):
    rt = world.runtime()
    reads = counted(monkeypatch, SqliteSaver if world.store.startswith("sqlite") else PostgresSaver, "get_tuple")
    start(rt.graph)
    assert len(reads) == 0
    approve(rt)
    assert len(reads) == 1


def test_with_exit_a_checkpoint_and_its_interrupt_are_written_on_one_connection(world, monkeypatch):
    graph = world.runtime().graph
    borrowed = counted(monkeypatch, graph.checkpointer, "_call")
    start(graph, durability="exit")
    assert len(borrowed) == 1
    assert next(graph.get_state_history(THREAD)).interrupts


@sqlite_only
def test_with_exit_invoke_adds_to_the_plain_loops_commits_only_one_after_the_effect(world, monkeypatch):
    rt, world.drafts = world.runtime(), [10]
    commits = counted(monkeypatch, rt.ledger, "commit")
    rt.approve(rt.start({}, by=ANN).pending.id, by=BO)
    plain = len(commits)
    start(rt.graph, durability="exit")
    assert (approve(rt, durability="exit")["status"], len(commits)) == ("completed", 2 * plain + 1)


@sqlite_only
def test_a_stream_shows_no_input_or_answer_before_it_is_committed(world):
    rt, seen = world.runtime(world.domain(approval=AUTOMATIC)), []
    for state in rt.graph.stream({"task": {}}, THREAD, context={"actor": ANN}, stream_mode="values"):
        stored = rt.get("case").results
        seen += [name in stored for name in ("task", "refund", "receipt") if name in state["results"]]
    assert len(seen) > 3 and all(seen)


@sqlite_only
@pytest.mark.parametrize("ending", ["cancelled", "error"])
def test_a_models_answer_is_kept_when_its_call_ends_inside_the_node(world, monkeypatch, ending):
    rt, reached, ended = world.runtime(), threading.Event(), threading.Event()
    after_tool = Display.after_tool

    def stalled(display):
        if world.drafted:
            reached.set()
            if ending == "error":
                raise MemoryError
            ended.wait(PATIENCE)
        return after_tool(display)

    async def call():
        task = asyncio.create_task(rt.graph.ainvoke({"task": {}}, THREAD, context={"actor": ANN}, durability="exit"))
        await asyncio.to_thread(reached.wait, PATIENCE)
        if ending == "cancelled":
            task.cancel()
        await asyncio.gather(task, return_exceptions=True)
        ended.set()

    monkeypatch.setattr(Display, "after_tool", stalled)
    asyncio.run(call())
    assert eventually(lambda: "generated" in kinds(rt, rt.get("case")))


@pytest.mark.parametrize("durability", [None, "exit"])
def test_a_case_that_is_erased_during_an_invoke_leaves_no_checkpoint(world, durability):
    rt = world.runtime()
    world.on_draft = lambda: (
        rt.cancel("case", by=ANN),
        world.clock.advance(days=1),
        rt.tick(),
        rt.erase("case", by=OPS),
    )
    start(rt.graph, durability=durability)
    assert ("erased" in kinds(rt, rt.get("case")), saved_steps(rt.graph)) == (True, [])


def test_a_thread_with_the_stock_savers_longer_versions_goes_on(world, monkeypatch):
    rt = world.runtime()
    with monkeypatch.context() as stock:
        stock.setattr(rt.graph.checkpointer, "get_next_version", InMemorySaver().get_next_version)
        start(rt.graph)
    updates = approve(rt, stream_mode="updates")
    assert [node for update in updates for node in update] == ["approval", "policy", "execute", "policy"]


@sqlite_only
def test_a_step_writes_only_the_keys_that_it_changed(world):
    updates = start(world.runtime().graph, stream_mode="updates")
    assert [set(each["validate"]) for each in updates if "validate" in each] == [{"seq", "call"}]


@sqlite_only
def test_with_exit_a_turn_stores_the_shown_messages_once(world, monkeypatch):
    domain = Domain("chat", goal=lambda: False)
    domain.say(lambda: "Hello")
    graph = world.runtime(domain).graph
    graph.invoke({"messages": ["An early remark"]}, THREAD, context={"actor": ANN})
    stored = counted(monkeypatch, graph.checkpointer.serde, "dumps_typed")
    graph.invoke({"messages": ["A later one"]}, THREAD, context={"actor": ANN}, durability="exit")
    assert str(stored).count("An early remark") == 1


@sqlite_only
def test_calls_by_a_malformed_actor_do_not_add_to_the_thread(world):
    graph = world.runtime().graph
    start(graph)
    for given in ({"task": {}}, None, Command(goto="execute")):
        assert "name" in graph.invoke(given, THREAD, context={"actor": {"name": ""}})["refused"]
    assert saved_steps(graph) == STEPS_TO_APPROVAL
