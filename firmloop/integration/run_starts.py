"""The call of a graph that is starting, before LangGraph has made its `Runtime`."""

import inspect
import traceback
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import set_config_context
from langgraph.pregel import Pregel
from langgraph.runtime import Runtime, ServerInfo
from pydantic import BaseModel

from firmloop.cases.people import Actor

_MAX_FRAMES = 12


@dataclass(frozen=True, slots=True)
class RunStart:
    graph: Pregel[Any, Any, Any, Any]
    config: RunnableConfig
    context: Any

    def caller(self, identify: Callable[[Runtime[Any]], Actor]) -> Actor:
        """Ask `identify`, with the context and the server's user that the graph's steps will have."""
        context, schema, given = self.context, self.graph.context_schema, self.config.get("configurable", {})
        if isinstance(context, dict) and schema and (is_dataclass(schema) or issubclass(schema, BaseModel)):
            context = schema(**context)
        assistant, graph, user = map(given.get, ("assistant_id", "graph_id", "langgraph_auth_user"))
        is_served = any(each is not None for each in (assistant, graph, user))
        server = ServerInfo(str(assistant or ""), str(graph or ""), user) if is_served else None
        with set_config_context(self.config) as variables:
            return variables.run(identify, Runtime(context=context, server_info=server))


def starting_run() -> RunStart | None:
    """LangGraph tells a callback neither the graph nor the context, so they are read from the call of `stream`."""
    frames = traceback.walk_stack(inspect.currentframe())
    for _, (frame, _line) in zip(range(_MAX_FRAMES), frames, strict=False):
        if frame.f_code in (Pregel.stream.__code__, Pregel.astream.__code__):
            return RunStart(*(frame.f_locals[name] for name in ("self", "config", "context")))
    return None
