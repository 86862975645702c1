"""Everything that the Policy may know."""

from collections.abc import Collection, Mapping
from typing import Any, Protocol, cast

from firmloop.cases.errors import DomainError, FirmloopError, NotPerformed
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.base import AnyCommand, AnyEvent
from firmloop.cases.hashing import Ref
from firmloop.cases.sessions import CaseState
from firmloop.cases.time import Instant
from firmloop.cases.values import Limits, as_json, storable, write


class Memo:
    """What has been worked out about a case, for as long as the case and the time stay as they are."""

    def __init__(self) -> None:
        self._moment: tuple[object, ...] = ()
        self._answers: dict[object, Any] = {}

    def answers_at(self, *moment: object) -> dict[object, Any]:
        if moment != self._moment:
            self._moment, self._answers = moment, {}
        return self._answers


class CaseContext(Protocol):
    case: CaseState
    now: Instant
    leased_until: Instant
    """How far heartbeats have extended the lease of whoever works on the case."""
    running_until: Instant
    """The same, but only by heartbeats of an effect that runs past its time limit."""
    limits: Limits
    memo: Memo

    @property
    def store_id(self) -> str: ...

    def read(self, ref: Ref) -> bytes: ...

    def put_payload(self, body: bytes) -> Ref:
        """Name a payload. It is stored only if a recorded event refers to it."""

    def events(self, *classes: type[AnyEvent], since: int = 0) -> list[AnyEvent]:
        """List the case's events of these classes, from a sequence number on, and fetch their payloads."""

    def events_with_key(self, cls: type[AnyCommand], key: Ref) -> list[AnyCommand]:
        """List the case's events of one class that have this key, without reading the others."""

    def count_by_actor(self, *classes: type[CaseEvent]) -> Mapping[str | None, int]:
        """Count each actor's events of these classes, without reading them."""


class Interruption(Exception):
    """The Loop's own signal to itself, which may pass through an Adapter."""


class adapter_errors:
    """Turn a mistake in an Adapter into a `DomainError`, which blocks the case where an operator sees it."""

    def __init__(self, what: str) -> None:
        self._what = what

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        is_mistake = error is not None and isinstance(error, Exception | SystemExit | BaseExceptionGroup)
        if is_mistake and not isinstance(error, FirmloopError | NotPerformed | Interruption):
            raise DomainError(storable(f"{self._what} raised {type(error).__name__}: {error}")) from error


class _OnlyReading:
    def __init__(self, context: CaseContext, names: Collection[str]) -> None:
        self._context, self._names = context, names

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def read(self, ref: Ref) -> bytes:
        results = [name for name, version in self._context.case.domain.results.items() if version.value == ref]
        if results and not any(name in self._names for name in results):
            raise DomainError(f"An effect read {results[0]}, which was not validated for it. Add it to its Reads.")
        return self._context.read(ref)


def only_reading(context: CaseContext, names: Collection[str]) -> CaseContext:
    """The same context, but reading the value of any other Result is an error."""
    return cast("CaseContext", _OnlyReading(context, names))


def put_json(context: CaseContext, value: Any) -> Ref:
    return context.put_payload(write(value))


def read_json(context: CaseContext, ref: Ref | None) -> Any:
    return as_json(context.read(ref)) if ref else None
