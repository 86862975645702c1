"""Checking arguments against a JSON Schema as real servers write them: in any draft, and not always validly.

The server has the last word on its own arguments, so a keyword that cannot be read here rules nothing out.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import islice
from typing import Any

from firmloop.cases.errors import DomainError, InvalidAnswer

try:
    import regress
    from jsonschema import Draft4Validator, Draft202012Validator, ValidationError
    from jsonschema.validators import extend, validator_for
    from referencing import Registry
    from referencing.exceptions import Unresolvable
except ModuleNotFoundError as error:
    raise DomainError(f"A tool with a JSON Schema needs {error.name}. Run: pip install 'firmloop[agents]'") from None

Keyword = Callable[[Any, Any, Any, Any], Any]
"""As jsonschema calls it: with the validator, the keyword's value, the instance and the schema. It yields errors."""
_OPEN_ENDED = {"additionalProperties", "unevaluatedProperties", "$ref", "allOf", "anyOf", "oneOf", "if"}


class JsonSchema:
    def __init__(self, tool: str, schema: dict[str, Any]) -> None:
        named = schema if isinstance(schema.get("$schema"), str) else {}
        dialect = _tolerant(validator_for(named, default=Draft202012Validator))
        # With `$schema` left in, a reference to the root would go back to the stock validator.
        schema = {keyword: value for keyword, value in schema.items() if keyword != "$schema"}
        if schema.get("properties") and not _OPEN_ENDED & schema.keys():
            # An approver would be shown an argument, such as dry_run, that the receiver then ignores.
            schema["additionalProperties"] = False
        # An empty registry, or a $ref to a URL would be fetched.
        self._tool, self._validator = tool, dialect(schema, registry=Registry())

    def check(self, arguments: dict[str, Any]) -> None:
        """Raise `InvalidAnswer` unless the arguments fit. A `default` is only a note, and is not filled in."""
        try:
            errors = list(islice(self._validator.iter_errors(arguments), 5))
        except Unresolvable as error:
            raise DomainError(f"The schema of {self._tool} refers to {error.ref}, which is not part of it.") from None
        if errors:
            lines = (f"{'.'.join(map(str, (self._tool, *each.absolute_path)))}: {each.message:.300}" for each in errors)
            raise InvalidAnswer("; ".join(lines))


@cache
def _tolerant(dialect: Any) -> Any:
    keywords: dict[str, Keyword] = {**dialect.VALIDATORS, "pattern": _pattern, "multipleOf": _multiple_of}
    if dialect is not Draft4Validator:
        for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
            keywords[exclusive] = _or_as_in_draft_4(keywords.get(exclusive), bound)
    return extend(dialect, {name: _forgiving(name, keyword) for name, keyword in keywords.items()})  # type: ignore[no-untyped-call]


def _forgiving(name: str, keyword: Keyword) -> Keyword:
    def check(validator: Any, value: Any, instance: Any, schema: Any) -> list[ValidationError]:
        if instance is None and schema.get("nullable") is True:  # OpenAPI's way to allow null.
            return []
        try:
            return list(keyword(validator, value, instance, schema) or ())
        except Unresolvable:
            if name == "$ref" and str(value).startswith("#"):  # Converters drop the definitions, and keep the $ref.
                return []
            raise
        except Exception:
            return []

    return check


def _or_as_in_draft_4(keyword: Any, bound: str) -> Keyword:
    """OpenAPI 3.0 writes `exclusiveMinimum: true` beside `minimum`, which later drafts would read as the number 1."""

    def check(validator: Any, value: Any, instance: Any, schema: Any) -> Any:
        return () if value is False else keyword(validator, schema[bound] if value is True else value, instance, schema)

    return check


def _pattern(validator: Any, pattern: str, instance: Any, schema: Any) -> Iterator[ValidationError]:
    """A pattern is ECMA-262, but servers in Python write and apply their own kind. Either may accept the text."""
    if not isinstance(instance, str):
        return
    matches = []
    for flags in ("u", ""):
        with suppress(regress.RegressError):
            matches.append(regress.Regex(pattern, flags).find(instance) is not None)
            break
    with suppress(re.error):
        matches.append(re.search(pattern, instance) is not None)
    if matches and not any(matches):
        yield ValidationError(f"{instance!r} does not match {pattern!r}")


def _multiple_of(validator: Any, step: float, instance: Any, schema: Any) -> Iterator[ValidationError]:
    """As written in decimal: in binary, 19.99 is no multiple of 0.01."""
    if validator.is_type(instance, "number") and Fraction(str(instance)) % Fraction(str(step)):
        yield ValidationError(f"{instance!r} is not a multiple of {step}")
