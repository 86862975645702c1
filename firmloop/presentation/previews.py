"""What a preview holds, for a terminal or a page to draw."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from firmloop.cases.changes import MAX_CHANGES, Change, changes, is_row
from firmloop.presentation.formatting import literal
from firmloop.presentation.linediff import unified


@dataclass(frozen=True)
class Row:
    table: str
    key: dict[str, Any]
    before: dict[str, Any] | None
    after: dict[str, Any] | None

    @property
    def verb(self) -> str:
        return "insert" if self.before is None else "delete" if self.after is None else "update"

    @cached_property
    def changed_columns(self) -> list[str]:
        """The columns that an update changes."""
        if (old := self.before) is None or (new := self.after) is None:
            return []
        return [name for name in old | new if literal(old.get(name)) != literal(new.get(name))]


@dataclass(frozen=True, slots=True)
class Preview:
    """`fields`, and at most one of `text`, `rows`, `changes` and `lines`."""

    fields: dict[str, Any] = field(default_factory=dict)
    text: list[str] | None = None
    """The lines of prose, or of a diff that the domain made."""
    rows: list[Row] | None = None
    changes: list[Change] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    """A unified diff."""
    is_diff: bool = False


def read_preview(shown: Any) -> Preview:
    if isinstance(shown, str):
        return Preview(text=shown.split("\n"), is_diff=bool(re.search(r"^(@@|\+)", shown, re.MULTILINE)))
    if not isinstance(shown, dict):
        return Preview({"value": shown})
    if isinstance(rows := shown.get("rows"), list) and all(map(is_row, rows)):
        return Preview(without(shown, "rows"), rows=[Row(**row) for row in rows], is_diff=True)
    if not {"before", "after"} <= shown.keys():
        return Preview(shown)
    about, before, after = without(shown, "before", "after"), shown["before"], shown["after"]
    if not (isinstance(before, str | None) and isinstance(after, str | None)):
        if 0 < len(found := changes("", before, after)) < MAX_CHANGES:
            return Preview(about, changes=found, is_diff=True)
        # The list of changes may have been cut short, and a reviewer must see them all.
        before, after = (json.dumps(side, indent=2, ensure_ascii=False) for side in (before, after))
    return Preview(about, lines=_text_diff(before, after), is_diff=True)


def columns_of(rows: list[Row]) -> list[str]:
    """List the rows' columns. What changes stands next to the key, where no scrolling hides it."""
    groups = [*(row.key for row in rows), *(row.changed_columns for row in rows)]
    groups += [side or {} for row in rows for side in (row.before, row.after)]
    return list(dict.fromkeys(name for group in groups for name in group))


def changed_lines(change: Change) -> list[str]:
    """A unified diff, if the change is to text of several lines."""
    before, after = change.before, change.after
    is_text = isinstance(before, str) and isinstance(after, str) and "\n" in before + after
    return _text_diff(before, after) if is_text else []


def without(values: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in names}


def _text_diff(before: str | None, after: str | None) -> list[str]:
    if before and after and before[-1] == after[-1] == "\n":  # The end of the last line, and not one more line.
        before, after = before[:-1], after[:-1]
    old, new = ([] if side is None else side.split("\n") for side in (before, after))
    return list(unified(old, new))
