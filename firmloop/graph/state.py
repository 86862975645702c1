"""Graph state is a cursor and a display. Any client can overwrite it, so no node reads it."""

from typing import Annotated, Any

from typing_extensions import TypedDict


def _last(_: Any, new: Any) -> Any:
    # Without a reducer, two writes in one step would break the thread for good.
    return new


class Input(TypedDict, total=False):
    task: Annotated[Any, _last]
    domain: Annotated[str | None, _last]
    answer: Annotated[Any, _last]
    messages: Annotated[list[Any] | None, _last]


class Output(TypedDict, total=False):
    status: Annotated[str | None, _last]
    reason: Annotated[str | None, _last]
    refused: Annotated[str | None, _last]
    results: Annotated[dict[str, Any] | None, _last]
    messages: Annotated[list[Any] | None, _last]


class Context(TypedDict, total=False):
    actor: Any
