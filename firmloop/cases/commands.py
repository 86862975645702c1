"""What people send to a case, in the one form that every way in shares."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from pydantic import ConfigDict, StrictBool, TypeAdapter, ValidationError, with_config

from firmloop.cases.budgets import Budget
from firmloop.cases.errors import DomainError, InvalidAnswer
from firmloop.cases.values import explain

Answer = Literal["approve", "reject", "request_changes", "answer", "resolve"]
Action = Literal[Answer, "edit", "revise", "send", "retry", "cancel"]
ANSWERS = get_args(Answer)


@dataclass(frozen=True, slots=True)
class Start:
    task: Any
    domain: str | None = None
    unless_started: bool = False


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True, slots=True)
class Act:
    """An answer to a Request, or another act on a case. It never says who acts."""

    action: Action
    request: str | None = None
    """The id of the Request that this answers."""
    value: Any = None
    reason: str | None = None
    result: str | None = None
    text: str | None = None
    performed: StrictBool | None = None
    budget: Budget | None = None
    key: str | None = None
    """Makes a repeat of `revise`, `send` or `retry` do nothing."""


@dataclass(frozen=True, slots=True)
class RawCommand:
    """An act as a client sent it. It is read where a refusal can be recorded."""

    data: Any


Command = Start | Act | RawCommand
ACT = TypeAdapter(Act)
ACT_SCHEMA: dict[str, Any] = {
    "title": "Answer",
    "type": "object",
    "required": ["action"],
    "properties": {
        "request": {"type": "string", "description": "The id of the Request that this answers."},
        "action": {"type": "string", "enum": list(get_args(Action))},
        "value": {"description": "For answer, edit and resolve."},
        **{name: {"type": "string"} for name in ("reason", "result", "text", "key")},
        "performed": {"type": "boolean", "description": "For resolve."},
    },
}
"""For a client's form. It only describes: a server that validated with it would fail the thread on a bad answer."""


def read_act(data: Any) -> Act:
    if not isinstance(data, dict) or not isinstance(action := data.get("action"), str):
        raise InvalidAnswer('An answer names its request and action, such as {"request": "...", "action": "approve"}.')
    try:
        return ACT.validate_python({**data, "action": action.strip().lower()})
    except ValidationError as error:
        raise InvalidAnswer(explain("answer", error)) from None
    except DomainError as error:
        raise InvalidAnswer(str(error)) from None
