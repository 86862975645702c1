"""Catching chance and the clock. SQLite's functions are replaced, which reaches into defaults, triggers and views."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import lru_cache, partial

from firmloop.domains.datafix.errors import BadStatement
from firmloop.domains.datafix.limits import VALUE_BYTES, size_of
from firmloop.domains.datafix.tables import Cell

_LONGEST_CACHED = 200
_RANDOM = ("random", "randomblob")
_CURRENT = {"current_date": "date", "current_time": "time", "current_timestamp": "datetime"}
# The positions at which each function takes a time. Leaving the time out means now.
_TIME_ARGUMENTS = {
    "date": (0,),
    "datetime": (0,),
    "julianday": (0,),
    "strftime": (1,),
    "time": (0,),
    "timediff": (0, 1),
    "unixepoch": (0,),
}


class _Functions:
    def __init__(self, builtins: sqlite3.Connection, now: datetime | None) -> None:
        self._builtins = builtins
        self._now = now and now.astimezone(UTC).replace(tzinfo=None).isoformat(" ", "milliseconds")
        self.refused: str | None = None

    def refuse(self, name: str, *_: Cell) -> Cell:
        self.refused = name
        raise ValueError(name)

    def of_time(self, name: str, *given: Cell) -> Cell:
        builtin, arguments = _CURRENT.get(name, name), list(given)
        for position in _TIME_ARGUMENTS[builtin]:
            if position > len(arguments):
                break
            time = arguments[position] if position < len(arguments) else "now"
            spelt = time.decode(errors="replace") if isinstance(time, bytes) else str(time)
            if spelt.lower() in ("now", "subsec", "subsecond"):
                modifier = [] if spelt.lower() == "now" else [spelt]
                arguments[position : position + 1] = [self._now or self.refuse(name), *modifier]
        value: Cell = self._builtins.execute(
            f"SELECT {builtin}({', '.join('?' * len(arguments))})", arguments
        ).fetchone()[0]
        return value


@contextmanager
def repeatable(db: sqlite3.Connection, now: datetime | None, caller_of: Callable[[str], str]) -> Iterator[None]:
    """Refuse SQL that draws a random value, or that reads the clock when no `now` stands in for it."""
    with closing(sqlite3.connect(":memory:")) as builtins:
        builtins.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, VALUE_BYTES)
        functions = _Functions(builtins, now)
        cached = lru_cache(maxsize=4096, typed=True)(functions.of_time)

        def of_time(name: str, *given: Cell) -> Cell:
            return (cached if size_of(given) <= _LONGEST_CACHED else functions.of_time)(name, *given)

        for name in _RANDOM:
            db.create_function(name, -1, partial(functions.refuse, name))
        for name in (*_CURRENT, *_TIME_ARGUMENTS):
            db.create_function(name, -1, partial(of_time, name), deterministic=True)
        try:
            yield
        except sqlite3.Error as error:
            if functions.refused is None:
                raise
            raise BadStatement(_advice(functions.refused, caller_of(functions.refused))) from error


def _advice(function: str, caller: str) -> str:
    call = function.upper() if function in _CURRENT else f"{function}()"
    if function in _RANDOM:
        return f"The change cannot be repeated: {caller} calls {call}. Give the values themselves."
    return (
        f"The change cannot be repeated: {caller} reads the current time with {call}. Write the time out, "
        'or fix the clock by giving "now" beside "sql", such as "2030-01-31T09:00:00Z".'
    )
