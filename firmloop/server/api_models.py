"""What the REST API takes and gives, as its OpenAPI document describes it."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StrictBool, create_model

from firmloop.cases import commands, views
from firmloop.cases.people import LONGEST_NAME
from firmloop.cases.sessions import Fate, Source

T = TypeVar("T")


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class NewCase(_Body):
    task: Any = Field(description="In the form that `GET /domains` gives.")
    domain: str | None = Field(None, description="Needed when the server has several.")
    case_id: str | None = Field(
        None, min_length=1, max_length=LONGEST_NAME, description="Makes the call safe to repeat. By default a UUID."
    )


class Answer(_Body):
    action: commands.Answer
    value: Any = Field(None, description="For `answer` and `resolve`.")
    reason: str | None = None
    result: str | None = Field(None, description="For `request_changes`, when the Request is about several Results.")
    performed: StrictBool | None = Field(None, description="For `resolve`.")


class Action(_Body):
    action: commands.Action
    request: str | None = Field(None, description="For an answer: the id of its Request.")
    value: Any = Field(None, description="For `edit`, `answer` and `resolve`.")
    reason: str | None = None
    result: str | None = Field(None, description="For `edit` and `revise`.")
    text: str | None = Field(None, description="For `send`.")
    performed: StrictBool | None = Field(None, description="For `resolve`.")
    budget: dict[str, Any] | None = Field(None, description='For `retry`: new limits, such as `{"steps": 400}`.')
    key: str | None = Field(None, description="Makes a repeat of `revise`, `send` or `retry` do nothing.")


@dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    items: list[T]
    next: str | None
    """Pass it as `after` for the next page. Null on the last."""


class Place(NamedTuple):
    """Where a page of an inbox ended."""

    expires_at: datetime | None
    case_id: str


class Refusal(BaseModel):
    error: str = Field(description="The kind, such as `StaleRequest`.")
    message: str


class Me(BaseModel):
    name: str
    roles: list[str]


class DomainInfo(BaseModel):
    name: str
    version: str
    task: dict[str, Any] = Field(description="The JSON Schema of a task.")


class Result(BaseModel):
    value: Any
    version: int
    hash: str
    source: Source
    fate: Fate | None


_case_fields: dict[str, Any] = {each.name: (each.type, ...) for each in fields(views.Case)}
Case = create_model("Case", **{**_case_fields, "results": (dict[str, Result], ...), "used": (dict[str, str], ...)})
