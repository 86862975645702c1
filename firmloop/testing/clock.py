"""A clock that moves only when a test moves it."""

from datetime import UTC, datetime, timedelta

from firmloop.cases.time import instant


class Clock:
    """Pass it as `Runtime(clock=)`. Moving it runs nothing: call `tick()` to do what has come due."""

    def __init__(self, now: datetime = datetime(2030, 1, 1, tzinfo=UTC)) -> None:
        self.set(now)

    def __call__(self) -> datetime:
        return self.now

    def set(self, now: datetime) -> None:
        instant(now)  # Refuses a naive time here, and not in the middle of a case.
        self.now = now

    def advance(self, duration: timedelta = timedelta(0), /, **units: float) -> datetime:
        """Takes a `timedelta` or its arguments, as in `advance(days=2)`."""
        # In UTC, because adding to a local time would gain or lose an hour when the clocks change.
        self.now = (self.now.astimezone(UTC) + duration + timedelta(**units)).astimezone(self.now.tzinfo)
        return self.now
