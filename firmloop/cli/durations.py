"""Durations, as people write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from firmloop.cases.errors import InvalidAnswer

_SECONDS = {"week": 604800, "day": 86400, "hour": 3600, "minute": 60, "second": 1}
_UNITS = {
    **{spelling: size for name, size in _SECONDS.items() for spelling in (name[0], name, f"{name}s")},
    "min": 60,
    "sec": 1,
}
_PART = re.compile(r"([0-9]{1,6}(?:\.[0-9]{1,6})?) *([a-z]+) *")


def duration(option: str, text: str) -> timedelta:
    spelt = text.strip().lower()
    parts = _PART.findall(spelt)
    if not parts or _PART.sub("", spelt) or len(parts) > len(_SECONDS) or any(unit not in _UNITS for _, unit in parts):
        raise InvalidAnswer(f"{option} takes a duration with its unit, such as 30s, 15m, 12h or 2d, not {text!r:.80}.")
    return timedelta(seconds=sum(float(number) * _UNITS[unit] for number, unit in parts))


def when(option: str, text: str | None) -> datetime | timedelta | None:
    """Read a date, a time or how long ago. Without a zone, it is in UTC."""
    if text is None:
        return None
    with suppress(ValueError):
        found = datetime.fromisoformat(text.strip())
        return found if found.tzinfo else found.replace(tzinfo=UTC)
    with suppress(InvalidAnswer):
        return duration(option, text)
    raise InvalidAnswer(f"{option} takes a date such as 2030-01-31, or how long ago such as 30d, not {text!r:.80}.")
