"""A case's own page, and what is done there: send, comment, retry, revise and cancel."""

import asyncio
import uuid
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query, Response

from firmloop.cases.commands import Act
from firmloop.cases.errors import FirmloopError, InvalidAnswer, NotFound
from firmloop.cases.events import Kind
from firmloop.cases.views import Event
from firmloop.server.inbox.context import CurrentPage, PageContext
from firmloop.server.inbox.limits import LimitsForm, limits_of
from firmloop.server.inbox.outcomes import acts_of_people, outcome_of_retry, outcome_of_revision
from firmloop.server.inbox.posted import confirmed, posted_act, posted_action

routes = APIRouter()
Seq = Annotated[int, Query(ge=0, lt=2**31 - 1)]
_TIMELINE = 200
_OUTCOMES = {"retry": outcome_of_retry, "revise": outcome_of_revision}
_JUDGED = (Kind.VALIDATED, Kind.LOOKED_UP, Kind.ACCEPTED, Kind.CLOSED)
_VERDICT_KINDS = sorted(set(Kind) - {Kind.COMMENTED, Kind.SIGNALLED, Kind.MESSAGE, Kind.REPLIED, Kind.FALLBACK_SENT})
"""Those left out are about no version, and a case can have thousands of them."""


@routes.get("/case")
def show(context: CurrentPage, id: str, before: Seq = 0, did: str = "") -> Response:
    return case_page(context, id, before=before, did=did)


@routes.get("/case/status")
def status(context: CurrentPage, id: str, head: str, before: Seq = 0) -> Response:
    """The parts of the page that update by themselves: all of it, if the case has moved."""
    view = context.load_case(id)
    if view.case.head != head:
        return case_page(context, id, before=before)
    return context.render("case_status.html", view=view, case=view.case, limits=limits_of(view), polled=True)


@routes.get("/event")
def event(context: CurrentPage, id: str, seq: Seq) -> Response:
    found = context.runtime.events(id, by=context.actor, after=seq - 1, limit=1)
    if not found or found[0].seq != seq:
        raise NotFound(f"This case has no event {seq}.")
    return context.render("event.html", case_id=id, event=found[0])


@routes.post("/case")
async def act(context: CurrentPage, id: str) -> Response:
    if "set" in context.posted:
        return await asyncio.to_thread(case_page, context, id)
    try:
        posted = await asyncio.to_thread(_act, context, id)
        await context.runtime.aact(posted, context.actor, case_id=id)
    except FirmloopError as refusal:
        return await asyncio.to_thread(case_page, context, id, refusal)
    if posted.action == "send":
        return context.redirect("/case", "#latest", id=id)
    return context.redirect("/case", id=id, did=posted.action)


def case_page(
    context: PageContext, case_id: str, refusal: FirmloopError | None = None, before: int = 0, did: str = ""
) -> Response:
    view = context.load_case(case_id)
    artifacts, limits = context.runtime.artifacts(case_id)[-_TIMELINE:], limits_of(view)
    end = min(before - 1, view.state.seq) if before else view.state.seq
    form = LimitsForm(view, limits)
    if refusal and context.posted.get("action") == "retry":
        with suppress(InvalidAnswer):
            form.budget()  # Marks the fields that are wrong.
    return context.render(
        "case.html",
        refusal,
        view=view,
        case=view.case,
        before=before or None,
        events=view.events((), since=end - _TIMELINE + 1, limit=min(end, _TIMELINE)),
        artifacts=artifacts,
        verdicts=_verdicts(view.events(_VERDICT_KINDS, since=artifacts[0].seq) if artifacts else []),
        acts=acts_of_people(view),
        limits=limits,
        budget=form if view.is_operator and form.root.parts else None,
        outcome=_OUTCOMES[did](view) if did in _OUTCOMES else None,
        key=uuid.uuid4(),  # Makes a form that is sent twice act once.
    )


def _verdicts(events: list[Event]) -> dict[tuple[str, int], list[Event]]:
    """For each version, the checks and decisions that were about it."""
    found: dict[tuple[str, int], list[Event]] = {}
    rested_on: dict[int, list[tuple[str, int]]] = {}
    for each in events:
        data, about = each.data, rested_on.get(each.decision, [])
        if isinstance(snapshot := data.get("snapshot"), dict):
            about = rested_on[each.decision] = [(name, at[0]) for name, at in snapshot.get("results", {}).items()]
        elif each.kind in _JUDGED:
            own = {data["result"]: data["version"]} if each.kind != Kind.LOOKED_UP else {}
            about = list((data.get("against") or own).items())
        for version in about:
            found.setdefault(version, []).append(each)
    return found


def _act(context: PageContext, case_id: str) -> Act:
    action, view = posted_action(context, "send", "comment", "revise", "retry", "cancel"), context.load_case(case_id)
    budget = LimitsForm(view, limits_of(view)).budget() if action == "retry" else None
    return confirmed(view, posted_act(context, action, budget=budget))
