"""One line for each row of a list, which tells it from the others."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

from firmloop.cases.views import Request
from firmloop.presentation.formatting import inline, literal

_SHOWN_FIELDS = 4
_COMPARED_FIELDS = 200
_LONGEST_VALUE = 50


def summaries(subjects: list[Any]) -> list[str]:
    """Give a few of each subject's values. Those in which the subjects differ come first."""
    values = [dict(islice(_leaves((), each), _COMPARED_FIELDS)) for each in subjects]
    seen: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for each in values:
        for path, text in each.items():
            seen[path].add(text)
    return [_line(each, seen) for each in values]


def subject_of(request: Request) -> Any:
    """Return the value that a Request is about. The key "" holds a summary that the domain wrote."""
    if isinstance(request.preview, dict) and isinstance(summary := request.preview.get("summary"), str):
        return {"": summary, "statement": request.preview.get("statement")}
    return request.arguments or request.value or request.target_value or {}


def _line(values: dict[tuple[str, ...], str], seen: dict[tuple[str, ...], set[str]]) -> str:
    most_varied_first = sorted(values, key=lambda path: (path != ("",), -len(seen[path])))[:_SHOWN_FIELDS]
    return ", ".join(_field(path, values[path], seen[path]) for path in most_varied_first)


def _field(path: tuple[str, ...], text: str, others: set[str]) -> str:
    if path == ("",):
        return inline(text[1:-1], 3 * _LONGEST_VALUE)
    alike = next((at for at, letters in enumerate(zip_longest(*others)) if len(set(letters)) > 1), 0)
    if alike > _LONGEST_VALUE - 10:
        text = f"…{text[alike - 20 :]}"
    name = next((step for step in reversed(path) if not step.isdecimal()), "")
    return inline(f"{name} {inline(text, _LONGEST_VALUE)}".strip())


def _leaves(path: tuple[str, ...], value: Any) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, dict | list):
        for step, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves((*path, str(step)), part)
    elif value is not None:
        yield path, literal(value[:2000] if isinstance(value, str) else value)
