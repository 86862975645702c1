"""Watching calls that take long: renewing their cases' leases, and noticing when they pass their time limit."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta

from firmloop.cases.errors import StoreError
from firmloop.cases.time import Instant, span
from firmloop.ledger.forks import ForkAware
from firmloop.ledger.ledger import Ledger

_log = logging.getLogger("firmloop")


@dataclass(eq=False, slots=True)
class Watch:
    """One call under way."""

    case_id: str
    is_effect: bool
    seconds: float
    """Its time limit."""
    deadline: Instant
    """The same limit on the ledger's clock, which a test may set."""
    on_timeout: Callable[["Watch"], None]
    began: float = field(default_factory=time.monotonic)
    timed_out: bool = False
    is_async: bool = False
    """It is cancelled at its limit."""


class Heartbeat(ForkAware):
    """One thread for all calls, for as long as there are any. A call that is short costs no write."""

    def __init__(self, ledger: Ledger, lease: timedelta) -> None:
        self._ledger, self._lease = ledger, lease
        self.after_fork()
        self.watch_forks()

    def after_fork(self) -> None:
        self._watches: set[Watch] = set()
        self._stopped, self._lock, self._beating = threading.Event(), threading.Lock(), False

    def watch(self, case_id: str, timeout: timedelta, on_timeout: Callable[[Watch], None], *, is_effect: bool) -> Watch:
        watch = Watch(case_id, is_effect, timeout.total_seconds(), self._ledger.now() + span(timeout), on_timeout)
        with self._lock:
            if not self._beating:
                threading.Thread(target=self._beat, name="firmloop-heartbeat", daemon=True).start()
            self._watches.add(watch)
            self._beating = True
        return watch

    def end(self, watch: Watch) -> None:
        with self._lock:
            self._watches.discard(watch)

    def time_out(self, watch: Watch) -> None:
        """Stop renewing a call's lease. An effect is marked as still running instead, for as long as it is."""
        with self._lock:
            if watch.timed_out or watch not in self._watches:
                return
            watch.timed_out = True
            if not watch.is_effect:
                self._watches.discard(watch)
        if watch.is_effect:
            self._renew([], [watch.case_id])
        watch.on_timeout(watch)

    def close(self) -> None:
        self._stopped.set()

    def _beat(self) -> None:
        interval = self._lease.total_seconds() / 4
        while not self._stopped.wait(interval):
            with self._lock:
                if not (watches := list(self._watches)):
                    self._beating = False
                    return
            now = time.monotonic()
            long = [watch for watch in watches if now - watch.began > interval / 2]
            self._renew(*([watch.case_id for watch in long if watch.timed_out == late] for late in (False, True)))
            for watch in long:
                if now - watch.began > watch.seconds or self._is_past(watch.deadline):
                    self.time_out(watch)

    def _is_past(self, deadline: Instant) -> bool:
        try:
            return self._ledger.now() > deadline
        except StoreError:
            return False

    def _renew(self, leased: list[str], still_running: list[str]) -> None:
        try:
            until = self._ledger.now() + span(self._lease)
            self._ledger.extend_leases(sorted(set(leased) - {""}), until)
            self._ledger.mark_still_running(sorted(set(still_running)), until)
        except StoreError as error:
            _log.warning("Leases were not renewed. %s", error)
