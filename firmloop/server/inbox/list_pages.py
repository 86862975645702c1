"""The two lists: what waits for the user, and the cases that they may read."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal
from urllib.parse import parse_qsl, urlencode

from fastapi import APIRouter, Query, Response
from pydantic import AwareDatetime, BaseModel

from firmloop.cases.people import checked_name
from firmloop.cases.sessions import RequestKind, Status
from firmloop.cases.views import Request
from firmloop.server.api_models import Place
from firmloop.server.inbox.context import CurrentPage, PageContext
from firmloop.server.inbox.rendering import address
from firmloop.server.inbox.summaries import summaries

routes = APIRouter()
PAGE = 25


class WaitingQuery(BaseModel):
    """One page of what waits."""

    domain: str = ""
    kind: RequestKind | Literal[""] = ""
    after: str = ""
    expiry: AwareDatetime | None = None

    @property
    def filters(self) -> dict[str, Any]:
        return self.model_dump(exclude={"after", "expiry"})

    def read(self, context: PageContext) -> list[Request]:
        """Read the page, and one Request more if there is a next page."""
        last = Place(self.expiry, checked_name("A case id", self.after)) if self.after else None
        return context.runtime.inbox(
            context.actor, PAGE + 1, after=last, domain=self.domain or None, kind=self.kind or None
        )


@dataclass(frozen=True, slots=True)
class Onward:
    """The addresses to go to when one is done with a Request."""

    list: str
    next: str | None


@routes.get("/")
def waiting(context: CurrentPage, query: Annotated[WaitingQuery, Query()]) -> Response:
    found = query.read(context)
    requests = found[:PAGE]
    return context.render(
        "inbox.html",
        rows=[
            (request, summary, _row_address(context, query, request, row))
            for row, (request, summary) in enumerate(zip(requests, summaries(requests), strict=True))
        ],
        query=query.model_dump(),
        filters=query.filters,
        domains=_domains(context, query.domain, *(each.domain for each in found)),
        after=query.after,
        next={"after": found[PAGE - 1].case_id, "expiry": found[PAGE - 1].expires_at} if len(found) > PAGE else None,
    )


def _row_address(context: PageContext, query: WaitingQuery, request: Request, row: int) -> str:
    """Address a Request, with the place in the list that it was opened from."""
    place = urlencode({**query.model_dump(exclude_defaults=True), "row": row})
    return address(context.request, "/request", id=request.id, place=place)


def onward(context: PageContext, case_id: str) -> Onward:
    """Find the list that a Request was opened from, and the Request that has taken its row there."""
    place = dict(parse_qsl(context.request.query_params.get("place", "")))
    try:
        query, row = WaitingQuery.model_validate(place), min(max(int(place.get("row", 0)), 0), PAGE)
    except ValueError:
        query, row = WaitingQuery(), 0
    found = [each for each in query.read(context) if each.case_id != case_id]
    if not found and query.after:  # That was the last of its page.
        query, row = WaitingQuery(**query.filters), 0
        found = [each for each in query.read(context) if each.case_id != case_id]
    row = min(row, len(found) - 1)
    following = _row_address(context, query, found[row], row) if found else None
    return Onward(address(context.request, "/", **query.model_dump()), following)


@routes.get("/cases")
def cases(
    context: CurrentPage, domain: str = "", status: Status | Literal["", "overdue"] = "", after: str | None = None
) -> Response:
    overdue = status == "overdue"
    found = context.runtime.cases(
        by=context.actor,
        status=None if overdue else status or None,
        domain=domain or None,
        overdue=overdue,
        before=after or None,
        limit=PAGE + 1,
    )
    return context.render(
        "cases.html",
        cases=found[:PAGE],
        filters={"domain": domain, "status": status},
        domains=_domains(context, domain, *(each.domain for each in found)),
        statuses=[*Status, "overdue"],
        after=after,
        next={"after": found[PAGE - 1].id} if len(found) > PAGE else None,
    )


def _domains(context: PageContext, *seen: str) -> list[str]:
    return sorted({*context.runtime._services.adapters, *seen} - {""})
