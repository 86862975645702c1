"""A reviewed change to the SQLite database that FIRMLOOP_DATAFIX_DB names."""

from firmloop.domains.datafix.domain import datafix
from firmloop.domains.datafix.values import Diff, Receipt, Statement, Task

__all__ = ["Diff", "Receipt", "Statement", "Task", "datafix"]
