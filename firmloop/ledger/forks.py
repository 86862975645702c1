"""Surviving `fork`, as under a server that loads the application before it starts its workers.

A child has none of its parent's threads, and must not use or even close its parent's connections.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakSet

from firmloop.ledger.savepoints import in_effect

FORK_WAIT_SECONDS = 10.0


class ForkAware:
    def watch_forks(self) -> None:
        _WATCHING.add(self)

    def before_fork(self) -> None:
        """Runs in the parent."""

    def after_fork(self) -> None:
        """Runs in the child."""


class _ForkGate:
    """Makes a fork wait until no other thread uses a SQLite connection, and makes new users wait for the fork."""

    def __init__(self) -> None:
        self.after_fork_in_child()

    def after_fork_in_child(self) -> None:
        self._changed, self._forks = threading.Condition(), 0
        self._users: dict[object, int] = {}

    @contextmanager
    def entered(self) -> Iterator[None]:
        token, thread = object(), threading.get_ident()
        with self._changed:
            # The fork is waiting for whoever has a connection already, so they may take a second.
            while self._forks and thread not in self._users.values() and not in_effect():
                self._changed.wait()
            self._users[token] = thread
        try:
            yield
        finally:
            with self._changed:
                self._users.pop(token, None)
                if self._forks:
                    self._changed.notify_all()

    def before_fork(self) -> None:
        with self._changed:
            self._forks += 1
            if not in_effect():
                self._changed.wait_for(lambda: {*self._users.values()} <= {threading.get_ident()}, FORK_WAIT_SECONDS)

    def after_fork_in_parent(self) -> None:
        with self._changed:
            self._forks -= 1
            self._changed.notify_all()


FORK_GATE = _ForkGate()
_WATCHING = WeakSet[ForkAware]()


def _before() -> None:
    FORK_GATE.before_fork()
    for each in list(_WATCHING):
        each.before_fork()


def _after() -> None:
    FORK_GATE.after_fork_in_child()
    for each in list(_WATCHING):
        each.after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before, after_in_parent=FORK_GATE.after_fork_in_parent, after_in_child=_after)
