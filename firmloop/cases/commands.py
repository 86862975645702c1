"""What people send to a case, in the one form that every way in shares."""

from dataclasses import dataclass, fields
from functools import cache
from typing import Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, StrictBool, ValidationError, create_model, with_config

from firmloop.cases.budgets import Budget
from firmloop.cases.errors import DomainError, InvalidAnswer
from firmloop.cases.json_schema import JsonSchema, split_null
from firmloop.cases.serialization import from_data
from firmloop.cases.state.children import Parent
from firmloop.cases.values import explain

Answer = Literal["approve", "reject", "request_changes", "answer", "resolve"]
Action = Literal[
    Answer, "edit", "revise", "send", "retry", "cancel", "signal", "confirm", "comment", "reassign", "retract"
]
ANSWERS = get_args(Answer)
ACTION_FIELDS: dict[str, tuple[str, ...]] = {
    "approve": ("request", "reason"),
    "reject": ("request", "reason"),
    "request_changes": ("request", "reason", "result"),
    "answer": ("request", "value"),
    "resolve": ("request", "performed", "reason", "value"),
    "edit": ("request", "result", "value", "reason"),
    "revise": ("result", "reason", "key"),
    "send": ("text", "key", "answers"),
    "retry": ("budget", "reason", "key"),
    "cancel": ("reason",),
    "comment": ("text", "key"),
    "reassign": ("request", "to", "reason"),
    "retract": ("request", "reason"),
    "confirm": ("reference", "performed", "value", "reason"),
    "signal": ("result", "value", "key"),
}
"""The fields of `Act` that each action takes."""
FIELD_DESCRIPTIONS = {
    "request": "The id of the Request that this answers.",
    "value": "The answer, the whole new version, the signal, or what the effect returned.",
    "reason": "Why. It goes in the audit trail.",
    "result": "The name of a Result or a signal.",
    "text": "The message or comment.",
    "to": "The name of the person to hand the Request to.",
    "answers": "The id of the sender's own approval. If the whole text is one of the domain's yeses, it approves that.",
    "performed": "What the receiver's records say.",
    "reference": "The effect's idempotency key, or the reference in its `Pending`.",
    "budget": 'New limits, such as `{"steps": 400}`.',
    "key": "Makes a repeat with the same key and content do nothing.",
}


@dataclass(frozen=True, slots=True)
class Start:
    task: Any
    domain: str | None = None
    unless_started: bool = False
    excluded: tuple[str, ...] = ()
    """Others who had a hand in the task. Like the requester, they cannot give a role's approval."""
    requester_unknown: bool = False
    """The actor may only have passed the task on. A role's approval then takes one person more."""
    carried: Any = None
    """The clock and votes of another case's withdrawn Request, from `carry_over.from_withdrawn`."""
    parent: Parent | None = None
    """Set only by the Loop, for a child case."""


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True, slots=True)
class Act:
    """An answer to a Request, or another act on a case. It never says who acts."""

    action: Action
    request: str | None = None
    value: Any = None
    reason: str | None = None
    result: str | None = None
    text: str | None = None
    performed: StrictBool | None = None
    budget: Budget | None = None
    key: str | None = None
    reference: str | None = None
    answers: str | None = None
    to: Any = None
    """An `Actor`, or a name."""

    @classmethod
    def of(cls, action: Action, **offered: Any) -> Self:
        """Make an act from those of the offered fields that its action takes."""
        return cls(action, **{name: offered.get(name) for name in ACTION_FIELDS[action]})


@dataclass(frozen=True, slots=True)
class BulkAct(Act):
    """An answer that was given to many Requests at once."""


@dataclass(frozen=True, slots=True)
class RawCommand:
    """An act as a client sent it. It is read where a refusal can be recorded."""

    data: Any


Command = Start | Act | RawCommand


def act_model(name: str, actions: Any, without: str | None = None) -> type[BaseModel]:
    """Build the model of what a client sends for `actions`, a `Literal` of them. `read_act` makes an act of it."""
    declared: dict[str, Any] = {"action": (actions, ...)}
    for field in fields(Act):
        takers = [action for action in get_args(actions) if field.name in ACTION_FIELDS[action]]
        if takers and field.name != without:
            about = f"{FIELD_DESCRIPTIONS[field.name]} For {', '.join(takers)}."
            sent_as = {"budget": dict[str, Any] | None, "to": str | None}.get(field.name, field.type)
            declared[field.name] = (sent_as, Field(None, description=about))
    return create_model(name, __config__=ConfigDict(extra="forbid"), **declared)


@cache
def act_schema() -> JsonSchema:
    """Describe an act with one plain type for each field, from which a client such as Studio can draw a form.

    It only describes: a server that validated with it would fail the thread on a bad answer.
    """
    schema = act_model("Answer", Action).model_json_schema()
    plain = {
        name: {key: said for key, said in (field | split_null(field, schema)[0][0]).items() if key in _FORM_KEYWORDS}
        for name, field in schema["properties"].items()
    }
    return {"title": schema["title"], "type": "object", "required": schema["required"], "properties": plain}


_FORM_KEYWORDS = ("type", "enum", "description")


def read_act(data: Any) -> Act:
    if not isinstance(data, dict) or not isinstance(action := data.get("action"), str):
        raise InvalidAnswer('An answer names its request and action, such as {"request": "...", "action": "approve"}.')
    try:
        return from_data(Act, {**data, "action": action.strip().lower()})
    except ValidationError as error:
        raise InvalidAnswer(explain("answer", error)) from None
    except DomainError as error:
        raise InvalidAnswer(str(error)) from None
