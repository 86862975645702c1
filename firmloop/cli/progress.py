"""A spinner that says what a case is doing."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from firmloop.cases.events import CaseEvent, Kind
from firmloop.cases.events.calls import LeaseTaken
from firmloop.cases.sessions import CaseState
from firmloop.presentation.formatting import inline

_DOING: dict[str, str] = {
    Kind.TOOL_CALLED: "Waiting for",
    Kind.EFFECT_CLAIMED: "Running",
    Kind.EFFECT_RESENT: "Resending",
    Kind.RECONCILING: "Checking the outcome of",
}


@contextmanager
def spinner(
    console: Console, listeners: list[Callable[[CaseState, Sequence[CaseEvent]], None]]
) -> Iterator[Callable[[str], None]]:
    """Spin while commits are told to `listeners`. Yields a function that sets the text."""
    parts = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    progress = Progress(*parts, console=console, transient=True)
    task = progress.add_task("Working")

    def say(doing: str) -> None:
        progress.reset(task, description=inline(doing, console.width - 15))

    def listen(case: CaseState, events: Sequence[CaseEvent]) -> None:
        last = events[-1]
        say(f"{_DOING[last.kind]} {last.tool}" if isinstance(last, LeaseTaken) else "Working")

    listeners.append(listen)
    try:
        with progress:
            yield say
    finally:
        listeners.remove(listen)
