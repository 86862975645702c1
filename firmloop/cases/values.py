"""Values as canonical JSON bytes: written once, then stored, hashed, shown and read back."""

import base64
import dataclasses
import json
import math
import re
from collections import deque
from collections.abc import Collection, Mapping
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from typing import Any

import orjson
from pydantic import BaseModel, Secret, SecretBytes, SecretStr, TypeAdapter, ValidationError
from pydantic_core import from_json, to_jsonable_python

from firmloop.cases.errors import InvalidAnswer, LimitExceeded, SchemaFault
from firmloop.cases.garbage_collection import paused_if_large

Schema = TypeAdapter[Any]
ANY: Schema = TypeAdapter(Any)
_BYTES = "$bytes"
_COLLECTIONS = (list, tuple, set, frozenset, deque)
_TEXTS = (str, bytes, bytearray)


@dataclasses.dataclass(frozen=True, slots=True)
class Limits:
    """Anything past these is refused with `LimitExceeded`."""

    input_bytes: int = 1 << 20
    """For a task, answer, edit, reason or message."""
    result_bytes: int = 8 << 20
    depth: int = 64
    case_bytes: int = 256 << 20
    """For all of a case's events together. A full case calls no more tools, but can be settled and cancelled."""


def encode(name: str, value: Any, schema: Schema, size: int, depth: int, read_from: bytes | None = None) -> bytes:
    """Check a value against its schema and write it, refusing one that would not read back the same.

    If the value was decoded from `read_from` with this schema, and is written as those bytes, it has read back already.
    """
    with paused_if_large(check_size(name, value, size, depth)):
        return _checked_and_written(name, value, schema, size, read_from)


def _checked_and_written(name: str, value: Any, schema: Schema, size: int, read_from: bytes | None) -> bytes:
    try:
        typed = schema.validate_python(value, by_name=True)
    except ValidationError as error:
        refusal = InvalidAnswer(explain(name, error))
        refusal.faults = [SchemaFault(each["loc"], each["msg"], each["type"]) for each in error.errors()]
        raise refusal from None
    try:
        dumped = schema.dump_python(typed, by_alias=False, round_trip=True, warnings=False)
    except (TypeError, ValueError) as error:
        raise InvalidAnswer(f"{name} cannot be stored: {error}") from None
    body = write(dumped, name)
    del dumped  # Before the next copy is made.
    if len(body) > size:
        raise _too_large(name, size)
    if body != read_from and (lost := _first_loss(typed, decode(name, body, schema), name)) is not None:
        raise InvalidAnswer(f"{lost} would not read back as it is. Annotate it with its exact type.")
    return body


def decode(name: str, body: bytes, schema: Schema) -> Any:
    try:
        with paused_if_large(len(body)):
            return schema.validate_python(_with_bytes(body), strict=False, by_alias=False, by_name=True)
    except ValidationError as error:
        raise InvalidAnswer(explain(name, error)) from None


def _with_bytes(body: bytes) -> Any:
    return json.loads(body, object_hook=_restore_bytes) if b'"$bytes"' in body else as_json(body)


def write(value: Any, name: str = "value") -> bytes:
    """Write JSON with sorted keys, byte for byte as `_ENCODER` does: stored digests depend on it."""
    try:
        return _write_quickly(value)
    except (TypeError, ValueError):
        return _write_by_walking(value, name)


def _write_quickly(value: Any) -> bytes:
    """Write with orjson. It raises for what cannot be stored, and also for huge integers and keys that are not text."""
    body = orjson.dumps(value, default=_simpler_form, option=_ORJSON_OPTIONS)
    if b"null" in body:  # That may be how orjson wrote NaN or an infinity.
        _REFUSING_NAN.encode(value)
    if b"0.0000" in body or _SHORT_EXPONENT.search(body):  # orjson writes 1e-05 as 0.00001, and 1e-07 as 1e-7.
        return _ENCODER.encode(orjson.loads(body)).encode()
    return body


def _write_by_walking(value: Any, name: str) -> bytes:
    """Write any value that can be stored, or say which part of it cannot."""
    try:
        plain = _plain(value, name)
    except ValueError as error:
        raise InvalidAnswer(storable(f"{name} cannot be stored: {error}")) from None
    try:
        return _ENCODER.encode(plain).encode()
    except ValueError:
        raise InvalidAnswer(storable(f"{name} cannot be stored: {_unwritable(plain, name)}")) from None


def _unwritable(plain: Any, path: str) -> str | None:
    if isinstance(plain, dict):
        found = (
            _unwritable(key, f"a key of {path}") or _unwritable(item, f"{path}.{key}") for key, item in plain.items()
        )
    elif isinstance(plain, list):
        found = (_unwritable(item, f"{path}[{at}]") for at, item in enumerate(plain))
    else:
        try:
            _ENCODER.encode(plain).encode()
        except ValueError:
            return f"{path} {'holds half of a surrogate pair' if isinstance(plain, str) else 'has too many digits'}"
        return None
    return next(filter(None, found), None)


def as_json(body: bytes) -> Any:
    with paused_if_large(len(body)):
        try:
            return from_json(body, cache_strings="keys")  # Not orjson, which reads a huge integer as a float.
        except ValueError:
            return json.loads(body)  # It reads more than 200 levels, which `Limits` may allow.


def check_size(name: str, value: Any, size: int, depth: int) -> int:
    """Refuse a value that is too large or too deep, before anything is copied. Return the least that it will take.

    It counts no more than the value's JSON would take, so cycles end too.
    """
    level, room = [value], size
    for nesting in range(depth + 1):
        below: list[Any] = []
        for item in level:
            kind = type(item)  # Exact types come first, since `isinstance` is slow for the rest.
            if kind is str:
                room -= len(item)
            elif kind is int:
                room -= item.bit_length() // 4
            elif kind is float or kind is bool or item is None:
                continue
            elif (parts := item if kind is list or kind is dict else _parts(item)) is None:
                room -= _least_size(item)
            elif nesting == depth:
                raise LimitExceeded(f"{name} is nested more than {depth} deep.")
            elif (room := room - len(parts)) >= 0:
                below += parts
                if kind is dict:
                    below += item.values()
                elif kind is not list and _shape(item.__class__) is Mapping:
                    below += item
            if room < 0:
                raise _too_large(name, size)
        if not (level := below):
            break
    return size - room


def _too_large(name: str, size: int) -> LimitExceeded:
    return LimitExceeded(f"{name} is larger than the limit of {size:,} bytes.")


def _least_size(item: Any) -> int:
    if isinstance(item, _TEXTS):
        return len(item)
    if isinstance(item, int):
        return item.bit_length() // 4
    return len(str(item)) if isinstance(item, Decimal) else 0


def _parts(item: Any) -> Collection[Any] | None:
    if isinstance(item, _COLLECTIONS):
        return item
    fields = _fields(item)
    return None if fields is None else fields.values()


def _fields(item: Any) -> Mapping[Any, Any] | None:
    shape = _shape(item.__class__)
    if shape is BaseModel:
        return {**item.__dict__, **item.__pydantic_extra__} if item.__pydantic_extra__ else item.__dict__
    if isinstance(shape, tuple):
        return {name: getattr(item, name) for name in shape}
    return None if shape is None else item


@lru_cache(maxsize=1024)
def _shape(kind: type) -> type | tuple[str, ...] | None:
    """Return `BaseModel`, `Mapping`, the names of a dataclass's fields, or None for a type that has no fields."""
    for base in (BaseModel, Mapping):
        if issubclass(kind, base):
            return base
    return tuple(field.name for field in dataclasses.fields(kind)) if dataclasses.is_dataclass(kind) else None


def _plain(value: Any, path: str) -> Any:
    if type(value) in _AS_IS or (type(value) is float and math.isfinite(value)):
        return value
    if type(value) is dict:
        return {
            key if type(key) is str else _plain_key(key, path): (
                item if type(item) in _AS_IS else _plain(item, f"{path}.{key}")
            )
            for key, item in value.items()
        }
    if type(value) is list:
        return [item if type(item) in _AS_IS else _plain(item, f"{path}[{at}]") for at, item in enumerate(value)]
    simpler = _simpler(value, path)
    return value if simpler is value else _plain(simpler, path)


def _simpler(value: Any, path: str) -> Any:
    """Take a value one step towards JSON. What it holds may need more."""
    if type(value) in (date, datetime) or (type(value) is Decimal and value.is_finite()):
        return to_jsonable_python(value)
    if isinstance(value, set | frozenset):
        return sorted((_plain(item, path) for item in value), key=_ENCODER.encode)
    if isinstance(value, _COLLECTIONS):
        return list(value)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, bytes | bytearray):
        return {_BYTES: base64.b64encode(value).decode()}
    if isinstance(value, Secret | SecretStr | SecretBytes):
        raise ValueError(f"{path} is a secret, which would be stored masked")
    if (isinstance(value, float) and not math.isfinite(value)) or (
        isinstance(value, Decimal) and not value.is_finite()
    ):
        raise ValueError(f"{path} is {value}, not a finite number")
    if (fields := _fields(value)) is not None:
        return dict(fields.items())
    try:
        return to_jsonable_python(value)
    except ValueError:
        raise ValueError(f"{path} is a {type(value).__name__}, which has no JSON form") from None


def _simpler_form(value: Any) -> Any:
    if hasattr(value, "__next__"):
        raise TypeError("An iterator can be read only once, so it is left to the walk.")
    return _simpler(value, "")


_AS_IS = frozenset({str, int, bool, type(None)})
_ENCODER = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":"), check_circular=False)
_REFUSING_NAN = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False, default=_simpler_form)
_ORJSON_OPTIONS = (
    orjson.OPT_SORT_KEYS
    | orjson.OPT_PASSTHROUGH_DATACLASS
    | orjson.OPT_PASSTHROUGH_DATETIME
    | orjson.OPT_PASSTHROUGH_SUBCLASS
)
_SHORT_EXPONENT = re.compile(rb"e-\d(?:[,\]}]|$)")


def _plain_key(key: Any, path: str) -> str:
    plain = _plain(key, path)
    return plain if isinstance(plain, str) else _ENCODER.encode(plain)


def as_shown(value: Any) -> Any:
    """A value that a person sends back, with any bytes in it as they were shown."""
    if type(value) is dict:
        return _restore_bytes({key: as_shown(item) for key, item in value.items()})
    return [as_shown(item) for item in value] if type(value) is list else value


def _restore_bytes(mapping: dict[str, Any]) -> Any:
    if len(mapping) == 1 and isinstance(text := mapping.get(_BYTES), str):
        try:
            return base64.b64decode(text, validate=True)
        except ValueError:
            pass
    return mapping


def _first_loss(before: Any, after: Any, path: str) -> str | None:
    """Where a value differs from what was read back. A tuple may return as a list, and a model as its fields."""
    if before == after or (isinstance(before, Enum) and before.value == after):
        return None
    old, new = _fields(before), _fields(after)
    if old is not None and new is not None and old.keys() == new.keys():
        pairs = [(old[key], new[key], f"{path}.{key}") for key in old]
    elif isinstance(before, set | frozenset) and isinstance(after, list):
        return None if len(before) == len(after) and all(map(before.__contains__, map(_hashable, after))) else path
    elif isinstance(before, list | tuple) and isinstance(after, list | tuple) and len(before) == len(after):
        pairs = [(item, after[at], f"{path}[{at}]") for at, item in enumerate(before)]
    else:
        return path
    return next(filter(None, (_first_loss(*pair) for pair in pairs)), None)


def _hashable(item: Any) -> Any:
    return tuple(map(_hashable, item)) if isinstance(item, list) else repr(item) if isinstance(item, dict) else item


def explain(name: str, error: ValidationError) -> str:
    found = error.errors(include_url=False, include_input=False)
    lines = [f"{'.'.join(map(str, (name, *each['loc'])))[:200]}: {each['msg']}" for each in found[:5]]
    return "; ".join(lines) + (f"; and {len(found) - 5} more" if len(found) > 5 else "")


def storable(text: str, longest: int = 4000) -> str:
    """Text from an exception, cut and escaped so that recording it cannot fail."""
    return text[:longest].encode(errors="backslashreplace").decode()
