"""Arguments checked against a JSON Schema, and given its defaults."""

from collections.abc import Iterator
from copy import deepcopy
from itertools import islice
from typing import Any

from firmloop.cases.errors import DomainError, InvalidAnswer

try:
    from jsonschema import Draft202012Validator, SchemaError
    from jsonschema.validators import validator_for
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012
except ModuleNotFoundError as error:
    raise DomainError(f"A tool with a JSON Schema needs {error.name}. Run: pip install 'firmloop[agents]'") from None

_OPEN_ENDED = {"additionalProperties", "unevaluatedProperties", "$ref", "allOf", "anyOf", "oneOf", "if"}


class JsonSchema:
    def __init__(self, tool: str, schema: dict[str, Any]) -> None:
        if "properties" in schema and not _OPEN_ENDED & schema.keys():
            # An approver would be shown an argument, such as dry_run, that the receiver then ignores.
            schema = {**schema, "additionalProperties": False}
        dialect = validator_for(schema, default=Draft202012Validator)
        try:
            dialect.check_schema(schema)
        except SchemaError as error:
            raise DomainError(f"The schema of {tool} is not valid: {error.message:.200}") from None
        registry: Registry[Any] = Registry()  # An empty one, or a $ref to a URL would be fetched.
        self._tool, self._schema, self._validator = tool, schema, dialect(schema, registry=registry)
        self._resolver = registry.resolver_with_root(DRAFT202012.create_resource(schema))

    def settle(self, arguments: dict[str, Any]) -> dict[str, Any]:
        settled = deepcopy(arguments)
        try:
            self._fill(settled, self._schema)
            errors = list(islice(self._validator.iter_errors(settled), 5))
        except Unresolvable as error:
            raise DomainError(f"The schema of {self._tool} refers to {error.ref}, which is not part of it.") from None
        if errors:
            places = (".".join(map(str, (self._tool, *each.absolute_path))) for each in errors)
            raise InvalidAnswer(
                "; ".join(f"{at}: {each.message:.300}" for at, each in zip(places, errors, strict=True))
            )
        return settled

    def _fill(self, value: Any, schema: Any) -> None:
        for part in self._applying(value, schema) if isinstance(value, dict | list) else ():
            if isinstance(value, list):
                fixed = part.get("prefixItems", [])
                for at, item in enumerate(value):
                    self._fill(item, fixed[at] if at < len(fixed) else part.get("items"))
                continue
            for name, form in part.get("properties", {}).items():
                # Schemas often say `"default": null` of a string, meaning that it may be left out.
                if (
                    name not in value
                    and isinstance(form, dict)
                    and "default" in form
                    and self._fits(form["default"], form)
                ):
                    value[name] = deepcopy(form["default"])
            for name, item in value.items():
                self._fill(item, part.get("properties", {}).get(name, part.get("additionalProperties")))

    def _applying(self, value: Any, schema: Any) -> Iterator[dict[str, Any]]:
        """A schema, and those that it brings to bear on the same value."""
        if not isinstance(schema, dict):
            return
        yield schema
        parts = [self._resolver.lookup(schema["$ref"]).contents] if "$ref" in schema else []
        for choice in ("anyOf", "oneOf"):
            parts += islice((each for each in schema.get(choice, ()) if self._fits(value, each)), 1)
        for part in [*parts, *schema.get("allOf", ())]:
            yield from self._applying(value, part)

    def _fits(self, value: Any, schema: Any) -> bool:
        return bool(self._validator.evolve(schema=schema).is_valid(value))
