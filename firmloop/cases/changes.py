"""Where two JSON values differ, for people to read."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

MAX_CHANGES = 50


@dataclass(frozen=True, slots=True)
class Change:
    path: str
    before: Any
    after: Any


def changes(path: str, before: Any, after: Any) -> list[Change]:
    """The first `MAX_CHANGES` differences. A field or item that is missing on one side shows as None."""
    return list(islice(_walk(path, before, after), MAX_CHANGES))


def _walk(path: str, before: Any, after: Any) -> Iterator[Change]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in sorted(before.keys() | after.keys()):
            yield from _walk(f"{path}.{key}" if path else key, before.get(key), after.get(key))
    elif isinstance(before, list) and isinstance(after, list):
        # Skipping the common end keeps one inserted item from showing as a change to all that follow.
        old, new = len(before), len(after)
        while old and new and before[old - 1] == after[new - 1]:
            old, new = old - 1, new - 1
        for at in range(max(old, new)):
            yield from _walk(f"{path}[{at}]", before[at] if at < old else None, after[at] if at < new else None)
    elif before != after or type(before) is not type(after):
        yield Change(path, before, after)
