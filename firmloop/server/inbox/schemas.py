"""Which control suits a JSON Schema."""

from typing import Any, Literal

from firmloop.presentation.formatting import field_names, inline, literal, reads_as_text

Schema = dict[str, Any]
Control = Literal["choice", "integer", "number", "decimal", "date", "line", "text", "json"]
MISSING: Any = object()
_TYPES = {bool: "boolean", int: "number", float: "number", str: "string"}


def alternatives(schema: Schema, root: Schema, value: Any) -> tuple[list[Schema], bool]:
    """The forms that a value may take, besides null, and whether it may be null."""
    forms = _flattened(schema, root, 0)
    others = [form for form in forms if form.get("type") != "null"] or [{}]
    if len(others) == 1 and others[0].keys() <= {"title", "description", "default"}:
        return [_like(value)], len(forms) > 1 or value is None
    return others, len(others) < len(forms)


def _flattened(schema: Any, root: Schema, depth: int) -> list[Schema]:
    if not isinstance(schema, dict) or depth > 4:
        return [{}]
    if "$ref" in schema:
        return _flattened(root.get("$defs", {}).get(schema["$ref"].rpartition("/")[2]), root, depth + 1)
    if isinstance(schema.get("type"), list):
        return [{**schema, "type": each} for each in schema["type"]]
    branches = schema.get("anyOf") or schema.get("oneOf")
    return [form for each in branches for form in _flattened(each, root, depth + 1)] if branches else [schema]


def _like(value: Any) -> Schema:
    """Where the schema says nothing, a single value keeps the type that it has."""
    return {"type": _TYPES[type(value)]} if type(value) in _TYPES else {}


def is_group(form: Schema) -> bool:
    return bool(form.get("properties")) or (bool(form.get("items")) and "prefixItems" not in form)


def properties(form: Schema) -> list[tuple[str, Any]]:
    return [(name, form["properties"][name]) for name in field_names(form)]


def fits(form: Schema, value: Any) -> bool:
    """Whether a group's fields hold all of the value."""
    if "properties" not in form:
        return isinstance(value, list)
    if not isinstance(value, dict) or not set(form.get("required", ())) <= value.keys() <= form["properties"].keys():
        return False
    fixed = {name: options([each]) for name, each in properties(form) if isinstance(each, dict) and name in value}
    return all(value[name] in [option for option, _ in allowed] for name, allowed in fixed.items() if allowed)


def control(forms: list[Schema]) -> Control:
    types = [form.get("type") for form in forms]
    if all(options([form]) for form in forms):
        return "choice"
    if types == ["number", "string"]:  # A Decimal. It is sent as text, which keeps each digit.
        return "decimal"
    if set(types) <= {"integer", "number"}:
        return "number" if "number" in types else "integer"
    if types != ["string"] or forms[0].get("format") in ("binary", "base64url"):
        return "json"
    return "text" if "format" not in forms[0] else "date" if forms[0]["format"] == "date" else "line"


def options(forms: list[Schema]) -> list[tuple[Any, str]]:
    found: list[Any] = []
    for form in forms:
        implied = [True, False] if form.get("type") == "boolean" else []
        found += [form["const"]] if "const" in form else form.get("enum", implied)
    return [(option, _label(option)) for option in found]


def _label(option: Any) -> str:
    if isinstance(option, bool):
        return "Yes" if option else "No"
    return inline(option) if isinstance(option, str) and reads_as_text(option) else literal(option)
