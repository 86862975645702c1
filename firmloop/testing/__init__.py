"""Tools for testing a domain. Each is loaded on first use, since pytest imports this package in every run."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from firmloop.testing.clock import Clock
from firmloop.testing.stores import throwaway_store

if TYPE_CHECKING:
    from firmloop.testing.crashes import crash_everywhere
    from firmloop.testing.exploring import explore
    from firmloop.testing.model import ScriptedModel, ScriptExhausted, tool_call
    from firmloop.testing.reports import Finding, Report

__all__ = [
    "Clock",
    "Finding",
    "Report",
    "ScriptExhausted",
    "ScriptedModel",
    "crash_everywhere",
    "explore",
    "throwaway_store",
    "tool_call",
]

_LAZY = {
    **dict.fromkeys(("ScriptedModel", "ScriptExhausted", "tool_call"), "model"),
    **dict.fromkeys(("Finding", "Report"), "reports"),
    "crash_everywhere": "crashes",
    "explore": "exploring",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
