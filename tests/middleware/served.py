"""What the test servers serve: a deep agent that refunds through MCP, a graph with a Domain, and a chat agent."""

import os
import sys
from pathlib import Path
from typing import Any, TypedDict

from deepagents import create_deep_agent
from langchain.agents import create_agent
from langchain_core.tools import tool
from langchain_mcp_adapters.client import MultiServerMCPClient
from langgraph.graph import START, StateGraph
from langgraph.prebuilt import ToolRuntime

from firmloop import Approval, FirmloopMiddleware
from firmloop.server import expose
from firmloop.testing import ScriptedModel, tool_call
from tests.server.served import refunds

BANK = [str(Path(__file__).with_name("mcp_server.py")), os.environ["MCP_LOG"]]

gate = FirmloopMiddleware({"refund": Approval(role="finance")})
confirming = FirmloopMiddleware({"tip": Approval()}, name="chat")
server = expose(*gate.domains, *confirming.domains, refunds)
auth, app = server.auth, server.app


@tool
async def remember(text: str, runtime: ToolRuntime) -> str:
    """Keep a note for the user."""
    user = runtime.server_info.user.identity
    await runtime.store.aput(("users", user, "notes"), text, {"desk": (runtime.context or {}).get("desk")})
    return "noted"


def lead(messages):
    last = messages[-1]
    if last.type == "human":
        return tool_call("task", description=last.text, subagent_type="clerk")
    return tool_call("remember", text=last.text) if last.text != "noted" else "All done."


def clerk(messages):
    last = messages[-1]
    return tool_call("refund", order=last.text, cents=500, options={}) if last.type == "human" else last.text


_built = []


async def agent():
    if not _built:
        client = MultiServerMCPClient({"bank": {"transport": "stdio", "command": sys.executable, "args": BANK}})
        subagent = {"name": "clerk", "description": "Refunds.", "system_prompt": "Refund the order."}
        subagent |= {"tools": gate.wrap(await client.get_tools()), "model": ScriptedModel(clerk, repeat=True)}
        model = ScriptedModel(lead, repeat=True)
        _built.append(create_deep_agent(model=model, tools=[remember], subagents=[subagent], middleware=[gate]))
    return _built[0]


class Order(TypedDict, total=False):
    order: str
    refund: dict[str, Any]


pay = server.runtime.node(
    refunds, task=lambda state: {"note": "broken"}, case_id=lambda state: state["order"], into="refund"
)
orders = StateGraph(Order).add_node("pay", pay).add_edge(START, "pay").compile()


def customer(messages):
    last = messages[-1]
    return tool_call("tip", cents=int(last.text)) if last.type == "human" else last.text


@tool
def tip(cents: int) -> str:
    """Tip the courier."""
    return f"tipped {cents}"


chat = create_agent(ScriptedModel(customer, repeat=True), [tip], middleware=[confirming])
