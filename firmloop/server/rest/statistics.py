"""The routes for statistics and backtests."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from firmloop.cases.labels import parse_labels
from firmloop.operations.statistics.proposals import Proposal
from firmloop.operations.statistics.reports import Backtest
from firmloop.operations.statistics.selection import MOST_SERVED
from firmloop.operations.statistics.stats import Stats
from firmloop.server import api_models
from firmloop.server.api_models import Page
from firmloop.server.rest.common import READING, Caller, ServedRuntime, json_response, page_of

routes = APIRouter()


@routes.get("/stats", response_model=Stats, responses=READING)
def stats(
    actor: Caller,
    runtime: ServedRuntime,
    domain: str,
    since: api_models.Since = None,
    until: api_models.Until = None,
    limit: api_models.MostCases = MOST_SERVED,
) -> Response:
    """For a domain's operators and readers: what became of its proposals."""
    return json_response(runtime.stats(domain, since=since, until=until, limit=limit, by=actor))


@routes.get("/proposals", response_model=Page[Proposal], responses=READING)
def proposals(actor: Caller, runtime: ServedRuntime, wanted: Annotated[api_models.ProposalQuery, Query()]) -> Response:
    """The proposals behind a figure of `GET /stats`, newest first."""
    filters = wanted.model_dump(exclude={"label", "after", "limit"})
    labels = parse_labels([wanted.label] if wanted.label else ())
    found = runtime.proposals(**filters, labels=labels, skip=wanted.after, limit=wanted.limit + 1, by=actor)
    return page_of(found, wanted.limit, lambda _: str(wanted.after + wanted.limit))


@routes.get("/backtest", response_model=Backtest, responses=READING)
def backtest(
    actor: Caller,
    runtime: ServedRuntime,
    domain: str,
    since: api_models.Since = None,
    until: api_models.Until = None,
    limit: api_models.MostCases = MOST_SERVED,
) -> Response:
    """For a domain's operators and readers: run this server's rules over recorded cases. No model is called."""
    return json_response(runtime.backtest(domain, since=since, until=until, limit=limit, by=actor))
