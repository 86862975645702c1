"""LangChain and MCP tools as lookups and effects."""

import asyncio
import sys
import uuid
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
from langchain_core.messages import ToolMessage
from langchain_core.tools import StructuredTool, ToolException, tool
from langchain_mcp_adapters.sessions import create_session
from langchain_mcp_adapters.tools import load_mcp_tools
from langgraph.prebuilt import ToolRuntime
from langgraph.types import Command
from pydantic import BaseModel, Field, model_validator

from firmloop import Domain, DomainError, Retry, Runtime
from firmloop.middleware import Gate
from firmloop.testing import tool_call
from tests.middleware.shop import ANN, BO, FINANCE, THREAD, Log, approving, asked, told

REFUND = {"order": "7", "cents": 500, "options": {}}


@pytest.fixture(scope="module")
def mcp_session(tmp_path_factory):
    """One server for the module. Its tools work only on the event loop of `run`."""
    bank = Log(tmp_path_factory.mktemp("mcp") / "bank")
    arguments = [str(Path(__file__).with_name("mcp_server.py")), str(bank.path)]
    connection = {"transport": "stdio", "command": sys.executable, "args": arguments}

    async def serve(ready, done):
        async with create_session(connection) as session:
            await session.initialize()
            ready.set_result({each.name: each for each in await load_mcp_tools(session)})
            await done.wait()

    with asyncio.Runner() as runner:
        loop, done = runner.get_loop(), asyncio.Event()
        serving = loop.create_task(serve(ready := loop.create_future(), done))
        tools = loop.run_until_complete(asyncio.wait_for(ready, 60))
        yield SimpleNamespace(run=runner.run, bank=bank, **tools)
        done.set()
        loop.run_until_complete(serving)


@pytest.fixture
def mcp(mcp_session):
    mcp_session.bank.path.unlink(missing_ok=True)
    return mcp_session


def paying(effect, **lookups):
    domain = Domain("refunds", goal="receipt")
    for name, lookup in lookups.items():
        domain.lookup(name, arguments=lambda task: {"order": task["order"]}, retry=Retry(2, timedelta(0)))(lookup)
    made = (lambda task, paid, note: task) if lookups else lambda task: task
    domain.effect("receipt", approval=FINANCE, arguments=made)(effect)
    return domain


def carried_out(shop, domain, task, run=asyncio.run):
    """The case when it first pauses, and after any approval."""

    async def go():
        async with Runtime(domain, store=shop.store) as rt:
            case = await rt.astart(task, by=ANN)
            return case, await rt.aapprove(case.pending.id, by=BO) if case.pending else case

    return run(go())


def over_mcp(shop, mcp, task):
    return carried_out(shop, paying(mcp.refund, paid=mcp.get_order, note=mcp.get_note), task, mcp.run)


def test_mcp_tools_are_lookups_and_effects(each_shop, mcp):
    paused, done = over_mcp(each_shop, mcp, REFUND)
    assert paused.pending.arguments == REFUND
    values = {name: done.results[name].value for name in ("paid", "note", "receipt")}
    assert values == {"paid": {"paid": 1000}, "note": "A note on 7", "receipt": "refunded 500"}
    assert mcp.bank.entries == [("7", 500, "EUR")]


@pytest.mark.parametrize(
    ("change", "said"),
    [({"cents": 0}, "refund.cents"), ({"options": {"notify": "no"}}, "options.notify"), ({"dry_run": True}, "dry_run")],
)
def test_arguments_that_break_a_json_schema_are_never_offered(shop, mcp, change, said):
    case, _ = over_mcp(shop, mcp, REFUND | change)
    assert case.status == "blocked" and said in case.reason and mcp.bank.entries == []


def test_an_mcp_error_fails_a_lookup(shop, mcp):
    case, _ = over_mcp(shop, mcp, REFUND | {"order": "8"})
    assert case.status == "failed" and "paid" not in case.results


def test_an_mcp_error_leaves_an_effect_in_doubt(shop, mcp):
    _, case = over_mcp(shop, mcp, REFUND | {"cents": 13})
    assert case.pending.kind == "resolution" and "jammed" in case.pending.problems[0].message
    assert "receipt" not in case.results and len(mcp.bank.entries) == 1


@pytest.mark.parametrize(("cents", "status", "said"), [(500, "success", "refunded 500"), (13, "error", "unknown")])
def test_an_agents_mcp_tool_is_gated(shop, mcp, cents, status, said):
    gate = shop.gated(Gate(FINANCE, lookups={"paid": mcp.get_order}))
    agent = shop.open(tool_call("refund", **REFUND | {"cents": cents}), tools=[mcp.refund], gate=gate).agent
    (request,) = asked(mcp.run(agent.ainvoke({"messages": ["Refund"]}, THREAD, context={"actor": ANN})))
    assert request["arguments"] == REFUND | {"cents": cents}
    (message,) = told(mcp.run(agent.ainvoke(Command(resume=approving(request)), THREAD, context={"actor": BO})))
    assert message.status == status and said in message.text and len(mcp.bank.entries) == 1


def refuse():
    raise ToolException("declined")


@pytest.mark.parametrize("body", [refuse, lambda: ToolMessage("declined", tool_call_id="x", status="error")])
def test_a_handled_tool_error_is_not_a_value(shop, body):
    _, case = carried_out(
        shop, paying(StructuredTool.from_function(body, None, "pay", "Pay.", handle_tool_error=True)), {}
    )
    assert case.pending.kind == "resolution" and "declined" in case.pending.problems[0].message


class Transfer(BaseModel):
    source: str
    target: str
    reference: uuid.UUID = Field(default_factory=uuid.uuid4)

    @model_validator(mode="after")
    def apart(self):
        assert self.source != self.target, "the accounts are the same"
        return self


@tool(args_schema=Transfer)
def transfer(source, target, reference):
    """Transfer."""
    return {"reference": reference.int}


def test_a_tools_own_validators_run_before_the_snapshot(shop):
    task = {"source": "a", "target": "b", "reference": str(uuid.UUID(int=1))}
    assert carried_out(shop, paying(transfer), task)[1].results["receipt"].value == {"reference": 1}
    assert "the accounts are the same" in carried_out(shop, paying(transfer), task | {"target": "a"})[0].reason


def test_a_default_that_is_new_each_time_must_be_given(shop):
    assert "did not give reference" in carried_out(shop, paying(transfer), {"source": "a", "target": "b"})[0].reason


def described(properties):
    return StructuredTool(name="pay", args_schema={"type": "object", "properties": properties}, func=lambda **it: it)


def test_json_schema_defaults_are_never_filled_in(shop):
    line = {"type": "object", "properties": {"count": {"default": 1}}}
    lines = {"anyOf": [{"type": "null"}, {"type": "array", "items": line}]}
    paused, done = carried_out(
        shop, paying(described({"lines": lines, "memo": {"type": "string", "default": None}})), {"lines": [{}]}
    )
    assert paused.pending.arguments == done.results["receipt"].value == {"lines": [{}]}


def test_a_reference_to_a_definition_that_was_dropped_rules_nothing_out(shop):
    _, done = carried_out(shop, paying(described({"to": {"$ref": "#/components/schemas/Lost"}})), {"to": "x"})
    assert done.results["receipt"].value == {"to": "x"}


def test_a_schema_is_never_completed_from_outside(shop, tmp_path):
    (other := tmp_path / "other.json").write_text("{}")
    case, _ = carried_out(shop, paying(described({"to": {"$ref": other.as_uri()}})), {"to": "x"})
    assert case.status == "blocked" and "not part of it" in case.reason


def test_a_tool_that_needs_an_agent_is_refused(shop):
    @tool
    def pay(runtime: ToolRuntime):
        """Pay."""

    with pytest.raises(DomainError, match="runtime from an agent"):
        Runtime(paying(pay), store=shop.store)
