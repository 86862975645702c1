"""What is said about an event, and whether it is still worth saying."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from urllib.parse import urlencode

from firmloop.cases.events import CaseEvent, Kind, StoredEvent
from firmloop.cases.events.kinds import ANSWER_KINDS
from firmloop.cases.events.lifecycle import Commented, Stopped
from firmloop.cases.events.requests import Reassigned, Requested
from firmloop.cases.fold import fold
from firmloop.cases.hashing import Ref, digest
from firmloop.cases.people import Audience, normalize_name
from firmloop.cases.projections import event_view, reason_view, request_view, shown_refs
from firmloop.cases.sessions import ENDED, CaseState, Status
from firmloop.cases.state.requests import OpenRequest, RequestKind
from firmloop.cases.time import moment
from firmloop.ledger.agents import waiting_threads
from firmloop.ledger.ledger import Ledger
from firmloop.ledger.payloads import ERASED
from firmloop.server.outbox import Notice

TYPES: dict[str, str] = {
    **dict.fromkeys((Kind.REQUESTED, Kind.STAGE_OPENED), "request.opened"),
    Kind.REMINDED: "request.expiring",
    Kind.ESCALATED: "request.escalated",
    Kind.REASSIGNED: "request.reassigned",
    Kind.RETRACTED: "request.retracted",
    Kind.COMMENTED: "case.commented",
    Kind.BLOCKED: "case.blocked",
    Kind.FAILED: "case.failed",
    **dict.fromkeys((*ANSWER_KINDS, Kind.EXPIRED), "request.decided"),
    **dict.fromkeys((Kind.COMPLETED, Kind.CASE_REJECTED, Kind.WOUND_UP), "case.ended"),
}
OUTCOMES = ("request.decided", "case.ended")
"""They need nobody. Unless a receiver names them, it gets them only where a thread waits to be resumed."""
_STOPS = (Kind.BLOCKED, Kind.FAILED)


@dataclass(frozen=True, slots=True)
class Asked:
    """A Request, without its content."""

    id: str
    kind: RequestKind
    subject: str
    expires_at: datetime | None
    quorum: int
    escalated: list[str]


@dataclass(frozen=True, slots=True)
class About:
    case_id: str
    domain: str
    requester: str
    url: str
    audience: Audience
    """Who may answer the Request, or the operators of a case that stopped."""
    request: Asked | None
    cause: str | None
    """Why the case stopped, as one of a few fixed words."""
    details: dict[str, Any] | None
    outcome: str | None = None
    """How a Request was decided, or the status in which a case ended."""
    threads: list[str] = field(default_factory=list)
    """Those of agents and other graphs that have paused for the case."""
    tenant: str | None = None
    by: str | None = None
    """Who commented, reassigned or retracted."""


@dataclass(frozen=True, slots=True)
class Notification:
    id: str
    """The same at every attempt, by any process."""
    type: str
    timestamp: datetime
    data: About


def describe(ledger: Ledger, notice: Notice, inbox: str, *, details: bool) -> Notification | None:
    """Return what to say, or None if it has been overtaken, as a Request is by its answer."""
    events, stored = ledger.events(notice.case_id, since=notice.seq, limit=1), ledger.load(notice.case_id)
    if not events or stored is None or stored.case.workflow.erased:
        return None
    row, case, workflow = events[0], stored.case, stored.case.workflow
    event = row.typed()
    page, outcome = f"case?{urlencode({'id': case.id})}", None
    if TYPES[notice.kind] == "case.ended":
        if workflow.status not in ENDED:  # It has been reopened.
            return None
        request, audience, outcome = None, Audience([workflow.requester]), str(workflow.shown_status)
    elif TYPES[notice.kind] == "request.decided":
        if (request := _decided_by(ledger, case, event)) is None:
            return None
        audience, outcome = request.audience.shown(), str(event.kind)
    elif notice.kind in _STOPS:
        if workflow.status != Status(notice.kind) or ledger.events(case.id, _STOPS, notice.seq + 1, 1):
            return None
        request, audience = None, Audience(roles=[workflow.operators])
    elif isinstance(event, Commented):
        request, audience = None, _other_side(case, normalize_name(event.actor or ""))
    elif request := _still_open(ledger, case, event):
        audience = Audience([event.to]) if isinstance(event, Reassigned) else request.audience.shown()
        page = f"request?{urlencode({'id': request.id})}"
    else:
        return None
    about = About(
        case_id=case.id,
        domain=workflow.domain,
        requester=workflow.requester,
        url=f"{inbox}/{page}",
        audience=audience,
        request=_asked(request) if request else None,
        cause=event.cause if isinstance(event, Stopped) else None,
        details=_details(ledger, case, row, None if outcome else request) if details else None,
        outcome=outcome,
        tenant=workflow.tenant,
        by=event.actor if event.kind in (Kind.COMMENTED, Kind.REASSIGNED, Kind.RETRACTED) else None,
        threads=waiting_threads(ledger, case),
    )
    return Notification(f"msg_{digest([ledger.store_id, row.hash])}", TYPES[event.kind], moment(event.at), about)


def _other_side(case: CaseState, author: str) -> Audience:
    """Return whom a comment is for: the requester or, if it is theirs, whoever is asked, or else the operators."""
    workflow, request = case.workflow, case.workflow.request
    if (requester := normalize_name(workflow.requester)) != author:
        return Audience([requester])
    if request is None or request.audience.users == [requester]:
        return Audience(roles=[workflow.operators], excluded=[author])
    return request.audience.shown()


def _still_open(ledger: Ledger, case: CaseState, event: CaseEvent) -> OpenRequest | None:
    request = case.workflow.request
    if request is None or request.seq != event.decision:
        return None
    # An expiry holds before any worker has recorded it.
    return request if request.expires_at is None or request.expires_at > ledger.now() else None


def _decided_by(ledger: Ledger, case: CaseState, event: CaseEvent) -> OpenRequest | None:
    """Return the Request that an event closed. A vote that leaves the quorum short closes none."""
    if event.kind == Kind.APPROVED and fold(case.id, ledger.events(case.id, limit=event.seq)).workflow.request:
        return None
    opened = ledger.events(case.id, since=event.decision, limit=1)[0].typed()
    assert isinstance(opened, Requested)
    return opened.request


def _asked(request: OpenRequest) -> Asked:
    expires_at = None if request.expires_at is None else moment(request.expires_at)
    return Asked(request.id, request.kind, request.subject, expires_at, request.quorum, request.escalated)


def _details(ledger: Ledger, case: CaseState, row: StoredEvent, request: OpenRequest | None) -> dict[str, Any]:
    found = ledger.payloads((case.id, ref) for ref in {*shown_refs(case), *row.content.values()})

    def read(ref: Ref) -> bytes:
        return found.get((case.id, ref), ERASED)

    if row.kind == Kind.COMMENTED:
        return {"comment": event_view(row, read).data["text"]}
    if request is None:
        return {"reason": reason_view(case, read)}
    shown = request_view(case, request, read)
    return {"prompt": shown.prompt, "arguments": shown.arguments}
