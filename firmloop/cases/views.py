"""What callers and tools are shown."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from firmloop.cases.changes import Change
from firmloop.cases.errors import Problem
from firmloop.cases.people import Audience
from firmloop.cases.request_types import InteractionType
from firmloop.cases.sessions import AwaitedKind, Status
from firmloop.cases.state.requests import RequestKind
from firmloop.cases.state.results import Fate, Source
from firmloop.cases.values import as_json

BulkExclusion = Literal["warning", "earlier_run", "earlier_rejection", "forbidden"]


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["user", "assistant"]
    text: str
    by: str | None = None


@dataclass(frozen=True, slots=True)
class Outcome:
    """What became of a closed version."""

    result: str
    version: int
    """Zero if there is none, as when a generator failed."""
    value: Any
    """As JSON."""
    fate: Fate | Literal["pending", "unknown"]
    """Only a reply is shown `pending` and `unknown`, for what is under way."""
    reason: str | None = None
    tool: str | None = None
    """The effect that used it, or that people turned down."""


@dataclass(frozen=True, slots=True)
class Revision:
    """Why a generator is asked anew, and what it said before."""

    reason: str
    earlier: Any


@dataclass(frozen=True, slots=True)
class Result:
    value: Any
    """Typed where the domain is loaded, else JSON."""
    version: int
    source: Source
    fate: Fate | None
    stored: bytes = field(repr=False)

    @property
    def hash(self) -> str:
        return hashlib.sha256(self.stored).hexdigest()


@dataclass(frozen=True, slots=True)
class ApprovalPart:
    """One of the approvals that a Request needs."""

    audience: Audience
    quorum: int
    approvers: list[str]
    """Who fills it so far. Someone who may fill two parts moves if that lets a later vote count."""
    status: Literal["approved", "open", "later"]
    """`later` while the parts before it in an ordered approval are not filled."""
    escalated: list[str]


@dataclass(frozen=True, slots=True)
class Request:
    """One question to people. Everything in it was rendered by code, and all values are JSON."""

    id: str
    case_id: str
    domain: str
    requester: str
    kind: RequestKind
    type: InteractionType
    audience: Audience
    opened_at: datetime
    expires_at: datetime | None
    prompt: str = ""
    target: Any = None
    target_version: int | None = None
    """If `target` names another Result, the version that the answer is tied to."""
    target_value: Any = None
    """That version's value."""
    options: list[Any] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    """One for each option, if the domain gave any."""
    required: bool = True
    default: Any = None
    schema: dict[str, Any] | None = None
    """The JSON Schema of a form's answer."""
    value: Any = None
    """What a correction starts from."""
    problems: list[Problem] = field(default_factory=list)
    tool: str | None = None
    arguments: dict[str, Any] | None = None
    """Exactly what the effect receives, without its key."""
    defaults: list[str] = field(default_factory=list)
    """The paths in `arguments` that the call leaves out, where the tool's own default is shown."""
    key: str | None = None
    cost: Decimal | None = None
    preview: Any = None
    checks: list[str] = field(default_factory=list)
    """The validators that passed."""
    warnings: list[Problem] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    """What differs from the Request that this one replaces."""
    earlier: dict[str, Any] | None = None
    """The arguments and value of this effect's earlier run, when a revision would repeat it."""
    editable: list[str] = field(default_factory=list)
    """The Results that this Request is about. Being asked is not always enough to edit one, as under `Approval()`."""
    quorum: int = 1
    approvers: list[str] = field(default_factory=list)
    escalated: list[str] = field(default_factory=list)
    parts: list[ApprovalPart] = field(default_factory=list)
    """For `Approval.all` and named approvers. `quorum` is then their sum, and `audience` whoever can add a vote."""
    waits_for: list[str] = field(default_factory=list)
    """The signals that must have come before the approved effect runs."""
    not_before: datetime | None = None
    assignee: str | None = None
    """Whom it was reassigned to."""
    title: str | None = None
    """The case's."""
    case_labels: dict[str, str] = field(default_factory=dict)
    bulk_exclusions: list[BulkExclusion] = field(default_factory=list)
    """Why "select all" should leave it out. Only a `Runtime`'s inbox can say `forbidden`."""
    exclusive: str | None = None
    """The key for which only one case at a time may run an effect."""


@dataclass(frozen=True, slots=True)
class Child:
    """How a child case ended."""

    case_id: str
    status: Status
    reason: str | None
    results: dict[str, Any]
    """The value of each of its Results, as JSON."""


@dataclass(frozen=True, slots=True)
class Progress:
    """How far the children that make one Result have come."""

    total: int
    ended: int
    statuses: dict[str, int]
    """How many of those that have started are in each status."""

    @property
    def stopped(self) -> dict[str, int]:
        """How many are blocked, and how many failed. They do not end until someone retries or cancels them."""
        return {status: count for status, count in self.statuses.items() if status in (Status.BLOCKED, Status.FAILED)}


@dataclass(frozen=True, slots=True)
class WaitingFor:
    """Something that a case waits for, other than an answer or a message."""

    kind: AwaitedKind
    name: str
    """The signal, the Result that children make, or the tool that is held up."""
    roles: list[str]
    """Who can end the wait."""
    until: datetime | None
    """When the wait ends or expires."""


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    domain: str
    requester: str
    status: Status
    reason: str | None
    pending: Request | None
    results: Mapping[str, Result]
    reply: str | None
    """What the loop last said, while it waits for the next message."""
    wake_at: datetime | None
    """When a worker should next try a step that is waiting on a schedule."""
    used: Mapping[str, Decimal]
    started_at: datetime
    erased: bool
    head: str
    """The hash of the latest event. Kept elsewhere, it shows later tampering."""
    tenant: str | None = None
    title: str | None = None
    labels: dict[str, str] = field(default_factory=dict)
    waiting_for: list[WaitingFor] = field(default_factory=list)
    parent: str | None = None
    """The id of the case whose child this is."""
    children: dict[str, Progress] = field(default_factory=dict)
    """By the Result that they make."""


@dataclass(frozen=True, slots=True)
class Effect:
    """An effect that happened."""

    id: str
    """Its case's id, and the `seq` of its claim."""
    case_id: str
    domain: str
    tool: str
    arguments: dict[str, Any]
    cost: Decimal
    approvers: list[str]
    """Empty if it was approved automatically."""
    at: datetime
    """When it was sent."""
    requester: str
    title: str | None
    labels: dict[str, str]
    tenant: str | None


@dataclass(frozen=True, slots=True)
class Event:
    seq: int
    kind: str
    at: datetime
    actor: str | None
    decision: int
    """The id of the Decision that it belongs to: the `seq` of that Decision's first event."""
    data: dict[str, Any]
    hash: str


_SCALARS = frozenset({str, int, float, bool, type(None)})


def to_json(view: Any) -> Any:
    """Any view, or a list of them, as plain JSON data: the same in the graph, the CLI and the server."""
    if type(view) in _SCALARS:
        return view
    if type(view) is dict:  # With no call for each scalar: an effect's arguments may hold a million.
        return {key: item if type(item) in _SCALARS else to_json(item) for key, item in view.items()}
    if isinstance(view, Result):
        shown = {"version": view.version, "hash": view.hash, "source": view.source, "fate": view.fate}
        return {"value": as_json(view.stored), **shown}
    if isinstance(view, Mapping):
        return to_json(dict(view))
    if isinstance(view, list | tuple):
        return [item if type(item) in _SCALARS else to_json(item) for item in view]
    if is_dataclass(view):
        return {each.name: to_json(getattr(view, each.name)) for each in fields(view)}
    return view.isoformat() if isinstance(view, datetime) else str(view)
