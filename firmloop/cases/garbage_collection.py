"""Pausing Python's cycle collector while a large value is built.

Each few hundred new containers start a collection, and some of those visit every object in the process. That takes
most of the time of reading a large value, and finds nothing, because JSON has no cycles.
"""

import gc
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

_LARGE_BYTES = 100_000
_UNPAUSED = nullcontext()


def paused_if_large(size: int) -> AbstractContextManager[None]:
    """If the collector is off already, whoever turned it off turns it on: the program, or another thread."""
    return _paused() if size >= _LARGE_BYTES and gc.isenabled() else _UNPAUSED


@contextmanager
def _paused() -> Iterator[None]:
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
