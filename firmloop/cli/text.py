"""Text from people and models, made safe for a terminal."""

import re
import unicodedata
from typing import TextIO

from rich.console import Console
from rich.text import Text

_UNUSUAL = re.compile(r"[^ -~\n]")
# Controls (escape sequences), format marks (bidi overrides, zero widths), lone surrogates and other line breaks.
_INVISIBLE = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})


def console(stream: TextIO) -> Console:
    return Console(file=stream, markup=False, emoji=False, highlight=False)


def visible(text: str) -> str:
    """The text with each character that would steer the terminal, or not show, spelt as its escape."""
    return _UNUSUAL.sub(_spelt, text)


def plain(text: object, style: str = "") -> Text:
    return Text(visible(str(text)), style)


def _spelt(match: re.Match[str]) -> str:
    return ascii(match[0])[1:-1] if unicodedata.category(match[0]) in _INVISIBLE else match[0]
