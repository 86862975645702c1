"""Where two JSON values differ, for people to read."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any

MAX_CHANGES = 50
_LONGEST_SHOWN = 2000
_LONGEST_KEY = 200
_MAX_ALIGNED = 10_000
"""Aligning two lists takes time and memory in the square of their length."""
_KEY_FIELDS = ("id", "key", "sku", "code", "number", "name")
_PIECE_OF_TEXT = re.compile(r"[^\s,]{1,200}[ \t,]?|[\s,]")
_CONTEXT_PIECES = 6


@dataclass(frozen=True, slots=True)
class Change:
    path: str
    """Such as `lines[sku=A-1].count`, or `tags[2]` for an item that has no key."""
    before: Any
    after: Any


def changes(path: str, before: Any, after: Any) -> list[Change]:
    """List the first `MAX_CHANGES` differences. A field or item that is missing on one side shows as None."""
    return list(islice(_walk(path, before, after), MAX_CHANGES))


def is_row(item: Any) -> bool:
    """Whether an item describes a change to one row of a table."""
    if not isinstance(item, dict) or item.keys() != {"table", "key", "before", "after"}:
        return False
    return isinstance(item["key"], dict) and all(isinstance(item[side], dict | None) for side in ("before", "after"))


def _walk(path: str, before: Any, after: Any) -> Iterator[Change]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in sorted(before.keys() | after.keys()):
            yield from _walk(f"{path}.{key}" if path else key, before.get(key), after.get(key))
    elif isinstance(before, list) and isinstance(after, list):
        keys = _keys(before, after)
        yield from _by_key(path, before, after, *keys) if keys else _by_item(path, before, after)
    elif before != after or type(before) is not type(after):
        yield Change(path, before, after)


def _keys(before: list[Any], after: list[Any]) -> tuple[list[str], list[str]] | None:
    """Name the items of both lists by their key, if they have one that tells them apart."""
    items = [*before, *after]
    if not items or not all(isinstance(item, dict) for item in items):
        return None
    if all(map(is_row, items)):
        candidates = [[f"{row['table']} {_named(row['key'])}" for row in items]]
    else:
        fields = [*_KEY_FIELDS, *(name for name in items[0] if name.endswith(("_id", "Id")))]
        shared = [name for name in fields if all(type(item.get(name)) in (str, int) for item in items)]
        candidates = [[_named({name: item[name]}) for item in items] for name in shared]
    for names in candidates:
        old, new = names[: len(before)], names[len(before) :]
        if len(set(old)) == len(old) and len(set(new)) == len(new):
            return old, new
    return None


def _named(key: dict[str, Any]) -> str:
    return ", ".join(f"{name}={str(value)[:_LONGEST_KEY]}" for name, value in key.items())


def _by_key(path: str, before: list[Any], after: list[Any], old_keys: list[str], keys: list[str]) -> Iterator[Change]:
    old, new = dict(zip(old_keys, before, strict=True)), dict(zip(keys, after, strict=True))
    for key in old | new:
        yield from _walk(f"{path}[{key}]", old.get(key), new.get(key))
    old_order, new_order = [key for key in old if key in new], [key for key in new if key in old]
    if old_order != new_order:
        yield Change(f"{path} (order)", old_order, new_order)


def _by_item(path: str, before: list[Any], after: list[Any]) -> Iterator[Change]:
    """Compare lists so that an inserted or removed item does not show as a change to all that follow."""
    old, new = ([json.dumps(item, sort_keys=True) for item in side] for side in (before, after))
    for was, now in _differing_runs(old, new):
        for old_at, at in zip_longest(was, now):
            sides = (None if old_at is None else before[old_at], None if at is None else after[at])
            yield from _walk(f"{path}[{old_at if at is None else at}]", *sides)


def _differing_runs(old: Sequence[str], new: Sequence[str], gap: int = 0) -> list[tuple[range, range]]:
    """Pair each run of positions that differs with what replaces it. Runs within `gap` of each other are joined."""
    start, old_end, new_end = 0, len(old), len(new)
    while start < min(old_end, new_end) and old[start] == new[start]:
        start += 1
    while start < min(old_end, new_end) and old[old_end - 1] == new[new_end - 1]:
        old_end, new_end = old_end - 1, new_end - 1
    if max(old_end, new_end) - start > _MAX_ALIGNED:
        return [(range(start, old_end), range(start, new_end))]
    from rapidfuzz.distance import Indel  # Slow to import, and most commands compare nothing.

    # RapidFuzz compares hashes. Numbering the items keeps a collision from hiding a change.
    numbers = {item: number for number, item in enumerate([*old, *new])}
    runs: list[tuple[range, range]] = []
    for step in Indel.opcodes([numbers[each] for each in old], [numbers[each] for each in new]):
        if step.tag != "equal":
            old_start, new_start = step.src_start, step.dest_start
            if runs and old_start - runs[-1][0].stop <= gap:
                old_start, new_start = (side.start for side in runs.pop())
            runs.append((range(old_start, step.src_end), range(new_start, step.dest_end)))
    return runs


def excerpts(change: Change) -> list[Change]:
    """Cut a change down to a size that can be stored and read. Long text gives each passage that differs."""
    before, after = change.before, change.after
    if not (isinstance(before, str) and isinstance(after, str)) or max(len(before), len(after)) <= _LONGEST_SHOWN:
        return [Change(change.path, _shortened(before), _shortened(after))]
    old, new = _PIECE_OF_TEXT.findall(before), _PIECE_OF_TEXT.findall(after)
    runs = _differing_runs(old, new, gap=2 * _CONTEXT_PIECES)[:MAX_CHANGES]
    return [Change(change.path, _passage(old, was), _passage(new, now)) for was, now in runs]


def _passage(pieces: list[str], run: range) -> Any:
    start, stop = max(0, run.start - _CONTEXT_PIECES), run.stop + _CONTEXT_PIECES
    return _shortened(("…" if start else "") + "".join(pieces[start:stop]) + ("…" if stop < len(pieces) else ""))


def _shortened(value: Any) -> Any:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return value if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}… ({len(text):,} characters)"
