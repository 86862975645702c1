"""What a LangGraph developer does with any graph: breakpoints, stepping, history, configs and drains."""

import asyncio
import json
import subprocess
import sys
from dataclasses import replace

import pytest
from langchain_core.runnables import RunnableLambda
from langgraph.errors import GraphDrained
from langgraph.runtime import RunControl
from langgraph.types import Command

from firmloop import Actor, Approval, Domain, Interaction
from firmloop.graph import nodes as graph_driver
from firmloop.nodes import wiring
from firmloop.nodes.policy import policy
from firmloop.runtime import loop as plain_driver
from tests.engine.helpers import after, in_turn, one_driver, sqlite_only
from tests.support.refunds import ANN, BO, OPS, kinds

pytestmark = one_driver
THREAD = {"configurable": {"thread_id": "case"}}
NODES = [wiring.POLICY, *wiring.TOOL_NODES, *wiring.PAUSE_NODES]


def every_node(world):
    """A Runtime whose case visits each node. Its chooser first picks something that is not allowed."""
    domain = Domain("tour", goal="receipt")
    domain.lookup("price", name="read")(lambda task: 5)
    domain.ask("colour", name="ask_colour")(lambda price: Interaction("TEXT", "Which colour?"))
    domain.generate("order", name="standard")(lambda colour, price: {"colour": colour, "price": price})
    domain.generate("order", name="express")(lambda colour, price: {"colour": colour, "price": 2 * price})
    domain.validate("order", name="check")(lambda order: [])
    domain.effect("receipt", name="buy", approval=Approval())(lambda order: world.payments.append(order) or "ok")
    picks = in_turn(ConnectionError("down"), "buy", {"action": "express", "intent": "Hurry"})
    return world.runtime(domain, chooser=picks)


def next_input(world, rt):
    """What the requester or the clock does next, once the case has paused."""
    request = rt.get("case").pending
    if request is None:
        world.clock.advance(seconds=5)
        return None
    said = {"action": "approve"} if request.kind == "approval" else {"action": "answer", "value": "red"}
    return Command(resume={"request": request.id, **said})


def through_the_graph(world, rt, invoke=None, **options):
    """Take a case to its end, and give the nodes that its thread stood before at each breakpoint."""
    invoke, given, stops = invoke or rt.graph.invoke, {"task": {}}, []
    for _ in range(100):
        out = invoke(given, THREAD, context={"actor": ANN}, **options)
        state = rt.graph.get_state(THREAD)
        if not state.next:
            return stops
        is_paused = bool(out.get("__interrupt__"))
        stops += [] if is_paused else [state.next]
        given = next_input(world, rt) if is_paused else None
    pytest.fail(f"The case does not end: {stops}")


def story(rt):
    varying = ("nonce", "snapshot", "key", "request", "answer", "body", "code")
    return [
        (event.kind, event.actor, {name: value for name, value in event.data.items() if name not in varying})
        for event in rt.events("case")
    ]


@sqlite_only
@pytest.mark.parametrize("side", ["interrupt_before", "interrupt_after"])
@pytest.mark.parametrize("node", NODES)
def test_a_breakpoint_on_any_node_stops_there_and_can_be_continued(world, side, node):
    rt = every_node(world)
    stops = through_the_graph(world, rt, **{side: [node]})
    assert stops and (side == "interrupt_after" or set(stops) == {(node,)})
    assert (rt.get("case").status, world.payments) == ("completed", [{"colour": "red", "price": 10}])


@pytest.mark.parametrize("is_async", [False, True])
def test_stepping_visits_policy_between_any_two_nodes(world, is_async):
    rt = every_node(world)
    ainvoke = is_async and (lambda *given, **options: asyncio.run(rt.graph.ainvoke(*given, **options)))
    visited = [node for (node,) in through_the_graph(world, rt, ainvoke, interrupt_before="*")]
    assert visited[::2] == ["policy"] * 12
    assert visited[1::2] == [
        *("lookup", "question", "interaction", "chooser", "wait", "chooser", "chooser"),
        *("generate", "validate", "approval", "execute"),
    ]


@sqlite_only
def test_both_drivers_visit_the_same_nodes_and_record_the_same_events(world, tmp_path, monkeypatch):
    def spy_on(driver, routes):
        def spied(*given):
            route = yield from policy(*given)
            routes.append(route.node)
            return route

        monkeypatch.setattr(driver, "policy", spied)

    by_graph, by_loop, began = [], [], world.clock.now
    spy_on(graph_driver, by_graph)
    spy_on(plain_driver, by_loop)
    graph, given = every_node(world), {"task": {}}
    while graph.graph.invoke(given or {}, THREAD, context={"actor": ANN})["status"] != "completed":
        given = next_input(world, graph)

    world.store, world.clock.now = f"sqlite:///{tmp_path / 'other.db'}", began
    plain = every_node(world)
    case = plain.start({}, by=ANN, case_id="case")
    case = after(world, plain, plain.answer(case.pending.id, "red", by=ANN), seconds=5)
    assert plain.approve(case.pending.id, by=ANN).status == "completed"

    assert by_graph == by_loop and {*by_loop, "policy"} == {*NODES, "__end__"}
    assert story(graph) == story(plain)


@sqlite_only
def test_state_shows_each_decision_and_each_call(world):
    rt = every_node(world)
    through_the_graph(world, rt)
    history = list(rt.graph.get_state_history(THREAD))[::-1]
    decisions = [state.values["decision"] for state in history if state.next in [("chooser",), ("generate",)]]
    assert [(each["kind"], each["tool"], each["refused"]) for each in decisions[-2:]] == [
        ("call_tool", "chooser", "buy"),
        ("call_tool", "express", None),
    ]
    assert decisions[-1]["allowed"] == ["standard", "express"]
    assert decisions[-1]["proposal"] == {"action": "express", "intent": "Hurry"}
    assert all(state.values["decision"]["why"] for state in history if "decision" in state.values)

    calls = {state.values["call"]["tool"]: state.values["call"] for state in history if "call" in state.values}
    assert calls["express"] == {
        "tool": "express",
        "inputs": {"colour": 1, "price": 1},
        "arguments": {"colour": "red", "price": 5},
        "outcome": {"event": "generated", "result": "order", "version": 1, "value": {"colour": "red", "price": 10}},
    }
    assert calls["buy"]["arguments"] == {"order": {"colour": "red", "price": 10}}
    assert calls["buy"]["outcome"]["event"] == "effect_succeeded"
    assert {state.values["decision"]["kind"] for state in history if state.next == ("approval",)} == {
        "request_approval"
    }


@sqlite_only
@pytest.mark.parametrize("task", ["x" * 500_000, [7] * 200_000, [{"id": 1}] * 300], ids=["text", "numbers", "records"])
def test_a_calls_arguments_are_shown_only_up_to_a_size(world, task):
    domain = Domain("long", task=type(task), goal="length")
    domain.generate("length")(lambda task, model=None: len(task))
    updates = world.runtime(domain, model=object()).graph.invoke(
        {"task": task}, THREAD, context={"actor": ANN}, stream_mode="updates"
    )
    (arguments,) = [update["generate"]["call"]["arguments"] for update in updates if "generate" in update]
    assert arguments == {"task": json.dumps(task, separators=(",", ":"))[:2000] + "…"}


def test_a_worker_leaves_a_case_at_a_breakpoint_alone_for_an_hour(world):
    rt = world.runtime()
    case = rt.start({}, by=ANN, case_id="case")
    approval = Command(resume={"request": case.pending.id, "action": "approve"})
    rt.graph.invoke(approval, THREAD, context={"actor": BO}, interrupt_before=["execute"])
    assert (after(world, rt, case, minutes=59).status, world.payments) == ("running", [])
    assert (after(world, rt, case, minutes=2).status, world.payments) == ("completed", [10])
    assert rt.graph.invoke(None, THREAD, context={"actor": BO})["status"] == "completed"
    assert world.payments == [10]


@sqlite_only
def test_slow_stepping_is_not_taken_for_a_crash(world):
    rt = every_node(world)

    def slowly(*given, **options):
        world.clock.advance(minutes=5)
        return rt.graph.invoke(*given, **options)

    through_the_graph(world, rt, slowly, interrupt_after="*")
    assert "recovered" not in kinds(rt, rt.get("case"))


@sqlite_only
def test_a_drained_run_keeps_its_input(world):
    rt, control = world.runtime(), RunControl()
    control.request_drain()
    for actor, status in [(ANN, "waiting"), (BO, "completed")]:
        request = actor is BO and rt.get("case").pending
        given = Command(resume={"request": request.id, "action": "approve"}) if request else {"task": {}}
        with pytest.raises(GraphDrained):
            rt.graph.invoke(given, THREAD, context={"actor": actor}, control=control)
        assert rt.graph.invoke(None, THREAD)["status"] == status


@sqlite_only
def test_the_thread_may_come_from_with_config_or_from_the_caller(world):
    rt, options = world.runtime(), {"context": {"actor": ANN}}
    rt.graph.with_config(thread_id="bound").invoke({"task": {}}, **options)
    RunnableLambda(lambda given: rt.graph.invoke(given, **options)).invoke({"task": {}}, THREAD)
    assert {case.id for case in rt.cases()} == {"bound", "case"}


@sqlite_only
@pytest.mark.parametrize("place", ["configurable", "metadata"])
@pytest.mark.parametrize(("on_server", "delivered"), [(True, 2), (False, 4)])
def test_only_a_servers_run_id_makes_a_message_a_repeat(world, place, on_server, delivered):
    domain = Domain("chat", goal=lambda: False)
    domain.say(lambda conversation: "Hello")
    rt = world.runtime(domain)
    rt.graph.host = replace(rt.graph.host, is_server=on_server)
    for run_id in ("first", "second", "first", "second"):
        config = {"configurable": {"thread_id": "case"}}
        config.setdefault(place, {})["run_id"] = run_id
        rt.graph.invoke({"messages": ["Hi"]}, config, context={"actor": ANN})
    assert kinds(rt, rt.get("case")).count("message") == delivered


@sqlite_only
@pytest.mark.parametrize("as_node", [None, "policy", "approval"])
def test_editing_the_state_leaves_a_case_where_it_stands(world, as_node):
    rt = world.runtime()
    request = rt.graph.invoke({"task": {}}, {**THREAD, "metadata": None}, context={"actor": ANN})["__interrupt__"][0]
    edited = rt.graph.update_state(THREAD, {"reason": "A note."}, as_node)
    assert (rt.graph.get_state(edited).next, rt.graph.get_state(THREAD).next) == (("policy",), ("approval",))
    assert rt.graph.invoke(None, THREAD)["__interrupt__"][0].value["id"] == request.value["id"]


@sqlite_only
def test_a_named_caller_sees_only_a_case_that_they_may_read(world):
    rt = world.runtime()
    rt.graph.invoke({"task": {}}, THREAD, context={"actor": ANN})
    shown = rt.graph.invoke({}, THREAD, context={"actor": Actor("eve")})
    assert (shown["results"], "not yours" in shown["refused"], "amount" in str(shown)) == (None, True, False)
    assert rt.graph.get_state(THREAD).values["results"]["refund"]


@sqlite_only
def test_refused_calls_stop_adding_to_the_thread(world):
    rt = world.runtime()
    request = rt.graph.invoke({"task": {}}, THREAD, context={"actor": ANN})["__interrupt__"][0].value["id"]
    approval, sizes = Command(resume={"request": request, "action": "approve"}), []
    for _ in range(15):
        shown = rt.graph.invoke(approval, THREAD, context={"actor": Actor("eve")}, durability="sync")
        assert "NotAuthorized" in shown["refused"]
        sizes.append(len(list(rt.graph.get_state_history(THREAD))))
    assert sizes[-1] == sizes[-4]
    assert rt.graph.invoke(approval, THREAD, context={"actor": BO})["status"] == "completed"


@sqlite_only
@pytest.mark.parametrize("is_started", [True, False])
def test_a_caller_who_cannot_be_identified_adds_nothing_to_the_thread(world, is_started):
    rt, nameless = world.runtime(), {"actor": {"name": " "}}
    if is_started:
        rt.graph.invoke({"task": {}}, THREAD, context={"actor": ANN})
    before = list(rt.graph.checkpointer.list(THREAD))
    for given in ({"task": {}}, {}, None, Command(resume={"action": "cancel"})):
        assert "NotAuthorized" in rt.graph.invoke(given, THREAD, context=nameless)["refused"]
        assert "NotAuthorized" in asyncio.run(rt.graph.ainvoke(given, THREAD, context=nameless))["refused"]
    assert list(rt.graph.checkpointer.list(THREAD)) == before and bool(before) == is_started


@pytest.mark.parametrize("durability", ["sync", "async", "exit"])
@pytest.mark.parametrize("finishes", [True, False])
def test_a_run_that_is_open_during_an_erase_leaves_no_content(world, durability, finishes):
    rt = world.runtime()
    options = {"context": {"actor": ANN}, "stream_mode": "updates", "durability": durability}
    stream = rt.graph.stream({"task": {}}, THREAD, **options)
    next(each for each in stream if "validate" in each)
    rt.cancel("case", by=ANN)
    rt.erase("case", by=OPS)
    list(stream) if finishes else stream.close()
    assert "amount" not in str(list(rt.graph.checkpointer.list(None)))


@pytest.mark.parametrize("is_async", [False, True])
def test_state_follows_a_case_that_the_runtime_moves_and_runs_nothing(world, is_async):
    rt = world.runtime()

    def state():
        return asyncio.run(rt.graph.aget_state(THREAD)) if is_async else rt.graph.get_state(THREAD)

    first = rt.graph.invoke({"task": {}}, THREAD, context={"actor": ANN})["__interrupt__"][0].value
    case = rt.request_changes(first["id"], by=BO, reason="More")
    world.clock.advance(days=30)
    assert (state().next, state().interrupts[0].value["id"]) == (("approval",), case.pending.id)
    assert rt.get("case").head == case.head
    rt.cancel("case", by=ANN)
    assert (state().values["status"], state().next, state().interrupts) == ("cancelled", (), ())


def test_runtime_calls_import_no_langgraph_and_write_no_checkpoint(tmp_path, driver):
    code = f"""
import sqlite3, sys
from tests.support.refunds import ANN, BO, OPS, World
rt = World("sqlite:///{tmp_path}/store.db").runtime()
rt.erase(rt.approve(rt.start({{}}, by=ANN).pending.id, by=BO).id, by=OPS)
rt.tick()
tables = [name for (name,) in sqlite3.connect("{tmp_path}/store.db").execute("SELECT tbl_name FROM sqlite_master")]
print([each for each in sys.modules if "langgraph" in each], [each for each in tables if "firmloop" not in each])
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[] []\n"
