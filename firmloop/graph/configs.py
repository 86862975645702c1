"""Reading a call's config and options as LangGraph will."""

from collections.abc import Mapping
from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config

CHECKPOINTER = "__pregel_checkpointer"
"""The key under which a server passes its own."""
_DURABILITY = "__pregel_durability"
_MODES_WITH_CHECKPOINTS = ("checkpoints", "debug")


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


def names_durability(configurable: Mapping[str, Any], options: Mapping[str, Any]) -> bool:
    given = options.get("durability"), options.get("checkpoint_during"), configurable.get(_DURABILITY)
    return any(each is not None for each in given)


def is_debugging(configurable: Mapping[str, Any], options: Mapping[str, Any]) -> bool:
    """Whether the call sets a breakpoint, starts from a checkpoint that it names, or streams checkpoints."""
    modes = options.get("stream_mode") or ()
    return bool(
        options.get("interrupt_before")
        or options.get("interrupt_after")
        or configurable.get("checkpoint_id")
        or any(each in _MODES_WITH_CHECKPOINTS for each in ([modes] if isinstance(modes, str) else modes))
    )
