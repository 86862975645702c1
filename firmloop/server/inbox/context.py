"""What a page is made from: the signed-in user, their posted form, and the case that they are reading."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request, Response

from firmloop.cases import views
from firmloop.cases.errors import FirmloopError, InvalidAnswer, NotAuthorized, NotFound
from firmloop.cases.events import Kind
from firmloop.cases.people import Actor
from firmloop.cases.projections import event_view
from firmloop.cases.sessions import ENDED, CaseState, Status
from firmloop.cases.suspensions import Suspension
from firmloop.cases.time import moment
from firmloop.cases.views import Case, Event
from firmloop.ledger.payloads import ERASED
from firmloop.policy import authority, schedule
from firmloop.policy.plan import Plan
from firmloop.runtime.runtime import Runtime
from firmloop.server.errors import headers_of, message_of, status_of
from firmloop.server.inbox import cookies
from firmloop.server.inbox.rendering import address, page, redirect
from firmloop.server.inbox.sessions import signed_in

_SHOWN_MESSAGES = 100


class Unconfirmed(InvalidAnswer):
    """A form would store something that the person has not seen. Posting it again with `token` confirms it."""

    def __init__(self, message: str, token: str) -> None:
        super().__init__(message)
        self.token = token


@dataclass(frozen=True, slots=True)
class PageContext:
    request: Request
    runtime: Runtime
    actor: Actor
    posted: dict[str, str]

    def render(self, template: str, refusal: FirmloopError | None = None, **shown: Any) -> Response:
        status, error = (status_of(refusal), message_of(refusal)) if refusal else (200, None)
        now = moment(self.runtime.ledger.now())
        shown["confirmed"] = refusal.token if isinstance(refusal, Unconfirmed) else None
        shown["suspensions"] = self._suspensions(shown.get("case"))
        response = page(self.request, template, status, error=error, now=now, posted=self.posted, **shown)
        response.headers.update(headers_of(refusal) if refusal else {})
        return response

    def _suspensions(self, case: Case | None) -> list[Suspension]:
        """List those that affect a page. A child case is also affected by those of the cases above it."""
        in_force = self.runtime.suspensions(by=self.actor)
        if case is None or not in_force:
            return in_force
        stored = self.runtime.ledger.load(case.id)
        parent = stored.case.workflow.parent if stored else None
        domains = {case.domain, *(parent.domains if parent else ())}
        covering = [each for domain in domains for each in self.runtime.suspensions(by=self.actor, domain=domain)]
        return [each for each in in_force if each in covering]

    def redirect(self, path: str, fragment: str = "", **query: str) -> Response:
        return redirect(address(self.request, path, **query) + fragment)

    def load_case(self, case_id: str) -> "CaseView":
        case = self.runtime.get(case_id, by=self.actor)
        if (stored := self.runtime.ledger.load(case.id)) is None:
            raise NotFound(f"There is no case {case_id!r}.")
        adapter = self.runtime._services.adapters.get(case.domain)
        return CaseView(self, case, stored.case, adapter.plan if adapter else None)


async def _page_context(request: Request) -> PageContext:
    state = request.app.state
    posted = request.state.posted = await cookies.posted_form(request) if request.method == "POST" else {}
    return PageContext(request, state.runtime, await signed_in(request), posted)


CurrentPage = Annotated[PageContext, Depends(_page_context)]


@dataclass(frozen=True, slots=True)
class CaseView:
    """A case that the user may read. The `may_` methods only choose what to offer: the Policy decides each act."""

    context: PageContext
    case: Case
    state: CaseState
    plan: Plan | None
    """None if this server does not run the case's domain."""

    def events(self, kinds: Collection[str], since: int = 0, limit: int | None = None, last: int = 0) -> list[Event]:
        ledger, case_id = self.context.runtime.ledger, self.case.id
        events = ledger.events(case_id, kinds, since, last or limit, last=last > 0)
        found = ledger.payloads({(case_id, ref) for event in events for ref in event.content.values()})
        return [event_view(event, lambda ref: found.get((case_id, ref), ERASED)) for event in events]

    def messages(self) -> list[Event]:
        return self.events((Kind.MESSAGE, Kind.REPLIED, Kind.FALLBACK_SENT), last=_SHOWN_MESSAGES)

    @property
    def ended(self) -> bool:
        return self.case.status in ENDED

    @property
    def open_request(self) -> views.Request | None:
        """One that has expired is closed, though no worker may have recorded that yet."""
        request, now = self.case.pending, moment(self.context.runtime.ledger.now())
        return None if request and request.expires_at and request.expires_at <= now else request

    @property
    def is_overdue(self) -> bool:
        since = schedule.overdue_from(self.state)
        return since is not None and since <= self.context.runtime.ledger.now()

    @property
    def is_operator(self) -> bool:
        return self._passes(lambda plan, actor: authority.check_operator(plan, actor, "operate"))

    @property
    def is_owner(self) -> bool:
        return self._passes(lambda plan, actor: authority.check_owner(plan, self.state, actor, "own"))

    @property
    def may_send(self) -> bool:
        steps = self.plan.steps.values() if self.plan else ()
        listens = any(step.kind == "say" or "conversation" in step.reads.supplied for step in steps)
        speaks = self._passes(lambda plan, actor: authority.check_speaker(plan, self.state, actor))
        return listens and speaks and not self.ended

    @property
    def may_comment(self) -> bool:
        return self._passes(lambda plan, actor: authority.check_reader(self.state, actor))

    @property
    def may_reassign(self) -> bool:
        request = self.state.workflow.request
        return request is not None and (self.is_operator or authority.is_asked(request, self.context.actor))

    @property
    def may_retry(self) -> bool:
        reopens = not self.ended or self.case.status == Status.REJECTED
        return (self.is_operator and reopens) or (self.is_owner and self.case.status == Status.FAILED)

    @property
    def may_cancel(self) -> bool:
        work = self.state.workflow
        return self.is_owner and not work.cancelled and (not self.ended or bool(work.compensable))

    @property
    def editable(self) -> list[str]:
        if self.ended or self.state.workflow.claim:
            return []
        return [name for name, version in self.state.domain.results.items() if version.is_open and self.may_edit(name)]

    @property
    def revisable(self) -> list[str]:
        if not self.is_operator or self.state.workflow.cancelled or self.state.workflow.claim:
            return []
        return [name for name, result in self.case.results.items() if result.source == "generated"]

    @property
    def sendable_signals(self) -> list[str]:
        signals = self.plan.signals.items() if self.plan and not self.ended else ()
        return [name for name, signal in signals if self.context.actor.holds(signal.role)]

    def is_result(self, name: str) -> bool:
        return self.plan is not None and any(step.result == name for step in self.plan.steps.values())

    def may_edit(self, name: str) -> bool:
        return self._passes(lambda plan, actor: authority.check_editor(plan, self.state, name, actor))

    def _passes(self, check: Callable[[Plan, Actor], None]) -> bool:
        if self.plan is not None and not self.case.erased:
            with suppress(NotAuthorized):
                check(self.plan, self.context.actor)
                return True
        return False
