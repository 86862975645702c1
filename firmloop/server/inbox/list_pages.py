"""The two lists: what waits for the user, and the cases that they may read."""

from typing import Literal

from fastapi import APIRouter, Response
from pydantic import AwareDatetime

from firmloop.cases.people import checked_name
from firmloop.cases.sessions import RequestKind, Status
from firmloop.server.api_models import Place
from firmloop.server.inbox.context import CurrentPage, PageContext

routes = APIRouter()
PAGE = 25


@routes.get("/")
def waiting(
    context: CurrentPage,
    domain: str = "",
    kind: RequestKind | Literal[""] = "",
    after: str = "",
    expiry: AwareDatetime | None = None,
) -> Response:
    last = Place(expiry, checked_name("A case id", after)) if after else None
    found = context.runtime.inbox(context.actor, PAGE + 1, after=last, domain=domain or None, kind=kind or None)
    return context.render(
        "inbox.html",
        requests=found[:PAGE],
        filters={"domain": domain, "kind": kind},
        domains=_domains(context, domain, *(each.domain for each in found)),
        after=after,
        expiry=expiry,
        next={"after": found[PAGE - 1].case_id, "expiry": found[PAGE - 1].expires_at} if len(found) > PAGE else None,
    )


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
