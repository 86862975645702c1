"""Keeping the leases of cases that are in a long call."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from firmloop.cases.errors import StoreError
from firmloop.cases.time import span
from firmloop.ledger.forks import ForkAware
from firmloop.ledger.ledger import Ledger

_log = logging.getLogger("firmloop")


class Heartbeat(ForkAware):
    """One thread for all calls, for as long as there are any. A call that is short costs no write."""

    def __init__(self, ledger: Ledger, lease: timedelta) -> None:
        self._ledger, self._lease = ledger, lease
        self.after_fork()
        self.watch_forks()

    def after_fork(self) -> None:
        self._calls: dict[object, tuple[str, float]] = {}
        self._stopped, self._lock, self._beating = threading.Event(), threading.Lock(), False

    @contextmanager
    def during(self, case_id: str) -> Iterator[None]:
        token = object()
        with self._lock:
            if not self._beating:
                threading.Thread(target=self._beat, name="firmloop-heartbeat", daemon=True).start()
            self._calls[token], self._beating = (case_id, time.monotonic()), True
        try:
            yield
        finally:
            self._calls.pop(token, None)

    def close(self) -> None:
        self._stopped.set()

    def _beat(self) -> None:
        interval = self._lease.total_seconds() / 4
        while not self._stopped.wait(interval):
            with self._lock:
                if not (calls := self._calls.copy()):
                    self._beating = False
                    return
            old = time.monotonic() - interval / 2
            if case_ids := sorted({case_id for case_id, began in calls.values() if began < old}):
                try:
                    self._ledger.extend_leases(case_ids, self._ledger.now() + span(self._lease))
                except StoreError as error:
                    _log.warning("Leases were not renewed. %s", error)
