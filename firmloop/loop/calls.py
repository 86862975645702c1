"""Waiting for a user's function. A step is a generator that yields its calls, so one body serves sync and async."""

import asyncio
import contextvars
import inspect
import threading
import time
from collections.abc import Awaitable, Callable, Generator
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any, TypeVar

from firmloop.cases.errors import NotPerformed
from firmloop.ledger.forks import ForkAware
from firmloop.ledger.ledger import Ledger
from firmloop.loop.closing import Closer
from firmloop.loop.event_loops import ToolLoop
from firmloop.loop.heartbeat import Heartbeat, Watch
from firmloop.tools.adapter import Bound
from firmloop.tools.errors import USER_ERRORS, error_text
from firmloop.tools.usage import METER, Usage

T = TypeVar("T")
DEFAULT_TIMEOUT = timedelta(minutes=10)
_TIME_TO_CANCEL = timedelta(seconds=1)
"""How long past its limit an async function has to end, before it counts as still running."""
_MOST_SECONDS_AFTER_GATE = 2
_MOST_SECONDS_FOR_A_TURN = 60


@dataclass(frozen=True, slots=True)
class Reply:
    usage: Usage
    value: Any = None
    error: BaseException | None = None
    still_running: bool = False
    """The call timed out, and could not be stopped."""
    abandoned: bool = False
    """The call was cancelled, or will be. A thread or request that it began may go on, and nothing tells its end."""
    queued: bool = False
    """The effect was not begun, because its gate was too long ago by the time that its turn came."""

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
    made_at: float = field(default_factory=time.monotonic)

    @property
    def follows_gate(self) -> bool:
        """Only an effect's first send does, and only that has to say if it was not made."""
        return self.on_not_made is not None


Calls = Generator[Call, Reply, T]


class Caller(ForkAware):
    def __init__(self, ledger: Ledger, lease: timedelta, connections: int) -> None:
        self._database, self._heartbeat, self._connections = ledger.database, Heartbeat(ledger, lease), connections
        self.after_fork()
        self.watch_forks()

    def after_fork(self) -> None:
        # No tool runs in these, so slow tools cannot keep answers from being recorded.
        self._ledger_threads = ThreadPoolExecutor(self._connections, "firmloop-ledger")
        self._tool_loop, self._closer = ToolLoop(), Closer()

    def close(self, then: Callable[[], None] = lambda: None) -> None:
        """Stop, and call `then`. While an effect runs, both are put off until its answer is recorded."""

        def stop() -> None:
            self._heartbeat.close()
            self._ledger_threads.shutdown(wait=False)
            self._tool_loop.close()
            then()

        self._closer.close(stop)

    def drive(self, calls: Calls[T]) -> T:
        with ExitStack() as holds:
            step = _resume(calls, None)
            while isinstance(step, Call):
                holds.callback(self._keep_open(step))
                step = _resume(calls, self.call(step))
        return step

    async def adrive(self, calls: Calls[T]) -> T:
        with ExitStack() as holds:
            step = await self._aresume(calls, None)
            while isinstance(step, Call):
                holds.callback(self._keep_open(step))
                step = await self._aresume(calls, await self.acall(step))
        return step

    def _keep_open(self, call: Call) -> Callable[..., None]:
        """Put off closing for an effect, until the function that this returns is called."""
        if not call.is_effect:
            return lambda *_: None
        (closer := self._closer).hold()
        return lambda *_: closer.release()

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
            watch = self._watch(call, lambda timed_out: self._pass_on(call, timed_out))
            try:
                return self._called(call, watch)
            finally:
                self._heartbeat.end(watch)
        reply, watch, ended = self._start(call)
        try:
            if not wait([reply], watch.seconds).done:
                self._heartbeat.time_out(watch)
            return reply.result()
        except KeyboardInterrupt:
            self._pass_on_when_done(call, reply)
            raise
        finally:
            if watch.timed_out or not reply.done():
                ended.add_done_callback(self._keep_open(call))

    async def acall(self, call: Call) -> Reply:
        if inspect.iscoroutinefunction(call.function):
            watch = self._watch(call, lambda timed_out: self._pass_on(call, timed_out))
            try:
                return _too_late(call, watch) or await _awaited(call.function, call, Usage())
            except asyncio.CancelledError:
                # It was cut off, so nobody need wait for its lease to end. An effect's outcome is unknown at once.
                error = RuntimeError("its caller was cancelled while it ran")
                self._pass_on(call, Reply(Usage(), error=error, abandoned=True))
                raise
            finally:
                self._heartbeat.end(watch)
        reply, watch, ended = self._start(call)
        waiting = asyncio.wrap_future(reply)
        try:
            if not (await asyncio.wait([waiting], timeout=watch.seconds))[0]:
                await self.in_thread(self._heartbeat.time_out, watch)
            return await asyncio.shield(waiting)
        except asyncio.CancelledError:
            self._pass_on_when_done(call, reply)  # The call goes on and keeps its lease, so nobody takes it for dead.
            raise
        finally:
            if watch.timed_out or not reply.done():
                ended.add_done_callback(self._keep_open(call))

    def _watch(self, call: Call, on_timeout: Callable[[Reply], None]) -> Watch:
        def report(watch: Watch) -> None:
            on_timeout(replace(_timed_out(call), still_running=True, abandoned=watch.is_async))

        is_async = inspect.iscoroutinefunction(call.function)
        timeout = call.timeout + _TIME_TO_CANCEL if is_async else call.timeout
        watch = self._heartbeat.watch(call.case_id, timeout, report, is_effect=call.is_effect)
        watch.is_async = is_async
        return watch

    def _start(self, call: Call) -> tuple[Future[Reply], Watch, Future[None]]:
        """Make the call on a new thread, so that it never queues.

        The first future gets its answer or its time-out. The second is done when the thread ends.
        """
        reply, ended = Future[Reply](), Future[None]()

        def on_timeout(timed_out: Reply) -> None:
            with suppress(InvalidStateError):
                reply.set_result(timed_out)

        def answer() -> Reply:
            try:
                return self._called(call, watch)
            finally:
                self._heartbeat.end(watch)

        def run() -> None:
            try:
                reply.set_result(given := answer())
            except InvalidStateError:
                self._pass_on(call, given)
            except BaseException as error:
                with suppress(InvalidStateError):
                    reply.set_exception(error)
            finally:
                ended.set_result(None)

        watch = self._watch(call, on_timeout)
        in_background(contextvars.copy_context().run, run)
        return reply, watch, ended

    def _called(self, call: Call, watch: Watch) -> Reply:
        usage = Usage()

        async def begin() -> Reply:
            return _too_late(call, watch) or await _awaited(call.function, call, usage)

        async def go_on() -> Reply:
            if watch.timed_out and inspect.iscoroutine(reply.value):
                reply.value.close()
                return _timed_out(call)
            return await _awaited(lambda: reply.value, call, usage)

        if watch.is_async:
            return self._tool_loop.run(begin, _patience(call))
        reply = called(call.function, usage)
        watch.is_async = inspect.isawaitable(reply.value)  # A plain function that wraps an async one.
        return self._tool_loop.run(go_on, _patience(call)) if watch.is_async else reply

    def _pass_on(self, call: Call, reply: Reply) -> None:
        def deliver(take: Callable[[Reply], None], release: Callable[[], None]) -> None:
            try:
                take(reply)
            finally:
                release()

        if call.on_late_reply is not None:
            in_background(deliver, call.on_late_reply, self._keep_open(call))

    def _pass_on_when_done(self, call: Call, reply: Future[Reply]) -> None:
        reply.add_done_callback(lambda done: None if done.exception() else self._pass_on(call, done.result()))


def _patience(call: Call) -> float:
    """Return how many seconds an async call may wait for a busy event loop."""
    return min((call.timeout + _TIME_TO_CANCEL).total_seconds() / 2, _MOST_SECONDS_FOR_A_TURN)


def in_background(function: Callable[..., object], *arguments: Any) -> None:
    # A daemon, so that a tool that never returns cannot keep the process alive.
    threading.Thread(target=function, args=arguments, daemon=True).start()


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
    except USER_ERRORS as error:
        return Reply(usage, error=error)
    finally:
        METER.reset(token)


async def _awaited(function: Bound, call: Call, usage: Usage) -> Reply:
    token = METER.set(usage)
    try:
        async with asyncio.timeout(call.timeout.total_seconds()) as timer:
            return Reply(usage, await function(), usage.unfinished)
    except asyncio.CancelledError:
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        return Reply(usage, error=RuntimeError("a task that it awaited was cancelled"), abandoned=True)
    except USER_ERRORS as error:
        return replace(_timed_out(call), usage=usage) if timer.expired() else Reply(usage, error=error)
    finally:
        METER.reset(token)


def _too_late(call: Call, watch: Watch) -> Reply | None:
    """The answer for an async call that must not begin any more, because a busy event loop kept it waiting."""
    queued = call.follows_gate and time.monotonic() - call.made_at > _MOST_SECONDS_AFTER_GATE
    if not (queued or watch.timed_out):
        return None
    return Reply(Usage(), error=NotPerformed("it was not begun, because its event loop was blocked"), queued=queued)


def _timed_out(call: Call) -> Reply:
    return Reply(Usage(), error=TimeoutError(f"no answer within {call.timeout}"), abandoned=True)
