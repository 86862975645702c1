"""The exceptions by which an existing function says "refused, and nothing changed"."""

import inspect
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any

from firmloop.cases.errors import Changed, DomainError, NotPerformed
from firmloop.tools.errors import error_message

Refusals = tuple[type[Exception], ...]


def checked_refusals(what: str, given: Any) -> Refusals:
    classes = tuple(given) if isinstance(given, Collection) and not isinstance(given, str | type) else (given,)
    for each in classes:
        if not (isinstance(each, type) and issubclass(each, Exception)):
            raise DomainError(f"{what} must be an exception class or a list of them, not {given!r:.80}.")
        if issubclass(TimeoutError, each) or issubclass(ConnectionResetError, each):
            raise DomainError(
                f"{what} cannot be {each.__name__}: that includes a lost answer, after which the effect may have "
                "happened. Name the exceptions that the receiver raises before it changes anything."
            )
    return classes


def with_refusals(function: Callable[..., Any], refusals: Refusals) -> Callable[..., Any]:
    """Make a bound effect raise `NotPerformed` for these exceptions. One from the Loop itself never counts."""

    async def awaited(answer: Any) -> Any:
        with _as_not_performed(refusals):
            return await answer

    async def acall(**arguments: Any) -> Any:
        return await awaited(function(**arguments))

    def call(**arguments: Any) -> Any:
        with _as_not_performed(refusals):
            answer = function(**arguments)
        return awaited(answer) if inspect.isawaitable(answer) else answer

    if not refusals:
        return function
    return acall if inspect.iscoroutinefunction(function) else call


@contextmanager
def _as_not_performed(refusals: Refusals) -> Iterator[None]:
    try:
        yield
    except (Changed, NotPerformed):
        raise
    except refusals as error:
        raise NotPerformed(error_message(error) or type(error).__name__, retry=False) from error
