"""Running the cases whose timers are due. Any number of workers may share a store."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from firmloop.cases.errors import OutdatedCode, StoreError
from firmloop.cases.time import span
from firmloop.ledger.queues import wake_waiters
from firmloop.loop.run import Run
from firmloop.runtime.loop import PlainLoop

_log = logging.getLogger("firmloop")
_SUSPECT_PICKUPS = 3
_MOST_SLOW_CASES = 1000
_SLOW_SECONDS = 5
_SECONDS_BETWEEN_DEPLOY_CHECKS = 10


class Worker:
    """Runs `concurrency` cases at once. One that has taken a few seconds stops counting, so it holds no other up."""

    def __init__(self, loop: PlainLoop, concurrency: int = 4, drive: Callable[[Run], object] | None = None) -> None:
        self._services, self._concurrency = loop.services, max(concurrency, 1)
        self._drive_run = drive or loop.services.drive
        self._domains = list(loop.services.adapters)
        self._slow_seconds = min(_SLOW_SECONDS, loop.services.lease.total_seconds() / 4)
        self._stopping = threading.Event()
        self._running: dict[Future[None], float] = {}
        """Each case under way, and from when it is slow."""
        self._older: dict[str, list[str]] = {}
        """For each domain, older code that may have left Requests open."""
        self._newer: dict[str, list[str]] = {}
        self._sweep_at = self._deploy_check_at = time.monotonic()

    def stop(self) -> None:
        """Take no more cases. `run` returns once those under way have paused. Safe in a signal handler."""
        self._stopping.set()

    def tick(self) -> int:
        return self._work(None)

    def run(self, poll_seconds: float = 1.0) -> int:
        return self._work(poll_seconds)

    def _work(self, poll_seconds: float | None) -> int:
        count = 0
        with ThreadPoolExecutor(self._concurrency + _MOST_SLOW_CASES, "firmloop-worker") as threads:
            while not self._stopping.is_set():
                picked = self._claim(self._room(), keep_going=poll_seconds is not None)
                count += len(picked)
                for case_id, pickups in sorted(picked, key=lambda each: each[1] >= _SUSPECT_PICKUPS):
                    # It may be what has been killing workers, so it starts alone and takes no other case with it.
                    is_suspect = pickups >= _SUSPECT_PICKUPS
                    while is_suspect and self._counted():
                        self._wait(None)
                    self._running[threads.submit(self._drive, case_id)] = time.monotonic() + self._slow_seconds
                    while is_suspect and self._counted():
                        self._wait(None)
                if self._running:
                    self._wait(poll_seconds)
                elif not picked and (poll_seconds is None or self._stopping.wait(poll_seconds)):
                    break
        return count

    def _counted(self) -> list[float]:
        now = time.monotonic()
        return [slow_from - now for slow_from in self._running.values() if slow_from > now]

    def _room(self) -> int:
        return self._concurrency - max(len(self._counted()), len(self._running) - _MOST_SLOW_CASES)

    def _wait(self, seconds: float | None) -> None:
        """Until a case has paused or turned slow."""
        done, _ = wait(self._running, min([*self._counted(), seconds or self._slow_seconds]), FIRST_COMPLETED)
        for each in done:
            del self._running[each]
            each.result()

    def _claim(self, room: int, *, keep_going: bool) -> list[tuple[str, int]]:
        """Take due cases first, and then those whose Requests must be checked after a deploy."""
        ledger, picked = self._services.ledger, list[tuple[str, int]]()
        self._domains = self._domains[1:] + self._domains[:1]  # So that a busy domain cannot starve the others.
        try:
            self._sweep()
            self._check_for_deploys()
            now = ledger.now()
            until = now + span(self._services.lease)
            if room > 0:
                wake_waiters(ledger.database, now)
                picked += ledger.claim_due_cases({each: self._newer[each] for each in self._domains}, now, until, room)
            for domain, older in list(self._older.items()):
                if len(picked) < room:
                    found = ledger.claim_cases_of_code(domain, older, until, room - len(picked))
                    picked += found
                    if not found:
                        del self._older[domain]
        except StoreError as error:
            if not keep_going:
                raise
            _log.warning("%s", error)
        return picked

    def _check_for_deploys(self) -> None:
        if time.monotonic() >= self._deploy_check_at:
            for domain in self._domains:
                self._older[domain], self._newer[domain] = self._services.code_versions.others(domain)
            self._deploy_check_at = time.monotonic() + _SECONDS_BETWEEN_DEPLOY_CHECKS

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
        run = Run(self._services, case_id, picked_up=True)
        try:
            self._drive_run(run)
        except Exception as error:
            # Only the type: a message may quote a Result. The case comes due again after one lease.
            cause = error if isinstance(error, StoreError) else type(error).__name__
            _log.error("Case %s could not be run: %s", case_id, cause)
        if isinstance(run.refusal, OutdatedCode):
            _log.warning("%s", run.refusal)
            self._deploy_check_at = time.monotonic()
