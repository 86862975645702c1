"""Time as whole microseconds, so that every process and database compares it alike."""

from datetime import UTC, datetime, timedelta
from typing import Any

from firmloop.cases.errors import DomainError

Instant = int
SECOND = 1_000_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_CENTURY = timedelta(days=36525)


def span(duration: timedelta) -> int:
    # A century stands for "never", and keeps every instant within what a datetime can show.
    return min(duration, _CENTURY) // _MICROSECOND


def instant(moment: datetime) -> Instant:
    if moment.tzinfo is None:
        raise DomainError("A clock must return an aware datetime, such as datetime.now(UTC).")
    return (moment - _EPOCH) // _MICROSECOND


def moment(at: Instant) -> datetime:
    return _EPOCH + timedelta(microseconds=at)


def backoff(first: timedelta, failures: int, longest: timedelta) -> int:
    """The wait after this many failures: `first`, doubled each time, up to `longest`."""
    return min(span(first) << min(failures - 1, 32), span(longest))


def from_seconds(wait: Any) -> Any:
    """For short waits, where a bare number can only mean seconds. Anything else is left for `check_duration`."""
    is_seconds = type(wait) in (int, float) and abs(wait) <= _CENTURY.total_seconds()
    return timedelta(seconds=wait) if is_seconds else wait


def check_duration(name: str, value: object, *, zero: bool = False) -> None:
    if not isinstance(value, timedelta) or value < (timedelta(0) if zero else _MICROSECOND):
        raise DomainError(f"{name}= must be a positive timedelta, not {value!r}.")


def in_words(at: Instant) -> str:
    return f"{moment(at):%Y-%m-%d %H:%M:%S} UTC"
