"""Tasks and values, from the command line, a file or standard input."""

import io
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from itertools import zip_longest
from pathlib import Path
from typing import Any

import typer

from firmloop.cases.errors import InvalidAnswer, LimitExceeded
from firmloop.cases.people import normalize_name
from firmloop.cases.request_types import InteractionType
from firmloop.cases.values import Limits
from firmloop.presentation.formatting import parse_json

STDIN = "-"
_LIMITS = Limits()
# The limit is on the value. A file may spend more bytes on it, in UTF-16 and on indentation.
_LONGEST_FILE = 4 * _LIMITS.input_bytes
YES_OR_NO = {**dict.fromkeys(("y", "yes", "true"), True), **dict.fromkeys(("n", "no", "false"), False)}


def one_of(ways: dict[str, object]) -> None:
    if sum(given is not None for given in ways.values()) != 1:
        *others, last = ways
        raise typer.BadParameter(f"give exactly one of {', '.join(others)} and {last}.")


def has_suffix(path: str | None, suffix: str) -> bool:
    return path is not None and path.lower().endswith(suffix)


def read_text(path: str) -> str:
    """A file's text, or standard input's for `-`, without its final line ends."""
    name = "Standard input" if path == STDIN else path
    try:
        if path == STDIN:
            raw = sys.stdin.buffer.read(_LONGEST_FILE + 1)
        else:
            with Path(path).expanduser().open("rb") as file:
                raw = file.read(_LONGEST_FILE + 1)
        if len(raw) > _LONGEST_FILE:
            raise LimitExceeded(f"{name} is larger than the limit of {_LIMITS.input_bytes:,} bytes.")
        return io.TextIOWrapper(io.BytesIO(raw), json.detect_encoding(raw)).read().rstrip("\n")
    except OSError as error:
        raise InvalidAnswer(f"{name} cannot be read: {error.strerror}.") from None
    except UnicodeError:
        raise InvalidAnswer(f"{name} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None


def given_text(inline: str | None, path: str | None) -> str:
    return (inline or "") if path is None else read_text(path)


def refuse_file_name(given: str | None) -> None:
    """Where text is allowed, a file's name would pass for it."""
    if given and given.lower().endswith((".json", ".sql")) and os.path.isfile(given):
        raise InvalidAnswer(f"{given} is a file. To read it, use --file. To mean its name, write it as JSON.")


def is_json(text: str, path: str | None) -> bool:
    return has_suffix(path, ".json") or text.lstrip().startswith(("{", "["))


def value_from(name: str, text: str, path: str | None) -> Any:
    if path is None:
        refuse_file_name(text)
    return parse_json(str(path), text) if has_suffix(path, ".json") else json_or_text(name, text)


def json_or_text(name: str, text: str) -> Any:
    """Text that is not JSON stands for itself, unless it opens as an object or list does."""
    if not is_json(text, None):
        try:
            json.loads(text, parse_int=str)
        except json.JSONDecodeError:
            return text
    return parse_json(name, text)


def answer_from(text: str, type_: str, options: Sequence[Any], labels: Sequence[str]) -> Any:
    """What typed text means as the answer to a question. Whether it is a valid one is for the Policy to say."""
    if type_ == InteractionType.TEXT or text in options:
        return text
    if type_ in (InteractionType.CONFIRM, InteractionType.REVIEW_DIFF):
        return YES_OR_NO.get(normalize_name(text), text)
    if any(normalize_name(str(option)) == normalize_name(text) for option in options):
        return text
    named = [
        option
        for option, label in zip_longest(options, labels)
        if label and normalize_name(label) == normalize_name(text)
    ]
    return named[0] if len(named) == 1 else json_or_text("The answer", text)


def amount_from(option: str, text: str) -> Decimal:
    with suppress(InvalidOperation):
        if 0 <= (number := Decimal(text)) < 10**18:
            return number
    raise InvalidAnswer(f"{option} takes a plain number, such as 1250.50, not {text!r:.80}.")
