"""Values and their differences, drawn as lines."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from rich.text import Text

from firmloop.cases.changes import MOST_CHANGES, Change, changes
from firmloop.cli.linediff import unified
from firmloop.cli.text import barred, indented, inline, literal, visible

_ONE_LINE = 90
_SCREENFUL = 20
# Packed data, which nobody reads. Prose is never cut, since its end may be what matters.
_PACKED = re.compile(r"([\w+/=:-]{24})[\w+/=:-]{160,}", re.ASCII)
_LINE_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def fields(values: Mapping[str, Any], shown: Any = None) -> list[Text]:
    """Each value under its name. A long one that the preview `shown` holds is not drawn again."""
    return [line for name, value in values.items() for line in _field(inline(name), value, shown)]


def _field(name: str, value: Any, shown: Any) -> list[Text]:
    label, short = Text.assemble((f"{name}: ", "cyan")), literal(value, _ONE_LINE)
    if isinstance(value, str) and "\n" not in value:
        return [label + (_unpacked(inline(value)) if _reads_as_text(value) else literal(value))]
    if len(short) <= _ONE_LINE and not isinstance(value, str):
        return [label + short]
    parts = {f"{inline(key)} in ": part for key, part in shown.items()} if isinstance(shown, dict) else {"": shown}
    if places := [place for place, part in parts.items() if part == value]:
        return [label + Text(f"(see {places[0]}the preview)", "dim")]
    if isinstance(value, str):
        return [label, *map(barred, value.split("\n"))]
    if isinstance(value, list):
        value = {f"[{at}]": item for at, item in enumerate(value)}
    return [label, *indented(fields(value, shown))] if isinstance(value, dict) else [label + literal(value)]


def _reads_as_text(value: str) -> bool:
    """Whether it can go without quotes, and not be taken for a number or hide an outer space."""
    return value == value.strip() and value not in ("", "null", "true", "false") and not _is_number(value)


def _is_number(text: str) -> bool:
    return re.fullmatch(r"-?[0-9.]+(e[+-]?[0-9]+)?", text) is not None


def _unpacked(text: str) -> str:
    return _PACKED.sub(lambda run: f"{run[1]}… ({len(run[0]):,} characters)", text)


def preview(shown: Any) -> list[Text]:
    """Rows, a before and an after, or a ready-made diff. Anything else is drawn as the value that it is."""
    if isinstance(shown, str):
        is_diff = re.search(r"^(@@|\+)", shown, re.MULTILINE)
        return [barred(line, _LINE_STYLES.get(line[:1], "") if is_diff else "") for line in shown.split("\n")]
    if not isinstance(shown, dict):
        return fields({"value": shown})
    if isinstance(rows := shown.get("rows"), list) and all(map(_is_row, rows)):
        about, lines = fields(_without(shown, "rows")), [*map(_row, rows)] or [Text("No row changes.", "dim")]
        return about + lines if len(lines) <= _SCREENFUL else lines + about  # Or it would scroll out of sight.
    if {"before", "after"} <= shown.keys():
        return [*fields(_without(shown, "before", "after")), *_difference(shown["before"], shown["after"])]
    return fields(shown)


def changed(found: Iterable[Change], longest: int | None = None) -> list[Text]:
    lines = []
    for change in found:
        label = Text.assemble((f"{inline(change.path or 'value')}: ", "cyan"))
        before, after = change.before, change.after
        if isinstance(before, str) and isinstance(after, str) and "\n" in before + after:
            lines += [label, *indented(_text_diff(before, after))]
        else:
            lines.append(label + _arrow(before, after, longest))
    return lines


def _arrow(before: Any, after: Any, longest: int | None = None) -> Text:
    old, new = (inline(_unpacked(side), longest) if longest else side for side in map(literal, (before, after)))
    return Text.assemble((old, "red"), " → ", (new, "green"))


def _difference(before: Any, after: Any) -> list[Text]:
    if isinstance(before, str | None) and isinstance(after, str | None):
        lines = _text_diff(before, after)
    elif 0 < len(found := changes("", before, after)) < MOST_CHANGES:
        lines = changed(found)
    else:  # The list of changes may have been cut short, and a reviewer must see them all.
        lines = _text_diff(*(json.dumps(side, indent=2, ensure_ascii=False) for side in (before, after)))
    return lines or [Text("No difference.", "dim")]


def _text_diff(before: str | None, after: str | None) -> list[Text]:
    old, new = ([] if side is None else side.split("\n") for side in (before, after))
    return [Text(visible(line), _LINE_STYLES.get(line[:1], "")) for line in unified(old, new)]


def _is_row(row: Any) -> bool:
    if not isinstance(row, dict) or row.keys() != {"table", "key", "before", "after"}:
        return False
    return isinstance(row["key"], dict) and all(isinstance(row[side], dict | None) for side in ("before", "after"))


def _row(row: dict[str, Any]) -> Text:
    before, after, key = row["before"], row["after"], row["key"]
    sign = "+" if before is None else "-" if after is None else "~"
    line = Text.assemble((f"{sign} {inline(row['table'])} {_cells(key)}", _LINE_STYLES.get(sign, "yellow")))
    if before is None or after is None:
        return line.append(f"  {_cells(_without(before or after or {}, *key))}", _LINE_STYLES[sign])
    moved = [name for name in before | after if literal(before.get(name)) != literal(after.get(name))]
    for name in moved:
        line.append(f"  {inline(name)}: ").append(_arrow(before.get(name), after.get(name)))
    unchanged = _cells(_without(after, *key, *moved))
    return line.append(f"  {unchanged}", "dim") if 0 < len(unchanged) <= _ONE_LINE - len(line) else line


def _cells(cells: Mapping[str, Any]) -> str:
    return " ".join(f"{inline(name)}={literal(cell)}" for name, cell in cells.items())


def _without(values: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in names}
