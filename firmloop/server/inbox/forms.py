"""A form made from a JSON Schema, and the value that was typed into it.

The same call builds the form that is first drawn and the one that comes back, so nothing typed is lost to an error.
A field that was not touched gives its original value exactly. What no control can hold is typed as JSON.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any
from urllib.parse import quote

from firmloop.cases.errors import FirmloopError, InvalidAnswer, LimitExceeded, Problem
from firmloop.cases.json_schema import JsonSchema, properties
from firmloop.presentation.formatting import escaped_json, exact_number, parse_json, visible, without_outer_line_breaks
from firmloop.server.inbox import controls, faults
from firmloop.server.inbox.controls import MISSING, Field
from firmloop.server.inbox.rendering import exceeds

_MOST_PARTS = 500
_MOST_FIELDS = 5000
_DEEPEST = 12
_TIME_ZONE = re.compile(r":[0-9.,]+([Zz]|[+-][0-9]{2}(:?[0-9]{2})?)$")
_NUMBERS = {
    "integer": (re.compile(r"[+-]?[0-9]{1,4000}"), "Enter a whole number, such as 1200, with no separators."),
    "number": (
        re.compile(r"[+-]?([0-9]{1,4000}(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,4})?"),
        "Enter a number, such as 1200.50, with a point and no other separators.",
    ),
}


class Form:
    def __init__(
        self, schema: JsonSchema | None, value: Any, posted: Mapping[str, str], label: str, *, required: bool = True
    ) -> None:
        """`value` is what the form starts from, if not None."""
        self._schema, self._posted, self._size = schema or {}, dict(posted), 0
        self.changed, _, text = posted.get("set", "").partition("=")
        """The group to which this post adds, or from which it removes, instead of answering."""
        self._shared: dict[str, str] = {}
        if self.changed:
            self._switch(text)
        self.root = self._field(self._schema, "value", label, MISSING if value is None else value, required)
        self.root.label = label

    def read(self) -> Any:
        value = _read(self.root)
        if summary := self._summary():
            raise InvalidAnswer(summary)
        return None if value is MISSING else value

    def mark(self, problems: list[Problem]) -> None:
        faults.mark_problems(self.root, problems)

    def mark_refusal(self, refusal: FirmloopError) -> FirmloopError:
        """Mark the fields that are wrong, and return the refusal in the form's own words."""
        _read(self.root)
        if not isinstance(refusal, InvalidAnswer) or not refusal.faults:
            return refusal
        faults.mark_faults(self.root, list(refusal.faults))
        return InvalidAnswer(self._summary() or str(refusal))

    def _summary(self) -> str:
        return "\n".join(islice(_errors(self.root, ()), 5))

    def _switch(self, text: str) -> None:
        """Give the changed group its new items or variant. A new variant starts with the fields that it shares."""
        old, new = f"{self.changed}/{self._posted.get(f'{self.changed}:')}/", f"{self.changed}/{text}/"
        typed = {new + name.removeprefix(old): each for name, each in self._posted.items() if name.startswith(old)}
        self._shared = {name: each for name, each in typed.items() if each and name not in self._posted}
        self._posted[f"{self.changed}:"] = text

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
        made.is_union = len(forms) > 1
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
            if made.name == self.changed:
                self._posted |= self._shared
            made.parts[text] = self._group(chosen, form, value if text == first else MISSING)
        others = tuple(f"{name}/{key}{end}" for key in made.choices if key != text for end in "/:")
        made.unchosen = {key: typed for key, typed in self._posted.items() if key.startswith(others)}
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
        made.needs_zone = forms[0].get("format") in ("date-time", "time") and bool(_TIME_ZONE.search(first))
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


def _errors(made: Field, within: tuple[str, ...]) -> Iterator[str]:
    """Each error under its field's label, after those of the groups that hold it."""
    if made.error:
        yield f"{', '.join([*within, made.label])}: {made.error}"
    is_named = made.kind == "object" and made.name != "value"  # An item's or a variant's label has its group's in it.
    for part in made.parts.values():
        yield from _errors(part, (*within, made.label) if is_named else within)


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
    if made.kind == "text" and made.text and not made.required:
        return made.text
    if not (text := made.text.strip()):
        if made.required:
            raise InvalidAnswer("Choose one." if made.choices else "Fill this in.")
        return made.blank
    if made.kind in ("json", "choice"):
        return parse_json("This", text.removeprefix("\ufeff"))
    if made.needs_zone and not _TIME_ZONE.search(text):
        raise InvalidAnswer("End it with a time zone, such as Z for UTC, or +01:00.")
    if made.kind not in _NUMBERS:
        return made.text if made.kind == "text" else text
    pattern, advice = _NUMBERS[made.kind]
    if not pattern.fullmatch(text):
        raise InvalidAnswer(advice)
    return int(text) if text.lstrip("+-").isdecimal() else exact_number(text)
