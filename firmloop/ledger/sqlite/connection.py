"""Connections to SQLite files, none of which may be open across a fork.

SQLite keeps each file's locks in the memory of its process. A child that inherits an open connection believes that it
holds locks which it does not, and its commits can be lost, even those on a new connection.
"""

import os
import sqlite3
from pathlib import Path
from weakref import WeakSet

from firmloop.cases.errors import StoreError

LOCK_SECONDS = 5.0
"""How long one attempt waits for the write lock."""


class Connection(sqlite3.Connection):
    path: Path
    abandoned = False
    """An effect that ran out of time still has it. It closes when that effect lets go of it."""
    reconfigured = False
    """An effect may have changed its settings, so it is not lent again."""

    def close(self) -> None:
        super().close()
        _OPEN.discard(self)


_OPEN = WeakSet[Connection]()
_INHERITED: list[Connection] = []
"""Those that were open at a fork, kept so that no finaliser closes them."""

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _INHERITED.extend(_OPEN))


def open_connection(path: Path) -> Connection:
    if any(each.path == path for each in _INHERITED):
        raise StoreError(
            f"The store sqlite:///{path} was in use when this process was forked, so SQLite cannot use it safely here. "
            "Fork outside transactional effects and long reads, or start the process with spawn."
        )
    connection = sqlite3.connect(
        path, timeout=LOCK_SECONDS, isolation_level=None, check_same_thread=False, factory=Connection
    )
    connection.path = path
    _OPEN.add(connection)
    return connection
