"""Durations and times, as people write and read them."""

import re
from datetime import datetime, timedelta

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


def length(span: timedelta) -> str:
    """In its two largest units, such as `6d 23h`."""
    minutes, seconds = divmod(max(int(span.total_seconds()), 0), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    parts = [(days, "d"), (hours, "h"), (minutes, "m"), (seconds, "s")]
    while len(parts) > 1 and not parts[0][0]:
        del parts[0]
    return " ".join(f"{number}{unit}" for at, (number, unit) in enumerate(parts[:2]) if number or not at)


def time_left(expires_at: datetime | None, now: datetime) -> str:
    if expires_at is None:
        return "does not expire"
    return f"{length(expires_at - now)} left" if expires_at > now else f"expired {length(now - expires_at)} ago"


def stamp(at: datetime) -> str:
    return f"{at:%Y-%m-%d %H:%M:%S} UTC"
