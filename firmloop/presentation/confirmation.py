"""Finding what would be stored that a person did not enter or could not see, so that a form can show it first.

A schema fills in defaults and converts what it is given, and pasted text can hold invisible characters.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

from pydantic import TypeAdapter

from firmloop.cases.commands import Act
from firmloop.cases.errors import InvalidAnswer
from firmloop.cases.sessions import CaseState
from firmloop.cases.values import Limits, as_json, as_shown, encode, write
from firmloop.policy.plan import Plan
from firmloop.presentation.formatting import inline, literal, readable_path, visible

_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,4})?")
_TEMPORAL = re.compile(r"-?P[0-9T]|[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{2}:[0-9]{2}")
_PAST_MICROSECONDS = re.compile(r"[:T].*[.,][0-9]{6}0*[1-9]")
_DURATION = TypeAdapter(timedelta)
_LIMITS = Limits()


@dataclass(frozen=True, slots=True)
class Confirmation:
    notes: list[str]
    """What the person must see first, a line for each field."""
    value: Any
    """The value that the notes describe, as JSON. Send this, since a default such as a new id differs each time."""


def confirmation_for(act: Act, plan: Plan | None, state: CaseState, shown: Any = None) -> Confirmation | None:
    """Return what to confirm before sending an act, or None if it would be stored as it was entered.

    `shown` is the value that the form started from. Raises `InvalidAnswer` for a number given as a date or time.
    """
    name = _target(act, plan, state)
    entered = as_json(write(act.value))
    stored = as_stored(act, plan, name)
    known = {text for _, text in _texts("", shown)}
    typed = [*_texts(name, stored), *_texts("The message", act.text), *_texts("The reason", act.reason)]
    notes = [f"{inline(readable_path(path))} {fate}" for path, fate in _differences(name, entered, stored)]
    notes += [
        f"{inline(readable_path(path))} holds invisible characters, spelt out here: {literal(text)}"
        for path, text in typed
        if text not in known and visible(text) != text
    ]
    return Confirmation(notes, stored) if notes else None


def as_stored(act: Act, plan: Plan | None, name: str) -> Any:
    """Return the act's value as the Result `name` would hold it, as JSON."""
    if plan is not None and name in plan.schemas and act.value is not None:
        with suppress(Exception):  # The Policy refuses such a value, and records that it did.
            return as_json(encode(name, as_shown(act.value), plan.schemas[name], _LIMITS.result_bytes, _LIMITS.depth))
    return as_json(write(act.value))


def _target(act: Act, plan: Plan | None, state: CaseState) -> str:
    """Name the Result that the act's value would become."""
    request, claim = state.workflow.request, state.workflow.claim
    if act.action in ("edit", "signal") and act.result:
        return act.result
    if plan is not None and request is not None and request.id == act.request:
        if act.action == "resolve" and claim is not None:
            return claim.snapshot.result
        if request.purpose == "correct":
            return request.subject
        if request.subject in plan.steps:
            return plan.steps[request.subject].result
    return "The answer"


def _differences(path: str, entered: Any, stored: Any) -> Iterator[tuple[str, str]]:
    if isinstance(entered, dict) and isinstance(stored, dict):
        for key in entered | stored:
            if key not in stored and entered[key] is not None:
                yield f"{path}.{key}", "is not a known field, and would be left out"
            elif key in entered or stored[key] not in (None, "", [], {}):
                yield from _differences(f"{path}.{key}", entered.get(key), stored.get(key))
    elif isinstance(entered, list) and isinstance(stored, list) and len(entered) == len(stored):
        if sorted(map(write, entered)) != sorted(map(write, stored)):  # A set is stored in order.
            for at, pair in enumerate(zip(entered, stored, strict=True)):
                yield from _differences(f"{path}[{at}]", *pair)
    elif not _mean_the_same(entered, stored):
        if _NUMBER.fullmatch(str(entered).strip()) and isinstance(stored, str) and _TEMPORAL.match(stored):
            example = "a duration, such as P2DT3H" if "P" in stored else "a date or time, such as 2030-01-31T09:30Z"
            raise InvalidAnswer(f"{readable_path(path)}: Enter {example}, and not a number.")
        yield path, f"would be stored as {literal(stored)}"


def _mean_the_same(entered: Any, stored: Any) -> bool:
    if isinstance(entered, bool) or isinstance(stored, bool):
        return entered is stored
    if entered == stored or (isinstance(entered, str) and as_shown(stored) in (entered.strip(), entered.encode())):
        return True
    if _PAST_MICROSECONDS.search(str(entered)):
        return False
    readers: list[Callable[[str], object]] = [_number, datetime.fromisoformat, time.fromisoformat, _duration, UUID]
    for read in readers:
        with suppress(ValueError):
            if read(str(entered).strip()) == read(str(stored)):
                return True
    return False


def _number(text: str) -> Decimal:
    if not _NUMBER.fullmatch(text):
        raise ValueError(text)
    return Decimal(text)


def _duration(text: str) -> timedelta:
    if not re.fullmatch(r"-?P[^YMT]*(T.*)?", text):  # Months and years have no fixed length.
        raise ValueError(text)
    return _DURATION.validate_strings(text)


def _texts(path: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts(f"A key of {path}", key)
            yield from _texts(f"{path}.{key}", part)
