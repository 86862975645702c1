"""Running the cases whose timers are due. Any number of workers may share a store."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from firmloop.cases.errors import StoreError
from firmloop.cases.time import span
from firmloop.graph.driver import Driver
from firmloop.loop.run import Run

_log = logging.getLogger("firmloop")
_SUSPECT_PICKUPS = 3


class Worker:
    def __init__(self, loop: Driver, concurrency: int = 4, drive: Callable[[Run], object] | None = None) -> None:
        services = loop.services
        self._drive_run = drive or services.drive
        self._services, self._concurrency = services, max(concurrency, 1)
        self._domains = list(services.adapters)
        self._stopping = threading.Event()
        self._sweep_at = time.monotonic()

    def stop(self) -> None:
        """Take no more cases. `run` returns once those under way have paused. Safe in a signal handler."""
        self._stopping.set()

    def tick(self) -> int:
        return self._work(None)

    def run(self, poll_seconds: float = 1.0) -> int:
        return self._work(poll_seconds)

    def _work(self, poll_seconds: float | None) -> int:
        count, running = 0, set[Future[None]]()
        with ThreadPoolExecutor(self._concurrency, "firmloop-worker") as threads:
            while not self._stopping.is_set():
                picked = self._pick_up(self._concurrency - len(running), patient=poll_seconds is not None)
                count += len(picked)
                running |= {
                    threads.submit(self._drive, case_id) for case_id, pickups in picked if pickups < _SUSPECT_PICKUPS
                }
                for case_id in [case_id for case_id, pickups in picked if pickups >= _SUSPECT_PICKUPS]:
                    # It may be what has been killing workers, so it runs alone and takes no other case down with it.
                    wait(running)
                    self._drive(case_id)
                if running:
                    done, running = wait(running, poll_seconds, FIRST_COMPLETED)
                    for each in done:
                        each.result()
                elif not picked and (poll_seconds is None or self._stopping.wait(poll_seconds)):
                    break
        return count

    def _pick_up(self, room: int, *, patient: bool) -> list[tuple[str, int]]:
        ledger, picked = self._services.ledger, list[tuple[str, int]]()
        self._domains = self._domains[1:] + self._domains[:1]  # So that a busy domain cannot starve the others.
        try:
            self._sweep()
            for domain in self._domains:
                if len(picked) < room:
                    now = ledger.now()
                    picked += ledger.claim_due_cases(domain, now, now + span(self._services.lease), room - len(picked))
        except StoreError as error:
            if not patient:
                raise
            _log.warning("%s", error)
        return picked

    def _sweep(self) -> None:
        if time.monotonic() >= self._sweep_at:
            self._sweep_at = time.monotonic() + 3600
            for receiver, count in Counter(self._services.ledger.drop_abandoned_notifications()).items():
                _log.warning(
                    "Dropped %d notifications for %s, which no process has tried for 30 days. "
                    "If it is gone, turn it off.",
                    *(count, receiver),
                )

    def _drive(self, case_id: str) -> None:
        try:
            self._drive_run(Run(self._services, case_id, picked_up=True))
        except Exception as error:
            # Only the type: a message may quote a Result. The case comes due again after one lease.
            _log.error(
                "Case %s could not be run: %s",
                case_id,
                error if isinstance(error, StoreError) else type(error).__name__,
            )
