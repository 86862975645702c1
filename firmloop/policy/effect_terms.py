"""The terms of an effect, and the checks on what their functions read and return."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal
from typing import Any

from firmloop.cases.budgets import amount
from firmloop.cases.errors import DomainError, InvalidAnswer
from firmloop.cases.request_types import Approval
from firmloop.cases.sessions import AsOf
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


_CHECKS = {"arguments": _check_arguments, "approval": _check_approval, "cost": amount, "preview": _check_preview}
