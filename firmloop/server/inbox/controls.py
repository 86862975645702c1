"""A form's fields, and which control suits a JSON Schema."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from firmloop.cases.json_schema import JsonSchema, choices, properties, split_null
from firmloop.presentation.formatting import inline, literal, reads_as_text

Control = Literal["choice", "integer", "number", "decimal", "date", "line", "text", "json"]
MISSING: Any = object()
_TYPES = {bool: "boolean", int: "number", float: "number", str: "string"}


@dataclass
class Field:
    kind: Literal["object", "list", "variants"] | Control
    name: str
    """Its name in the posted form. A group keeps its items, or its chosen variant, under this and a colon."""
    label: str
    schema: JsonSchema
    required: bool
    text: str = ""
    choices: dict[str, str] = field(default_factory=dict)
    """The label for each `text` that can be chosen."""
    parts: dict[str, "Field"] = field(default_factory=dict)
    more: str = ""
    """The `text` of a list with one more item."""
    kept: Any = MISSING
    """Its original value, while it is not touched."""
    blank: Any = MISSING
    """What it stands for when it is left empty."""
    is_union: bool = False
    """One control stands for several types."""
    needs_zone: bool = False
    """It is a time that had a time zone."""
    unchosen: dict[str, str] = field(default_factory=dict)
    """What was typed into the variants that are not chosen, by its posted name."""
    error: str | None = None

    def walk(self, path: str = "") -> Iterator[tuple[str, "Field"]]:
        """Each field, with its path as Pydantic writes it."""
        yield path, self
        for at, (key, part) in enumerate(self.parts.items()):
            step = {"object": f".{key}", "list": f".{at}"}.get(self.kind, "")
            yield from part.walk(path + step)


def forms_for(schema: JsonSchema, root: JsonSchema, value: Any) -> tuple[list[JsonSchema], bool]:
    """List the forms that a value may take, besides null, and say whether it may be null."""
    forms, nullable = split_null(schema, root)
    if len(forms) == 1 and forms[0].keys() <= {"title", "description", "default"}:
        return [_like(value)], nullable or value is None
    return forms, nullable


def _like(value: Any) -> JsonSchema:
    """Where the schema says nothing, a single value keeps the type that it has."""
    return {"type": _TYPES[type(value)]} if type(value) in _TYPES else {}


def is_group(form: JsonSchema) -> bool:
    return bool(form.get("properties")) or (bool(form.get("items")) and "prefixItems" not in form)


def fits(form: JsonSchema, value: Any) -> bool:
    """Whether a group's fields hold all of the value."""
    if "properties" not in form:
        return isinstance(value, list)
    if not isinstance(value, dict) or not set(form.get("required", ())) <= value.keys() <= form["properties"].keys():
        return False
    fixed = {name: choices(each) for name, each in properties(form).items() if isinstance(each, dict) and name in value}
    return all(value[name] in allowed for name, allowed in fixed.items() if allowed)


def control(forms: list[JsonSchema]) -> Control:
    types = [form.get("type") for form in forms]
    if all(map(choices, forms)):
        return "choice"
    if types == ["number", "string"]:  # A Decimal. It is sent as text, which keeps each digit.
        return "decimal"
    if set(types) <= {"integer", "number"}:
        return "number" if "number" in types else "integer"
    if types != ["string"] or forms[0].get("format") in ("binary", "base64url"):
        return "json"
    return "text" if "format" not in forms[0] else "date" if forms[0]["format"] == "date" else "line"


def options(forms: list[JsonSchema]) -> list[tuple[Any, str]]:
    return [(option, _label(option)) for form in forms for option in choices(form)]


def _label(option: Any) -> str:
    if isinstance(option, bool):
        return "Yes" if option else "No"
    return inline(option) if isinstance(option, str) and reads_as_text(option) else literal(option)
