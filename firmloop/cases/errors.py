"""Refusals that callers see, and signals that tools raise."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args


class FirmloopError(Exception):
    """The base of every refusal. Its message names the cause."""

    case_id: str | None = None
    """Set on an error from `start` that may have made the case. Repeat the call with this id, or it makes a second."""


class DomainError(FirmloopError):
    """A domain's declarations or rules are wrong."""


class NotAuthorized(FirmloopError):
    """The actor may not do this."""


class StaleRequest(FirmloopError):
    """The Request is closed, so the answer no longer has a question."""


class SchemaFault(NamedTuple):
    """One of Pydantic's errors."""

    location: tuple[str | int, ...]
    message: str
    type: str


class InvalidAnswer(FirmloopError):
    """A task, answer or value does not have the form that is needed."""

    faults: Sequence[SchemaFault] = ()
    """What a schema found, so that a form can mark its fields."""


class Conflict(FirmloopError):
    """The call does not fit where the case stands."""


class NotFound(FirmloopError):
    """No such case, Request, Result or domain."""


class LimitExceeded(FirmloopError):
    """A value is too large or too deeply nested."""


class OutdatedCode(FirmloopError):
    """Newer code has worked on the case, so this process leaves it alone. Another process can take the same call."""


class StoreError(FirmloopError):
    """The store cannot be reached or used."""


Fix = Literal["repair", "ask", "deny", "warn"]


@dataclass(frozen=True, slots=True)
class Problem:
    """What a validator found wrong with a Result."""

    message: str
    path: str | None = None
    fix: Fix = "repair"
    """`repair`: a tool may fix it. `ask`: a person must. `deny`: closes the version. `warn`: valid, but shown."""

    def __post_init__(self) -> None:
        if self.fix not in get_args(Fix):
            raise DomainError(f"Problem(fix={self.fix!r}) is not one of {', '.join(get_args(Fix))}.")

    def __str__(self) -> str:
        return f"{self.path}: {self.message}" if self.path else self.message


class Invalid(Exception):
    """Raised by a lookup against the candidate that it was given."""

    def __init__(self, *problems: Problem | str | list[Problem]) -> None:
        listed = [each for given in problems for each in (given if isinstance(given, list) else [given])]
        self.problems = [Problem(each) if isinstance(each, str) else each for each in listed]
        super().__init__("; ".join(map(str, self.problems)))


class Changed(Exception):
    """Raised by an effect that found the world unlike its inputs, and so did nothing."""


class NotPerformed(Exception):
    """Raised by a tool that is certain that this attempt changed nothing."""

    def __init__(self, message: str = "not performed", retry: bool = True) -> None:
        super().__init__(message)
        self.retry = retry
