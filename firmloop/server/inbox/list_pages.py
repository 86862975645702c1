"""The lists: what waits for the user, the cases that they may read, and the effects of those cases."""

from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import parse_qs, urlencode

from fastapi import APIRouter, Query, Response

from firmloop.cases.sessions import Status
from firmloop.cases.views import Request
from firmloop.operations.csv_export import effects_csv
from firmloop.server.inbox.context import CurrentPage, PageContext
from firmloop.server.inbox.downloads import csv_file
from firmloop.server.inbox.queries import PAGE, CasesQuery, EffectsQuery, ListQuery, WaitingQuery
from firmloop.server.inbox.rendering import address
from firmloop.server.inbox.summaries import subject_of, summaries

routes = APIRouter()


@dataclass(frozen=True, slots=True)
class Onward:
    """The addresses to go to when one is done with a Request."""

    list: str
    next: str | None


@routes.get("/")
def waiting(context: CurrentPage, query: Annotated[WaitingQuery, Query()]) -> Response:
    found = query.read(context)
    requests, last = found[:PAGE], found[PAGE - 1] if len(found) > PAGE else None
    addresses = [_row_address(context, query, request, row) for row, request in enumerate(requests)]
    return _render(
        context,
        "inbox.html",
        query,
        found,
        rows=list(zip(requests, summaries(list(map(subject_of, requests))), addresses, strict=True)),
        count=context.runtime.count_inbox(context.actor, **query.filters()),
        next=last and {"after": last.case_id, "expiry": last.expires_at, "cost": last.cost},
    )


@routes.get("/cases")
def cases(context: CurrentPage, query: Annotated[CasesQuery, Query()]) -> Response:
    runtime, filters = context.runtime, query.filters()
    found = runtime.cases(by=context.actor, sort=query.sort, before=query.after, limit=PAGE + 1, **filters)
    return _render(
        context,
        "cases.html",
        query,
        found,
        cases=found[:PAGE],
        statuses=[*Status, "overdue"],
        count=runtime.count_cases(by=context.actor, **filters),
        next={"after": found[PAGE - 1].id} if len(found) > PAGE else None,
    )


@routes.get("/effects")
def effects(context: CurrentPage, query: Annotated[EffectsQuery, Query()]) -> Response:
    runtime, filters = context.runtime, query.filters()
    found = runtime.effects(by=context.actor, sort=query.sort, after=query.after, limit=PAGE + 1, **filters)
    return _render(
        context,
        "effects.html",
        query,
        found,
        rows=list(zip(found[:PAGE], summaries([each.arguments for each in found[:PAGE]]), strict=True)),
        count=runtime.count_effects(by=context.actor, **filters),
        next={"after": found[PAGE - 1].id} if len(found) > PAGE else None,
    )


@routes.get("/effects.csv")
def download_effects(context: CurrentPage, query: Annotated[EffectsQuery, Query()]) -> Response:
    context.runtime.effects(by=context.actor, limit=1, **query.filters())  # A refusal must come before the file starts.
    chunks = effects_csv(context.runtime.iter_effects(by=context.actor, sort=query.sort, **query.filters()))
    return csv_file("effects.csv", chunks)


def _render(context: PageContext, template: str, query: ListQuery, found: list[Any], **shown: Any) -> Response:
    domains = {*context.runtime._services.adapters, *(each.domain for each in found), query.domain}
    return context.render(template, query=query, domains=sorted(filter(None, domains)), **shown)


def _row_address(context: PageContext, query: WaitingQuery, request: Request, row: int) -> str:
    """Address a Request, with the place in the list that it was opened from."""
    place = urlencode({**query.this_page, "row": row}, doseq=True)
    return address(context.request, "/request", id=request.id, place=place)


def onward(context: PageContext, case_id: str) -> Onward:
    """Find the list that a Request was opened from, and the Request that has taken its row there."""
    given = parse_qs(context.request.query_params.get("place", ""))
    place: dict[str, Any] = {name: values if name == "label" else values[0] for name, values in given.items()}
    try:
        query, row = WaitingQuery.model_validate(place), max(int(place.get("row", 0)), 0)
    except ValueError:
        query, row = WaitingQuery(), 0
    found = [each for each in query.read(context) if each.case_id != case_id]
    if not found and query.after:  # That was the last of its page.
        query, row = WaitingQuery(**query.first_page), 0
        found = [each for each in query.read(context) if each.case_id != case_id]
    row = min(row, len(found) - 1)
    following = _row_address(context, query, found[row], row) if found else None
    return Onward(address(context.request, "/", **query.this_page), following)
