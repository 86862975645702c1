"""What a tool's exception says: its text, and whether and when to try again."""

import math
from asyncio import CancelledError
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any

from firmloop.cases.errors import DomainError, NotPerformed
from firmloop.tools.masking import masked

USER_ERRORS = (Exception, SystemExit, CancelledError, BaseExceptionGroup)
"""What counts as the error of a user's function that raises it, and must not end a worker or a server."""
_LONGEST_WAIT_SECONDS = 24 * 60 * 60
_MOST_CAUSES = 5
_PASSING_STATUSES = (408, 409, 429)


def error_text(error: BaseException | None) -> str:
    """The exception's type and message, with credentials masked."""
    name = "" if type(error) is NotPerformed else type(error).__name__
    return ": ".join(filter(None, (name, error_message(error))))


def error_message(error: BaseException | None) -> str:
    """The exception's message alone, with credentials masked."""
    try:
        return masked(str(error))
    except Exception:  # Its `__str__` is the tool's code, and an effect's outcome must be recorded all the same.
        return ""


def is_hopeless(error: BaseException | None) -> bool:
    """Whether the tool, or the client that it called, says that the same call would fail again."""
    if isinstance(error, NotPerformed):
        return not error.retry
    if isinstance(error, DomainError):
        return True
    headers = _headers(error)
    if advice := headers.get("x-should-retry") or headers.get("stripe-should-retry"):
        return advice == "false"
    if isinstance(retryable := getattr(error, "is_retryable", None), bool):  # LangChain's model errors
        return not retryable
    # The clients of OpenAI and Anthropic, known by name since neither need be imported.
    names, status = {each.__name__ for each in type(error).__mro__}, getattr(error, "status_code", None)
    if "APIStatusError" in names and isinstance(status, int):
        return status < 500 and status not in _PASSING_STATUSES
    return "ContentFilterFinishReasonError" in names


def retry_after(error: BaseException | None, now: datetime) -> timedelta:
    """The wait that an HTTP error asks for, also when the tool raised another error, such as `NotPerformed`, for it."""
    for _ in range(_MOST_CAUSES):
        if error is None:
            break
        if wait := wait_asked_by(_headers(error), now):
            return wait
        error = error.__cause__ or error.__context__
    return timedelta(0)


def wait_asked_by(headers: Mapping[str, str], now: datetime) -> timedelta:
    """Read `retry-after-ms`, or `retry-after` as seconds or a date. The wait is at most a day."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if not math.isnan(seconds := float(headers[name]) / per_second) and seconds > 0:
                return timedelta(seconds=min(seconds, _LONGEST_WAIT_SECONDS))
    if (until := _date(headers.get("retry-after"))) is None:
        return timedelta(0)
    # Measured on the receiver's clock if it gives that, since ours may differ.
    seconds = (until - (_date(headers.get("date")) or now)).total_seconds()
    return timedelta(seconds=min(max(seconds, 0), _LONGEST_WAIT_SECONDS))


def _date(text: str | None) -> datetime | None:
    try:
        date = parsedate_to_datetime(text or "")
    except (ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)


def _headers(error: Any) -> dict[str, str]:
    """The response's headers: httpx, requests and model clients keep them on `response`, others on the error."""
    with suppress(Exception):
        response = getattr(error, "response", None)
        headers = response.headers if hasattr(response, "headers") else error.headers  # type: ignore[union-attr]
        return {str(name).lower(): str(value).strip() for name, value in headers.items()}
    return {}
