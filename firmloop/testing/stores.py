"""A store that lasts for one test."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def throwaway_store() -> Iterator[str]:
    """The URL of an empty SQLite store, which is deleted on leaving. `FIRMLOOP_STORE` is never touched."""
    with TemporaryDirectory(prefix="firmloop-", ignore_cleanup_errors=True) as folder:
        yield f"sqlite:///{Path(folder) / 'firmloop.db'}"
