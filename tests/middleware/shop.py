"""An agent with a refund tool, whose bank keeps its own log in a file."""

import json
from pathlib import Path

from langchain.agents import create_agent
from langchain_core.messages import ToolMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from firmloop import Actor, Approval, FirmloopMiddleware
from firmloop.testing import ScriptedModel, tool_call

ANN, BO, CY = Actor("ann"), Actor("bo", {"finance"}), Actor("cy", {"finance"})
OPS = Actor("op", {"operator"})
FINANCE = Approval(role="finance")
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
