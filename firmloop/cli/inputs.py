"""Tasks and values, from the command line, a file or standard input."""

import io
import json
import math
import sys
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from itertools import zip_longest
from pathlib import Path
from typing import Any, NoReturn

import typer

from firmloop.cases.asking import InteractionType
from firmloop.cases.errors import InvalidAnswer, LimitExceeded
from firmloop.cases.people import folded
from firmloop.cases.values import Limits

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


def parse_json(name: str, text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_distinct, parse_float=_exact, parse_constant=_not_finite)
    except json.JSONDecodeError as error:
        where = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
        raise InvalidAnswer(f"{name} is not valid JSON: {where if text.strip() else 'it is empty'}.") from None
    except ValueError as error:
        raise InvalidAnswer(f"{name} cannot be read: {error}.") from None
    except RecursionError:
        raise LimitExceeded(f"{name} is nested more than {_LIMITS.depth} deep.") from None


def json_or_text(name: str, text: str) -> Any:
    """Text that is not JSON stands for itself, unless it opens as an object or list does."""
    if not text.lstrip().startswith(("{", "[")):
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
        return YES_OR_NO.get(folded(text), text)
    if any(folded(str(option)) == folded(text) for option in options):
        return text
    named = [option for option, label in zip_longest(options, labels) if label and folded(label) == folded(text)]
    return named[0] if len(named) == 1 else json_or_text("The answer", text)


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r:.80} appears more than once")
    return found


def _exact(digits: str) -> float | Decimal:
    """A float if it keeps every digit, since any schema takes one; else a Decimal."""
    number = float(digits)
    if math.isinf(number) or (number == 0 and digits.lower().partition("e")[0].strip("-0.")):
        raise ValueError(f"the number {digits:.80} is out of range")
    return number if number == 0 or Decimal(repr(number)) == Decimal(digits) else Decimal(digits)


def _not_finite(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a finite number")
