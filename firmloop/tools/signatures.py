"""What is known of a user's function or LangChain tool: how to call it, and what it takes and returns."""

import inspect
import typing
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from firmloop.cases.errors import DomainError

ABSENT: Any = inspect.Parameter.empty


@dataclass(frozen=True, slots=True)
class Parameter:
    annotation: Any = ABSENT
    default: Any = ABSENT


@dataclass(frozen=True)
class Function:
    name: str
    call: Callable[..., Any]
    """Takes every parameter by name."""
    parameters: dict[str, Parameter]
    returns: Any = ABSENT
    description: str = ""
    is_async: bool = False
    takes_any_name: bool = False
    namespace: dict[str, Any] | None = None
    stored_arguments: Callable[[dict[str, Any]], dict[str, Any]] | None = None
    """For a LangChain tool: checks a call as a whole and gives it as JSON to store, or raises `InvalidAnswer`."""

    def resolve(self, annotation: Any) -> Any:
        """An annotation as a type. It is done late and one at a time, so that those never needed may be lazy."""
        if annotation is ABSENT:
            return ABSENT
        try:
            holder = SimpleNamespace(__annotations__={"it": annotation})
            return typing.get_type_hints(holder, self.namespace or {}, include_extras=True)["it"]
        except (NameError, TypeError) as error:
            raise DomainError(f"{self.name}: the annotation {annotation!r} cannot be resolved: {error}.") from None
