"""Deciding many approvals at once. The form names each Request, and so the snapshot that its row showed."""

import asyncio
from collections import defaultdict
from dataclasses import replace
from decimal import Decimal
from typing import Annotated

from fastapi import APIRouter, Query, Response

from firmloop.cases.errors import FirmloopError, InvalidAnswer
from firmloop.cases.views import Case, Request
from firmloop.policy.requests import case_of
from firmloop.server.errors import message_of
from firmloop.server.inbox.context import CurrentPage, PageContext
from firmloop.server.inbox.posted import posted_act, posted_action
from firmloop.server.inbox.queries import WaitingQuery
from firmloop.server.inbox.rendering import exceeds
from firmloop.server.inbox.summaries import subject_of, summaries

routes = APIRouter()
_MAX_ROWS = 500
_MAX_PARTS = 200
"""Of the arguments, and of the preview, that one row shows."""
_TICKED = "ticked/"
_LISTED = "listed/"


@routes.get("/many")
def select_all(context: CurrentPage, query: Annotated[WaitingQuery, Query()]) -> Response:
    found = _of_approvals(query).read(context, _MAX_ROWS + 1)
    ticked = [each.id for each in found if not _needs_closer_look(each)]
    return _review(context, query, found[:_MAX_ROWS], ticked, has_more=len(found) > _MAX_ROWS)


@routes.post("/many")
async def decide(context: CurrentPage, query: Annotated[WaitingQuery, Query()]) -> Response:
    if "set" in context.posted:
        return await asyncio.to_thread(_review_posted, context, query)
    runtime, ticked = context.runtime, _posted_ids(context, _TICKED)
    try:
        act = posted_act(context, posted_action(context, "approve", "reject"))
        if not ticked:
            raise InvalidAnswer("Nothing is selected.")
        decide_many = runtime.aapprove_many if act.action == "approve" else runtime.areject_many
        outcomes = await decide_many(ticked, by=context.actor, reason=act.reason, wait=False)
    except FirmloopError as refusal:
        return await asyncio.to_thread(_review_posted, context, query, refusal)
    return await asyncio.to_thread(_outcome, context, query, act.action, outcomes)


def _is_too_long(request: Request) -> bool:
    return exceeds(request.arguments, _MAX_PARTS) or exceeds(request.preview, _MAX_PARTS)


def _needs_closer_look(request: Request) -> bool:
    return bool(request.bulk_exclusions) or _is_too_long(request)


def _of_approvals(query: WaitingQuery) -> WaitingQuery:
    return query.model_copy(update={"kind": "approval"})


def _posted_ids(context: PageContext, prefix: str) -> list[str]:
    return [name.removeprefix(prefix) for name in context.posted if name.startswith(prefix)][:_MAX_ROWS]


def _review_posted(context: PageContext, query: WaitingQuery, refusal: FirmloopError | None = None) -> Response:
    """Draw the rows that a form names, leaving out those that have closed."""
    ticked, found, closed = _posted_ids(context, _TICKED), [], 0
    for request_id in _posted_ids(context, _LISTED) or ticked:
        view = context.load_case(case_of(request_id) or request_id)
        if (request := view.open_request) is None or request.id != request_id or request.kind != "approval":
            closed += 1
        elif view.plan and not view.plan.bulk_approval:
            found.append(replace(request, bulk_exclusions=[*request.bulk_exclusions, "forbidden"]))
        else:
            found.append(request)
    return _review(context, query, found, ticked, refusal, closed=closed)


def _review(
    context: PageContext,
    query: WaitingQuery,
    requests: list[Request],
    ticked: list[str],
    refusal: FirmloopError | None = None,
    *,
    has_more: bool = False,
    closed: int = 0,
) -> Response:
    requests = sorted(requests, key=lambda each: not _needs_closer_look(each))
    selected = [each for each in requests if each.id in ticked]
    costs: dict[str, Decimal] = defaultdict(Decimal)  # Each domain counts in a unit of its own.
    for each in requests:
        costs[each.domain] += each.cost if each.cost and each.id in ticked else 0
    return context.render(
        "many.html",
        refusal,
        query=query,
        rows=list(zip(requests, summaries(list(map(subject_of, requests))), strict=True)),
        ticked=set(ticked),
        too_long={each.id for each in requests if _is_too_long(each)},
        selected=selected,
        costs=costs,
        has_more=has_more,
        closed=closed,
    )


def _outcome(
    context: PageContext, query: WaitingQuery, action: str, outcomes: dict[str, Case | FirmloopError]
) -> Response:
    refused = {request: message_of(each) for request, each in outcomes.items() if isinstance(each, FirmloopError)}
    left = context.runtime.count_inbox(context.actor, **_of_approvals(query).filters())
    decided = len(outcomes) - len(refused)
    return context.render("many_done.html", query=query, action=action, decided=decided, refused=refused, left=left)
