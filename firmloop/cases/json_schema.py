"""Walking a JSON Schema: references, unions, null and properties."""

from typing import Any
from urllib.parse import unquote

from pydantic import PydanticUserError, TypeAdapter

JsonSchema = dict[str, Any]


def describe_type(type_: TypeAdapter[Any] | None) -> JsonSchema:
    """Return the JSON Schema of a Result's type, or `{}`, which allows anything, if it has none."""
    try:
        return {} if type_ is None else type_.json_schema(by_alias=False)
    except (KeyError, PydanticUserError):
        return {}


def resolve(reference: str, root: JsonSchema) -> Any:
    """Return the part of `root` that a `$ref` such as `#/$defs/Line` points to, or None if there is none."""
    address, _, pointer = reference.partition("#")
    if address or pointer[:1] not in ("", "/"):
        return None
    found: Any = root
    for step in unquote(pointer).split("/")[1:]:
        parts = {str(at): part for at, part in enumerate(found)} if isinstance(found, list) else found
        found = parts.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(parts, dict) else None
    return found


def alternatives(schema: Any, root: JsonSchema) -> list[JsonSchema]:
    """List the forms that a value may take, with references followed and unions opened. `{}` allows anything."""
    found: list[JsonSchema] = []
    pending, followed = [schema], set()
    while pending:
        part = pending.pop()
        if not isinstance(part, dict):
            found.append({})
        elif "$ref" in part:
            if part["$ref"] not in followed:  # A union may hold itself.
                followed.add(part["$ref"])
                pending.append(resolve(part["$ref"], root))
        elif isinstance(part.get("type"), list):
            found += [{**part, "type": each} for each in part["type"]]
        elif members := part.get("anyOf") or part.get("oneOf"):
            pending += reversed(members)
        else:
            found.append(part)
    return found or [{}]


def split_null(schema: Any, root: JsonSchema) -> tuple[list[JsonSchema], bool]:
    """Return the alternatives other than null, and whether null is one too."""
    forms = alternatives(schema, root)
    others = [form for form in forms if form.get("type") != "null"]
    return others or [{}], len(others) < len(forms)


def properties(form: JsonSchema) -> dict[str, Any]:
    """Return the schema of each property, the required ones first.

    Only the list of required names keeps the declared order, since a stored schema has its keys sorted.
    """
    declared = form.get("properties", {})
    return {name: declared[name] for name in [*form.get("required", ()), *declared] if name in declared}


def choices(form: JsonSchema) -> list[Any]:
    """List the values of a constant, an enumeration or a boolean. Any other form has none."""
    if "const" in form:
        return [form["const"]]
    return list(form.get("enum", [True, False] if form.get("type") == "boolean" else []))
