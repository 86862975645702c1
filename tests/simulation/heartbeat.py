"""The product's heartbeat, made to beat when the simulation says so and not on a thread of its own."""

import time
from types import SimpleNamespace

from firmloop.loop.heartbeat import Heartbeat


class ManualHeartbeat(Heartbeat):
    def after_fork(self):
        super().after_fork()
        self._beating = True  # So no thread is started.

    def beat(self):
        """Says whether a call timed out."""
        waiting = [watch for watch in self._watches if not watch.timed_out]
        for watch in self._watches:
            watch.began = time.monotonic() - self._lease.total_seconds() / 4
        stopped, once = self._stopped, iter([False, True])
        self._stopped = SimpleNamespace(wait=lambda seconds: next(once))
        self._beat()
        self._stopped, self._beating = stopped, True
        return any(watch.timed_out for watch in waiting)
