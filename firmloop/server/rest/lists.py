"""The routes that list and count: the inbox, cases and effects."""

from decimal import Decimal
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from firmloop.cases import views
from firmloop.cases.errors import InvalidAnswer
from firmloop.cases.people import Actor
from firmloop.cases.time import instant, moment
from firmloop.ledger import code_versions
from firmloop.ledger.commits import sort_cost
from firmloop.operations.csv_export import effects_csv
from firmloop.runtime.runtime import Runtime
from firmloop.server import api_models
from firmloop.server.api_models import Page
from firmloop.server.rest.common import AFTER, PRIVATE, After, Caller, Limit, ServedRuntime, json_response, page_of
from firmloop.server.rest.filters import WantedCases, WantedEffects, WantedRequests

routes = APIRouter()
ByAge = Literal["newest", "oldest"]


@routes.get("/inbox", response_model=Page[views.Request])
def inbox(
    actor: Caller,
    runtime: ServedRuntime,
    wanted: WantedRequests,
    limit: Limit = 50,
    after: Annotated[str | None, Query(pattern=r"^[0-9]{1,17}:[0-9]{1,19}:[^\x00]+$", description=AFTER)] = None,
    sort: Literal["urgent", "cost", "newest", "oldest"] = "urgent",
) -> Response:
    """The Requests that wait for the caller, by default the most urgent first."""
    found = runtime.inbox(actor, limit + 1, after=_place(after) if after else None, sort=sort, **wanted)
    if not found:
        _check_domain(runtime, wanted["domain"], actor)
    return page_of(found, limit, _cursor)


def _cursor(last: views.Request) -> str:
    return f"{instant(last.expires_at) if last.expires_at else 0}:{sort_cost(last.cost or Decimal(0))}:{last.case_id}"


def _place(cursor: str) -> api_models.Place:
    expiry, millionths, case_id = cursor.split(":", 2)
    return api_models.Place(moment(int(expiry)), case_id, Decimal(millionths).scaleb(-6))


@routes.get("/cases", response_model=Page[api_models.Case])  # type: ignore[valid-type]
def list_cases(
    actor: Caller,
    runtime: ServedRuntime,
    wanted: WantedCases,
    limit: Limit = 50,
    after: After = None,
    sort: ByAge = "newest",
) -> Response:
    """The cases that the caller may read."""
    found = runtime.cases(by=actor, before=after, limit=limit + 1, sort=sort, **wanted)
    if not found:
        _check_domain(runtime, wanted["domain"], actor)
    return page_of(found, limit, lambda last: last.id)


@routes.get("/effects", response_model=Page[views.Effect])
def list_effects(
    actor: Caller,
    runtime: ServedRuntime,
    wanted: WantedEffects,
    limit: Limit = 50,
    after: After = None,
    sort: ByAge = "newest",
) -> Response:
    """The effects that happened in cases that the caller may read, with their costs and approvers."""
    found = runtime.effects(by=actor, after=after, limit=limit + 1, sort=sort, **wanted)
    if not found:
        _check_domain(runtime, wanted["domain"], actor)
    return page_of(found, limit, lambda last: last.id)


@routes.get("/effects.csv", response_class=StreamingResponse, responses={200: {"content": {"text/csv": {}}}})
def download_effects(actor: Caller, runtime: ServedRuntime, wanted: WantedEffects, sort: ByAge = "newest") -> Response:
    """All that `/effects` would list, as one CSV file."""
    _check_domain(runtime, wanted["domain"], actor)
    headers = {**PRIVATE, "Content-Disposition": 'attachment; filename="effects.csv"'}
    return StreamingResponse(effects_csv(runtime.iter_effects(by=actor, sort=sort, **wanted)), 200, headers, "text/csv")


@routes.get("/counts/inbox", response_model=api_models.Count)
def count_inbox(actor: Caller, runtime: ServedRuntime, wanted: WantedRequests) -> Response:
    """How many Requests `/inbox` would list."""
    _check_domain(runtime, wanted["domain"], actor)
    return json_response({"count": runtime.count_inbox(actor, **wanted)})


@routes.get("/counts/cases", response_model=api_models.Count)
def count_cases(actor: Caller, runtime: ServedRuntime, wanted: WantedCases) -> Response:
    """How many cases `/cases` would list."""
    _check_domain(runtime, wanted["domain"], actor)
    return json_response({"count": runtime.count_cases(by=actor, **wanted)})


@routes.get("/counts/effects", response_model=api_models.Count)
def count_effects(actor: Caller, runtime: ServedRuntime, wanted: WantedEffects) -> Response:
    """How many effects `/effects` would list."""
    _check_domain(runtime, wanted["domain"], actor)
    return json_response({"count": runtime.count_effects(by=actor, **wanted)})


def _check_domain(runtime: Runtime, domain: str | None, actor: Actor) -> None:
    """Refuse a misspelt domain, whose empty list would pass for "nothing to do". Another process may run a real one."""
    if domain is None or (name := domain.strip()) in runtime._services.adapters:
        return
    registered = code_versions.registered(runtime.ledger.database, name)
    if not registered and not runtime.cases(by=actor, domain=name, limit=1):
        raise InvalidAnswer(f"There is no domain {name!r:.80}.")
