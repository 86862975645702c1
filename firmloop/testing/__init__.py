"""Tools for testing a domain. Each is loaded on first use, since pytest imports this package in every run."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from firmloop.testing.clock import Clock
from firmloop.testing.stores import throwaway_store

if TYPE_CHECKING:
    from firmloop.testing.model import ScriptedModel, ScriptExhausted, tool_call

__all__ = ["Clock", "ScriptExhausted", "ScriptedModel", "throwaway_store", "tool_call"]

_LAZY = {
    **dict.fromkeys(("ScriptedModel", "ScriptExhausted", "tool_call"), "model"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
