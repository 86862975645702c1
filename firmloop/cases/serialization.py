"""The sessions and their parts as JSON. A field that is empty by default, and empty now, is left out."""

import dataclasses
from decimal import Decimal
from functools import cache
from typing import Any, TypeVar

import orjson
from pydantic import TypeAdapter

T = TypeVar("T")


def as_text(record: object) -> str:
    # Several times faster than Pydantic's `exclude_defaults`, and each commit does this.
    return orjson.dumps(record, default=_plain, option=orjson.OPT_PASSTHROUGH_DATACLASS).decode()


def as_data(record: object) -> Any:
    return orjson.loads(as_text(record))


def from_text(form: type[T], text: str | bytes) -> T:
    record: T = _reader(form).validate_json(text)  # type: ignore[arg-type]
    return record


def from_data(form: type[T], data: Any) -> T:
    record: T = _reader(form).validate_python(data)  # type: ignore[arg-type]
    return record


@cache
def _reader(form: type) -> TypeAdapter[Any]:
    return TypeAdapter(form)  # Built on first use: the one for a case's state takes longer than a command's work.


def _plain(record: Any) -> Any:
    if isinstance(record, Decimal):
        return str(record)
    return {
        stored: value
        for name, stored, may_be_empty in _fields(record.__class__)
        if (value := getattr(record, name)) or (value is not None and not may_be_empty)
    }


@cache
def _fields(form: type) -> list[tuple[str, str, bool]]:
    """List each field's name and stored name, and whether its default is an empty value other than None."""
    return [
        (each.name, stored_name(each), each.default_factory in (list, dict) or each.default in (0, ""))
        for each in dataclasses.fields(form)
    ]


def stored_name(field: dataclasses.Field[Any]) -> str:
    """Return the name under which a field is stored. Pydantic reads the same `alias`."""
    return str(field.metadata.get("alias", field.name))
