"""Text, values, times and events as people read and type them: the same in a terminal and on a page."""

import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, NoReturn

from pydantic_core import PydanticSerializationError, to_json

from firmloop.cases.errors import InvalidAnswer, LimitExceeded
from firmloop.cases.values import Limits

_JOINING = r"[\u0620-\u06ff\u0710-\u08e1\u0900-\u0dff\u1000-\u109f\u1780-\u17ff\u1820-\u18af]"
_EMOJI = r"[\u2190-\u27bf\u2b00-\u2bff\ufe0f\U0001f300-\U0001faff]"
_REGION_FLAGS = [
    "\U0001f3f4" + "".join(chr(0xE0000 + ord(c)) for c in f"gb{name}\x7f") for name in ("eng", "sct", "wls")
]
# Joiners that show in the shape of the text: inside Persian and Indic words, and inside one emoji.
_SHAPING = "|".join(
    [rf"(?<={_JOINING})[\u200c\u200d](?={_JOINING})", rf"(?<={_EMOJI})\u200d(?={_EMOJI})", *_REGION_FLAGS]
)
_UNUSUAL = re.compile(rf"(?P<shaping>{_SHAPING})|[^ -~\n\t]")
_ODD_SPACE = re.compile(r"[^\S ]")
# Controls (escape sequences), format marks (bidi overrides, zero widths), lone surrogates and other line breaks.
_INVISIBLE = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
# Letters and marks that draw nothing: fillers, the blank Braille cell, and variation selectors that no emoji uses.
_BLANK = re.compile(r"[\u034f\u115f\u1160\u2800\u3164\uffa0\U000e0100-\U000e01ef]")
_PATH_STEP = re.compile(r"\.(?P<dotted>[0-9]{1,6})(?=$|[.[])|\[(?:(?P<bracketed>[0-9]{1,6})|[^][]*)\]")
_MOST_INDENTED_BYTES = 32 << 20
"""Indents can make a deep value 25 times as long, which no browser would draw."""
_AS_TYPED = json.JSONEncoder(ensure_ascii=False)
TITLES = {"approval": "Approval", "interaction": "Question", "resolution": "Unknown outcome"}


def visible(text: str) -> str:
    """The text with each character that would steer the display, or not show, spelt as its escape."""
    return _with_invisible_spelt(text, _spelt)


def _with_invisible_spelt(text: str, spell: Callable[[re.Match[str]], str]) -> str:
    if text.replace("\n", "").replace("\t", "").isprintable() and (text.isascii() or not _BLANK.search(text)):
        return text  # Nearly all text, which the pattern would take far longer to clear.
    return _UNUSUAL.sub(lambda each: spell(each) if _is_invisible(each) else each[0], text)


def _is_invisible(found: re.Match[str]) -> bool:
    return not found["shaping"] and (unicodedata.category(found[0]) in _INVISIBLE or bool(_BLANK.match(found[0])))


def without_outer_line_breaks(typed: str, original: str = "") -> str:
    """Drop the blank lines that Enter leaves around text in a box, but for those that its `original` had."""
    start, text, end = _split_blank_lines(typed)
    old_start, _, old_end = _split_blank_lines(original)
    return (old_start if start else "") + text + (old_end if end else "")


def _split_blank_lines(text: str) -> tuple[str, str, str]:
    start = text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1
    end = text.find("\n", max(start, len(text.rstrip())))
    return (text[:start], text[start:], "") if end < 0 else (text[:start], text[start:end], text[end:])


def outer_space_note(text: str) -> str:
    """Say what text of several lines starts or ends with, if that would not show."""
    start, end = _split_blank_lines(text)[0], text[len(text.rstrip()) :]
    ends = [f"{verb} with {literal(space, 40)}" for verb, space in (("starts", start), ("ends", end)) if space]
    return f"It {' and '.join(ends)}." if ends else ""


def inline(text: object, longest: int | None = None) -> str:
    """Safe text on one line, so that it cannot pass for a line of ours."""
    whole = str(text)
    kept = whole if longest is None or len(whole) <= longest else f"{whole[:longest]}…"
    return _ODD_SPACE.sub(_spelt, visible(kept))


def literal(value: Any, longest: int | None = None) -> str:
    """A value as JSON, which tells 1 from "1" and shows a trailing space."""
    return inline(_AS_TYPED.encode(value), longest)


def escaped_json(value: Any) -> str:
    """Indented JSON with nothing invisible in it, which reads back as the same value."""
    try:
        data = to_json(value, indent=2)  # Many times as fast as `json.dumps` is with an indent.
        text = (data if len(data) <= _MOST_INDENTED_BYTES else to_json(value)).decode()
    except PydanticSerializationError:  # Half of a surrogate pair, in what someone typed.
        text = json.dumps(value, ensure_ascii=False, indent=2)
    return _with_invisible_spelt(text, lambda each: json.dumps(each[0])[1:-1])


def _spelt(match: re.Match[str]) -> str:
    return ascii(match[0])[1:-1]


def reads_as_text(value: str) -> bool:
    """Whether it can go without quotes, and not be taken for a number or hide an outer space."""
    return value == value.strip() and value not in ("", "null", "true", "false") and not _is_number(value)


def is_opaque(value: Any) -> bool:
    """Whether a value is a long digest or packed data, which says nothing to a reader."""
    return (
        isinstance(value, str) and re.fullmatch(r"…?[0-9a-f]{64}[\w+/=:-]*(…( \(.*\))?)?", value, re.ASCII) is not None
    )


def _is_number(text: str) -> bool:
    return re.fullmatch(r"-?[0-9.]+(e[+-]?[0-9]+)?", text) is not None


def readable_path(path: str) -> str:
    """Write a path for people, who count from one: `lines[0].sku` and `lines.0.sku` give `lines[item 1].sku`."""

    def counted(step: re.Match[str]) -> str:
        position = step["dotted"] or step["bracketed"]
        if not position:
            return step[0]
        return f"[item {int(position) + 1}]" if step.start() else f"item {int(position) + 1}"

    return _PATH_STEP.sub(counted, path)


def length(span: timedelta) -> str:
    """In its two largest units, such as `6d 23h`."""
    minutes, seconds = divmod(max(int(span.total_seconds()), 0), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    parts = [(days, "d"), (hours, "h"), (minutes, "m"), (seconds, "s")]
    while len(parts) > 1 and not parts[0][0]:
        del parts[0]
    return " ".join(f"{number}{unit}" for at, (number, unit) in enumerate(parts[:2]) if number or not at)


def time_left(expires_at: datetime | None, now: datetime) -> str:
    if expires_at is None:
        return "does not expire"
    return f"{length(expires_at - now)} left" if expires_at > now else f"expired {length(now - expires_at)} ago"


def stamp(at: datetime) -> str:
    return f"{at:%Y-%m-%d %H:%M:%S} UTC"


def event_summary(data: dict[str, Any]) -> str:
    """What an event is about, and why it happened."""
    result = data.get("result") and f"{data['result']} v{data['version']}" if "version" in data else data.get("result")
    subject = data.get("subject") and f"{data.get('purpose')} {data['subject']}"
    names = [result or subject or data.get("tool"), *(data.get(name) for name in ("domain", "action", "fate", "role"))]
    if "performed" in data:
        names.append("performed" if data["performed"] else "not performed")
    problems = "; ".join(str(each.get("message")) for each in data.get("problems") or ())
    why = problems or data.get("reason") or data.get("error") or data.get("text") or ""
    what = " ".join(map(str, filter(None, names)))
    if data.get("why"):
        return f"{what} did not run: {data['why']}"
    return ": ".join(filter(None, (what, str(why))))


def parse_json(name: str, text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_distinct, parse_float=exact_number, parse_constant=_not_finite)
    except json.JSONDecodeError as error:
        where = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
        raise InvalidAnswer(f"{name} is not valid JSON: {where if text.strip() else 'it is empty'}.") from None
    except ValueError as error:
        raise InvalidAnswer(f"{name} cannot be read: {error}.") from None
    except RecursionError:
        raise LimitExceeded(f"{name} is nested more than {Limits().depth} deep.") from None


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r:.80} appears more than once")
    return found


def exact_number(digits: str) -> float | Decimal:
    """A float if it keeps every digit, since any schema takes one; else a Decimal."""
    number = float(digits)
    if math.isinf(number) or (number == 0 and digits.lower().partition("e")[0].strip("-0.")):
        raise ValueError(f"the number {digits:.80} is out of range")
    return number if number == 0 or Decimal(repr(number)) == Decimal(digits) else Decimal(digits)


def _not_finite(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a finite number")
