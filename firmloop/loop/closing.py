"""Putting off a Runtime's closing while an effect runs, whose mark and answer need the store."""

import threading
from collections.abc import Callable


class Closer:
    def __init__(self) -> None:
        self._lock, self._holds = threading.Lock(), 0
        self._pending: Callable[[], None] | None = None

    def hold(self) -> None:
        with self._lock:
            self._holds += 1

    def release(self) -> None:
        with self._lock:
            self._holds -= 1
        self._close_if_free()

    def close(self, close: Callable[[], None]) -> None:
        """Call `close` now, or when the last hold is released."""
        self._pending = close
        self._close_if_free()

    def _close_if_free(self) -> None:
        with self._lock:
            if self._holds or (close := self._pending) is None:
                return
            self._pending = None
        close()
