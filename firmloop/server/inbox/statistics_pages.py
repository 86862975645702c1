"""A domain's statistics, and the proposals behind each figure. They are for its operators and readers."""

from datetime import date, timedelta
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from firmloop.cases.errors import NotAuthorized
from firmloop.cases.labels import parse_labels
from firmloop.operations.statistics import tables
from firmloop.operations.statistics.selection import MOST_SERVED
from firmloop.server.inbox.chart import chart_of
from firmloop.server.inbox.context import CurrentPage
from firmloop.server.inbox.queries import PAGE

routes = APIRouter()
_MOST_ROWS = 20
Day = date | Literal[""]


def _day_after(last: Day) -> date | None:
    """As on the inbox's lists, the last day counts."""
    return last + timedelta(days=1) if last and last < date.max else None


@routes.get("/statistics")
def statistics(context: CurrentPage, domain: str = "", since: Day = "", until: Day = "") -> Response:
    domains = context.runtime.domains_with_stats(context.actor)
    if not domains:
        raise NotAuthorized("Statistics are for a domain's operators and readers.")
    period = {"domain": domain or domains[0], "since": since, "until": until}
    stats = context.runtime.stats(
        domain or domains[0], since=since or None, until=_day_after(until), limit=MOST_SERVED, by=context.actor
    )
    return context.render(
        "statistics.html",
        stats=stats,
        filters=period,
        domains=domains,
        is_cut=stats.cases == MOST_SERVED,
        spot_checks_hint=tables.SPOT_CHECKS,
        overview=tables.overview(stats),
        outcomes=tables.outcome_table(stats.total),
        groups=tables.group_tables(stats, _MOST_ROWS),
        charts=[
            (effect, chart_of(found), tables.threshold_table(effect, found))
            for effect, found in stats.thresholds.items()
        ],
    )


@routes.get("/statistics/proposals")
def proposals(
    context: CurrentPage,
    domain: str,
    since: Day = "",
    until: Day = "",
    outcome: str | None = None,
    effect: str | None = None,
    model: str | None = None,
    policy: str | None = None,
    validator: str | None = None,
    field: str | None = None,
    label: str | None = None,
    under: str | None = None,
    spot_check: bool = False,
    after: Annotated[int, Query(ge=0)] = 0,
) -> Response:
    groups = {"effect": effect, "model": model, "policy": policy, "validator": validator, "field": field}
    found = context.runtime.proposals(
        domain,
        outcome=outcome,
        effect=effect,
        model=model,
        policy=policy,
        validator=validator,
        field=field,
        labels=parse_labels([label] if label else ()),
        under=under,
        spot_check=spot_check,
        since=since or None,
        until=_day_after(until),
        skip=after,
        limit=PAGE + 1,
        most_cases=MOST_SERVED,
        by=context.actor,
    )
    period = {"domain": domain, "since": since, "until": until}
    picked = {"outcome": outcome, **groups, "label": label, "under": under, "spot_check": "yes" if spot_check else None}
    return context.render(
        "proposals.html",
        proposals=found[:PAGE],
        period=period,
        filters=period | picked,
        meanings=tables.MEANINGS,
        money=tables.money,
        after=after,
        next={"after": after + PAGE} if len(found) > PAGE else None,
    )
