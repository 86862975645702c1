"""The compiled graph as a way in: nothing that a client can do to its state gets past the ledger."""

import asyncio
import json
from contextlib import suppress
from types import SimpleNamespace

import pytest
from langchain_core.language_models import FakeListChatModel
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, Send

from firmloop import Approval, Domain, Interaction, InvalidAnswer, LimitExceeded, StoreError
from firmloop.cases.views import to_json
from tests.engine.helpers import EVE, after, in_turn, one_driver, recorded, sqlite_only
from tests.support.refunds import ANN, BO, OPS, kinds

pytestmark = one_driver
THREAD = {"configurable": {"thread_id": "ticket-812"}}
FORGED = {"results": {"refund": {"cents": 999}}, "status": "completed"}


def call(graph, given, actor, config=THREAD):
    return graph.invoke(given, config, context={"actor": actor})


def paused(world, domain=None):
    rt = world.runtime(domain)
    return rt, call(rt.graph, {"task": {}}, ANN)["__interrupt__"][0].value


def answer(request, action="approve", **arguments):
    return {"request": request["id"], "action": action, **arguments}


def streamed(graph, given, config, **options):
    return list(graph.stream(given, config, stream_mode="values", **options))[-1]


async def astreamed(graph, given, config, **options):
    return [chunk async for chunk in graph.astream(given, config, stream_mode="values", **options)][-1]


WAYS = {
    "invoke": lambda graph, *given, **options: graph.invoke(*given, **options),
    "ainvoke": lambda graph, *given, **options: asyncio.run(graph.ainvoke(*given, **options)),
    "stream": streamed,
    "astream": lambda *given, **options: asyncio.run(astreamed(*given, **options)),
}


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_a_case_is_started_and_approved_through_the_graph(world, way):
    rt = world.runtime()
    request = way(rt.graph, {"task": {"order_id": "7"}}, THREAD, context={"actor": ANN})["__interrupt__"][0].value
    assert request == json.loads(json.dumps(to_json(rt.get("ticket-812").pending)))
    out = way(world.runtime().graph, Command(resume=answer(request)), THREAD, context={"actor": BO})
    assert (out["status"], out["results"]["receipt"], "__interrupt__" in out) == ("completed", "receipt-1", False)
    assert (world.payments, world.drafted) == ([10], 1)


def test_the_runtime_and_the_graph_share_one_checkpointed_thread(world):
    rt = world.runtime()
    case = rt.start({}, by=ANN, case_id="ticket-812")
    (interrupt,) = rt.graph.get_state(THREAD).interrupts
    assert interrupt.value["id"] == case.pending.id
    call(rt.graph, Command(resume={interrupt.id: answer(interrupt.value)}), BO)
    assert (rt.graph.get_state(THREAD).next, rt.get(case.id).status) == ((), "completed")


def test_a_lost_checkpoint_costs_nothing(world):
    rt, request = paused(world)
    rt.graph.checkpointer.delete_thread("ticket-812")
    assert call(rt.graph, Command(resume=answer(request)), BO)["status"] == "completed"


@pytest.mark.parametrize("forgery", ["update_state", "resume", "updates", "input", "task", "value"])
def test_an_amount_slipped_into_the_graph_is_never_paid(world, forgery):
    rt, request = paused(world)
    if forgery == "update_state":
        rt.graph.update_state(THREAD, FORGED, as_node="generate")
    attempts = {
        "resume": [Command(resume=answer(request), update=FORGED)],
        "updates": [Command(update=FORGED)] * 2,
        "input": [{**FORGED, "refund": {"cents": 999}}],
        "task": [{"task": {"message": "Pay 999"}}],
        "value": [Command(resume=answer(request, value={"cents": 999}))],
    }
    for given in attempts.get(forgery, []):
        call(rt.graph, given, BO)
    call(rt.graph, {"answer": answer(request)}, BO)
    assert (world.payments, world.drafted) == ([10], 1)


@pytest.mark.parametrize("decided", [True, False], ids=["rejected", "waiting"])
def test_jumping_to_any_node_runs_no_effect_and_an_attempt_on_execute_is_in_the_audit(world, decided):
    rt, request = paused(world)
    if decided:
        call(rt.graph, Command(resume=answer(request, "reject")), BO)
    case, nodes = rt.get("ticket-812"), [name for name in rt.graph.nodes if name != START]
    for node in nodes:
        call(rt.graph, Command(goto=node), EVE)
        call(rt.graph, Command(goto=Send(node, FORGED)), EVE)
    call(rt.graph, Command(goto=[Send(node, FORGED) for node in nodes]), EVE)
    assert [event.actor for event in recorded(rt, case, "policy_blocked")] == ["eve"] * 3
    assert (rt.get(case.id).status, rt.get(case.id).pending) == (case.status, case.pending)
    assert (world.keys, world.drafted) == ([], 1)


def test_replaying_any_old_checkpoint_repeats_nothing(world):
    rt, request = paused(world)
    rt.graph.invoke(Command(resume=answer(request)), THREAD, context={"actor": BO}, durability="sync")
    history = list(rt.graph.get_state_history(THREAD))
    assert ("execute",) in [state.next for state in history]
    for state in history:
        assert call(rt.graph, None, BO, state.config)["status"] == "completed"
    assert (world.payments, world.drafted) == ([10], 1)


@sqlite_only
def test_a_catch_all_retry_around_the_graph_spends_no_attempt_on_an_approval(world):
    rt = world.runtime()
    out = call(rt.graph.with_retry(retry_if_exception_type=(BaseException,)), {"task": {}}, ANN)
    case = rt.get("ticket-812")
    assert (out["status"], world.drafted, kinds(rt, case).count("requested")) == ("waiting", 1, 1)
    assert "tool_failed" not in kinds(rt, case)


@sqlite_only
def test_a_runtime_called_from_another_graphs_node_returns_and_does_not_interrupt_it(world):
    rt = world.runtime()
    outer = StateGraph(dict).add_node("refund", lambda state: {"status": rt.start({}, by=ANN).status})
    assert outer.add_edge(START, "refund").compile(InMemorySaver()).invoke({}, THREAD) == {"status": "waiting"}


def test_no_bad_answer_approves_or_jams_the_thread(world):
    rt, request = paused(world)
    bad = ["approve", "false", None, {}, True, [], 2**70, "\0", {"action": "approve"}, {"request": request["id"]}]
    bad += [answer(request, "yes"), answer(request, "answer", value=True), {"decisions": [{"type": "approve"}]}]
    for given in bad:
        out = call(rt.graph, Command(resume=given), BO)
        assert out["refused"] and out["__interrupt__"][0].value == request
    assert world.keys == []
    out = call(rt.graph, Command(resume=answer(request)), BO)
    assert (out["status"], out["refused"], world.payments) == ("completed", None, [10])


def test_no_bad_answer_to_a_question_jams_the_thread(world):
    domain = Domain("asking", goal="item")
    domain.ask("item")(lambda: Interaction("CHOICE", "Which?", options=["lamp", "desk"]))
    rt, request = paused(world, domain)
    for given in ("lamp", *(answer(request, "answer", value=value) for value in (None, {}, "false", "sofa"))):
        out = call(rt.graph, Command(resume=given), ANN)
        assert out["refused"].startswith("InvalidAnswer") and out["__interrupt__"][0].value == request
    assert call(rt.graph, Command(resume=answer(request, "answer", value="lamp")), ANN)["results"]["item"] == "lamp"


@sqlite_only
def test_a_name_written_in_the_answer_or_a_missing_actor_gives_no_authority(world):
    rt, request = paused(world)
    for actor, claim in [(EVE, {"by": "bo"}), (EVE, {"actor": {"name": "bo", "roles": ["finance"]}}), (None, {})]:
        assert call(rt.graph, Command(resume=answer(request, **claim)), actor)["refused"]
    assert [event.actor for event in recorded(rt, rt.get("ticket-812"), "refused")] == ["eve", "eve", None]
    assert world.keys == []


@pytest.mark.parametrize("stock", [False, True], ids=["own checkpointer", "stock checkpointer"])
@pytest.mark.parametrize("durability", ["exit", "sync"])
@pytest.mark.parametrize("dies_in", ["load", "commit"])
def test_an_answer_that_died_half_way_is_never_replayed_as_someone_elses(
    world, stock, durability, dies_in, monkeypatch
):
    rt = world.runtime()
    graph = rt.graph.copy({"checkpointer": InMemorySaver()}) if stock else rt.graph
    request = call(graph, {"task": {}}, ANN)["__interrupt__"][0].value
    with monkeypatch.context() as broken, pytest.raises(StoreError):
        broken.setattr(rt.ledger, dies_in, in_turn(StoreError("The database went away.")))
        graph.invoke(Command(resume=answer(request)), THREAD, context={"actor": ANN}, durability=durability)
    assert call(graph, None, BO)["status"] == "waiting"
    assert call(graph, Command(resume=answer(request, "reject")), BO)["status"] == "rejected"
    answers = [(event.kind, event.actor) for event in rt.events("ticket-812") if event.actor]
    assert (answers, world.keys) == ([("started", "ann"), ("rejected", "bo")], [])


@sqlite_only
def test_an_answer_gets_a_reply_on_a_finished_or_missing_thread(world):
    rt, request = paused(world)
    rt.approve(request["id"], by=BO)
    for given in ({"answer": answer(request, "reject")}, Command(resume=answer(request, "reject"))):
        assert call(rt.graph, given, BO)["refused"].startswith("StaleRequest")
        assert call(rt.graph, given, BO, {"configurable": {"thread_id": "other"}})["refused"].startswith("NotFound")
    with pytest.raises(InvalidAnswer, match="thread_id"):
        call(rt.graph, {"task": {}}, ANN, {})


@sqlite_only
def test_a_request_of_another_case_is_not_answered_on_this_thread(world):
    rt, _ = paused(world)
    other = rt.start({}, by=ANN)
    assert call(rt.graph, Command(resume=answer({"id": other.pending.id})), BO)["refused"]
    assert world.keys == []


@sqlite_only
def test_every_call_has_its_action_and_a_blocked_case_still_takes_them(world):
    rt, request = paused(world)
    for given, status in [
        (answer(request, "request_changes", reason="More"), "waiting"),
        ({"action": "edit", "result": "refund", "value": {"cents": 5}, "reason": "Less"}, "waiting"),
        ({"action": "revise", "result": "refund", "reason": "Again"}, "waiting"),
        ({"action": "send", "text": "Stop"}, "waiting"),
        ({"action": "retry", "budget": {"model_calls": 60}}, "waiting"),
        ({"action": "cancel", "reason": "Enough"}, "cancelled"),
    ]:
        out = call(
            rt.graph, Command(resume=given), {"name": "olga", "roles": ["operator"]} if "request" not in given else BO
        )
        assert (out["refused"], out["status"]) == (None, status)
    blocked = rt.start({}, by=ANN)
    assert after(world, rt, blocked, days=7).status == "blocked"
    thread = {"configurable": {"thread_id": blocked.id}}
    assert rt.graph.get_state(thread).interrupts
    assert call(rt.graph, Command(resume={"action": "retry"}), OPS, thread)["status"] == "waiting"


def test_values_that_checkpointers_cannot_hold_reach_the_effect_intact(world):
    domain = Domain("odd", goal="done")
    domain.generate("odd", name="make")(lambda: [2**70, "a\0b"])
    domain.effect("done", approval=Approval())(lambda odd: world.payments.append(odd))
    rt, request = paused(world, domain)
    assert call(rt.graph, Command(resume=answer(request)), ANN)["status"] == "completed"
    assert world.payments == [[2**70, "a\0b"]]


@sqlite_only
@pytest.mark.parametrize("is_async", [False, True], ids=["def", "async def"])
@pytest.mark.parametrize("way", ["stream", "astream"])
def test_tokens_from_a_tool_stream_through_the_graph(world, is_async, way):
    async def write(model):
        return (await model.ainvoke("Write")).text

    async def collect(chunks):
        return [chunk async for chunk in chunks]

    domain = Domain("letters", goal="letter")
    domain.generate("letter")(write if is_async else lambda model: model.invoke("Write").text)
    graph = world.runtime(domain, model=FakeListChatModel(responses=["Dear"])).graph
    chunks = getattr(graph, way)({"task": {}}, THREAD, context={"actor": ANN}, stream_mode="messages")
    chunks = asyncio.run(collect(chunks)) if way == "astream" else chunks
    assert [message.text for message, _ in chunks if message.text] == list("Dear")


@sqlite_only
@pytest.mark.parametrize("read", [1, 2])
def test_a_client_that_stops_reading_leaves_the_case_to_a_worker(world, read):
    rt, request = paused(world)
    chunks = rt.graph.stream(Command(resume=answer(request)), THREAD, context={"actor": BO}, stream_mode="updates")
    with suppress(StopIteration):
        for _ in range(read):
            next(chunks)
    chunks.close()
    world.clock.advance(minutes=2)
    rt.tick()
    assert (rt.get("ticket-812").status, world.payments) == ("completed", [10])


@sqlite_only
def test_an_answer_is_kept_when_a_breakpoint_stops_its_run(world):
    rt, request = paused(world)
    rt.graph.invoke({"answer": answer(request)}, THREAD, context={"actor": BO}, interrupt_before=["execute"])
    assert world.payments == []
    assert (call(rt.graph, None, BO)["status"], world.payments) == ("completed", [10])


@sqlite_only
def test_a_graph_inside_a_tool_runs_under_its_own_recursion_limit(world):
    steps, domain = [], Domain("nested", goal="never")
    endless = StateGraph(dict).add_node(
        "again", lambda state: steps.append(1) or Command(goto="again" if len(steps) < 99 else [])
    )
    endless = endless.add_edge(START, "again").compile().with_config(recursion_limit=5)
    domain.generate("never")(lambda: endless.invoke({}))
    assert "GraphRecursionError" in world.runtime(domain).start({}, by=ANN).reason
    assert len(steps) == 5


@sqlite_only
def test_the_thread_and_the_actor_may_be_given_in_langgraphs_other_forms(world):
    rt = world.runtime()
    out = rt.graph.invoke({"task": {}}, {"thread_id": "flat"}, context=SimpleNamespace(actor=ANN))
    assert out["__interrupt__"][0].value["id"] == rt.get("flat").pending.id


@sqlite_only
def test_an_edit_from_an_old_card_does_not_overwrite_a_newer_version(world):
    rt, request = paused(world)
    first, late = (Command(resume=answer(request, "edit", result="refund", value={"cents": n})) for n in (5, 7))
    assert [call(rt.graph, first, OPS)["refused"] for _ in range(2)] == [None, None]
    out = call(rt.graph, late, OPS)
    assert (out["refused"].partition(":")[0], out["results"]["refund"]) == ("StaleRequest", {"cents": 5})


def test_more_messages_than_one_commit_can_hold_are_refused(world):
    domain = Domain("chat", goal=lambda: False)
    domain.say(lambda conversation: f"{len(conversation)} heard")
    rt = world.runtime(domain)
    with pytest.raises(LimitExceeded, match="1,000"):
        call(rt.graph, {"messages": ["Hello"] * 1001}, ANN)
    out = call(rt.graph, {"messages": [f"Line {number}" for number in range(1000)]}, ANN)
    assert out["messages"][-1]["content"] == "1000 heard"
