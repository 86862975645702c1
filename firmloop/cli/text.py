"""Text from people and models, made safe for a terminal."""

import json
import re
import unicodedata
from collections.abc import Iterable
from typing import Any, TextIO

from rich.console import Console
from rich.text import Text

_UNUSUAL = re.compile(r"[^ -~\n\t]")
_ODD_SPACE = re.compile(r"[^\S ]")
# Controls (escape sequences), format marks (bidi overrides, zero widths), lone surrogates and other line breaks.
_INVISIBLE = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})


def console(stream: TextIO) -> Console:
    return Console(file=stream, markup=False, emoji=False, highlight=False)


def visible(text: str) -> str:
    """The text with each character that would steer the terminal, or not show, spelt as its escape."""
    return _UNUSUAL.sub(lambda each: _spelt(each) if unicodedata.category(each[0]) in _INVISIBLE else each[0], text)


def plain(text: object, style: str = "") -> Text:
    return Text(visible(str(text)), style)


def inline(text: object, longest: int | None = None) -> str:
    """Safe text on one line, so that it cannot pass for a line of ours."""
    whole = str(text)
    kept = whole if longest is None or len(whole) <= longest else f"{whole[:longest]}…"
    return _ODD_SPACE.sub(_spelt, visible(kept))


def literal(value: Any, longest: int | None = None) -> str:
    """A value as JSON, which tells 1 from "1" and shows a trailing space."""
    return inline(json.dumps(value, ensure_ascii=False), longest)


def labelled(label: str, text: str, style: str = "") -> list[Text]:
    """Prose under a label. Further lines stand behind a bar, so that they cannot pass for lines of ours."""
    first, *rest = visible(text).split("\n")
    return [Text.assemble((label, f"bold {style}"), (first, style)), *(barred(line, style) for line in rest)]


def barred(line: str, style: str = "") -> Text:
    return Text.assemble(("  │ ", "dim"), (visible(line), style))


def indented(lines: Iterable[Text]) -> list[Text]:
    return [Text.assemble("  ", line) for line in lines]


def section(title: str, lines: list[Text]) -> list[Text]:
    return [Text(title, "bold"), *indented(lines)] if lines else []


def joined(lines: Iterable[Text]) -> Text:
    return Text("\n").join(lines)


def _spelt(match: re.Match[str]) -> str:
    return ascii(match[0])[1:-1]
