"""How much a case may use, and how often a tool may try."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import timedelta
from decimal import Decimal

from firmloop.cases.errors import DomainError
from firmloop.cases.people import checked_name
from firmloop.cases.time import check_duration, from_seconds

Amount = Decimal | int | float
_MAX_SHARED = 10**12  # Shared counters are 64-bit millionths.


class Unstated(int):
    """A default limit, which raising another limit must leave alone."""


def amount(what: str, value: object) -> Decimal:
    number = Decimal(str(value)) if isinstance(value, Amount) and not isinstance(value, bool) else None
    if number is None or not number.is_finite() or number < 0:
        raise DomainError(f"{what} must be a number that is not negative, not {value!r}.")
    return number


@dataclass(frozen=True, slots=True)
class SharedBudget:
    """An allowance that every case naming it draws from, across domains and processes."""

    name: str
    _: KW_ONLY
    spend: Amount | None = None
    model_calls: int | None = None
    per: timedelta | None = None
    """The allowance starts afresh at each multiple of this since 1970 UTC. By default it never does."""

    def __post_init__(self) -> None:
        checked_name("A shared budget's name", self.name, DomainError)
        if self.spend is None and self.model_calls is None:
            raise DomainError(f"The shared budget {self.name!r} needs spend= or model_calls=.")
        _check_amounts(self, "spend", "model_calls")
        if max(self.spend or 0, self.model_calls or 0) > _MAX_SHARED:
            raise DomainError(f"A shared budget can be at most {_MAX_SHARED:,}. Count in a larger unit.")
        if self.per is not None:
            check_duration("per", self.per)


@dataclass(frozen=True, slots=True)
class Budget:
    """Checked before each call. An exhausted budget blocks the case until an operator raises it.

    In a conversation, a limit that is left at its default is for each turn.
    """

    steps: int | None = Unstated(200)
    """Calls of lookups, validators, generators and effects."""
    model_calls: int | None = Unstated(50)
    tokens: int | None = None
    """A call's tokens are known only afterwards, so the last call may pass this."""
    spend: Amount | None = None
    """The sum of the effects' `cost=`, in any one unit."""
    deadline: timedelta | None = None
    """From the start of the case."""
    shared: Sequence[SharedBudget] = ()

    def __post_init__(self) -> None:
        _check_amounts(self, "steps", "model_calls", "tokens", "spend")
        if self.deadline is not None:
            check_duration("deadline", self.deadline)
        if not isinstance(self.shared, Sequence) or not all(isinstance(each, SharedBudget) for each in self.shared):
            raise DomainError(f"shared= must be a list of SharedBudget, not {self.shared!r}.")
        if len({each.name for each in self.shared}) < len(self.shared):
            raise DomainError("shared= names one budget twice.")


def _check_amounts(budget: object, *names: str) -> None:
    for name in names:
        if (value := getattr(budget, name)) is not None:
            amount(f"{name}=", value)


@dataclass(frozen=True, slots=True)
class Retry:
    """How often a failing tool is tried in all."""

    attempts: int = 3
    backoff: timedelta = timedelta(seconds=1)
    """The first wait; a number is seconds. Later ones double, up to an hour or this if longer. Zero needs no worker."""

    def __post_init__(self) -> None:
        if type(self.attempts) is not int or self.attempts < 1:
            raise DomainError(f"attempts= must be a whole number from 1, not {self.attempts!r}.")
        object.__setattr__(self, "backoff", from_seconds(self.backoff))
        check_duration("backoff", self.backoff, zero=True)
