"""Waiting for a user's function. A step is a generator that yields its calls, so one body serves sync and async."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Awaitable, Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any, TypeVar, cast

from firmloop.ledger.forks import ForkAware
from firmloop.ledger.ledger import Ledger
from firmloop.loop.heartbeat import Heartbeat
from firmloop.tools.adapter import Bound
from firmloop.tools.errors import error_text
from firmloop.tools.usage import METER, Usage

T = TypeVar("T")
_ASYNC_THREAD = "firmloop-async"
_TOOL_THREADS = 32


@dataclass(frozen=True, slots=True)
class Reply:
    usage: Usage
    value: Any = None
    error: Exception | None = None
    still_running: bool = False
    """The call timed out, and could not be stopped."""

    @property
    def trouble(self) -> str:
        return error_text(self.error)


@dataclass(frozen=True, slots=True)
class Call:
    case_id: str
    tool: str
    function: Bound
    timeout: timedelta | None = None
    late: Callable[[Reply], None] | None = None
    """Takes the answer if it comes after the waiting has ended: a thread cannot be stopped."""
    unmade: Callable[[], None] | None = None
    """Told if the call was recorded and then never made."""


Work = Generator[Call, Reply, T]


class Caller(ForkAware):
    def __init__(self, ledger: Ledger, lease: timedelta, connections: int) -> None:
        self._database, self._heartbeat, self._connections = ledger.database, Heartbeat(ledger, lease), connections
        self.after_fork()
        self.watch_forks()

    def after_fork(self) -> None:
        # Apart, so that slow tools cannot keep answers from being recorded.
        self._ledger_threads = ThreadPoolExecutor(self._connections, "firmloop-ledger")
        self._tool_threads = ThreadPoolExecutor(_TOOL_THREADS, "firmloop-tool")
        self._event_loop: asyncio.AbstractEventLoop | None = None
        self._lock = threading.Lock()

    def close(self) -> None:
        self._heartbeat.close()
        self._tool_threads.shutdown(wait=False)
        self._ledger_threads.shutdown(wait=False)
        if self._event_loop is not None and not self._event_loop.is_closed():
            self._event_loop.call_soon_threadsafe(self._event_loop.stop)

    def drive(self, work: Work[T]) -> T:
        step = _resume(work, None)
        while isinstance(step, Call):
            step = _resume(work, self.call(step))
        return step

    async def adrive(self, work: Work[T]) -> T:
        step = await self._aresume(work, None)
        while isinstance(step, Call):
            step = await self._aresume(work, await self.acall(step))
        return step

    async def _aresume(self, work: Work[T], reply: Reply | None) -> Call | T:
        future: Future[Call | T] = self._submit(_resume, work, reply)
        waiting = asyncio.wrap_future(future)
        try:
            # An answer in hand is recorded even if the caller stops waiting.
            return await (waiting if reply is None else asyncio.shield(waiting))
        except asyncio.CancelledError:
            future.add_done_callback(_report_unmade)
            raise

    def in_thread(self, function: Callable[..., T], *arguments: Any) -> Awaitable[T]:
        return asyncio.wrap_future(self._submit(function, *arguments))

    def _submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        self._database.check_open()
        return self._ledger_threads.submit(contextvars.copy_context().run, function, *arguments)

    def call(self, call: Call) -> Reply:
        usage = Usage()
        with self._heartbeat.during(call.case_id):
            if inspect.iscoroutinefunction(call.function):
                return self._on_own_loop(_awaited(call.function, call, usage))
            if call.timeout is None:
                return self._called(call, usage)
            future = self._in_own_thread(call, usage)
            return future.result() if wait([future], call.timeout.total_seconds()).done else _give_up(call, future)

    async def acall(self, call: Call) -> Reply:
        usage = Usage()
        with self._heartbeat.during(call.case_id):
            if inspect.iscoroutinefunction(call.function):
                return await _awaited(call.function, call, usage)
            if call.timeout is None:
                future = self._tool_threads.submit(contextvars.copy_context().run, self._called, call, usage)
            else:
                future = self._in_own_thread(call, usage)
            try:
                seconds = call.timeout and call.timeout.total_seconds()
                done, _ = await asyncio.wait([asyncio.wrap_future(future)], timeout=seconds or None)
            except asyncio.CancelledError:
                if call.timeout is None:
                    self._keep_lease_until(future, call)
                _give_up(call, future)
                raise
            return future.result() if done else _give_up(call, future)

    def _keep_lease_until(self, future: Future[Reply], call: Call) -> None:
        """The caller has gone but the call goes on, so nobody else may take it for dead and settle it."""
        beating = ExitStack()
        beating.enter_context(self._heartbeat.during(call.case_id))
        future.add_done_callback(lambda _: beating.close())

    def _called(self, call: Call, usage: Usage) -> Reply:
        reply = called(call.function, usage)
        if inspect.isawaitable(reply.value):  # A plain function that wraps an async one.
            return self._on_own_loop(_awaited(lambda: reply.value, call, usage))
        return reply

    def _in_own_thread(self, call: Call, usage: Usage) -> Future[Reply]:
        future: Future[Reply] = Future()

        def run() -> None:
            try:
                future.set_result(self._called(call, usage))
            except BaseException as error:
                future.set_exception(error)

        # A daemon, so that a tool that never returns cannot keep the process alive.
        threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
        return future

    def _on_own_loop(self, coroutine: Any) -> Reply:
        if threading.current_thread().name == _ASYNC_THREAD:
            # An async tool made a sync call, so that loop is blocked until this returns.
            with ThreadPoolExecutor(1) as thread:
                return cast("Reply", thread.submit(contextvars.copy_context().run, asyncio.run, coroutine).result())
        # One lasting loop, because async clients stay bound to the loop that first used them.
        with self._lock:
            if self._event_loop is None:
                self._event_loop = asyncio.new_event_loop()
                threading.Thread(target=_serve, args=[self._event_loop], name=_ASYNC_THREAD, daemon=True).start()
        reply: Reply = asyncio.run_coroutine_threadsafe(coroutine, self._event_loop).result()
        return reply


def _serve(event_loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: event_loop) as runner:
        while True:
            with suppress(SystemExit, KeyboardInterrupt):  # A tool raised it, and its caller gets it too.
                return runner.get_loop().run_forever()


def _resume(work: Work[T], reply: Reply | None) -> Call | T:
    try:
        return next(work) if reply is None else work.send(reply)
    except StopIteration as stop:
        result: T = stop.value
        return result


def _report_unmade(resumed: Future[Any]) -> None:
    step = None if resumed.cancelled() or resumed.exception() else resumed.result()
    if isinstance(step, Call) and step.unmade is not None:
        threading.Thread(target=step.unmade, daemon=True).start()


def called(function: Bound, usage: Usage) -> Reply:
    token = METER.set(usage)
    try:
        return Reply(usage, function())
    except Exception as error:
        return Reply(usage, error=error)
    finally:
        METER.reset(token)


async def _awaited(function: Bound, call: Call, usage: Usage) -> Reply:
    token = METER.set(usage)
    try:
        async with asyncio.timeout(call.timeout.total_seconds() if call.timeout else None) as timer:
            return Reply(usage, await function())
    except Exception as error:
        return Reply(usage, error=_timed_out(call) if timer.expired() else error)
    except asyncio.CancelledError:
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        return Reply(usage, error=RuntimeError("a task that it awaited was cancelled"))
    finally:
        METER.reset(token)


def _timed_out(call: Call) -> TimeoutError:
    return TimeoutError(f"no answer within {call.timeout}")


def _give_up(call: Call, future: Future[Reply]) -> Reply:
    def deliver(late: Callable[[Reply], None], done: Future[Reply]) -> None:
        if done.exception() is None:
            threading.Thread(target=late, args=[done.result()], daemon=True).start()

    if call.late is not None:
        future.add_done_callback(partial(deliver, call.late))
    return Reply(Usage(), error=_timed_out(call))
