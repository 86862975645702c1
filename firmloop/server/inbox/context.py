"""Who is looking, and what they are looking at."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request, Response

from firmloop.cases.errors import FirmloopError, NotAuthorized, NotFound
from firmloop.cases.events import Kind
from firmloop.cases.people import Actor
from firmloop.cases.sessions import ENDED, CaseState, Status
from firmloop.cases.time import moment
from firmloop.cases.views import Case, Event, event_view
from firmloop.ledger.payloads import ERASED
from firmloop.policy import authority
from firmloop.policy.plan import Plan
from firmloop.runtime.runtime import Runtime
from firmloop.server.errors import message_of, status_of
from firmloop.server.inbox import cookies
from firmloop.server.inbox.rendering import address, page, redirect
from firmloop.server.inbox.sessions import signed_in

_SHOWN_MESSAGES = 100


@dataclass(frozen=True, slots=True)
class Visit:
    request: Request
    runtime: Runtime
    actor: Actor
    posted: dict[str, str]

    def page(self, template: str, refusal: FirmloopError | None = None, **shown: Any) -> Response:
        status, error = (status_of(refusal), message_of(refusal)) if refusal else (200, None)
        now = moment(self.runtime.ledger.now())
        return page(self.request, template, status, error=error, now=now, posted=self.posted, **shown)

    def go(self, path: str, **query: str) -> Response:
        return redirect(address(self.request, path, **query))

    def reading(self, case_id: str) -> "Reading":
        case = self.runtime.get(case_id, by=self.actor)
        if (stored := self.runtime.ledger.load(case.id)) is None:
            raise NotFound(f"There is no case {case_id!r}.")
        adapter = self.runtime._services.adapters.get(case.domain)
        return Reading(self, case, stored.case, adapter.plan if adapter else None)


async def _visit(request: Request) -> Visit:
    state = request.app.state
    posted = request.state.posted = await cookies.posted_form(request) if request.method == "POST" else {}
    return Visit(request, state.runtime, await signed_in(request), posted)


Visiting = Annotated[Visit, Depends(_visit)]


@dataclass(frozen=True, slots=True)
class Reading:
    """A case that the visitor may read. The `may_` methods only choose what to offer: the Policy decides each act."""

    visit: Visit
    case: Case
    state: CaseState
    plan: Plan | None
    """None if this server does not run the case's domain."""

    def events(self, kinds: Collection[str], since: int = 0, limit: int | None = None, last: int = 0) -> list[Event]:
        ledger, case_id = self.visit.runtime.ledger, self.case.id
        entries = ledger.entries(case_id, kinds, since, limit)[-last:]
        found = ledger.payloads({(case_id, ref) for entry in entries for ref in entry.content.values()})
        return [event_view(entry, lambda ref: found.get((case_id, ref), ERASED)) for entry in entries]

    def messages(self) -> list[Event]:
        return self.events((Kind.MESSAGE, Kind.REPLIED), last=_SHOWN_MESSAGES)

    @property
    def ended(self) -> bool:
        return self.case.status in ENDED

    @property
    def operates(self) -> bool:
        return self._passes(lambda plan, actor: authority.check_operator(plan, actor, "operate"))

    @property
    def owns(self) -> bool:
        return self._passes(lambda plan, actor: authority.check_owner(plan, self.state, actor, "own"))

    @property
    def may_send(self) -> bool:
        steps = self.plan.steps.values() if self.plan else ()
        listens = any(step.kind == "say" or "conversation" in step.reads.supplied for step in steps)
        speaks = self._passes(lambda plan, actor: authority.check_speaker(plan, self.state, actor))
        return listens and speaks and not self.ended

    @property
    def may_retry(self) -> bool:
        reopens = not self.ended or self.case.status == Status.REJECTED
        return (self.operates and reopens) or (self.owns and self.case.status == Status.FAILED)

    @property
    def may_cancel(self) -> bool:
        work = self.state.workflow
        return self.owns and not work.cancelled and (not work.completed or bool(work.compensable))

    @property
    def editable(self) -> list[str]:
        if self.ended or self.state.workflow.claim:
            return []
        return [name for name, version in self.state.domain.results.items() if version.is_open and self.may_edit(name)]

    @property
    def revisable(self) -> list[str]:
        if not self.operates or self.state.workflow.cancelled or self.state.workflow.claim:
            return []
        return [name for name, result in self.case.results.items() if result.source == "generated"]

    def is_result(self, name: str) -> bool:
        return self.plan is not None and any(step.result == name for step in self.plan.steps.values())

    def may_edit(self, name: str) -> bool:
        return self._passes(lambda plan, actor: authority.check_editor(plan, self.state, name, actor))

    def _passes(self, check: Callable[[Plan, Actor], None]) -> bool:
        if self.plan is not None and not self.case.erased:
            with suppress(NotAuthorized):
                check(self.plan, self.visit.actor)
                return True
        return False
