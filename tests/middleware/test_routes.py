"""A gated tool is gated on every route to it."""

import asyncio
import uuid
from typing import TypedDict

import pytest
from deepagents import create_deep_agent
from langchain.agents import create_agent
from langchain.agents.middleware import after_model
from langchain_core.tools import StructuredTool, Tool, ToolException, tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from langgraph.graph import START, StateGraph
from langgraph.prebuilt import ToolNode, ToolRuntime
from langgraph.types import Command, RetryPolicy, Send, interrupt

from firmloop import Approval, DomainError, StaleRequest
from firmloop.middleware import Gate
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
    refunding,
    then_done,
    told,
)

PAID = [("7", 500, "EUR")]
DELEGATE = tool_call("task", description="Refund order 7", subagent_type="general-purpose")


@tool
def search(text: str) -> str:
    """Search."""
    return "found"


@pytest.mark.parametrize("route", ROUTES)
def test_a_call_waits_for_its_approval_and_runs_once(shop, route):
    request = shop.open_by(route).request()
    paused = shop.agent.get_state(THREAD).config
    assert asked(shop.resume(approving(request), by=ANN))[0]["refused"].startswith("NotAuthorized")
    assert shop.bank.entries == []
    assert [each.content for each in told(shop.resume(approving(request)))] == ["refunded 500"]
    with pytest.raises(StaleRequest, match="has ended"):
        shop.resume(approving(request, "reject"), by=CY)
    assert [each.content for each in told(shop.resume(config=paused))] == ["refunded 500"]
    assert shop.bank.entries == PAID


@pytest.mark.parametrize("route", ROUTES)
def test_async_calls_side_by_side_are_each_carried_through(shop, route):
    @tool
    async def refund(order: str, cents: int) -> str:
        """Refund an order."""
        await asyncio.sleep(0.05)
        shop.bank.add(cents)
        return "refunded"

    def run(given, by):
        return asyncio.run(shop.agent.ainvoke(given, THREAD, context={"actor": by}))

    shop.open_by(route, [refunding(1), refunding(2)], tools=[refund])
    out = run({"messages": ["Refund"]}, ANN)
    for done in (1, 2):
        pause = out["__interrupt__"][0]
        out = run(Command(resume={pause.id: approving(pause.value)}), BO)
        assert len(shop.bank.entries) == done
    assert [each.content for each in told(out)] == ["refunded"] * 2


def test_a_thread_may_have_a_uuid_for_its_id(shop):
    config = {"configurable": {"thread_id": uuid.uuid4()}}
    request = shop.open_by("tool_node").request(config=config)
    shop.resume(approving(request), config=config)
    assert shop.bank.entries == PAID


def test_wrap_leaves_tools_as_they_are_and_shows_the_model_the_same(shop):
    @tool
    def close(account: str, runtime: ToolRuntime) -> str:
        """Close an account."""

    def plain(order: str) -> str:
        """A plain function."""

    described = StructuredTool(name="described", description="D.", args_schema={"type": "object"}, func=dict)
    tools = [shop.refund, close, described, Tool("simple", str, "S."), plain]
    gate = shop.gated(dict.fromkeys(("refund", "close", "described", "simple", "plain"), Gate(FINANCE, reads=[])))
    *wrapped, same, built_in = gate.wrap([*tools, search, {"type": "web_search"}])
    assert same is search and built_in == {"type": "web_search"} and gate.wrap(wrapped) == wrapped
    before = [convert_to_openai_tool(each) for each in (*tools[:-1], tool(plain))]
    del before[3]["function"]["parameters"]["properties"]["__arg1"]["title"]
    assert list(map(convert_to_openai_tool, wrapped)) == before
    assert shop.refund.invoke({"order": "7", "cents": 500}) == "refunded 500"


def test_a_misspelt_gate_is_found_when_wrapping(shop):
    with pytest.raises(DomainError, match="Did you mean refund"):
        shop.gated({"refnud": FINANCE}).wrap([shop.refund, search])


def test_a_wrapped_tool_never_runs_outside_a_thread(shop):
    (refund,) = shop.gated(Approval.automatic("It is small.")).wrap([shop.refund])
    for call in (refund.invoke, refund.run, refund.model_copy(deep=True).invoke, lambda given: refund.func(**given)):
        with pytest.raises(DomainError):
            call({"order": "7", "cents": 500})
    assert shop.bank.entries == []


class State(TypedDict, total=False):
    said: str


def one_node(node, **options):
    return StateGraph(State).add_node("node", node, **options).add_edge(START, "node").compile(InMemorySaver())


@pytest.mark.parametrize("action", ["approve", "reject"])
def test_code_that_calls_a_wrapped_tool_gets_its_value_or_an_error(shop, action):
    (refund,) = shop.gated().wrap([shop.refund])
    shop.agent = one_node(lambda state: {"said": refund.invoke({"order": "7", "cents": 500})})
    answer = approving(shop.request(), action)
    if action == "approve":
        assert shop.resume(answer) == {"said": "refunded 500"}
    else:
        with pytest.raises(ToolException, match="rejected"):
            shop.resume(answer)


@pytest.mark.parametrize("reruns_for", ["interrupt", "retry"])
@pytest.mark.parametrize("changes", [False, True])
def test_a_node_that_runs_again_does_not_pay_again(shop, reruns_for, changes):
    (refund,), runs = shop.gated(Approval.automatic("It is small.")).wrap([shop.refund]), []

    def node(state):
        runs.append(None)
        refund.invoke({"order": "6", "cents": 500})
        said = refund.invoke({"order": "7", "cents": len(runs) if changes else 1})
        if reruns_for == "interrupt":
            interrupt("Go on?")
        elif len(runs) == 1:
            raise ConnectionError
        return {"said": said}

    shop.agent = one_node(node, retry_policy=RetryPolicy(initial_interval=0, jitter=False))
    out = shop.say()
    out = shop.resume(True) if reruns_for == "interrupt" else out
    assert shop.bank.entries == [("6", 500, "EUR"), ("7", 1, "EUR")]
    if changes:
        (request,) = shop.gate.runtime.inbox(OPS)
        assert ["other arguments" in each.message for each in request.warnings] == [True]
    else:
        assert out == {"said": "refunded 1"}


def test_the_functional_api_is_gated(shop):
    (refund,) = shop.gated().wrap([shop.refund])

    @task
    def call(cents):
        return refund.invoke(refunding(cents, id="x")).content

    @entrypoint(checkpointer=InMemorySaver())
    def agent(given):
        return {"said": [call(cents).result() for cents in (1, 2)]}

    shop.agent = agent
    (second,) = asked(shop.resume(approving(shop.request())))
    assert second["requester"] == "ann"
    assert shop.resume(approving(second)) == {"said": ["refunded 1", "refunded 2"]}


def test_an_answer_to_the_gate_is_not_handed_to_the_next_interrupt(shop):
    (refund,) = shop.gated().wrap([shop.refund])
    shop.agent = one_node(lambda state: {"said": [refund.invoke({"order": "7", "cents": 500}), interrupt("Sure?")]})
    assert asked(shop.resume(approving(shop.request()))) == ["Sure?"]
    assert shop.resume("yes") == {"said": ["refunded 500", "yes"]}


def test_calls_that_are_sent_with_no_message_have_a_case_each(shop):
    builder = StateGraph(State).add_node("tools", ToolNode(shop.gated().wrap([shop.refund])))
    builder.add_conditional_edges(START, lambda state: [Send("tools", [refunding(n, id="x")]) for n in (1, 2)])
    shop.agent = builder.compile(InMemorySaver())
    shop.resume([approving(each) for each in asked(shop.say())])
    assert sorted(shop.bank.entries) == [("7", 1, "EUR"), ("7", 2, "EUR")]


@pytest.mark.parametrize("with_middleware", [False, True])
def test_a_deep_agents_subagent_is_gated(shop, with_middleware):
    gate, model = shop.gated(), then_done(DELEGATE, refunding(), refunding(9), "Refunded.")
    middleware = [gate] if with_middleware else []
    tools = gate.wrap([shop.refund])
    shop.agent = create_deep_agent(model=model, tools=tools, middleware=middleware, checkpointer=InMemorySaver())
    (second,) = asked(shop.resume(approving(shop.request())))
    assert second["requester"] == "ann" and shop.bank.entries == PAID
    assert shop.resume(approving(second, "reject"))["messages"][-1].text == "Done."


@pytest.mark.parametrize("way", ["subagent", "tool", "no config", "middleware"])
def test_the_middleware_alone_refuses_a_gated_tool_that_is_reached_another_way(shop, way, caplog):
    arguments, gate = {"order": "7", "cents": 999_999}, shop.gated()

    @tool
    def helper() -> str:
        """Help."""
        return shop.refund.run(arguments) if way == "no config" else shop.refund.invoke(arguments)

    @after_model
    def eager(state, runtime):
        shop.refund.invoke(arguments)

    if way == "subagent":
        model = then_done(DELEGATE, refunding(999_999))
        shop.agent = create_deep_agent(
            model=model, tools=[shop.refund], middleware=[gate], checkpointer=InMemorySaver()
        )
    else:
        shop.open(tool_call("helper"), tools=[shop.refund, helper], gate=gate, after=[eager] * (way == "middleware"))
    with pytest.raises(DomainError, match=r"gate\.wrap"):
        shop.say()
    assert shop.bank.entries == [] and "callback" not in caplog.text


def test_a_graph_around_the_agent_may_still_use_the_tool_itself(shop):
    agent = create_agent(then_done(), [shop.refund], middleware=[shop.gated()])

    def ask(state):
        agent.invoke({"messages": ["Hello"]})

    def pay(state):
        shop.refund.invoke({"order": "7", "cents": 500})

    shop.agent = StateGraph(State).add_sequence([ask, pay]).add_edge(START, "ask").compile(InMemorySaver())
    shop.say()
    assert shop.bank.entries == PAID
