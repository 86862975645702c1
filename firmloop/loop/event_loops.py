"""The event loop on which async tools run for sync callers and workers."""

import asyncio
import contextvars
import logging
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar, cast

T = TypeVar("T")
_ON_TOOL_LOOP = contextvars.ContextVar("firmloop_on_tool_loop", default=False)
_log = logging.getLogger("firmloop")


class ToolLoop:
    """One lasting loop, since async clients stay bound to the loop that first used them, until a tool blocks it."""

    def __init__(self) -> None:
        self._loops: list[asyncio.AbstractEventLoop] = []
        """The last is in use. The others go on serving the calls that began on them."""
        self._lock = threading.Lock()

    def run(self, function: Callable[[], Coroutine[Any, Any, T]], patience: float) -> T:
        """Call an async function. If the loop has not begun it after `patience` seconds, a new loop takes over."""
        if _ON_TOOL_LOOP.get():
            # An async tool made a sync call, so that loop is blocked until this returns.
            with ThreadPoolExecutor(1) as thread:
                return thread.submit(contextvars.copy_context().run, asyncio.run, function()).result()
        event_loop = self._other_than(None)
        while True:
            turn: Future[None] = Future()
            answer = asyncio.run_coroutine_threadsafe(_unless_withdrawn(turn, function), event_loop)
            if wait([turn], patience).done or not turn.cancel():
                return cast("T", answer.result())
            event_loop = self._other_than(event_loop)

    def _other_than(self, blocked: asyncio.AbstractEventLoop | None) -> asyncio.AbstractEventLoop:
        with self._lock:
            if not self._loops or self._loops[-1] is blocked:
                if blocked is not None:
                    _log.warning("An async tool blocks its event loop, so a new loop takes over. Make it a plain def.")
                self._loops.append(asyncio.new_event_loop())
                threading.Thread(target=_serve, args=[self._loops[-1]], name="firmloop-async", daemon=True).start()
            return self._loops[-1]

    def close(self) -> None:
        for event_loop in self._loops:
            if not event_loop.is_closed():
                event_loop.call_soon_threadsafe(event_loop.stop)


async def _unless_withdrawn(turn: Future[None], function: Callable[[], Coroutine[Any, Any, T]]) -> T | None:
    if not turn.set_running_or_notify_cancel():
        return None
    turn.set_result(None)
    _ON_TOOL_LOOP.set(True)
    return await function()


def _serve(event_loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: event_loop) as runner:
        while True:
            with suppress(SystemExit, KeyboardInterrupt):  # A tool's task raised it, and the tool gets it too.
                return runner.get_loop().run_forever()
