"""A reviewed change to the SQLite database that FIRMLOOP_DATAFIX_DB names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from firmloop.domains.datafix.values import Diff, Receipt, Statement, Task

if TYPE_CHECKING:
    from firmloop.domains.datafix.domain import datafix
else:
    # The process of each dry run imports this package, and must not wait for the engine.
    def __getattr__(name: str) -> Any:
        if name != "datafix":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return import_module(f"{__name__}.domain").datafix


__all__ = ["Diff", "Receipt", "Statement", "Task", "datafix"]
