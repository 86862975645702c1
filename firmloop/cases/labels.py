"""A case's title and labels: what they may hold, and the form in which they are stored."""

from collections.abc import Collection, Mapping
from datetime import date
from decimal import Decimal
from enum import Enum
from uuid import UUID

from firmloop.cases.errors import FirmloopError, InvalidAnswer
from firmloop.cases.people import checked_name
from firmloop.cases.values import as_json, storable, write

LONGEST_LABEL = 200
"""A longer title or value is cut to this many characters."""
MAX_LABELS = 20


def checked_labels(labels: object, error: type[FirmloopError]) -> dict[str, str]:
    """Return labels with each value as text. One whose value is None is left out."""
    if not isinstance(labels, Mapping) or len(labels) > MAX_LABELS:
        raise error(f'labels must be a dict of at most {MAX_LABELS} names and values, such as {{"vendor": "Acme"}}.')
    return {
        checked_name("A label's name", name, error): as_text("A label's value", value, error)
        for name, value in labels.items()
        if value is not None
    }


def as_text(what: str, value: object, error: type[FirmloopError]) -> str:
    value = value.value if isinstance(value, Enum) else value
    if not isinstance(value, str | int | float | Decimal | date | UUID):
        raise error(f"{what} must be text, a number or a date, not a {type(value).__name__}.")
    return storable(str(value).strip(), LONGEST_LABEL)


def parse_labels(pairs: Collection[str]) -> dict[str, str]:
    """Read labels as they are written on a command line or in a URL."""
    labels = {name.strip(): value.strip() for name, equals, value in (each.partition("=") for each in pairs) if equals}
    if len(labels) < len(pairs):
        raise InvalidAnswer("Write each label as NAME=VALUE, such as vendor=Acme, and give each name once.")
    return labels


def write_labels(title: str | None, labels: Mapping[str, str]) -> bytes:
    return write({"title": title, "labels": dict(labels)})


def read_labels(body: bytes) -> tuple[str | None, dict[str, str]]:
    stored = as_json(body) or {}
    return stored.get("title"), stored.get("labels", {})
