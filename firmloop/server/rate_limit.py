"""How often one person may call."""

import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable

from firmloop.cases.people import Actor
from firmloop.server.errors import Misconfigured, TooManyRequests
from firmloop.server.settings import setting

_MINUTE = 60.0


class RateLimit:
    """A bucket for each actor, which holds a minute's requests and refills evenly. Each process counts for itself."""

    def __init__(self, per_minute: int | None = None, clock: Callable[[], float] = time.monotonic) -> None:
        given = str(setting("FIRMLOOP_REQUESTS_PER_MINUTE") or 600 if per_minute is None else per_minute)
        if not given.isdecimal() or int(given) < 1:
            raise Misconfigured(f"FIRMLOOP_REQUESTS_PER_MINUTE must be a whole number from 1, not {given!r:.80}.")
        self._size, self._clock, self._lock = int(given), clock, threading.Lock()
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def count(self, actor: Actor) -> None:
        """Raises `TooManyRequests`."""
        with self._lock:
            now = self._clock()
            while self._buckets and next(iter(self._buckets.values()))[1] < now - _MINUTE:
                self._buckets.popitem(last=False)  # It is full again.
            left, at = self._buckets.get(actor.scoped_key, (self._size, now))
            left = min(self._size, left + (now - at) * self._size / _MINUTE)
            if left < 1:
                raise TooManyRequests(math.ceil((1 - left) * _MINUTE / self._size))
            self._buckets[actor.scoped_key] = left - 1, now
            self._buckets.move_to_end(actor.scoped_key)
