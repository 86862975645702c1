"""Graph state shows the work. Any client can overwrite it, so no node reads it."""

from collections.abc import Sequence
from typing import Annotated, Any

from langgraph.channels import LastValue
from typing_extensions import TypedDict


class LastWins(LastValue[Any]):
    """With the stock channel, two writes in one step would break the thread for good."""

    __slots__ = ()

    def update(self, values: Sequence[Any]) -> bool:
        return super().update(values[-1:])


class Input(TypedDict, total=False):
    """What a client may give. It is taken in before the graph runs, and is never part of state."""

    task: Any
    domain: str | None
    answer: Any
    messages: list[Any] | None


class State(TypedDict, total=False):
    status: Annotated[str | None, LastWins]
    seq: Annotated[int | None, LastWins]
    reason: Annotated[str | None, LastWins]
    refused: Annotated[str | None, LastWins]
    decision: Annotated[dict[str, Any] | None, LastWins]
    call: Annotated[dict[str, Any] | None, LastWins]
    results: Annotated[dict[str, Any] | None, LastWins]
    messages: Annotated[list[Any] | None, LastWins]


class Nothing(TypedDict):
    """What a node is given."""


class Context(TypedDict, total=False):
    actor: Any
