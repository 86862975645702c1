"""The nodes and their edges, declared once for both drivers: `policy` leads to any other, and each leads back."""

from collections.abc import Callable
from typing import Any

from firmloop.cases.errors import StoreError
from firmloop.loop.calls import Calls
from firmloop.loop.run import Reloaded, Run
from firmloop.loop.stops import Stop
from firmloop.nodes.approval import approval
from firmloop.nodes.chooser import chooser
from firmloop.nodes.execute import execute
from firmloop.nodes.generate import generate
from firmloop.nodes.interaction import interaction
from firmloop.nodes.lookup import lookup
from firmloop.nodes.policy import STOPPING, Route, stop_for
from firmloop.nodes.question import question
from firmloop.nodes.validate import validate
from firmloop.nodes.wait import wait

POLICY = "policy"
TOOL_NODES: dict[str, Callable[[Run, Any], Calls[None]]] = {
    node.__name__: node for node in (chooser, lookup, generate, validate, question, execute)
}
"""Each carries out one Decision, by assembling a tool's verified inputs and calling it."""
PAUSE_NODES: dict[str, Callable[[Run], object]] = {node.__name__: node for node in (interaction, approval, wait)}
"""A run ends at one of these, which says what the case waits for."""


def run_tool_node(run: Run, route: Route) -> Calls[Stop | None]:
    """Run the node that `policy` has routed to. Gives why the case must stop, if it found that it must."""
    try:
        try:
            yield from TOOL_NODES[route.node](run, route.decision)
        except STOPPING as error:
            return stop_for(run, error)
    except Reloaded:
        pass  # The case has moved on, so `policy` decides again.
    except StoreError:
        run.report_store_error()
        raise
    return None
