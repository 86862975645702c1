"""A few values made up from a schema: a plain one, then others that each differ from it in one place."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product, zip_longest
from typing import Any

from firmloop.cases.json_schema import JsonSchema, alternatives, choices, properties
from firmloop.cases.values import Schema

MOST_SAMPLES = 8
_DEEPEST = 6
_LARGE = 1_000_000
_FORMATS = {
    "date": "2030-01-01",
    "date-time": "2030-01-01T00:00:00Z",
    "time": "12:00:00",
    "duration": "P1D",
    "email": "ann@example.com",
    "uri": "https://example.com/",
    **dict.fromkeys(("uuid", "uuid4"), "00000000-0000-4000-8000-000000000000"),
}
_NOTHING: Any = object()


def invented(schema: Schema) -> list[Any]:
    """Those that the schema accepts, which may be none."""
    try:
        root = schema.json_schema(by_alias=False)
    except Exception:  # A type that JSON Schema cannot describe.
        return []
    found: list[Any] = []
    for value in islice(_values(root, root, 0), 8 * MOST_SAMPLES):
        with suppress(Exception):  # A model's own validators may raise anything.
            typed = schema.validate_python(value, strict=False, by_name=True)
            found += [] if typed in found else [typed]
    return found[:MOST_SAMPLES]


def _values(schema: Any, root: JsonSchema, depth: int) -> Iterator[Any]:
    forms = alternatives(schema, root)
    if isinstance(schema, dict) and forms != [schema]:
        yield from _declared(schema)
    yield from _in_turn([_values_of_form(form, root, depth) for form in forms])


def _declared(schema: JsonSchema) -> Iterator[Any]:
    yield from schema.get("examples", ())
    if schema.get("default") is not None:
        yield schema["default"]


def _values_of_form(form: JsonSchema, root: JsonSchema, depth: int) -> Iterator[Any]:
    def below(part: Any) -> list[Any]:
        return list(islice(_values(part, root, depth + 1), MOST_SAMPLES))

    yield from _declared(form)
    kind = form.get("type")
    if depth > _DEEPEST:
        return  # So a type that holds itself ends in None or an empty list.
    if allowed := choices(form):
        yield from allowed
    elif kind == "object":
        fields = {name: values for name, part in properties(form).items() if (values := below(part))}
        if not fields.keys() >= set(form.get("required", ())):
            return
        plain = {name: values[0] for name, values in fields.items()}
        yield plain
        yield from _in_turn([[{**plain, name: value} for value in values[1:]] for name, values in fields.items()])
    elif kind == "array" and "prefixItems" in form:
        yield from map(list, islice(product(*map(below, form["prefixItems"])), MOST_SAMPLES))
    elif kind == "array":
        yield from _in_turn([[[item] * max(form.get("minItems", 1), 1) for item in below(form.get("items"))], [[]]])
    elif kind in ("integer", "number"):
        low = form.get("minimum", form.get("exclusiveMinimum", -_LARGE) + 1)
        high = form.get("maximum", form.get("exclusiveMaximum", _LARGE + 1) - 1)
        yield from ([(low + high) / 2] if low > high else [min(max(each, low), high) for each in (1, _LARGE, 0)])
    elif kind == "null":
        yield None
    else:
        yield _FORMATS.get(
            form.get("format", ""), "sample".ljust(form.get("minLength", 0), "s")[: form.get("maxLength")]
        )


def _in_turn(lists: Sequence[Iterable[Any]]) -> Iterator[Any]:
    return (each for row in zip_longest(*lists, fillvalue=_NOTHING) for each in row if each is not _NOTHING)
