"""Reading cases. It needs no domain, and does not import LangGraph."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import Any, Protocol, Self

from firmloop.cases.artifacts import ARTIFACT_KINDS, Artifact, artifacts
from firmloop.cases.errors import InvalidAnswer, NotFound
from firmloop.cases.hashing import Ref
from firmloop.cases.people import Actor, checked_actor, checked_case_id, checked_name
from firmloop.cases.sessions import CaseState, Status
from firmloop.cases.time import instant, span
from firmloop.cases.values import as_json
from firmloop.cases.views import (
    Case,
    Event,
    Read,
    Request,
    case_view,
    event_view,
    request_refs,
    request_view,
    shown_refs,
)
from firmloop.ledger import children
from firmloop.ledger.ledger import Clock, Ledger, ListFilter
from firmloop.ledger.payloads import ERASED
from firmloop.operations.statistics.methods import Statistics
from firmloop.policy import authority


class Place(Protocol):
    """Where a page of an inbox ended: its last Request will do."""

    @property
    def expires_at(self) -> datetime | None: ...

    @property
    def case_id(self) -> str: ...


class Reader(Statistics):
    """With `by`, a read is refused unless that actor is the requester, an operator, a reader, or was asked."""

    def __init__(self, store: str | Path | None = None, *, clock: Clock | None = None, connections: int = 10) -> None:
        self.ledger = Ledger(store, clock, connections)

    def close(self) -> None:
        self.ledger.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def get(self, case_id: str, *, by: Actor | None = None) -> Case:
        return self._views([self._load(case_id, by)])[0]

    def events(self, case_id: str, *, by: Actor | None = None, after: int = 0, limit: int | None = None) -> list[Event]:
        """A case's audit trail, from just after the sequence number `after`."""
        case = self._load(case_id, by)
        events = self.ledger.events(case.id, since=after + 1, limit=limit)
        reader = self._fetch({(case.id, ref) for event in events for ref in event.content.values()})
        return [event_view(event, reader(case.id)) for event in events]

    def artifacts(self, case_id: str, *, by: Actor | None = None) -> list[Artifact]:
        """Every judgement in a case, in order: its prompt and model, what replaced it and why, and its effects."""
        case = self._load(case_id, by)
        rows = self.ledger.events(case.id, ARTIFACT_KINDS)
        reader = self._fetch({(case.id, ref) for row in rows for ref in row.content.values()})
        return artifacts((row.typed() for row in rows), reader(case.id))

    def inbox(
        self,
        actor: Actor,
        limit: int = 50,
        *,
        after: Place | None = None,
        domain: str | None = None,
        kind: str | None = None,
    ) -> list[Request]:
        """The Requests that wait for an actor: unknown outcomes first, then the soonest to expire."""
        checked_actor(actor)
        place = (instant(after.expires_at) if after.expires_at else 0, after.case_id) if after else (-1, "")
        now, cases = self.ledger.now(), list[CaseState]()
        domain, kind = (
            domain and checked_name("A domain's name", domain),
            kind and checked_name("A kind of Request", kind),
        )
        while len(cases) < limit and (page := self.ledger.asked(actor, place, limit, domain=domain, kind=kind)):
            for _, case in page:
                request = case.workflow.request
                if request and authority.awaits(request, actor) and (request.expires_at or now + 1) > now:
                    cases.append(case)
            place = page[-1][0]
            if len(page) < limit:
                break
        requests = [(case, case.workflow.request) for case in cases[:limit] if case.workflow.request]
        reader = self._fetch({(case.id, ref) for case, request in requests for ref in request_refs(request)})
        return [request_view(case, request, reader(case.id)) for case, request in requests]

    def cases(
        self,
        *,
        by: Actor | None = None,
        status: str | None = None,
        domain: str | None = None,
        older_than: timedelta | None = None,
        overdue: bool = False,
        before: str | None = None,
        limit: int = 50,
    ) -> list[Case]:
        """Cases, newest first, from just past `before`. Overdue ones are past a deadline, escalation or expiry."""
        now, status = self.ledger.now(), status and status.strip().lower()
        if status is not None and status not in set(Status):
            raise InvalidAnswer(f"{status!r:.80} is not a status. Use one of {', '.join(Status)}.")
        wanted = ListFilter(
            status,
            domain and checked_name("A domain's name", domain),
            started_by=None if older_than is None else now - span(older_than),
            overdue_by=now if overdue else None,
        )
        found: list[CaseState] = []
        by = None if by is None else checked_actor(by)
        before = before and checked_case_id(before, InvalidAnswer)
        while len(found) < limit and (page := self.ledger.find(wanted, before, limit, by)):
            found += [case for case in page if by is None or case.workflow.readers.admits(by)]
            before = page[-1].id
            if len(page) < limit:
                break
        return self._views(found[:limit])

    def _load(self, case_id: str, by: Actor | None) -> CaseState:
        by = None if by is None else checked_actor(by)
        stored = self.ledger.load_for(checked_case_id(case_id), by)
        if stored is None:
            raise NotFound(f"There is no case {case_id!r}.")
        workflow = stored.case.workflow
        if by is not None and not workflow.readers.admits(by) and workflow.domain not in self._domains_read_by(by):
            authority.check_reader(stored.case, by)
        return stored.case

    def _fetch(self, wanted: set[tuple[str, Ref]]) -> Callable[[str], Read]:
        found = self.ledger.payloads(wanted)
        return lambda case_id: lambda ref: found.get((case_id, ref), ERASED)

    def _views(self, cases: list[CaseState]) -> list[Case]:
        reader = self._fetch({(case.id, ref) for case in cases for ref in shown_refs(case)})
        return [
            case_view(case, reader(case.id), self._decoder(case.workflow.domain), partial(children.count, self.ledger))
            for case in cases
        ]

    def _decoder(self, domain: str) -> Callable[[str, bytes], Any]:
        return lambda result, body: as_json(body)
