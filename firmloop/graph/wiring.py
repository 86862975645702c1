"""The loop, as nodes and edges."""

from typing import Any

from langgraph.graph import END, START, StateGraph

from firmloop.graph.entry import CaseGraph, Identify
from firmloop.graph.node import PAUSES, POLICY, Node
from firmloop.graph.state import Context, Input, Nothing, Output
from firmloop.loop.services import Services
from firmloop.nodes import chooser, execute, judging, reading

# Every node leads back to the policy node. The other edges save that visit where a step usually has one way to go.
NODES = [
    Node(POLICY, onward=["chooser", "lookup", "generate", "question", "execute", *PAUSES, END]),
    Node("chooser", chooser.choose),
    Node("lookup", reading.look_up),
    Node("generate", judging.judge, onward=["generate", "execute", "approval"]),
    Node("question", reading.question, onward=["interaction"]),
    Node("execute", execute.execute, onward=["generate", END]),
    *map(Node, PAUSES),
]


def build(services: Services, identify: Identify, checkpointer: Any = None, *, guarded: bool = False) -> CaseGraph:
    """A guarded graph shows a case only to those who may read it."""
    builder = StateGraph(Output, Context, input_schema=Input, output_schema=Output)
    for node in NODES:
        name = node.get_name()
        onward = node.onward if name == POLICY else (POLICY, *node.onward)
        builder.add_node(name, node, input_schema=Nothing, destinations=onward)
    builder.add_edge(START, POLICY)
    return CaseGraph.around(builder.compile(checkpointer, name="firmloop"), services, identify, guarded)
