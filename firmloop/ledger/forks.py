"""Surviving `fork`, as under a server that loads the application before it starts its workers.

A child has none of its parent's threads, and must not use or even close its parent's connections.
"""

import os
from weakref import WeakSet


class ForkAware:
    def watch_forks(self) -> None:
        _WATCHING.add(self)

    def before_fork(self) -> None:
        """Runs in the parent."""

    def after_fork(self) -> None:
        """Runs in the child."""


_WATCHING = WeakSet[ForkAware]()


def _before() -> None:
    for each in list(_WATCHING):
        each.before_fork()


def _after() -> None:
    for each in list(_WATCHING):
        each.after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before, after_in_child=_after)
