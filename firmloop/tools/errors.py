"""What a tool's exception says: its text, and whether and when to try again."""

from datetime import timedelta
from typing import Any


def error_text(error: BaseException | None) -> str:
    return f"{type(error).__name__}: {error}".removeprefix("NotPerformed: ").removesuffix(": ")


def retry_after(error: Any) -> timedelta:
    """The wait that an HTTP error asks for. The loop retries in the client's place, so it must heed that too."""
    try:
        return timedelta(seconds=int(error.response.headers["retry-after"]))
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError):
        return timedelta(0)
