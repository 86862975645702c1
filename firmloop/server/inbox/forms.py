"""A form made from a JSON Schema, and the value that was typed into it.

The same call builds the form that is first drawn and the one that comes back, so nothing typed is lost to an error.
A field that was not touched gives its original value exactly. What no control can hold is typed as JSON.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import quote

from firmloop.cases.errors import InvalidAnswer, LimitExceeded, Problem
from firmloop.cases.json_schema import JsonSchema, properties
from firmloop.presentation.formatting import escaped_json, exact_number, parse_json, visible, without_outer_line_breaks
from firmloop.server.inbox import controls
from firmloop.server.inbox.controls import MISSING
from firmloop.server.inbox.rendering import exceeds

_MOST_PARTS = 500
_MOST_FIELDS = 5000
_DEEPEST = 12
_NUMBERS = {
    "integer": (re.compile(r"[+-]?[0-9]{1,4000}"), "Enter a whole number, such as 1200, with no separators."),
    "number": (
        re.compile(r"[+-]?([0-9]{1,4000}(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,4})?"),
        "Enter a number, such as 1200.50, with a point and no other separators.",
    ),
}


@dataclass
class Field:
    kind: Literal["object", "list", "variants"] | controls.Control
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
    error: str | None = None

    def walk(self, path: str = "") -> Iterator[tuple[str, "Field"]]:
        """Each field, with its path as Pydantic writes it."""
        yield path, self
        for at, (key, part) in enumerate(self.parts.items()):
            step = {"object": f".{key}", "list": f".{at}"}.get(self.kind, "")
            yield from part.walk(path + step)


class Form:
    def __init__(
        self, schema: JsonSchema | None, value: Any, posted: Mapping[str, str], label: str, *, required: bool = True
    ) -> None:
        """`value` is what the form starts from, if not None."""
        self._schema, self._posted, self._size = schema or {}, dict(posted), 0
        self.changed, _, text = posted.get("set", "").partition("=")
        """The group to which this post adds, or from which it removes, instead of answering."""
        if self.changed:
            self._posted[f"{self.changed}:"] = text
        self.root = self._field(self._schema, "value", label, MISSING if value is None else value, required)
        self.root.label = label

    def read(self) -> Any:
        value = _read(self.root)
        if wrong := [each for _, each in self.root.walk() if each.error]:
            raise InvalidAnswer(" ".join(f"{each.label}: {each.error}" for each in wrong[:5]))
        return None if value is MISSING else value

    def mark(self, problems: list[Problem]) -> None:
        """Put each problem beside the field that it names."""
        fields = dict(self.root.walk())
        for problem in problems:
            path = "." + re.sub(r"\[(\d+)\]", r".\1", problem.path or "").strip(".")
            if found := fields.get(path):
                found.error = found.error or problem.message

    def mark_refusal(self, error: Exception) -> None:
        """Mark the fields that cannot be read, and those that a schema's refusal names."""
        _read(self.root)
        faults = re.findall(r"(?:^|; )[^\s.:]+\.([^:]+): ([^;]+)", str(error))
        self.mark([Problem(message, path) for path, message in faults])

    def _field(self, schema: Any, name: str, label: str, value: Any, required: bool) -> Field:
        self._size += 1
        if self._size > _MOST_FIELDS:
            raise LimitExceeded(f"A form has at most {_MOST_FIELDS:,} fields. Send this value through the REST API.")
        described = schema if isinstance(schema, dict) else {}
        value = described.get("default", MISSING) if value is MISSING else value
        forms, nullable = controls.forms_for(described, self._schema, value)
        made = Field("json", name, described.get("title") or label, {**forms[0], **described}, required)
        # Leaving out a field that has a default would bring the default back, unseen.
        made.required = (required or "default" in described) and not nullable
        made.blank = None if nullable and (required or value is not MISSING) else MISSING
        absent = value is MISSING or value is None
        if name.count("/") >= _DEEPEST or exceeds(value, _MOST_PARTS):
            return self._control(made, [{}], value)
        if not all(map(controls.is_group, forms)):
            return self._control(made, forms, value, may_be_empty=not required)
        fitting = [at for at, form in enumerate(forms) if not absent and controls.fits(form, value)]
        if not absent and not fitting:
            return self._control(made, [{}], value)
        if len(forms) == 1 and not nullable and (required or not absent or "items" in forms[0]):
            return self._group(made, forms[0], value)
        made.kind = "variants"
        made.choices = {str(at): form.get("title") or made.label for at, form in enumerate(forms)}
        first = str(fitting[0]) if fitting else ""
        if (text := self._posted.get(f"{name}:", first)) in made.choices:
            made.text, form = text, forms[int(text)]
            chosen = Field("json", f"{name}/{text}", made.label, form, True)
            made.parts[text] = self._group(chosen, form, value if text == first else MISSING)
        return made

    def _group(self, made: Field, form: JsonSchema, value: Any) -> Field:
        if "properties" in form:
            made.kind, given = "object", value if isinstance(value, dict) else {}
            for key, schema in properties(form).items():
                name, label = f"{made.name}/{quote(key, safe='')}", key.replace("_", " ").capitalize()
                required = key in form.get("required", ())
                made.parts[key] = self._field(schema, name, label, given.get(key, MISSING), required)
            return made
        made.kind, items = "list", value if isinstance(value, list) else []
        made.blank = [] if made.required or value is not MISSING else MISSING
        # An item keeps its number when others are removed, and so stays tied to its original value.
        listed = self._posted.get(f"{made.name}:", " ".join(map(str, range(len(items)))))
        for at, key in enumerate(dict.fromkeys(re.findall(r"[0-9]{1,6}", listed)), 1):
            item = items[int(key)] if int(key) < len(items) else MISSING
            made.parts[key] = self._field(form["items"], f"{made.name}/{key}", f"{made.label} {at}", item, True)
        made.text = " ".join(made.parts)
        made.more = f"{made.text} {max([len(items) - 1, *map(int, made.parts)]) + 1}"
        return made

    def _control(self, made: Field, forms: list[JsonSchema], value: Any, *, may_be_empty: bool = False) -> Field:
        kind, first = controls.control(forms), ""
        if kind == "choice":
            made.choices = {escaped_json(option): label for option, label in controls.options(forms)}
        if value is MISSING and made.required and len(made.choices) == 1:
            first = next(iter(made.choices))
        elif value is None and made.blank is not None:
            kind, first = "json", "null"
        elif value is not MISSING and value is not None:
            if not _holds(kind, made.choices, value):
                kind = "json"
            is_text = isinstance(value, str) and kind not in ("json", "choice")
            first = value if is_text else escaped_json(value)
        made.kind, made.text = kind, self._posted.get(made.name, first)
        if kind == "text":
            made.text = first if made.text == first else without_outer_line_breaks(made.text, first)
            if may_be_empty and made.blank is MISSING and value is not MISSING:
                made.required, made.blank = False, ""
        if made.text == first:
            made.kept = value
        return made


def _holds(kind: controls.Control, choices: Mapping[str, str], value: Any) -> bool:
    """Whether the control shows the value as it is, and a browser sends it back unchanged."""
    if kind == "choice":
        return escaped_json(value) in choices
    if kind in _NUMBERS:
        return type(value) in (int, float)
    if not isinstance(value, str) or visible(value) != value:
        return kind == "decimal" and type(value) in (int, float)
    if kind == "date":
        return re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", value) is not None
    return kind == "text" or "\n" not in value


def _read(made: Field) -> Any:
    if made.kind == "object":
        values = {key: _read(part) for key, part in made.parts.items()}
        return {key: value for key, value in values.items() if value is not MISSING}
    if made.kind == "list":
        return [_read(part) for part in made.parts.values()] or made.blank
    if made.parts:
        return _read(made.parts[made.text])
    if made.kept is not MISSING:
        return made.kept
    try:
        return _typed(made)
    except (InvalidAnswer, ValueError) as error:
        made.error = str(error)
        return MISSING


def _typed(made: Field) -> Any:
    if not (text := made.text.strip()):
        if made.required:
            raise InvalidAnswer("Choose one." if made.choices else "Fill this in.")
        return made.blank
    if made.kind in ("json", "choice"):
        return parse_json("This", text.removeprefix("\ufeff"))
    if made.kind not in _NUMBERS:
        return made.text if made.kind == "text" else text
    pattern, advice = _NUMBERS[made.kind]
    if not pattern.fullmatch(text):
        raise InvalidAnswer(advice)
    return int(text) if text.lstrip("+-").isdecimal() else exact_number(text)
