"""An agent with a refund tool, whose bank keeps its own log in a file."""

import json
from pathlib import Path

from langchain.agents import create_agent
from langchain_core.messages import ToolMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, Send

from firmloop import Actor, Approval, FirmloopMiddleware
from firmloop.middleware import GatedState
from firmloop.testing import ScriptedModel, tool_call

ANN, BO, CY = Actor("ann"), Actor("bo", {"finance"}), Actor("cy", {"finance"})
OPS = Actor("op", {"operator"})
FINANCE = Approval(role="finance")
ROUTES = ["middleware", "wrapped", "both", "tool_node", "send", "begin_turn"]
THREAD = {"configurable": {"thread_id": "t"}}


class Log:
    def __init__(self, path):
        self.path = Path(path)

    def add(self, *entry):
        with self.path.open("a") as file:
            file.write(json.dumps(entry) + "\n")

    @property
    def entries(self):
        return [tuple(json.loads(line)) for line in self.path.read_text().splitlines()] if self.path.exists() else []


def refund_tool(bank, after=lambda: None):
    @tool
    def refund(order: str, cents: int, currency: str = "EUR") -> str:
        """Refund an order."""
        bank.add(order, cents, currency)
        after()
        return f"refunded {cents}"

    return refund


def refunding(cents=500, order="7", id=None):
    return {**tool_call("refund", order=order, cents=cents), "id": id}


def then_done(*replies):
    return ScriptedModel(*replies, "Done.", repeat=True)


def approving(request, action="approve", **particulars):
    return {"request": request["id"], "action": action, **particulars}


def asked(out):
    return [each.value for each in out.get("__interrupt__", ())]


def told(out):
    return [each for each in out["messages"] if isinstance(each, ToolMessage)]


def own_graph(model, tools, *, first=None, state=MessagesState, send=False, **options):
    """An agent built by hand. With `send`, each call is a task of its own."""

    def route(state):
        calls = state["messages"][-1].tool_calls
        return END if not calls else [Send("tools", [call]) for call in calls] if send else "tools"

    builder = StateGraph(state)
    builder.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    builder.add_node("tools", ToolNode(tools))
    if first:
        builder.add_node("first", first).add_edge("first", "model")
    builder.add_edge(START, "first" if first else "model").add_edge("tools", "model")
    builder.add_conditional_edges("model", route)
    return builder.compile(**{"checkpointer": InMemorySaver(), **options})


class Shop:
    def __init__(self, store, folder):
        self.store, self.bank, self.opened = store, Log(folder / "bank"), []
        self.refund = refund_tool(self.bank)

    def gated(self, gates=FINANCE, **options):
        self.gate = FirmloopMiddleware(
            gates if isinstance(gates, dict) else {"refund": gates}, store=self.store, **options
        )
        self.opened.append(self.gate)
        return self.gate

    def open(self, *replies, gate=None, tools=None, before=(), after=(), checkpointer=None, **options):
        self.model = then_done(*replies or [refunding()])
        self.agent = create_agent(
            self.model,
            tools or [self.refund],
            middleware=[*before, gate or self.gated(), *after],
            checkpointer=checkpointer or InMemorySaver(),
            **options,
        )
        return self

    def open_by(self, route, *replies, gate=None, tools=None):
        """Put the gate in by one of the `ROUTES`."""
        gate, tools = gate or self.gated(), tools or [self.refund]
        if route == "middleware":
            return self.open(*replies, gate=gate, tools=tools)
        self.model, tools = then_done(*replies or [refunding()]), gate.wrap(tools)
        if route in ("wrapped", "both"):
            middleware = [gate] if route == "both" else []
            self.agent = create_agent(self.model, tools, middleware=middleware, checkpointer=InMemorySaver())
        elif route == "begin_turn":
            self.agent = own_graph(self.model, tools, first=gate.begin_turn, state=GatedState)
        else:
            self.agent = own_graph(self.model, tools, send=route == "send")
        return self

    def say(self, text="Refund order 7", by=ANN, config=THREAD, **context):
        return self.agent.invoke({"messages": [text]}, config, context={"actor": by, **context})

    def request(self, **options):
        (request,) = asked(self.say(**options))
        return request

    def resume(self, answer=None, by=BO, config=THREAD, **context):
        """With several calls waiting, LangGraph wants a list's answers keyed by the ids of interrupts."""
        if isinstance(answer, list):
            answer = dict(zip([each.id for each in self.agent.get_state(config).interrupts], answer, strict=False))
        given = None if answer is None else Command(resume=answer)
        return self.agent.invoke(given, config, context={"actor": by, **context})

    def kinds(self, request):
        return [event.kind for event in self.gate.runtime.events(request["case_id"])]
