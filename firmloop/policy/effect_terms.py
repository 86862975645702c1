"""The terms of an effect, and the checks on what their functions read and return."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from firmloop.cases.budgets import amount
from firmloop.cases.errors import DomainError, InvalidAnswer
from firmloop.cases.people import as_name, checked_name
from firmloop.cases.request_types import Approval
from firmloop.cases.state.requests import AsOf
from firmloop.cases.time import Instant, instant
from firmloop.cases.values import as_json, write
from firmloop.policy.context import CaseContext, adapter_errors, only_reading


@dataclass(frozen=True, slots=True)
class Effect:
    """An effect's terms, from which its snapshot is built. Each function takes the Results that may be passed."""

    arguments: Callable[[CaseContext, Collection[str], AsOf], Mapping[str, bytes]]
    approval: Callable[[CaseContext, Collection[str], AsOf], Approval]
    cost: Callable[[CaseContext, Collection[str], AsOf], Decimal] = lambda *_: Decimal(0)
    preview: Callable[[CaseContext, Collection[str], AsOf], Any] = lambda *_: None
    inputs: tuple[str, ...] = ()
    """The Results that its arguments are made from. `Plan.of_steps` takes all that the step reads."""
    per: str | None = None
    reconciles: bool = False
    settle: timedelta = timedelta(minutes=5)
    idempotent: timedelta | None = None
    transactional: bool = False
    compensates: str | None = None
    confirmed_by: str | None = None
    """The role that may report its outcome. If it returns `Pending` without one, the operators may."""
    waits_for: tuple[str, ...] = ()
    """The signals that must have come before it runs. It is approved without them."""
    not_before: Callable[[CaseContext, Collection[str], AsOf], Any] = lambda *_: None
    """Gives an aware `datetime`, a `date` or None. Once checked, it gives an `Instant` or None."""
    exclusive: Callable[[CaseContext, Collection[str], AsOf], Any] = lambda *_: None
    """Gives the key for which only one case at a time may run an effect, or None."""
    refusals: tuple[type[Exception], ...] = ()
    """The exceptions that mean that the receiver refused it, and changed nothing."""
    dated_arguments: frozenset[str] | None = None
    """The arguments that depend on the time, the conversation or the outcomes. None if any may."""
    hands_over: bool = False
    """It only passes a conversation to a person, so it may run while another effect is not settled."""

    def checked(self, name: str) -> "Effect":
        """Wrap its functions, so that an answer that is of no use blocks the case with a reason."""

        def checking(part: str, check: Callable[[str, Any], Any]) -> Callable[..., Any]:
            function, what = getattr(self, part), f"The {part}= of {name}"

            def call(context: CaseContext, given: Collection[str], as_of: AsOf) -> Any:
                with adapter_errors(what):
                    return check(what, function(context, given, as_of))

            return call

        parts: dict[str, Any] = {part: checking(part, check) for part, check in _CHECKS.items()}
        return replace(self, **parts)

    def confined(self) -> "Effect":
        """Wrap its functions, so that they can read only the Results that the Loop has validated for them."""

        def confining(function: Callable[..., Any]) -> Callable[..., Any]:
            return lambda context, given, as_of: function(only_reading(context, given), given, as_of)

        parts: dict[str, Any] = {part: confining(getattr(self, part)) for part in _CHECKS}
        return replace(self, **parts)


def _check_arguments(what: str, found: Any) -> Any:
    if not isinstance(found, Mapping) or not all(isinstance(body, bytes) for body in found.values()):
        raise DomainError(f"{what} must return what encode_arguments() does, not {found!r:.80}.")
    return found


def _check_approval(what: str, found: Any) -> Approval:
    if not isinstance(found, Approval):
        raise DomainError(f"{what} must return an Approval, not {found!r:.80}.")
    return found


def _check_preview(what: str, found: Any) -> Any:
    try:
        return as_json(write(found, what))
    except InvalidAnswer as error:
        raise DomainError(str(error)) from None


def check_not_before(what: str, found: Any) -> Instant | None:
    if isinstance(found, date) and not isinstance(found, datetime):
        found = datetime.combine(found, time(), UTC)
    if found is not None and not (isinstance(found, datetime) and found.utcoffset() is not None):
        raise DomainError(f"{what} must give a date, a datetime with a time zone, or None, not {found!r:.80}.")
    # So that it can be shown as a datetime in UTC, even if it is `datetime.min` or `max` in another zone.
    return None if found is None else min(max(instant(found), 1), instant(datetime.max.replace(tzinfo=UTC)))


def check_exclusive(what: str, found: Any) -> str | None:
    parts = found if isinstance(found, tuple) and found else [found]
    return None if found is None else "/".join(checked_name(what, as_name(each), DomainError) for each in parts)


_CHECKS: dict[str, Callable[[str, Any], Any]] = {
    "arguments": _check_arguments,
    "approval": _check_approval,
    "cost": amount,
    "preview": _check_preview,
    "not_before": check_not_before,
    "exclusive": check_exclusive,
}
