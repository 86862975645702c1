"""Values and their differences, drawn as lines."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from rich.text import Text

from firmloop.cases.changes import Change
from firmloop.cli.text import indented, quoted_line
from firmloop.presentation.formatting import inline, literal, outer_space_note, reads_as_text, visible
from firmloop.presentation.previews import Row, changed_lines, read_preview, without

_ONE_LINE = 90
_SCREENFUL = 20
_MOST_STYLED_PARTS = 1000
# Packed data, which nobody reads. Prose is never cut, since its end may be what matters.
_PACKED = re.compile(r"([\w+/=:-]{24})[\w+/=:-]{160,}", re.ASCII)
_LINE_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def fields(values: Mapping[str, Any], shown: Any = None) -> list[Text]:
    """Each value under its name. A long one that the preview `shown` holds is not drawn again."""
    return [line for name, value in values.items() for line in _field(inline(name), value, shown)]


def _field(name: str, value: Any, shown: Any) -> list[Text]:
    label, short = Text.assemble((f"{name}: ", "cyan")), literal(value, _ONE_LINE)
    if isinstance(value, str) and "\n" not in value:
        return [label + (_unpacked(inline(value)) if reads_as_text(value) else literal(value))]
    if len(short) <= _ONE_LINE and not isinstance(value, str):
        return [label + short]
    parts = {f"{inline(key)} in ": part for key, part in shown.items()} if isinstance(shown, dict) else {"": shown}
    if places := [place for place, part in parts.items() if part == value]:
        return [label + Text(f"(see {places[0]}the preview)", "dim")]
    if isinstance(value, str):
        return [label + Text(outer_space_note(value), "dim"), *map(quoted_line, value.split("\n"))]
    if isinstance(value, list):
        value = {f"[{at}]": item for at, item in enumerate(value)}
    if isinstance(value, dict) and len(value) > _MOST_STYLED_PARTS:  # Styling each line would take seconds.
        return [label, Text("\n".join(f"  {inline(key)}: {literal(part)}" for key, part in value.items()))]
    return [label, *indented(fields(value, shown))] if isinstance(value, dict) else [label + literal(value)]


def _unpacked(text: str) -> str:
    return _PACKED.sub(lambda run: f"{run[1]}… ({len(run[0]):,} characters)", text)


def preview(shown: Any) -> list[Text]:
    """Rows, a before and an after, or a ready-made diff. Anything else is drawn as the value that it is."""
    found = read_preview(shown)
    about = fields(found.fields)
    if found.text is not None:
        return [quoted_line(line, _LINE_STYLES.get(line[:1], "") if found.is_diff else "") for line in found.text]
    if found.rows is not None:
        lines = [*map(_row, found.rows)] or [Text("No row changes.", "dim")]
        return about + lines if len(lines) <= _SCREENFUL else lines + about  # Or it would scroll out of sight.
    if found.is_diff:
        return about + (changed(found.changes) or _diff_lines(found.lines) or [Text("No difference.", "dim")])
    return about


def changed(found: Iterable[Change], longest: int | None = None) -> list[Text]:
    lines = []
    for change in found:
        label = Text.assemble((f"{inline(change.path or 'value')}: ", "cyan"))
        if diff := changed_lines(change):
            lines += [label, *indented(_diff_lines(diff))]
        else:
            lines.append(label + _arrow(change.before, change.after, longest))
    return lines


def _arrow(before: Any, after: Any, longest: int | None = None) -> Text:
    old, new = (inline(_unpacked(side), longest) if longest else side for side in map(literal, (before, after)))
    return Text.assemble((old, "red"), " → ", (new, "green"))


def _diff_lines(lines: list[str]) -> list[Text]:
    return [Text(visible(line), _LINE_STYLES.get(line[:1], "")) for line in lines]


def _row(row: Row) -> Text:
    before, after, key = row.before, row.after, row.key
    sign = "+" if before is None else "-" if after is None else "~"
    line = Text.assemble((f"{sign} {inline(row.table)} {_cells(key)}", _LINE_STYLES.get(sign, "yellow")))
    if before is None or after is None:
        return line.append(f"  {_cells(without(before or after or {}, *key))}", _LINE_STYLES[sign])
    for name in row.changed_columns:
        line.append(f"  {inline(name)}: ").append(_arrow(before.get(name), after.get(name)))
    unchanged = _cells(without(after, *key, *row.changed_columns))
    return line.append(f"  {unchanged}", "dim") if 0 < len(unchanged) <= _ONE_LINE - len(line) else line


def _cells(cells: Mapping[str, Any]) -> str:
    return " ".join(f"{inline(name)}={literal(cell)}" for name, cell in cells.items())
