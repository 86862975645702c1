"""Showing what a tool's function gets, once its Pydantic model has validated the call."""

import json
import math
from collections import deque
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from pydantic import BaseModel, RootModel, Secret, SecretBytes, SecretStr
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

_LEFT_OUT: Any = object()
_UNKNOWN: Any = object()
"""Stands for a part of the call that a validator has moved or reshaped."""


class ValidatedArguments:
    """The values as JSON. The model's own serializers are not used, since they may hide or alter a value."""

    def __init__(self, validated: BaseModel, given: Mapping[str, Any], hidden: set[str]) -> None:
        self.defaults: list[str] = []
        """The paths of the values that the call left out, such as `changes.email` or `lines[0].count`."""
        self.shown: dict[str, Any] = self._of_model(validated, given, "", hidden)

    def _of_model(self, model: BaseModel, given: Any, path: str, hidden: set[str]) -> dict[str, Any]:
        shown = {}
        for name, value in model:
            field = type(model).model_fields.get(name)
            if name not in hidden:
                key = (field and field.alias) or name
                part = _part(given, *_input_names(name, field))
                if given is not _LEFT_OUT and part is _LEFT_OUT and name in model.model_fields_set:
                    part = _UNKNOWN
                shown[key] = self._of_field(value, part, f"{path}{key}", is_inside_default=given is _LEFT_OUT)
        return shown

    def _of_field(self, value: Any, given: Any, path: str, *, is_inside_default: bool) -> Any:
        if given is _LEFT_OUT and not is_inside_default:
            self.defaults.append(path)
        return self._of(value, given, path)

    def _of(self, value: Any, given: Any, path: str) -> Any:
        if isinstance(value, RootModel):
            return self._of(value.root, given, path)
        if isinstance(value, BaseModel):
            return self._of_model(value, given, f"{path}.", set())
        if is_dataclass(value) and not isinstance(value, type):
            parts = {each.name: getattr(value, each.name) for each in fields(value)}
            return {
                name: self._of_field(item, _part(given, name), f"{path}.{name}", is_inside_default=given is _LEFT_OUT)
                for name, item in parts.items()
            }
        if isinstance(value, Mapping):
            parts = {_as_key(key): item for key, item in value.items()}
            return {key: self._of(item, _item(given, key), f"{path}.{key}") for key, item in parts.items()}
        if isinstance(value, list | tuple | deque):
            return [self._of(item, _item(given, at), f"{path}[{at}]") for at, item in enumerate(value)]
        if isinstance(value, set | frozenset):  # Their order differs between processes.
            return sorted((self._of(item, _item(given, None), path) for item in value), key=json.dumps)
        return _leaf(value, given)


def _input_names(name: str, field: FieldInfo | None) -> list[str]:
    return [field.validation_alias, name] if field and isinstance(field.validation_alias, str) else [name]


def _part(given: Any, *names: str) -> Any:
    if isinstance(given, Mapping):
        return next((given[name] for name in names if name in given), _LEFT_OUT)
    return _LEFT_OUT if given is _LEFT_OUT else _UNKNOWN


def _item(given: Any, key: str | int | None) -> Any:
    try:
        return given[key] if isinstance(given, Mapping | list) else _part(given)  # type: ignore[index]
    except (LookupError, TypeError):
        return _UNKNOWN


def _as_key(key: Any) -> str:
    plain = _leaf(key, _UNKNOWN)
    return plain if isinstance(plain, str) else json.dumps(plain)


def _leaf(value: Any, given: Any) -> Any:
    if isinstance(value, Secret | SecretStr | SecretBytes) and given is not _LEFT_OUT:
        value = value.get_secret_value()  # The caller wrote it, so people must see it. A default stays masked.
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    try:
        return to_jsonable_python(value)
    except ValueError:
        return f"<{type(value).__name__}>" if given is _LEFT_OUT or given is _UNKNOWN else given


def with_changing_defaults(given: Any, first: Any, second: Any) -> Any:
    """Return the call with each default filled in that differs between two validations of it, such as a new id."""
    if first == second:
        return given
    if isinstance(given, dict) and isinstance(first, dict) and isinstance(second, dict):
        changing = [key for key in first if first[key] != second.get(key)]
        return given | {
            key: with_changing_defaults(given[key], first[key], second.get(key)) if key in given else first[key]
            for key in changing
        }
    if all(isinstance(each, list) for each in (given, first, second)) and len(given) == len(first) == len(second):
        return [with_changing_defaults(*each) for each in zip(given, first, second, strict=True)]
    return given
