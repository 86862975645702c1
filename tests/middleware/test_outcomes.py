"""The outcome of a call always reaches the model, and a repeat needs a person."""

import asyncio
from datetime import timedelta
from typing import Annotated

import pytest
from deepagents import create_deep_agent
from langchain.agents import AgentState
from langchain.agents.structured_output import ToolStrategy
from langchain_core.messages import ToolMessage
from langchain_core.tools import InjectedToolCallId, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command
from pydantic import BaseModel

from firmloop import Actor, Approval, Escalation, NotPerformed
from firmloop.middleware import Gate
from firmloop.testing import Clock, tool_call
from tests.middleware.shop import (
    ANN,
    BO,
    CY,
    OPS,
    ROUTES,
    THREAD,
    approving,
    asked,
    refund_tool,
    refunding,
    then_done,
    told,
)
from tests.server.hosts import eventually

PAID = [("7", 500, "EUR")]
AUTOMATIC = Approval.automatic("It is small.")
DAN = Actor("dan", {"finance"})
WITH_A_FIRST_STEP = ["middleware", "both", "begin_turn"]


@pytest.mark.parametrize("route", WITH_A_FIRST_STEP)
@pytest.mark.parametrize(("action", "said"), [(None, "may ask"), ("approve", "refunded 500"), ("reject", "rejected")])
def test_after_a_new_message_the_call_has_its_tool_message(shop, route, action, said):
    request = shop.open_by(route, gate=shop.gated(tools=[shop.refund])).request()
    if action:
        getattr(shop.gate.runtime, action)(request["id"], by=BO)
    out = shop.say("Any news?")
    assert [each.type for each in shop.model.prompts[-1]] == ["human", "ai", "tool", "human"]
    assert said in told(out)[0].content and shop.gate.runtime.inbox(BO) == []
    assert shop.bank.entries == PAID * (action == "approve")


def test_a_message_that_bypasses_the_agents_start_still_gives_the_model_the_outcome(shop):
    shop.open().request()
    shop.agent.update_state(THREAD, {"messages": ["Any news?"]}, as_node="FirmloopMiddleware.before_agent")
    shop.resume(by=ANN)
    assert "withdrawn" in shop.model.prompts[-1][2].content and shop.gate.runtime.inbox(BO) == []


def test_an_ungated_call_beside_a_withdrawn_one_has_a_tool_message_too(shop):
    @tool
    def look() -> str:
        """Look."""
        return "seen"

    shop.open([tool_call("look"), refunding()], tools=[shop.refund, look]).request()
    assert [each.name for each in told(shop.say("Any news?"))] == ["look", "refund"]


def test_the_update_of_a_tool_that_ran_meanwhile_is_applied(shop):
    class State(AgentState):
        refunded: bool

    @tool
    def refund(order: str, cents: int, call: Annotated[str, InjectedToolCallId]):
        """Refund."""
        return Command(update={"refunded": True, "messages": [ToolMessage("ok", tool_call_id=call)]})

    request = shop.open(tools=[refund], gate=shop.gated(tools=[refund]), state_schema=State).request()
    shop.gate.runtime.approve(request["id"], by=BO)
    out = shop.say("Any news?")
    assert out["refunded"] and [each.content for each in told(out)] == ["ok"]


@pytest.mark.parametrize("in_subagent", [False, True])
def test_a_deep_agent_hears_what_ran_while_the_user_typed(shop, in_subagent):
    gate = shop.gated(tools=[shop.refund])
    delegate = [tool_call("task", description="Refund", subagent_type="general-purpose")] * in_subagent
    model, tools = then_done(*delegate, refunding()), gate.wrap([shop.refund])
    shop.agent = create_deep_agent(model=model, tools=tools, middleware=[gate], checkpointer=InMemorySaver())
    gate.runtime.approve(shop.request()["id"], by=BO)
    (message,) = told(shop.say("Any news?"))
    assert "refunded 500" in message.content


@pytest.mark.parametrize("route", WITH_A_FIRST_STEP)
@pytest.mark.parametrize(("is_approved", "said"), [(True, "refunded 500"), (False, "may ask")])
def test_an_agent_in_a_subgraph_hears_of_the_call_that_a_new_message_left(shop, route, is_approved, said):
    inner = shop.open_by(route, gate=shop.gated(tools=[shop.refund])).agent
    inner.checkpointer = None
    shop.agent = StateGraph(MessagesState).add_node("a", inner).add_edge(START, "a").compile(InMemorySaver())
    request = shop.request()
    if is_approved:
        shop.gate.runtime.approve(request["id"], by=BO)
    shop.say("Any news?")
    assert [each.type for each in shop.model.prompts[-1]] == ["human", "ai", "tool", "human"]
    assert said in shop.model.prompts[-1][2].content
    assert len(told(shop.say("Thanks"))) == 1


def test_a_call_is_not_put_back_where_the_parent_keeps_only_the_answer(shop):
    inner = shop.open().agent
    inner.checkpointer = None
    builder = StateGraph(MessagesState).add_node("a", lambda state: {"messages": inner.invoke(state)["messages"][-1:]})
    shop.agent = builder.add_edge(START, "a").compile(InMemorySaver())
    shop.resume(approving(shop.request()))
    shop.say("Thanks")
    assert [each.type for each in shop.model.prompts[-1]] == ["human", "ai", "human"]


def test_an_unknown_outcome_is_corrected_once_it_is_settled(shop):
    def lose():
        raise TimeoutError

    out = shop.open(tools=[refund_tool(shop.bank, lose)], gate=shop.gated(AUTOMATIC)).say()
    assert "unknown" in told(out)[0].content
    (doubt,) = shop.gate.runtime.inbox(OPS)
    shop.gate.runtime.resolve(doubt.id, performed=True, by=OPS, reason="In the bank's log.", value="refunded")
    assert [each.content for each in told(shop.say("Any news?"))] == ["refunded"]


def test_a_failed_call_that_an_operator_retries_is_corrected(shop):
    closed = [True]

    @tool
    def refund(order: str, cents: int) -> str:
        """Refund an order."""
        if closed:
            raise NotPerformed("The bank is closed.", retry=False)
        return "refunded"

    (message,) = told(shop.open(tools=[refund], gate=shop.gated(AUTOMATIC, tools=[refund])).say())
    closed.clear()
    shop.gate.runtime.retry(message.response_metadata["firmloop_case"], by=OPS)
    assert [each.content for each in told(shop.say("Any news?"))] == ["refunded"]


def test_an_exception_that_the_gate_names_is_a_refusal_and_no_doubt(shop):
    @tool
    def refund(order: str, cents: int) -> str:
        """Refund an order."""
        raise LookupError("There is no such order.")

    gate = shop.gated(Gate(AUTOMATIC, refusals=LookupError), tools=[refund])
    (message,) = told(shop.open(tools=[refund], gate=gate).say())
    assert message.content.startswith("refund did not run.") and "There is no such order." in message.content
    assert gate.runtime.inbox(OPS) == []


@pytest.mark.parametrize("route", ["middleware", "tool_node"])
def test_a_call_that_was_cut_off_is_a_doubt_at_once(shop, route):
    sent = asyncio.Event()

    @tool
    async def refund(order: str, cents: int) -> str:
        """Refund an order."""
        shop.bank.add(order)
        sent.set()
        await asyncio.Event().wait()

    async def disconnect_and_try_again():
        run = asyncio.create_task(shop.agent.ainvoke({"messages": ["Refund"]}, THREAD, context={"actor": ANN}))
        await sent.wait()
        run.cancel()
        await asyncio.gather(run, return_exceptions=True)
        return await shop.agent.ainvoke({"messages": ["Try again"]}, THREAD, context={"actor": ANN})

    shop.open_by(route, refunding(), refunding(), tools=[refund], gate=shop.gated(AUTOMATIC))
    assert "must be settled first" in told(asyncio.run(disconnect_and_try_again()))[-1].content
    assert eventually(lambda: shop.gate.runtime.inbox(OPS), 5)[0].kind == "resolution"
    assert len(shop.bank.entries) == 1


@pytest.mark.parametrize("route", ["middleware", "wrapped", "both"])
def test_return_direct_ends_the_agent_only_if_the_tool_ran(shop, route):
    shop.refund.return_direct = True
    first = shop.open_by(route, refunding(900), refunding()).request()
    (second,) = asked(shop.resume(approving(first, "request_changes", reason="Less.")))
    assert shop.resume(approving(second))["messages"][-1].content == "refunded 500" and shop.model.calls == 2


class Summary(BaseModel):
    refunded: bool


@pytest.mark.parametrize("action", ["approve", "reject"])
def test_structured_output_beside_a_call_holds_only_if_the_call_ran(shop, action):
    replies = [refunding(), tool_call("Summary", refunded=True)], tool_call("Summary", refunded=False)
    request = shop.open(*replies, response_format=ToolStrategy(Summary)).request()
    start = list(shop.agent.get_state_history(THREAD))[-2].config
    assert shop.resume(approving(request, action))["structured_response"] == Summary(refunded=action == "approve")
    if action == "approve":
        assert shop.resume(config=start)["structured_response"] == Summary(refunded=True)


@pytest.mark.parametrize("route", ROUTES)
def test_a_replay_by_anyone_from_any_checkpoint_gets_the_recorded_outcome(shop, route):
    def model(messages):
        return "Done." if messages[-1].type == "tool" else refunding()

    shop.open_by(route, *[model] * 30, gate=shop.gated(AUTOMATIC)).say()
    for checkpoint in list(shop.agent.get_state_history(THREAD)):
        out = shop.resume(by=Actor("olga"), config=checkpoint.config)
        assert [each.content for each in told(out)] == ["refunded 500"]
        assert told(out)[0].tool_call_id == out["messages"][1].tool_calls[0]["id"]
    assert shop.bank.entries == PAID


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("side_by_side", [False, True])
def test_an_equal_call_needs_a_person_who_is_told_so(shop, route, side_by_side):
    replies = [[refunding(), refunding()]] if side_by_side else [refunding(), refunding("500")]
    request = shop.open_by(route, *replies, gate=shop.gated(AUTOMATIC)).request()
    assert shop.bank.entries == PAID
    assert request["audience"]["roles"] == ["operator"] and "The same call" in request["warnings"][0]["message"]


THREE = Approval(role="finance", quorum=3, escalate=[Escalation(timedelta(days=2), "cfo")])


def voted_on(shop, route, *replies, **terms):
    """A Request, a day old, that Bo and Cy have approved."""
    clock = Clock()
    request = shop.open_by(route, refunding(), *replies, gate=shop.gated(Gate(THREE, **terms), clock=clock)).request()
    for voter in (BO, CY):
        shop.gate.runtime.approve(request["id"], by=voter)
    clock.advance(days=1)
    return request, clock


@pytest.mark.parametrize("route", ROUTES)
def test_the_same_call_after_a_new_message_keeps_the_clock_and_the_votes(each_shop, route):
    shop = each_shop
    old, clock = voted_on(shop, route, refunding())
    new = shop.request(text="Any news?")
    assert (new["approvers"], new["expires_at"], new["warnings"]) == (["bo", "cy"], old["expires_at"], [])
    assert [each.id for each in shop.gate.runtime.inbox(DAN)] == [new["id"]] != [old["id"]]
    clock.advance(days=1)
    shop.resume(approving(new), by=Actor("eve", {"cfo"}))
    assert shop.bank.entries == PAID and shop.gate.runtime.verify().ok


def test_the_senders_own_vote_is_not_kept(shop):
    voted_on(shop, "middleware", refunding())
    assert shop.request(text="Any news?", by=BO)["approvers"] == ["cy"]


@pytest.mark.parametrize("change", ["arguments", "lookup", "turn", "approved", "rejected since"])
def test_nothing_is_kept_unless_it_is_the_same_thing_in_that_turn(shop, change):
    paid = [1000]
    replies = {"arguments": [refunding(501)], "turn": ["Not yet.", refunding()]}.get(change, [refunding()] * 2)
    old, _ = voted_on(shop, "middleware", *replies, lookups={"paid": lambda: paid[0]})
    if change == "lookup":
        paid[0] = 900
    elif change == "turn":
        shop.say("Any news?")
    elif change == "approved":
        shop.gate.runtime.approve(old["id"], by=DAN)
    new = shop.request(text="Please")
    if change == "rejected since":
        (new,) = asked(shop.resume(approving(new, "reject"), by=DAN))
    assert new["approvers"] == [] and new["expires_at"] > old["expires_at"] and shop.bank.entries == []


def test_an_approved_call_that_nobody_resumes_is_overdue_and_then_blocked(shop):
    clock = Clock()
    request = shop.open(gate=shop.gated(clock=clock)).request()
    runtime = shop.gate.runtime
    runtime.approve(request["id"], by=BO)
    assert runtime.cases(overdue=True) == []
    clock.advance(hours=1)
    assert [each.id for each in runtime.cases(overdue=True)] == [request["case_id"]]
    clock.advance(days=7)
    runtime.tick()
    assert runtime.get(request["case_id"]).status == "blocked"
    assert "Nobody resumed the agent in time" in told(shop.resume(by=ANN))[0].content and shop.bank.entries == []


def test_a_thread_goes_on_after_the_gate_of_one_of_its_calls_is_removed(shop):
    saver = InMemorySaver()
    shop.open(checkpointer=saver).request()
    shop.refund.name = "other"
    shop.open("Done.", gate=shop.gated({"other": AUTOMATIC}), checkpointer=saver)
    assert "result is lost" in told(shop.say("Any news?"))[0].content


def test_an_agent_inside_a_graph_withdraws_the_call_of_an_earlier_input(shop):
    builder = StateGraph(MessagesState).add_node(
        "agent", shop.open(refunding(), refunding(9)).agent.copy({"checkpointer": None})
    )
    shop.agent = builder.add_edge(START, "agent").compile(InMemorySaver(), interrupt_before=["agent"])
    for text in ("Refund 5 euros", "No, 9 cents"):
        shop.say(text)
        shop.resume(by=ANN)
    assert [each.arguments["cents"] for each in shop.gate.runtime.inbox(BO)] == [9]
