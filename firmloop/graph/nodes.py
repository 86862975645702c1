"""The Loop's nodes as LangGraph runs them. A client can enter any of them, at any time, several at once."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.runtime import Runtime
from langgraph.types import Command, interrupt

from firmloop.cases.commands import act_schema
from firmloop.cases.errors import DomainError
from firmloop.graph.display import Display
from firmloop.loop.calls import Calls
from firmloop.loop.run import Reloaded, Run
from firmloop.loop.stops import Stop
from firmloop.nodes.policy import END, Route, policy, resting_node
from firmloop.nodes.wiring import PAUSE_NODES, POLICY, run_tool_node

GRAPH_RUN = "__firmloop_run"
"""The key in a config. No checkpointer saves one that starts with two underscores."""


@dataclass(frozen=True, slots=True)
class _Pause:
    shown: Any


class GraphRun:
    """Where one run stands in the graph."""

    def __init__(self, run: Run) -> None:
        self.run, self.display = run, Display(run)
        self.is_open = False
        """There is a case, and the caller may work on it."""
        self.is_state_current = False
        """The thread shows the case as it is, so a run that starts at a pause may stay there."""
        self.has_paused = False
        self.commits_each_step = True
        """Else any answer but an effect's is committed when the plain loop would, or when the run stops."""
        self._route: Route | None = None
        self._stop: Stop | None = None
        self._next_node: str | None = None
        """None until the first node has run, and empty while one is running."""
        self._is_stopped = False
        self._lock = threading.Lock()

    @property
    def has_begun(self) -> bool:
        return self._next_node is not None

    def stop_between_nodes(self) -> bool:
        """Let no further node begin. False if one has begun and not finished: that one commits when it does."""
        with self._lock:
            self._is_stopped = True
            return self._next_node != ""

    def visit(self, node: str) -> Calls[Command[Any] | _Pause]:
        with self._lock:
            if self._is_stopped or self._next_node not in (None, node):
                return Command()  # A client started several nodes, and another has the run.
            is_first, self._next_node = self._next_node is None, ""
        if node == POLICY:
            self._route, self._stop = (yield from self._ask_policy()), None
            self.has_paused = self._route.node == END
            return self._go(self._route.node, partial(self.display.after_policy, self._route))
        if is_first and not (yield from self._is_own_decision(node)):
            return self._go(POLICY, self.display.where_it_stands)
        if node in PAUSE_NODES:
            self.has_paused = True
            return _Pause(self.display.at_pause(node))
        assert self._route is not None
        self.run.last_call = None
        self._stop = yield from run_tool_node(self.run, self._route)
        # A Runtime that is being closed waits for an effect only until its node returns.
        if self.commits_each_step or node == "execute":
            self._commit_answers()
        return self._go(POLICY, self.display.after_tool)

    def _commit_answers(self) -> None:
        """The run may end here, and a person's or a tool's answer must not end with it."""
        try:
            self.run.commit_held()
        except Reloaded:
            self._stop = None

    def _ask_policy(self) -> Calls[Route]:
        return (yield from policy(self.run, self._stop)) if self.is_open else Route()

    def _is_own_decision(self, node: str) -> Calls[bool]:
        """A run starts at another node than `policy` after a breakpoint, a resume, a fork or a jump."""
        if node in PAUSE_NODES and not (self.is_state_current and resting_node(self.run.case) == node):
            return False
        seq, self._route = self.run.case.seq, (yield from self._ask_policy())
        return self._route.node == node and (node not in PAUSE_NODES or self.run.case.seq == seq)

    def _go(self, node: str, show: Callable[[], dict[str, Any]]) -> Command[Any]:
        try:
            update = show()
        except BaseException:
            self._commit_answers()
            raise
        with self._lock:
            self._next_node, is_stopped = node, self._is_stopped
        if is_stopped:
            self._commit_answers()
        return Command(goto=node, update=update)


class Node(Runnable[Any, Command[Any]]):
    def __init__(self, name: str) -> None:
        self.name = name

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Command[Any]:
        with _entered(config or {}) as graph_run:
            step = graph_run.run.services.caller.drive(graph_run.visit(self.get_name()))
        return _command_or_interrupt(step)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Command[Any]:
        with _entered(config or {}) as graph_run:
            step = await graph_run.run.services.caller.adrive(graph_run.visit(self.get_name()))
        return _command_or_interrupt(step)


def _command_or_interrupt(step: Command[Any] | _Pause) -> Command[Any]:
    # An answer comes with a new run, so `interrupt` returns only a value that someone stored, which is ignored.
    while isinstance(step, _Pause):
        interrupt(step.shown, response_schema=act_schema())
    return step


@contextmanager
def _entered(config: RunnableConfig) -> Iterator[GraphRun]:
    """Tools keep callbacks and streaming, but a graph that one invokes has its own limit and checkpointer."""
    if GRAPH_RUN not in config["configurable"]:
        raise DomainError("Run rt.graph itself. For another checkpointer, use rt.graph.copy({'checkpointer': ...}).")
    for_tools = config.copy()
    for_tools.pop("recursion_limit", None)
    for_tools["configurable"] = {
        name: value
        for name, value in config["configurable"].items()
        if isinstance(value, Runtime) or not name.startswith(("__", "checkpoint_id", "checkpoint_map"))
    }
    token = var_child_runnable_config.set(for_tools)
    try:
        yield config["configurable"][GRAPH_RUN]
    finally:
        var_child_runnable_config.reset(token)
