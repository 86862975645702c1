"""Fixtures that pytest finds wherever Firmloop is installed. None is automatic, and each name has the prefix."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import pytest

import firmloop
from firmloop import testing

if TYPE_CHECKING:
    from firmloop import Domain, Runtime
    from firmloop.testing import Clock, ScriptedModel


@pytest.fixture
def firmloop_clock() -> "Clock":
    """A clock that moves only when the test calls `advance`."""
    return testing.Clock()


@pytest.fixture
def firmloop_store() -> Iterator[str]:
    """The URL of an empty SQLite store. Override this fixture to test on PostgreSQL."""
    with testing.throwaway_store() as url:
        yield url


@pytest.fixture
def firmloop_model() -> "type[ScriptedModel]":
    """Makes a scripted chat model from its replies."""
    return testing.ScriptedModel


@pytest.fixture
def firmloop_runtime(
    firmloop_store: str, firmloop_clock: "Clock", monkeypatch: pytest.MonkeyPatch
) -> Iterator[Callable[..., "Runtime"]]:
    """Makes a Runtime on the test's store and clock, and closes it. A second one is a second worker, or a restart."""
    monkeypatch.delenv("FIRMLOOP_MODEL", raising=False)  # A test that passes no model must not pay for a real one.
    with ExitStack() as runtimes:

        def make(*domains: "Domain", **options: Any) -> "Runtime":
            options = {"store": firmloop_store, "clock": firmloop_clock, **options}
            return runtimes.enter_context(firmloop.Runtime(*domains, **options))

        yield make
