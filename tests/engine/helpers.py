"""Small things that the engine's tests share."""

import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import psycopg
import pytest

from firmloop import Actor, Approval, FirmloopError, Retry
from tests.support.refunds import ANN, Ticket

EVE = Actor("eve")
DEE = Actor("dee", roles={"director"})
AUTOMATIC = Approval.automatic("Small enough.")
AT_ONCE = Retry(backoff=timedelta(0))
PATIENCE = 30
"""Seconds after which a test that waits for another thread gives up."""

sqlite_only = pytest.mark.parametrize("store", ["sqlite"], indirect=True)
"""For rules of the Policy, which no store can change."""
one_driver = pytest.mark.parametrize("driver", ["plain"], indirect=True)
"""For tests that call the graph themselves, or that are about the plain loop alone."""


def started(world, **declared):
    """A runtime of the refund domain, and ann's case in it."""
    rt = world.runtime(world.domain(**declared))
    return rt, rt.start(Ticket(), by=ANN)


def opened(world, domain, **options):
    """A runtime of a test's own domain, and ann's case in it."""
    rt = world.runtime(domain, **options)
    return rt, rt.start({}, by=ANN)


def recorded(rt, case, kind):
    return [event for event in rt.events(case.id) if event.kind == kind]


def cents(case):
    return case.pending.arguments["refund"]["cents"]


def after(world, rt, case, **duration):
    """The case once this long has passed and a worker has looked in."""
    world.clock.advance(**duration)
    rt.tick()
    return rt.get(case.id)


def in_turn(*steps):
    """A function that raises, calls or returns each step in turn, and after the last returns None."""
    left = list(steps)

    def next_step(*_, **__):
        step = left.pop(0) if left else None
        if isinstance(step, BaseException):
            raise step
        return step() if callable(step) else step

    return next_step


def eventually(holds):
    give_up = time.monotonic() + PATIENCE
    while not holds() and time.monotonic() < give_up:
        time.sleep(0.01)
    return holds()


def together(*calls):
    """Make the calls at the same moment. Gives each one's result, or its refusal."""
    barrier = threading.Barrier(len(calls))

    def make(call):
        barrier.wait(PATIENCE)
        try:
            return call()
        except FirmloopError as error:
            return error

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(make, calls))


class Stall:
    """Holds a tool up, so that the test can act while it runs: `with stall.during(call): ...`."""

    def __init__(self):
        self._entered, self._released = threading.Event(), threading.Event()

    def __call__(self):
        self._entered.set()
        assert self._released.wait(PATIENCE)

    def release(self):
        self._released.set()

    def during(self, call):
        self._call = call
        return self

    def __enter__(self):
        self._thread = ThreadPoolExecutor(1)
        self._future = self._thread.submit(self._call)
        assert self._entered.wait(PATIENCE)

    def __exit__(self, *_):
        self.release()
        self._thread.shutdown()
        self._future.result()


def connect(store):
    """A connection of the test's own to a store's database, in autocommit mode."""
    if store.startswith("sqlite"):
        return closing(sqlite3.connect(store.removeprefix("sqlite:///"), isolation_level=None))
    return psycopg.connect(store, autocommit=True)
