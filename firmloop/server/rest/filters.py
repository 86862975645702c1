"""The query parameters by which the REST API's lists are filtered."""

from datetime import date
from decimal import Decimal
from typing import Annotated

from fastapi import Depends, Query
from pydantic import AwareDatetime

from firmloop.cases.labels import parse_labels
from firmloop.cases.sessions import Status
from firmloop.cases.state.requests import RequestKind
from firmloop.runtime.filters import CaseFilters, EffectFilters, Filters, InboxFilters

_Name = Annotated[str | None, Query(min_length=1)]
_TIME = "A date in UTC, or a time with its offset."


async def _shared(
    domain: _Name = None,
    label: Annotated[
        list[str] | None, Query(description="`NAME=VALUE`. It may be repeated, and each must match.")
    ] = None,
    search: Annotated[
        str | None, Query(max_length=400, description="Words of the title, labels, id or requester.")
    ] = None,
    since: Annotated[AwareDatetime | date | None, Query(description=f"{_TIME} From it on.")] = None,
    until: Annotated[AwareDatetime | date | None, Query(description=f"{_TIME} Before it.")] = None,
) -> Filters:
    return {"domain": domain, "labels": parse_labels(label or ()), "search": search, "since": since, "until": until}


_Shared = Annotated[Filters, Depends(_shared)]


async def _inbox(shared: _Shared, kind: RequestKind | None = None) -> InboxFilters:
    return {**shared, "kind": kind}


async def _cases(
    shared: _Shared, status: Status | None = None, overdue: bool = False, parent: _Name = None
) -> CaseFilters:
    return {**shared, "status": status, "overdue": overdue, "parent": parent, "older_than": None}


async def _effects(
    shared: _Shared, tool: _Name = None, approved_by: _Name = None, min_cost: Decimal | None = None
) -> EffectFilters:
    return {**shared, "tool": tool, "approved_by": approved_by, "min_cost": min_cost}


WantedRequests = Annotated[InboxFilters, Depends(_inbox)]
WantedCases = Annotated[CaseFilters, Depends(_cases)]
WantedEffects = Annotated[EffectFilters, Depends(_effects)]
