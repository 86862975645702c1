"""A graph with no gate behaves as it does without Firmloop."""

import subprocess
import sys
from typing import TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from tests.middleware.shop import approving


class State(TypedDict, total=False):
    answer: object


def ask(state):
    return {"answer": interrupt("?")}


@pytest.mark.parametrize("is_real", [False, True])
def test_a_graph_beside_a_gate_gets_its_own_answers(shop, is_real):
    request = shop.open().request()
    answer = approving(request if is_real else {"id": "call-center:42"})
    graph = StateGraph(State).add_node(ask).add_edge(START, "ask").compile(InMemorySaver())
    config = {"configurable": {"thread_id": "another"}}
    graph.invoke({}, config)
    for _ in range(2):
        assert graph.invoke(Command(resume=answer), config) == {"answer": answer}
    assert shop.bank.entries == []


def test_importing_the_middleware_registers_no_callback():
    code = (
        "import firmloop.middleware; from langchain_core.callbacks import CallbackManager\n"
        "assert CallbackManager.configure().handlers == []"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
