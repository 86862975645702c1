"""Naming the fields of Results, so that the same field is counted together across cases."""

import re
from collections.abc import Collection, Iterator
from typing import Any

_INDEX = re.compile(r"\[\d+\]")


def field_name(path: str) -> str:
    """Drop the positions in lists: `order.lines[2].cents` becomes `order.lines[].cents`."""
    return _INDEX.sub("[]", path)


def is_within(name: str, parent: str) -> bool:
    return name == parent or name.startswith((f"{parent}.", f"{parent}["))


def is_ignored(name: str, ignore: Collection[str]) -> bool:
    """Whether a field is, or lies within, one of those named. The Result's name may be left off."""
    return any(is_within(path, each) for each in ignore for path in (name, name.partition(".")[2]))


def fields_of(name: str, value: Any) -> dict[str, list[Any]]:
    """Map each field of a JSON value to what it holds. A field within a list holds one value for each item."""
    found: dict[str, list[Any]] = {}
    for path, leaf in _leaves(name, value):
        found.setdefault(path, []).append(leaf)
    return found


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict) and value:
        for key, part in value.items():
            yield from _leaves(f"{path}.{key}", part)
    elif isinstance(value, list) and value:
        for item in value:
            yield from _leaves(f"{path}[]", item)
    else:
        yield path, value


def differing_fields(name: str, before: Any, after: Any) -> list[str]:
    old, new = fields_of(name, before), fields_of(name, after)
    return sorted(path for path in old.keys() | new.keys() if old.get(path) != new.get(path))
