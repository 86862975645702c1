"""What callers and tools are shown."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from firmloop.cases import votes
from firmloop.cases.changes import Change
from firmloop.cases.errors import Problem
from firmloop.cases.events import StoredEvent
from firmloop.cases.exact_calls import EXACT_CALL, default_paths, shown_arguments
from firmloop.cases.hashing import Ref
from firmloop.cases.labels import read_labels
from firmloop.cases.people import Audience
from firmloop.cases.queues import group_id
from firmloop.cases.request_types import InteractionType
from firmloop.cases.sessions import AwaitedKind, CaseState, Fate, OpenRequest, RequestKind, Source, Status
from firmloop.cases.time import Instant, moment
from firmloop.cases.values import as_json

BulkExclusion = Literal["warning", "earlier_run", "earlier_rejection", "forbidden"]
Read = Callable[[Ref], bytes]
"""Gives a payload's bytes; `null` for one that was erased."""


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
    """Only a reply is shown `pending` and `unknown`, for an effect that is under way."""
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


CountChildren = Callable[[str], tuple[int, dict[str, int]]]
"""Takes a group's id, and gives how many of its children have ended and how many are in each status."""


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


def event_view(event: StoredEvent, read: Read) -> Event:
    data = dict(event.data)
    for name, ref in event.content.items():
        group, _, part = name.rpartition(".")
        (data.setdefault(group, {}) if group else data)[part] = as_json(read(ref))
    return Event(event.seq, str(event.kind), moment(event.at), event.actor, event.decision, data, event.hash)


def arguments_view(arguments: Mapping[str, Ref], read: Read) -> dict[str, Any]:
    return shown_arguments({name: as_json(read(ref)) for name, ref in arguments.items()})


def problems_view(ref: Ref | None, read: Read) -> list[Problem]:
    return [Problem(**each) for each in as_json(read(ref)) or ()] if ref else []


def labels_view(case: CaseState, read: Read) -> tuple[str | None, dict[str, str]]:
    """Return a case's title and labels."""
    return read_labels(read(case.workflow.labelled[1])) if case.workflow.labelled else (None, {})


def label_refs(case: CaseState) -> set[Ref]:
    return {case.workflow.labelled[1]} if case.workflow.labelled else set()


def _bulk_exclusions(case: CaseState, body: dict[str, Any]) -> list[BulkExclusion]:
    reasons: dict[BulkExclusion, object] = {
        "warning": body["warnings"],
        "earlier_run": body.get("earlier"),
        "earlier_rejection": case.workflow.rejections or case.workflow.reopened,
    }
    return [reason for reason, applies in reasons.items() if applies]


def request_view(case: CaseState, request: OpenRequest, read: Read) -> Request:
    body = as_json(read(request.body))
    for name, form in (("problems", Problem), ("warnings", Problem), ("changes", Change)):
        body[name] = [form(**each) for each in body.get(name, ())]
    if snapshot := request.snapshot:
        arguments, key = arguments_view(snapshot.arguments, read), as_json(read(snapshot.key))
        body.update(tool=snapshot.tool, arguments=arguments, key=key, cost=snapshot.cost or None)
        body.update(waits_for=list(snapshot.waits_for), not_before=_moment(snapshot.not_before))
        body["exclusive"] = snapshot.exclusive and as_json(read(snapshot.exclusive))
        if exact := snapshot.arguments.get(EXACT_CALL):
            body["defaults"] = default_paths({EXACT_CALL: as_json(read(exact))})
    title, labels = labels_view(case, read)
    return Request(
        id=request.id,
        case_id=case.id,
        domain=case.workflow.domain,
        requester=case.workflow.requester,
        kind=request.kind,
        type=InteractionType(request.type),
        audience=request.audience.shown(),
        opened_at=moment(request.opened_at),
        expires_at=_moment(request.expires_at),
        editable=list(request.about),
        quorum=request.quorum,
        approvers=list(request.approvers),
        escalated=list(request.escalated),
        parts=_parts_view(request) if request.parts else [],
        title=title,
        case_labels=labels,
        assignee=request.assignee,
        bulk_exclusions=_bulk_exclusions(case, body),
        **body,
    )


def _parts_view(request: OpenRequest) -> list[ApprovalPart]:
    stage = votes.current_stage(request)
    return [
        ApprovalPart(
            part.audience.shown(),
            part.quorum,
            voters,
            "approved" if len(voters) == part.quorum else "open" if part.stage == stage else "later",
            list(part.escalated),
        )
        for part, voters in zip(request.parts, votes.matching(request.parts, request.votes), strict=True)
    ]


def reason_view(case: CaseState, read: Read) -> str | None:
    workflow = case.workflow
    reason = workflow.reason or workflow.cancelled or (workflow.mismatch if workflow.status == Status.WAITING else None)
    return as_json(read(reason)) if reason else None


def case_view(case: CaseState, read: Read, typed: Callable[[str, bytes], Any], count: CountChildren) -> Case:
    workflow = case.workflow
    results = {}
    for name, version in case.domain.results.items():
        body = read(version.value)
        results[name] = Result(typed(name, body), version.number, version.source, version.fate, body)
    title, labels = labels_view(case, read)
    return Case(
        id=case.id,
        domain=workflow.domain,
        requester=workflow.requester,
        status=workflow.shown_status,
        reason=reason_view(case, read),
        pending=request_view(case, workflow.request, read) if workflow.request else None,
        results=results,
        reply=as_json(read(case.domain.reply)) if case.domain.reply else None,
        wake_at=_moment(workflow.wake_at),
        used=dict(workflow.used),
        started_at=moment(workflow.started_at),
        erased=workflow.erased,
        head=case.head,
        tenant=workflow.tenant,
        title=title,
        labels=labels,
        waiting_for=waiting_for_view(case),
        parent=workflow.parent.case if workflow.parent else None,
        children={
            name: Progress(
                group.total, *((group.started, dict(group.statuses)) if group.ended else count(group_id(case.id, name)))
            )
            for name, group in workflow.children.items()
        },
    )


def waiting_for_view(case: CaseState) -> list[WaitingFor]:
    return [
        WaitingFor(each.kind, each.name, [each.role] if each.role else [], _moment(each.until))
        for each in case.workflow.awaited
    ]


def _moment(at: Instant | None) -> datetime | None:
    return None if at is None else moment(at)


def shown_refs(case: CaseState) -> set[Ref]:
    """The payloads that a view of the case reads, so that they can be fetched together."""
    workflow = case.workflow
    refs = {version.value for version in case.domain.results.values()} | label_refs(case)
    refs.update(ref for ref in (workflow.reason, workflow.cancelled, workflow.mismatch, case.domain.reply) if ref)
    return refs | request_refs(workflow.request) if workflow.request else refs


def request_refs(request: OpenRequest) -> set[Ref]:
    snapshot = request.snapshot
    refs = [snapshot.key, snapshot.exclusive, *snapshot.arguments.values()] if snapshot else []
    return {request.body, *filter(None, refs)}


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
