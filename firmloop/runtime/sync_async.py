"""A call is written once, as the run that it makes. These give it a sync and an async form."""

from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from firmloop.cases.commands import Start
from firmloop.cases.errors import StoreError
from firmloop.cases.views import Case
from firmloop.loop.run import Run

P = ParamSpec("P")
T = TypeVar("T")


def driven(make: Callable[Concatenate[Any, P], Run]) -> Callable[Concatenate[Any, P], Case]:
    @wraps(make)
    def call(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> Case:
        with _naming_its_case(run := make(self, *args, **kwargs)):
            return outcome(self.loop.drive(run))

    return call


def adriven(
    call: Callable[Concatenate[Any, P], Case], *, reads_store: bool = False
) -> Callable[Concatenate[Any, P], Coroutine[Any, Any, Case]]:
    """With `reads_store`, the run is made in a thread, since that takes a query."""
    make = call.__wrapped__  # type: ignore[attr-defined]

    @wraps(call)
    async def acall(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> Case:
        run: Run = await threaded(make)(self, *args, **kwargs) if reads_store else make(self, *args, **kwargs)
        with _naming_its_case(run):
            return await run.services.caller.in_thread(outcome, await self.loop.adrive(run))

    return acall


def threaded(read: Callable[Concatenate[Any, P], T]) -> Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]:
    @wraps(read)
    async def aread(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> T:
        result: T = await self._services.caller.in_thread(lambda: read(self, *args, **kwargs))
        return result

    return aread


@contextmanager
def _naming_its_case(run: Run) -> Iterator[None]:
    """A start that is repeated without its case's id makes a second case."""
    try:
        yield
    except StoreError as error:
        if isinstance(run.commands[0], Start):
            error.case_id = run.case_id
            error.args = (f"{error} The case may have started: repeat the call with case_id={run.case_id!r}.",)
        raise


def outcome(run: Run) -> Case:
    """Return the case as a run left it, or raise the run's refusal."""
    if run.refusal is not None:
        raise run.refusal
    return run.view()
