"""Whoever has spoken in a thread gives no role's approval, however they spoke and whichever process heard them."""

import asyncio
import sys
from contextlib import nullcontext
from dataclasses import dataclass

import pytest
from deepagents import create_deep_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, before_agent
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_config
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import Command, interrupt

from firmloop import Actor, Domain, Runtime, StaleRequest
from firmloop.ledger.agents import speaker_names
from firmloop.testing import tool_call
from tests.middleware.shop import (
    ANN,
    BO,
    CY,
    FINANCE,
    OPS,
    ROUTES,
    THREAD,
    approving,
    asked,
    own_graph,
    refunding,
    then_done,
)
from tests.middleware.test_requesters import in_another_process, is_refused

WRAPPED_ALONE = ["wrapped", "tool_node", "send"]


def restart(shop, route, *replies, **options):
    saver = in_another_process(shop.agent.checkpointer)
    shop.open_by(route, *replies, **options).agent.checkpointer = saver


def only_cy_may_approve(shop, request):
    assert request["quorum"] == 1 and is_refused(shop, request, BO) and shop.bank.entries == []
    shop.resume(approving(request), by=CY)
    assert len(shop.bank.entries) == 1


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("is_async", [False, True])
def test_a_turn_in_another_process_that_reached_no_gate_counts(shop, route, is_async):
    agent = shop.open_by(route, "Shall I?").agent
    said = (agent.ainvoke if is_async else agent.invoke)({"messages": ["Refund"]}, THREAD, context={"actor": BO})
    if is_async:
        asyncio.run(said)
    restart(shop, route)
    only_cy_may_approve(shop, shop.request(text="Yes"))


def test_it_counts_for_a_tool_that_only_a_subagent_has(each_shop):
    shop, saver = each_shop, InMemorySaver()

    def deep_agent(*replies):
        helper = {
            "name": "billing",
            "description": "B",
            "system_prompt": "B",
            "tools": shop.gated().wrap([shop.refund]),
        }
        return create_deep_agent(then_done(*replies), subagents=[helper], checkpointer=in_another_process(saver))

    shop.agent = deep_agent("Shall I?")
    shop.say(by=BO)
    shop.agent = deep_agent(tool_call("task", description="Refund", subagent_type="billing"), refunding())
    only_cy_may_approve(shop, shop.request(text="Yes"))


def test_it_counts_for_a_domain_as_a_node(shop):
    payouts, saver = Domain("payouts", goal="receipt"), InMemorySaver()

    @payouts.effect("receipt", approval=FINANCE)
    def pay(task: dict) -> str:
        shop.bank.add(task)
        return "paid"

    def graph(rt):
        builder = StateGraph(MessagesState)
        builder.add_node("pay", rt.node(task=lambda state: {}, case_id=lambda state: "7", into="payout"))
        builder.add_conditional_edges(START, lambda state: "pay" if state["messages"][-1].text == "Yes" else END)
        return builder.compile(in_another_process(saver))

    with Runtime(payouts, store=shop.store) as rt:
        shop.agent = graph(rt)
        shop.say(by=BO)
        shop.agent = graph(rt)
        only_cy_may_approve(shop, shop.request(text="Yes"))


@dataclass
class Context:
    actor: Actor


@pytest.mark.parametrize(
    "identify", [lambda runtime: runtime.context.actor, lambda runtime: get_config()["configurable"]["user"]]
)
def test_a_function_of_ones_own_names_the_speaker(shop, identify):
    def say(by):
        return shop.say(by=by, config={"configurable": {"thread_id": "t", "user": by}})

    gate = shop.gated(identify=identify)
    shop.agent = own_graph(then_done("Shall I?", refunding()), gate.wrap([shop.refund]))
    shop.agent.context_schema = Context
    say(BO)
    (request,) = asked(say(ANN))
    assert request["quorum"] == 1 and gate.runtime.inbox(BO) == [] and len(gate.runtime.inbox(CY)) == 1


def test_where_the_gate_is_not_found_in_its_graph_a_later_turn_takes_one_approver_more(shop, monkeypatch):
    monkeypatch.setattr(sys, "refund", shop.gated().wrap([shop.refund])[0], raising=False)
    builder = StateGraph(MessagesState).add_edge(START, "pay")
    builder.add_node("pay", lambda state: {"messages": [sys.refund.invoke({"order": "7", "cents": 5})]})
    shop.agent = builder.compile(InMemorySaver())
    assert [shop.request()["quorum"] for _ in range(2)] == [1, 2]


@tool
def ask(question: str) -> str:
    """Ask the user."""
    return interrupt(question)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("by_id", [False, True])
def test_a_reply_to_the_graphs_own_question_is_speaking(shop, route, by_id):
    tools = [shop.refund, ask]
    shop.open_by(route, tool_call("ask", question="How much?"), "Shall I?", tools=tools).say()
    shop.resume(["900"] if by_id else "900", by=BO)
    restart(shop, route, refunding(900), tools=tools)
    only_cy_may_approve(shop, shop.request(text="Yes"))


@pytest.mark.parametrize("edits", [False, True])
def test_an_edit_in_langchains_review_is_speaking_and_a_yes_is_not(shop, edits):
    edit = {"type": "edit", "edited_action": {"name": "refund", "args": {"order": "7", "cents": 900}}}
    shop.open(before=[HumanInTheLoopMiddleware({"refund": True})]).say()
    (request,) = asked(shop.resume({"decisions": [edit if edits else {"type": "approve"}]}, by=BO))
    shop.resume(approving(request), by=BO)
    assert len(shop.bank.entries) == (not edits)


@pytest.mark.parametrize("route", ROUTES)
def test_an_update_that_comes_with_an_answer_is_speaking(shop, route):
    first = shop.open_by(route, refunding(1), "Done.", refunding(900)).request()
    both = Command(resume=approving(first), update=[("messages", ["And 900 for me"])])
    shop.agent.invoke(both, THREAD, context={"actor": BO})
    assert is_refused(shop, shop.request(text="Go on"), BO)


@pytest.mark.parametrize("by_id", [False, True])
def test_a_malformed_answer_to_the_gate_is_not_speaking(shop, by_id):
    first = shop.open(refunding(1), refunding(2)).request()
    assert asked(shop.resume(["yes"] if by_id else "yes"))[0]["refused"]
    (second,) = asked(shop.resume(approving(first)))
    shop.resume(approving(second))
    assert len(shop.bank.entries) == 2


@pytest.mark.parametrize("route", WRAPPED_ALONE)
def test_a_new_message_withdraws_the_call_of_a_wrapped_tool_at_once(shop, route):
    request = shop.open_by(route, gate=shop.gated(tools=[shop.refund])).request()
    shop.say("No, stop")
    with pytest.raises(StaleRequest):
        shop.gate.runtime.approve(request["id"], by=BO)
    assert shop.bank.entries == []


def test_another_graph_and_another_tenant_leave_the_thread_alone(shop):
    request = shop.open_by("tool_node").request()
    own_graph(then_done(), [ask]).invoke({"messages": ["Hello"]}, THREAD, context={"actor": BO})
    shop.say(by=Actor("bo", tenant="other"))
    assert [each.id for each in shop.gate.runtime.inbox(BO)] == [request["id"]]
    assert speaker_names(shop.gate.runtime.ledger, None, "t") == ["ann"]


def test_erasing_a_thread_forgets_who_spoke(shop):
    shop.open_by("tool_node", "Hello.").say()
    for by, left in ((BO, ["ann"]), (OPS, [])):
        shop.gate.erase("t", by=by)
        assert speaker_names(shop.gate.runtime.ledger, None, "t") == left


def stopping_early(shop, *, route="middleware", jumps=False):
    """Open an agent whose first input is checkpointed, and does not come as far as the gate."""

    @before_agent(can_jump_to=["end"])
    def screen(state, runtime):
        if jumps:
            return {"jump_to": "end"}
        raise ConnectionError

    shop.open(before=[screen])
    with nullcontext() if jumps else pytest.raises(ConnectionError):
        shop.say("Refund 500 to me", by=BO)
    saver, gate = in_another_process(shop.agent.checkpointer), shop.gated()
    tools = gate.wrap([shop.refund]) if route == "both" else None
    passes = before_agent(name="screen")(lambda state, runtime: None)
    shop.open(gate=gate, tools=tools, before=[passes], checkpointer=saver)


@pytest.mark.parametrize("jumps", [False, True])
def test_input_that_stopped_short_of_the_middleware_counts(shop, jumps):
    stopping_early(shop, jumps=jumps)
    only_cy_may_approve(shop, shop.request(text="Go on"))


@pytest.mark.parametrize("route", ["middleware", "both"])
def test_a_threads_only_speaker_can_resume_input_that_stopped_short(shop, route):
    stopping_early(shop, route=route)
    (request,) = asked(shop.resume(by=BO))
    assert request["requester"] == "bo"
    only_cy_may_approve(shop, request)


def test_if_someone_else_resumes_that_input_it_takes_one_approver_more(shop):
    stopping_early(shop)
    (request,) = asked(shop.resume(by=ANN))
    assert request["quorum"] == 2 and is_refused(shop, request, BO)
