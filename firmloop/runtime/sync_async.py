"""A call is written once, as the run that it makes. These give it a sync and an async form."""

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from firmloop.cases.views import Case
from firmloop.loop.run import Run

if TYPE_CHECKING:
    from firmloop.runtime.runtime import Runtime

P = ParamSpec("P")
T = TypeVar("T")


def driven(make: Callable[Concatenate["Runtime", P], Run]) -> Callable[Concatenate["Runtime", P], Case]:
    @wraps(make)
    def call(self: "Runtime", /, *args: P.args, **kwargs: P.kwargs) -> Case:
        return _outcome(self.loop.drive(make(self, *args, **kwargs)))

    return call


def adriven(
    call: Callable[Concatenate["Runtime", P], Case],
) -> Callable[Concatenate["Runtime", P], Coroutine[Any, Any, Case]]:
    make = call.__wrapped__  # type: ignore[attr-defined]

    @wraps(call)
    async def acall(self: "Runtime", /, *args: P.args, **kwargs: P.kwargs) -> Case:
        return await self._services.caller.in_thread(_outcome, await self.loop.adrive(make(self, *args, **kwargs)))

    return acall


def threaded(read: Callable[Concatenate[Any, P], T]) -> Callable[Concatenate["Runtime", P], Coroutine[Any, Any, T]]:
    @wraps(read)
    async def aread(self: "Runtime", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._services.caller.in_thread(lambda: read(self, *args, **kwargs))

    return aread


def _outcome(run: Run) -> Case:
    if run.refusal is not None:
        raise run.refusal
    return run.view()
