"""Keeping the libraries that send from logging a receiver's URL, which is often its password."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_SENDERS = {"apprise", "httpcore", "httpx", "oauthlib", "requests", "requests_oauthlib", "urllib3"}
_sending = ContextVar("firmloop_sending", default=False)


def _unless_sending(record: logging.LogRecord) -> bool:
    return not _sending.get()


@contextmanager
def quietly() -> Iterator[None]:
    """It holds for this thread alone, so the same libraries still log for the rest of the program."""
    # A filter does not pass to a logger's children, and some of them appear on first use.
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] in _SENDERS:
            logging.getLogger(name).addFilter(_unless_sending)
    token = _sending.set(True)
    try:
        yield
    finally:
        _sending.reset(token)
