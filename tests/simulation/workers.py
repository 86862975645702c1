"""A process that can meet a mishap at any commit or call. One thread runs at a time, so a seed repeats exactly.

A mishap is a kind and a place: the number of a point, or some of its words. It waits for a point where it can happen.

crash:    the process dies.
freeze:   it stands still, heartbeat and all, until it is thawed.
hang:     a tool does not return until it is woken. Its process lives.
outage:   a failover outlasts a commit's retries. Before the commit it is lost, and after it only the acknowledgement.
failover: the acknowledgement of a commit is lost, and so the commit is repeated.
"""

import contextvars
import threading
from collections import deque
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from types import SimpleNamespace
from unittest.mock import patch

from firmloop import FirmloopError, Runtime, StoreError
from firmloop.ledger.ledger import Ledger
from firmloop.loop.calls import in_background
from firmloop.testing.points import Crash, watch
from tests.simulation.heartbeat import ManualHeartbeat
from tests.simulation.terms import LEASE

STUCK_SECONDS = 120
MOST_POINTS = 3000
_NO_MISHAP = (None, 0)


class Outage(StoreError):
    """The only error of the store that does not fail the test."""


@dataclass
class Hang:
    op: SimpleNamespace
    thread: threading.Thread = field(default_factory=threading.current_thread)
    woken: threading.Event = field(default_factory=threading.Event)
    is_abandoned: bool = False
    """Its run has gone on without it."""


class Worker:
    def __init__(self, build, world, store, code):
        self._world, self.code, self.number = world, code, next(world.serial)
        self.op, self.frozen, self.hangs = None, False, []
        self._mishap, self._passed, self._dead, self._may_hang = _NO_MISHAP, 0, False, {}
        self._paused, self._thawed, self._errors = threading.Semaphore(0), threading.Semaphore(0), []
        self._background, self._abandoned_thread = deque(), None
        lease = timedelta(seconds=LEASE)
        self.runtime = Runtime(build(self), store=store, clock=world.clock, chooser=self._choose, lease=lease)
        services = self.runtime._services
        self._heartbeat = services.caller._heartbeat = ManualHeartbeat(services.ledger, lease)
        services.drive = self._drive
        watch(services, self._at_commit_or_call)

    # What the simulation does to it

    def run(self, op, work, mishap=None):
        with self._turn(mishap):
            self._start(op, work)

    def thaw(self, mishap=None):
        with self._turn(mishap):
            self.frozen = False
            self._thawed.release()
            self._wait()

    def beat(self):
        """Let the heartbeat renew leases, and time out a call that has hung for too long."""
        with self._turn():
            self.op, hang = self.hangs[-1].op, self.hangs[-1]
            if self._heartbeat.beat():
                # A run that called in place waits on, and the time-out is recorded in the background.
                hang.is_abandoned = not self._background
                if hang.is_abandoned:
                    self._wait()

    def wake(self, mishap=None):
        """Let the call that hung last go on."""
        with self._turn(mishap):
            self._release(self.hangs.pop())

    def kill(self):
        with self._turn():
            self._dead = True
            if self.frozen:
                self.frozen = False
                self._thawed.release()
                self._wait()

    def close(self):
        self.kill()
        self.runtime.close()
        self.runtime.ledger.close()  # A killed worker never records the late answers that keep its store open.

    # What its tools tell it

    def enter(self, tool, case, *, may_hang=True):
        """An async tool must not hang, since that would block its event loop."""
        call = self._world.note("entered", self.op.n, case=case, tool=tool)
        self._may_hang[tool] = may_hang
        self._reached(f"inside {tool}", ["freeze", "hang"] if may_hang else ["freeze"])
        return call

    def leave(self, call):
        """The effect has landed, and its answer is on the way."""
        if threading.current_thread() is not self._abandoned_thread:
            self._reached(f"leaving {call.tool}", ["freeze", "hang"] if self._may_hang[call.tool] else ["freeze"])

    def _choose(self, case, allowed):
        self.enter("chooser", case.id)
        return self._world.choose(allowed)

    # Running one thread at a time

    @contextmanager
    def _turn(self, mishap=None):
        self._mishap, self._passed, self._dead = mishap or _NO_MISHAP, 0, False
        self._world.running_code = self.code
        with (
            patch("firmloop.loop.calls.in_background", self._in_background),
            patch("firmloop.loop.leases.in_background", self._in_background),
        ):
            yield
            while self._background and not (self.frozen or self._dead):
                self._start(self._world.begin("record late", self.code), self._background.popleft())
            while self._dead and self.hangs:
                self._release(self.hangs.pop())
            if self._dead:
                self._background.clear()

    def _in_background(self, function, *arguments):
        """A tool gets its own thread at once. Recording a late answer waits until the running thread has paused."""
        if isinstance(getattr(function, "__self__", None), contextvars.Context):
            in_background(function, *arguments)
        else:
            self._background.append(lambda runtime: function(*arguments))

    def _start(self, op, work):
        self.op = op
        in_background(self._work, op, work)
        self._wait()

    def _release(self, hang):
        self.op, self._abandoned_thread = hang.op, hang.thread if hang.is_abandoned else None
        hang.woken.set()
        if hang.is_abandoned:
            hang.thread.join(STUCK_SECONDS)
        else:
            self._wait()

    def _wait(self):
        assert self._paused.acquire(timeout=STUCK_SECONDS), "A worker neither finished nor stalled."
        if self._errors:
            raise self._errors.pop()

    def _work(self, op, work):
        outcome = "crashed"
        try:
            outcome = work(self.runtime) or "acknowledged"
        except Crash:
            pass
        except Outage:
            outcome = "StoreError"
        except FirmloopError as error:
            outcome = type(error).__name__
            self._errors += [error] if isinstance(error, StoreError) else []
        except BaseException as error:
            self._errors.append(error)
        op.outcome, op.ended = outcome, self._world.note("ended", op.n, outcome=outcome).n
        self._paused.release()

    def _drive(self, run):
        """`tick` only logs what a case raises, and here that must fail the test."""
        try:
            self.runtime.loop.drive(run)
        except Outage:
            raise
        except Exception as error:
            self._errors.append(error)

    # Mishaps

    def _at_commit_or_call(self, point):
        at_commit = ["outage", "failover"] if point.side == "after" else ["outage"]
        possible = ["freeze", *(at_commit if point.is_commit else [])]
        # A worker that stood still in a transaction would hold every other up, and they run one at a time.
        kind = self._reached(str(point), [] if point.in_transaction else possible)
        if kind == "outage":
            raise Outage("The database is failing over.")
        if kind == "failover":
            Ledger.commit(self.runtime._services.ledger, point.step)

    def _reached(self, point, also_possible):
        """Gives the kind of mishap that happens here, if any does."""
        (kind, at), op = self._mishap, self.op
        self._passed += 1
        assert self._passed < MOST_POINTS, f"A run does not end: it is {point}."
        is_here = at in point if isinstance(at, str) else self._passed >= at
        if not self._dead and is_here and kind in ("crash", *also_possible):
            self._mishap = _NO_MISHAP
            self._world.note(kind, op.n, point=point, worker=self.number)
            self._stall(kind)
        else:
            kind = None
        if self._dead:
            raise Crash
        return kind

    def _stall(self, kind):
        op = self.op
        if kind == "crash":
            self._dead = True
        elif kind == "freeze":
            self.frozen = True
            self._paused.release()
            self._thawed.acquire()
        elif kind == "hang":
            self.hangs.append(hang := Hang(op))
            self._paused.release()
            hang.woken.wait()
        self.op = op
