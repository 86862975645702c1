"""The Loop's nodes and edges as a LangGraph graph."""

from typing import Any

from langgraph.graph import END, START, StateGraph

from firmloop.graph.entry import CaseGraph
from firmloop.graph.invocations import Host
from firmloop.graph.nodes import Node
from firmloop.graph.state import Context, Nothing, State
from firmloop.nodes.wiring import PAUSE_NODES, POLICY, TOOL_NODES


def build(host: Host, checkpointer: Any = None) -> CaseGraph:
    """Compile the graph."""
    builder = StateGraph(State, Context)
    builder.add_node(POLICY, Node(POLICY), input_schema=Nothing, destinations=(*TOOL_NODES, *PAUSE_NODES, END))
    for name in (*TOOL_NODES, *PAUSE_NODES):
        builder.add_node(name, Node(name), input_schema=Nothing, destinations=(POLICY,))
    builder.add_edge(START, POLICY)
    return CaseGraph.around(builder.compile(checkpointer, name="firmloop"), host)
