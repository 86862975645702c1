"""A Gate's functions, which name the tool's arguments, as a Domain's, which name Results."""

import inspect
from collections.abc import Callable, Collection
from typing import Any

from pydantic import ValidationError

from firmloop.cases.errors import DomainError
from firmloop.cases.exact_calls import shown_arguments
from firmloop.cases.values import explain
from firmloop.tools.functions import describe, schema_of
from firmloop.tools.signatures import ABSENT

ARGUMENTS, CHECKED, EQUAL_CALLS, OUTPUT = "arguments", "checked", "equal_calls", "output"
_SUPPLIED = ("case_id", "requester", "now")
RESERVED = ("task", "call", ARGUMENTS, CHECKED, EQUAL_CALLS, OUTPUT, *_SUPPLIED)


def with_signature(
    function: Callable[..., Any], annotations: dict[str, Any], returns: Any = ABSENT
) -> Callable[..., Any]:
    """Give a function of `**values` the signature from which a Domain reads what it needs."""
    kind, optional = inspect.Parameter.KEYWORD_ONLY, {EQUAL_CALLS: None}
    named = [
        inspect.Parameter(name, kind, annotation=annotation, default=optional.get(name, ABSENT))
        for name, annotation in annotations.items()
    ]
    function.__signature__ = inspect.Signature(named, return_annotation=returns)  # type: ignore[attr-defined]
    return function


def over_results(given: Any, tool: str, lookups: Collection[str]) -> Callable[..., Any]:
    function = describe(given)
    hints = {name: function.resolve(each.annotation) for name, each in function.parameters.items()}
    passed = {name: hint for name, hint in hints.items() if name in lookups or name in _SUPPLIED}
    own = hints.keys() - {*passed, ARGUMENTS, "call"}
    schemas = {name: schema_of(Any if hints[name] is ABSENT else hints[name], function.name) for name in own}

    def inputs(values: dict[str, Any]) -> dict[str, Any]:
        arguments = shown_arguments(values[CHECKED])
        for name in hints.keys() & arguments.keys() & {"call", *_SUPPLIED}:
            raise DomainError(f"{function.name} takes {name}, which {tool} takes too. Read it from arguments or call.")
        whole = {ARGUMENTS: arguments, "call": values["task"], **values}
        found = {name: whole[name] for name in hints.keys() - own}
        for name in own:
            if name in arguments:
                try:
                    found[name] = schemas[name].validate_python(arguments[name])
                except ValidationError as error:
                    raise DomainError(f"{function.name} cannot take {explain(name, error)}") from None
            elif function.parameters[name].default is ABSENT:
                raise DomainError(f"{function.name} takes {name}, which is not a lookup or an argument of {tool}.")
        return found

    def rule(**values: Any) -> Any:
        return function.call(**inputs(values))

    async def arule(**values: Any) -> Any:
        return await function.call(**inputs(values))

    needs = {"task": ABSENT, CHECKED: ABSENT, **passed}
    return with_signature(arule if function.is_async else rule, needs, function.resolve(function.returns))
