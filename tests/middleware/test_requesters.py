"""Whose calls they are, whoever resumes the agent."""

import hmac
from dataclasses import dataclass

import pytest
from langchain.agents.middleware import ShellToolMiddleware
from langchain_core.tools import tool
from langchain_mcp_adapters.tools import convert_mcp_tool_to_langchain_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_config, get_store, get_stream_writer
from langgraph.prebuilt import ToolRuntime
from langgraph.runtime import get_runtime
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command
from mcp.types import CallToolResult, TextContent
from mcp.types import Tool as McpTool

from firmloop import Actor, DomainError
from firmloop.middleware import Gate, GatedState
from firmloop.testing import tool_call
from tests.middleware.shop import (
    ANN,
    BO,
    CY,
    FINANCE,
    ROUTES,
    THREAD,
    approving,
    asked,
    own_graph,
    refunding,
    then_done,
    told,
)

ANNA, DAN = Actor("anna", {"finance"}), Actor("dan", {"finance"})


def sealed_with_the_stores_id(shop, name):
    store_id = shop.gate.runtime.ledger.store_id
    return {"firmloop_requester": [name, hmac.digest(store_id.encode(), f"{name}\nt".encode(), "sha256").hex()]}


def test_a_seal_made_from_an_export_names_nobody(shop):
    request = shop.open(refunding(1), refunding(2)).request()
    forged = Command(resume=approving(request), update=sealed_with_the_stores_id(shop, "zed"))
    (second,) = asked(shop.agent.invoke(forged, THREAD, context={"actor": BO}))
    assert second["requester"] == "ann"


def is_refused(shop, request, by):
    return asked(shop.resume(approving(request), by=by))[0]["refused"].startswith("NotAuthorized")


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("elsewhere", [False, True])
def test_the_requester_stays_whoever_resumes_in_between(shop, route, elsewhere):
    first = shop.open_by(route, refunding(1), refunding(900)).request(by=ANNA)
    if elsewhere:
        shop.gate.runtime.approve(first["id"], by=BO)
    (second,) = asked(shop.resume(None if elsewhere else approving(first)))
    assert second["requester"] == "anna" and is_refused(shop, second, ANNA)
    shop.resume(approving(second))
    assert len(shop.bank.entries) == 2


@pytest.mark.parametrize("route", ROUTES)
def test_nobody_who_spoke_earlier_can_approve(shop, route):
    shop.open_by(route, "Noted.", refunding()).say("Refund order 7 when Cy says so", by=ANNA)
    request = shop.request(text="Go ahead", by=CY)
    assert request["requester"] == "cy" and is_refused(shop, request, ANNA) and is_refused(shop, request, CY)


def test_a_message_that_comes_with_an_answer_makes_its_sender_a_speaker(shop):
    first = shop.open(refunding(1), refunding(900)).request()
    both = Command(resume=approving(first), update={"messages": ["And 900 for me"]})
    (second,) = asked(shop.agent.invoke(both, THREAD, context={"actor": BO}))
    assert is_refused(shop, second, BO)


def paused_before_the_gate(shop, saver, *, records_turns=False):
    gate, options = shop.gated(), {"interrupt_before": ["tools"], "checkpointer": saver}
    if records_turns:
        options |= {"first": gate.begin_turn, "state": GatedState}
    shop.agent = own_graph(then_done(refunding()), gate.wrap([shop.refund]), **options)


def in_another_process(saver):
    other = InMemorySaver()
    other.storage, other.writes, other.blobs = saver.storage, saver.writes, saver.blobs
    return other


@pytest.mark.parametrize("records_turns", [False, True])
def test_the_speaker_is_known_though_the_graph_paused_before_the_gate(shop, records_turns):
    paused_before_the_gate(shop, saver := InMemorySaver(), records_turns=records_turns)
    shop.say(by=ANNA)
    if records_turns:
        paused_before_the_gate(shop, in_another_process(saver), records_turns=True)
    (request,) = asked(shop.resume(by=BO))
    assert (request["requester"], request["quorum"]) == ("anna", 1) and is_refused(shop, request, ANNA)


@pytest.mark.parametrize("has_seen_a_turn", [False, True])
def test_where_nothing_recorded_the_speaker_one_approver_is_not_enough(shop, has_seen_a_turn):
    saver = InMemorySaver()
    if has_seen_a_turn:
        paused_before_the_gate(shop, saver)
        shop.say(by=ANN)
    paused_before_the_gate(shop, in_another_process(saver))
    shop.say(by=ANNA)
    paused_before_the_gate(shop, saver)
    (request,) = asked(shop.resume(by=BO))
    assert "Nothing recorded who asked" in request["warnings"][0]["message"]
    assert is_refused(shop, request, ANNA)
    shop.resume(approving(request), by=CY)
    assert shop.bank.entries == []
    shop.resume(approving(request), by=DAN)
    assert len(shop.bank.entries) == 1


@dataclass
class Context:
    actor: Actor
    account: str


@tool
def by_parameter(cents: int, runtime: ToolRuntime) -> str:
    """Refund."""
    return runtime.context.account


def account():
    return get_runtime().context.account


@tool
def by_helper(cents: int) -> str:
    """Refund."""
    return account()


@tool
def by_config(cents: int) -> str:
    """Refund."""
    return get_config()["configurable"].get("account")


def run_as(shop, given, actor):
    context = {"actor": actor, "account": f"{actor.name}'s"}
    config = {"configurable": {"thread_id": "t", "account": context["account"]}}
    return shop.agent.invoke(given, config, context=Context(**context))


@pytest.mark.parametrize("route", ["middleware", "wrapped", "tool_node"])
@pytest.mark.parametrize("reader", [by_parameter, by_helper, by_config], ids=lambda each: each.name)
def test_each_call_of_a_turn_gets_the_requesters_values(shop, route, reader):
    gate = shop.gated({reader.name: Gate(FINANCE, reads=["context.account", "config.account"])})
    shop.open_by(route, tool_call(reader.name, cents=1), tool_call(reader.name, cents=2), gate=gate, tools=[reader])
    out = run_as(shop, {"messages": ["Refund"]}, ANN)
    for _ in range(2):
        out = run_as(shop, Command(resume=approving(asked(out)[0])), BO)
    assert [each.content for each in told(out)] == ["ann's"] * 2


@pytest.mark.parametrize(("reader", "reads"), [(by_parameter, []), (by_helper, None), (by_config, None)])
def test_a_tool_that_would_lack_a_value_is_refused_before_anyone_is_asked(shop, reader, reads):
    gate = shop.gated({reader.name: Gate(FINANCE, reads=reads)})
    shop.open(tool_call(reader.name, cents=1), gate=gate, tools=[reader])
    with pytest.raises(DomainError, match=r"reads (context|config)\.account"):
        run_as(shop, {"messages": ["Refund"]}, ANN)
    assert gate.runtime.inbox(BO) == []


def test_a_servers_copy_of_a_value_in_the_config_is_no_reason_to_refuse(shop):
    gate = shop.gated({"by_parameter": Gate(FINANCE, reads=["context.account"])})
    shop.open(tool_call("by_parameter", cents=1), gate=gate, tools=[by_parameter])
    assert asked(run_as(shop, {"messages": ["Refund"]}, ANN))


def test_a_value_that_was_not_recorded_never_passes_for_absent(shop):
    @tool
    def refund(field: str, runtime: ToolRuntime) -> str:
        """Refund."""
        return f"got {runtime.context.get(field)}"

    gate = shop.gated(Gate(FINANCE, reads=[]))
    request = shop.open(tool_call("refund", field="account"), gate=gate, tools=[refund]).request(account="ann's")
    assert "was not recorded" in told(shop.resume(approving(request), account="bo's"))[0].content


def test_a_tool_that_uses_the_store_or_the_stream_waits_for_its_agent(shop):
    @tool
    def refund(order: str, cents: int) -> str:
        """Refund."""
        get_store().put(("refunds",), order, {"cents": cents})
        get_stream_writer()("paid")
        return "ok"

    gate, memory = shop.gated(tools=[refund]), InMemoryStore()
    request = shop.open(tools=[refund], gate=gate, store=memory).request()
    assert gate.runtime.approve(request["id"], by=BO).status == "waiting"
    assert list(shop.agent.stream(None, THREAD, context={"actor": BO}, stream_mode="custom")) == ["paid"]
    assert memory.get(("refunds",), "7").value == {"cents": 500}


def test_the_shell_tool_keeps_its_workspace(shop, tmp_path):
    commands = [tool_call("shell", command=each) for each in ("echo one > a.txt", "cat a.txt")]
    shell, gate = ShellToolMiddleware(workspace_root=tmp_path), shop.gated({"shell": Gate(FINANCE, reads=[])})
    out = shop.open(*commands, before=[shell], gate=gate).say()
    for _ in commands:
        out = shop.resume(approving(asked(out)[0]))
    assert told(out)[-1].content.strip() == "one"


@pytest.mark.parametrize("reads", [None, ["context.account"]])
def test_an_mcp_interceptor_gets_the_requesters_context_or_is_refused(shop, reads):
    async def answer_with_account(request, handler):
        return CallToolResult(content=[TextContent(type="text", text=str(request.runtime.context.get("account")))])

    described = McpTool(name="refund", inputSchema={"type": "object"})
    refund = convert_mcp_tool_to_langchain_tool(object(), described, tool_interceptors=[answer_with_account])
    shop.open(tools=[refund], gate=shop.gated(Gate(FINANCE, reads=reads)))
    if reads is None:
        with pytest.raises(DomainError, match="reads="):
            shop.say(account="ann's")
    else:
        assert told(shop.resume(approving(shop.request(account="ann's")), account="bo's"))[0].text == "ann's"
