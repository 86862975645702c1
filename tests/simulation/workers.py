"""Workers that can die or freeze at any commit or call. One runs at a time, so a seed repeats exactly."""

import threading
from datetime import timedelta

from firmloop import FirmloopError, Runtime, StoreError
from firmloop.testing.points import Crash, watch
from tests.simulation.domains import build
from tests.simulation.terms import LEASE

STUCK_SECONDS = 120
MOST_POINTS = 3000


class Worker:
    def __init__(self, shape, world, store, version):
        self._world, self.op, self.frozen = world, None, False
        domain = build(shape, world, lambda: self.op.n, version, self._reached)
        self.runtime = Runtime(
            domain, store=store, clock=world.clock, chooser=world.choose, lease=timedelta(seconds=LEASE)
        )
        watch(self.runtime._services, self._reached)
        self.runtime._services.drive = self._drive
        self._paused, self._thawed, self._errors = threading.Semaphore(0), threading.Semaphore(0), []

    def run(self, op, work, mishap=None):
        """Carry out an operation. A mishap is "crash" or "freeze", with a point's number or some of its words."""
        self.op, self._mishap, self._passed, self._dead = op, mishap or (None, 0), 0, False
        threading.Thread(target=self._work, args=[work], daemon=True).start()
        self._wait()

    def thaw(self, mishap=None):
        self._mishap, self._passed, self.frozen = mishap or (None, 0), 0, False
        self._thawed.release()
        self._wait()

    def close(self):
        if self.frozen:
            self._dead = True
            self.thaw()
        self.runtime.close()

    def _wait(self):
        assert self._paused.acquire(timeout=STUCK_SECONDS), "A worker neither finished nor froze."
        if self._errors:
            raise self._errors.pop()

    def _work(self, work):
        outcome = "crashed"
        try:
            outcome = work(self.runtime) or "acknowledged"
        except Crash:
            pass
        except FirmloopError as error:
            outcome = type(error).__name__
            self._errors += [error] if isinstance(error, StoreError) else []
        except BaseException as error:
            self._errors.append(error)
        self.op.outcome, self.op.ended = outcome, self._world.note("ended", self.op.n, outcome=outcome).n
        self._paused.release()

    def _drive(self, run):
        """`tick` only logs what a case raises, and here that must fail the test."""
        try:
            self.runtime.loop.drive(run)
        except Exception as error:
            self._errors.append(error)

    def _reached(self, point):
        kind, at = self._mishap
        self._passed += 1
        assert self._passed < MOST_POINTS, f"A run does not end: it is {point}."
        if kind and (self._passed == at or (isinstance(at, str) and at in str(point))):
            self._mishap = None, 0
            self._world.note(kind, self.op.n, point=str(point))
            self._dead, self.frozen = kind == "crash", kind == "freeze"
            if self.frozen:
                self._paused.release()
                self._thawed.acquire()
        if self._dead:
            raise Crash
