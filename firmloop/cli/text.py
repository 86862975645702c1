"""Text from people and models, made safe for a terminal."""

from collections.abc import Iterable
from typing import TextIO

from rich.console import Console, RenderableType
from rich.segment import Segment, Segments
from rich.text import Text

from firmloop.presentation.formatting import visible


class Terminal:
    def __init__(self, stdout: TextIO, stderr: TextIO) -> None:
        self.out, self.err = console(stdout), console(stderr)

    def show(self, drawn: RenderableType = "") -> None:
        if isinstance(drawn, Text) and self.out.color_system is None:
            # Rich would take it apart line by line, only to drop the styles.
            self.out.print(Segments([Segment(f"{drawn.plain.expandtabs()}\n")]), crop=False)
        else:
            self.out.print(drawn, soft_wrap=isinstance(drawn, str | Text))

    def note(self, message: str) -> None:
        self.err.print(plain(message, "dim"), soft_wrap=True)

    def error(self, message: str) -> None:
        self.err.print(Text.assemble(("Error: ", "bold red"), plain(message)), soft_wrap=True)


def console(stream: TextIO) -> Console:
    return Console(file=stream, markup=False, emoji=False, highlight=False)


def plain(text: object, style: str = "") -> Text:
    return Text(visible(str(text)), style)


def labelled(label: str, text: str, style: str = "") -> list[Text]:
    """Prose under a label. Further lines stand behind a bar, so that they cannot pass for lines of ours."""
    first, *rest = visible(text).split("\n")
    return [Text.assemble((label, f"bold {style}"), (first, style)), *(quoted_line(line, style) for line in rest)]


def quoted_line(line: str, style: str = "") -> Text:
    return Text.assemble(("  │ ", "dim"), (visible(line), style))


def indented(lines: Iterable[Text]) -> list[Text]:
    """One with line breaks is a block of many lines, which has no styles."""
    return [
        Text("  " + line.plain.replace("\n", "\n  ")) if "\n" in line.plain else Text.assemble("  ", line)
        for line in lines
    ]


def section(title: str, lines: list[Text]) -> list[Text]:
    return [Text(title, "bold"), *indented(lines)] if lines else []


def joined(lines: Iterable[Text]) -> Text:
    return Text("\n").join(lines)
