"""Whether a server can do its work: its store takes writes, and its timers fire on time."""

import asyncio
import logging
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Literal

from firmloop.cases.errors import StoreError
from firmloop.cases.time import SECOND
from firmloop.ledger.health import earliest_timer, probe_write
from firmloop.loop.services import Services

Probe = Literal["all", "ready", "live"]
Problem = Literal["store", "timers_late", "timers_stopped"]
MESSAGES: dict[Problem, str] = {
    "store": "The store cannot be reached or written.",
    "timers_late": "A timer is more than a minute late.",
    "timers_stopped": "This process no longer runs timers.",
}
_MOST_LAG = 60 * SECOND
_TIMEOUT_SECONDS = 3
_PAUSE_SECONDS = 0.5
_log = logging.getLogger("firmloop")


class Health:
    """Anyone may ask, so all who wait share the next probe of the store, and probes are spaced out."""

    def __init__(self, services: Services) -> None:
        self.timer_thread: threading.Thread | None = None
        """Set while the server runs."""
        self._services, self._lock = services, threading.Lock()
        self._prober = ThreadPoolExecutor(1, "firmloop-health")
        self._next: Future[list[Problem]] | None = None
        self._not_before = time.monotonic()

    async def problems(self, probe: Probe) -> list[Problem]:
        """Late timers fail neither `ready` nor `live`: every replica sees them, and all would be taken out at once."""
        stopped: list[Problem] = ["timers_stopped"] if self.timer_thread and not self.timer_thread.is_alive() else []
        if probe == "live":
            return stopped
        found = await self._store_problems()
        return [each for each in found if each == "store"] if probe == "ready" else found + stopped

    async def _store_problems(self) -> list[Problem]:
        """The answer is from a probe that began after this call."""
        with self._lock:
            probe = self._next = self._next or self._prober.submit(self._probe)
        deadline = time.monotonic() + _PAUSE_SECONDS + _TIMEOUT_SECONDS
        # A callback for each caller would pile up on a probe that hangs.
        while not probe.done() and time.monotonic() < deadline:
            await asyncio.sleep(0.01)
        return probe.result() if probe.done() else ["store"]

    def _probe(self) -> list[Problem]:
        time.sleep(max(self._not_before - time.monotonic(), 0))
        with self._lock:
            self._next, self._not_before = None, time.monotonic() + _PAUSE_SECONDS
        ledger = self._services.ledger
        try:
            probe_write(ledger)
            due = earliest_timer(ledger, self._services.adapters)
            lag = 0 if due is None else ledger.now() - due
        except StoreError as error:
            _log.error("%s", error)
            return ["store"]
        if lag <= _MOST_LAG:
            return []
        _log.warning("The oldest due timer is %d seconds late.", lag // SECOND)
        return ["timers_late"]
