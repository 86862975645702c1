"""Waiting for a user's function. A step is a generator that yields its calls, so one body serves sync and async."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Awaitable, Callable, Generator
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar, cast

from firmloop.ledger.forks import ForkAware
from firmloop.ledger.ledger import Ledger
from firmloop.loop.heartbeat import Heartbeat, Watch
from firmloop.tools.adapter import Bound
from firmloop.tools.errors import error_text
from firmloop.tools.usage import METER, Usage

T = TypeVar("T")
DEFAULT_TIMEOUT = timedelta(minutes=10)
_ASYNC_THREAD = "firmloop-async"
_TIME_TO_CANCEL = timedelta(seconds=1)
"""How long past its limit an async function has to end, before it counts as still running."""


@dataclass(frozen=True, slots=True)
class Reply:
    usage: Usage
    value: Any = None
    error: BaseException | None = None
    still_running: bool = False
    """The call timed out, and could not be stopped."""

    @property
    def error_text(self) -> str:
        return error_text(self.error)


@dataclass(frozen=True, slots=True)
class Call:
    case_id: str
    """Whose lease to renew meanwhile. Empty for none."""
    tool: str
    function: Bound
    timeout: timedelta
    in_place: bool = False
    """Run it on a sync caller's own thread, to which its connections may be bound. That caller waits past the limit."""
    is_effect: bool = False
    on_late_reply: Callable[[Reply], None] | None = None
    """Takes an answer or a time-out that the step itself will not get: a thread cannot be stopped."""
    on_not_made: Callable[[], None] | None = None
    """Told if the call was recorded and then never made."""


Calls = Generator[Call, Reply, T]


class Caller(ForkAware):
    def __init__(self, ledger: Ledger, lease: timedelta, connections: int) -> None:
        self._database, self._heartbeat, self._connections = ledger.database, Heartbeat(ledger, lease), connections
        self.after_fork()
        self.watch_forks()

    def after_fork(self) -> None:
        # No tool runs in these, so slow tools cannot keep answers from being recorded.
        self._ledger_threads = ThreadPoolExecutor(self._connections, "firmloop-ledger")
        self._event_loop: asyncio.AbstractEventLoop | None = None
        self._lock = threading.Lock()

    def close(self) -> None:
        self._heartbeat.close()
        self._ledger_threads.shutdown(wait=False)
        if self._event_loop is not None and not self._event_loop.is_closed():
            self._event_loop.call_soon_threadsafe(self._event_loop.stop)

    def drive(self, calls: Calls[T]) -> T:
        step = _resume(calls, None)
        while isinstance(step, Call):
            step = _resume(calls, self.call(step))
        return step

    async def adrive(self, calls: Calls[T]) -> T:
        step = await self._aresume(calls, None)
        while isinstance(step, Call):
            step = await self._aresume(calls, await self.acall(step))
        return step

    async def _aresume(self, calls: Calls[T], reply: Reply | None) -> Call | T:
        future: Future[Call | T] = self._submit(_resume, calls, reply)
        waiting = asyncio.wrap_future(future)
        try:
            # An answer in hand is recorded even if the caller stops waiting.
            return await (waiting if reply is None else asyncio.shield(waiting))
        except asyncio.CancelledError:
            future.add_done_callback(_report_not_made)
            raise

    def in_thread(self, function: Callable[..., T], *arguments: Any) -> Awaitable[T]:
        return asyncio.wrap_future(self._submit(function, *arguments))

    def _submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        self._database.check_open()
        return self._ledger_threads.submit(contextvars.copy_context().run, function, *arguments)

    def call(self, call: Call) -> Reply:
        if call.in_place:
            watch = self._watch(call, lambda: _pass_on(call, _timed_out(call, still_running=True)))
            try:
                return self._called(call)
            finally:
                self._heartbeat.end(watch)
        reply, watch = self._start(call)
        try:
            if not wait([reply], watch.seconds).done:
                self._heartbeat.time_out(watch)
            return reply.result()
        except KeyboardInterrupt:
            _pass_on_when_done(call, reply)
            raise

    async def acall(self, call: Call) -> Reply:
        if inspect.iscoroutinefunction(call.function):
            watch = self._watch(call, lambda: _pass_on(call, _timed_out(call, still_running=True)))
            try:
                return await _awaited(call.function, call, Usage())
            except asyncio.CancelledError:
                # It was cut off, so nobody need wait for its lease to end. An effect's outcome is unknown at once.
                _pass_on(call, Reply(Usage(), error=RuntimeError("its caller was cancelled while it ran")))
                raise
            finally:
                self._heartbeat.end(watch)
        reply, watch = self._start(call)
        waiting = asyncio.wrap_future(reply)
        try:
            if not (await asyncio.wait([waiting], timeout=watch.seconds))[0]:
                await self.in_thread(self._heartbeat.time_out, watch)
            return await asyncio.shield(waiting)
        except asyncio.CancelledError:
            _pass_on_when_done(call, reply)  # The call goes on and keeps its lease, so nobody takes it for dead.
            raise

    def _watch(self, call: Call, on_timeout: Callable[[], None]) -> Watch:
        timeout = call.timeout + _TIME_TO_CANCEL if inspect.iscoroutinefunction(call.function) else call.timeout
        return self._heartbeat.watch(call.case_id, timeout, on_timeout, is_effect=call.is_effect)

    def _start(self, call: Call) -> tuple[Future[Reply], Watch]:
        """Make the call on a new thread, so that it never queues. The future gets its answer or its time-out."""
        reply: Future[Reply] = Future()

        def on_timeout() -> None:
            with suppress(InvalidStateError):
                reply.set_result(_timed_out(call, still_running=True))

        def run() -> None:
            try:
                answer = self._called(call)
            except BaseException as error:
                with suppress(InvalidStateError):
                    reply.set_exception(error)
                return
            finally:
                self._heartbeat.end(watch)
            try:
                reply.set_result(answer)
            except InvalidStateError:
                _pass_on(call, answer)

        watch = self._watch(call, on_timeout)
        in_background(contextvars.copy_context().run, run)
        return reply, watch

    def _called(self, call: Call) -> Reply:
        usage = Usage()
        if inspect.iscoroutinefunction(call.function):
            return self._on_own_loop(_awaited(call.function, call, usage))
        reply = called(call.function, usage)
        if inspect.isawaitable(reply.value):  # A plain function that wraps an async one.
            return self._on_own_loop(_awaited(lambda: reply.value, call, usage))
        return reply

    def _on_own_loop(self, coroutine: Any) -> Reply:
        if _ON_OWN_LOOP.get():
            # An async tool made a sync call, so that loop is blocked until this returns.
            with ThreadPoolExecutor(1) as thread:
                return cast("Reply", thread.submit(contextvars.copy_context().run, asyncio.run, coroutine).result())
        # One lasting loop, because async clients stay bound to the loop that first used them.
        with self._lock:
            if self._event_loop is None:
                self._event_loop = asyncio.new_event_loop()
                threading.Thread(target=_serve, args=[self._event_loop], name=_ASYNC_THREAD, daemon=True).start()
        return asyncio.run_coroutine_threadsafe(_marked(coroutine), self._event_loop).result()


_ON_OWN_LOOP = contextvars.ContextVar("firmloop_on_own_loop", default=False)


async def _marked(coroutine: Awaitable[Reply]) -> Reply:
    _ON_OWN_LOOP.set(True)
    return await coroutine


def in_background(function: Callable[..., object], *arguments: Any) -> None:
    # A daemon, so that a tool that never returns cannot keep the process alive.
    threading.Thread(target=function, args=arguments, daemon=True).start()


def _serve(event_loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: event_loop) as runner:
        while True:
            with suppress(SystemExit, KeyboardInterrupt):  # A tool's task raised it, and the tool gets it too.
                return runner.get_loop().run_forever()


def _resume(calls: Calls[T], reply: Reply | None) -> Call | T:
    try:
        return next(calls) if reply is None else calls.send(reply)
    except StopIteration as stop:
        result: T = stop.value
        return result


def _report_not_made(resumed: Future[Any]) -> None:
    step = None if resumed.cancelled() or resumed.exception() else resumed.result()
    if isinstance(step, Call) and step.on_not_made is not None:
        in_background(step.on_not_made)


def called(function: Bound, usage: Usage) -> Reply:
    """Call a plain function. What it raises is its answer, even `SystemExit`, which must not end a server."""
    token = METER.set(usage)
    try:
        return Reply(usage, function(), usage.unfinished)
    except (Exception, SystemExit, asyncio.CancelledError, BaseExceptionGroup) as error:
        return Reply(usage, error=error)
    finally:
        METER.reset(token)


async def _awaited(function: Bound, call: Call, usage: Usage) -> Reply:
    token = METER.set(usage)
    try:
        async with asyncio.timeout(call.timeout.total_seconds()) as timer:
            return Reply(usage, await function(), usage.unfinished)
    except (Exception, SystemExit, BaseExceptionGroup) as error:
        return Reply(usage, error=_timed_out(call).error if timer.expired() else error)
    except asyncio.CancelledError:
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        return Reply(usage, error=RuntimeError("a task that it awaited was cancelled"))
    finally:
        METER.reset(token)


def _timed_out(call: Call, *, still_running: bool = False) -> Reply:
    return Reply(Usage(), error=TimeoutError(f"no answer within {call.timeout}"), still_running=still_running)


def _pass_on(call: Call, reply: Reply) -> None:
    if call.on_late_reply is not None:
        in_background(call.on_late_reply, reply)


def _pass_on_when_done(call: Call, reply: Future[Reply]) -> None:
    reply.add_done_callback(lambda done: None if done.exception() else _pass_on(call, done.result()))
