"""Reading a call's config and options as LangGraph will."""

from collections.abc import Mapping
from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config

CHECKPOINTER = "__pregel_checkpointer"
"""The key under which a server passes its own."""


def merged_configurable(*configs: Mapping[str, Any] | None) -> dict[str, Any]:
    """Merge that of `with_config`, that of the call and, if they name no thread, that of the caller."""
    merged: dict[str, Any] = {}
    for each in filter(None, configs):
        merged |= each.get("configurable") or {}
        merged |= {"thread_id": each["thread_id"]} if "thread_id" in each else {}
    inherited = {} if "thread_id" in merged else (var_child_runnable_config.get() or {}).get("configurable", {})
    return inherited | merged


def is_from_server(configurable: Mapping[str, Any]) -> bool:
    return any(configurable.get(name) is not None for name in ("assistant_id", "graph_id", "langgraph_auth_user"))


def run_id(config: RunnableConfig) -> Any:
    return config["configurable"].get("run_id") or (config.get("metadata") or {}).get("run_id")
