"""The database's time, which all workers share, carried forward on this machine between readings of it."""

import time
from collections.abc import Callable

from firmloop.cases.time import SECOND, Instant


def local_time() -> Instant:
    return time.time_ns() // 1000


def _setting() -> int:
    """It changes only when this machine's clock is set, or the machine has slept."""
    return local_time() - time.monotonic_ns() // 1000


class DatabaseClock:
    def __init__(self, read: Callable[[], Instant]) -> None:
        self._read, self._skew = read, 0
        self._calibrate()

    def now(self) -> Instant:
        if abs(_setting() - self._setting) > SECOND:
            self._calibrate()
        return local_time() + self._skew

    def note(self, reading: Instant, asked_at: Instant) -> None:
        """The reading was taken between then and now. The skew moves no further than that demands, as we may stall."""
        self._skew = max(reading - local_time(), min(self._skew, reading - asked_at))

    def _calibrate(self) -> None:
        setting, asked_at = _setting(), local_time()
        self.note(self._read(), asked_at)
        self._setting = setting
