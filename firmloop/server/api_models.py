"""What the REST API takes and gives, as its OpenAPI document describes it."""

from dataclasses import dataclass, fields
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, Generic, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt, create_model

from firmloop.cases import commands, views
from firmloop.cases.people import LONGEST_NAME
from firmloop.cases.sessions import Status
from firmloop.cases.state.results import Fate, Source
from firmloop.operations.statistics.selection import MOST_SERVED
from firmloop.server.health import Problem

T = TypeVar("T")


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class NewCase(_Body):
    task: Any = Field(description="In the form that `GET /domains` gives.")
    domain: str | None = Field(None, description="Needed when the server has several.")
    case_id: str | None = Field(
        None, min_length=1, max_length=LONGEST_NAME, description="Makes the call safe to repeat. By default a UUID."
    )


class Answer(commands.act_model("Answer", commands.Answer, without="request")):  # type: ignore[misc]
    """An answer to the Request that the path names."""


class Action(commands.act_model("Action", commands.Action)):  # type: ignore[misc]
    """An act on the case that the path names."""


Since = Annotated[datetime | None, Field(description="Cases that started from this time. By default it is in UTC.")]
Until = Annotated[datetime | None, Field(description="Cases that started before this time.")]
MostCases = Annotated[int, Field(ge=1, le=100 * MOST_SERVED, description="How many of the newest cases to read.")]


class ProposalQuery(BaseModel):
    domain: str
    outcome: str | None = Field(None, description="An outcome, `performed` or `unknown`.")
    effect: str | None = None
    model: str | None = None
    policy: str | None = None
    validator: str | None = None
    field: str | None = None
    label: str | None = Field(None, description="As `name=value`.")
    under: str | None = Field(None, description="Only those behind this threshold of cost.")
    spot_check: bool = False
    since: Since = None
    until: Until = None
    most_cases: MostCases = MOST_SERVED
    limit: int = Field(50, ge=1, le=200)
    after: int = Field(0, ge=0, description="The `next` of the page before.")


class Signal(_Body):
    name: str = Field(description="As the domain declares it.")
    value: Any = None
    key: str | StrictInt | None = Field(None, description="The sender's id for it. A repeat does nothing.")


class Confirmation(_Body):
    reference: str | StrictInt = Field(description=commands.FIELD_DESCRIPTIONS["reference"])
    performed: StrictBool
    value: Any = Field(None, description="The effect's value, if it was performed.")
    reason: str | None = None


REPORTS = ("signal", "confirm")
"""The actions whose sender gets a `Receipt`."""


@dataclass(frozen=True, slots=True)
class Receipt:
    """All that the sender of a signal or a confirmation learns of the case."""

    id: str
    status: Status


@dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    items: list[T]
    next: str | None
    """Pass it as `after` for the next page. Null on the last."""


class Place(NamedTuple):
    """Where a page of an inbox ended."""

    expires_at: datetime | None
    case_id: str
    cost: Decimal | None = None


class ManyAnswers(_Body):
    action: Literal["approve", "reject"]
    requests: list[str] = Field(description="Their ids, at most 1,000.")
    reason: str | None = None


class Decided(BaseModel):
    """Either the case and its status, or the kind of refusal and its message."""

    case_id: str | None = None
    status: Status | None = None
    error: str | None = None
    message: str | None = None


class Suspended(_Body):
    domain: str | None = Field(None, description="By default every domain that the caller operates.")
    tool: str | None = Field(None, description="By default every effect.")


class NewSuspension(Suspended):
    reason: str = Field(description="Everyone whose case is held sees it.")


class Count(BaseModel):
    count: int


class Refusal(BaseModel):
    error: str = Field(description="The kind, such as `StaleRequest`.")
    message: str
    case_id: str | None = Field(None, description="The case that a failed start may have made. Repeat it with this id.")


class Unhealthy(Refusal):
    ok: Literal[False]
    problems: list[Problem]


class Me(BaseModel):
    name: str
    roles: list[str]
    tenant: str | None = Field(None, description="Whose cases the caller starts and can reach.")
    display_name: str | None = Field(None, description="From the identity provider. Only `name` identifies.")
    roles_note: str | None = Field(None, description="Why a provider's user has no roles.")


class SignOut(_Body):
    name: str = Field(min_length=1, max_length=LONGEST_NAME, description="As cases show it.")


class SignedOut(BaseModel):
    sessions: int = Field(description="How many sessions in the inbox were ended.")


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
