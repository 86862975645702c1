"""A case's own page, and what is done there: edit, send, retry, revise and cancel."""

import asyncio
import uuid
from datetime import timedelta
from decimal import Decimal, InvalidOperation
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from firmloop.cases.budgets import Budget, SharedBudget
from firmloop.cases.commands import Act
from firmloop.cases.errors import Conflict, DomainError, FirmloopError, InvalidAnswer, NotAuthorized, NotFound
from firmloop.cases.events import Kind
from firmloop.cases.json_schema import describe_type
from firmloop.cases.time import moment
from firmloop.cases.views import Event, to_json
from firmloop.server.inbox.context import CaseView, CurrentPage, PageContext
from firmloop.server.inbox.forms import Form
from firmloop.server.inbox.posted import confirmed, posted_act, posted_action

routes = APIRouter()
Seq = Annotated[int, Query(ge=0, lt=2**31 - 1)]
_TIMELINE = 200
_JUDGED = (Kind.VALIDATED, Kind.LOOKED_UP, Kind.ACCEPTED, Kind.CLOSED)


@routes.get("/case")
def show(context: CurrentPage, id: str, before: Seq = 0) -> Response:
    return _case_page(context, id, before=before)


@routes.get("/case/status")
def status(context: CurrentPage, id: str, head: str) -> Response:
    case = context.runtime.get(id, by=context.actor)
    return context.render("case_status.html", case=case, moved=case.head != head)


@routes.get("/event")
def event(context: CurrentPage, id: str, seq: Seq) -> Response:
    found = context.runtime.events(id, by=context.actor, after=seq - 1, limit=1)
    if not found or found[0].seq != seq:
        raise NotFound(f"This case has no event {seq}.")
    return context.render("event.html", case_id=id, event=found[0])


@routes.post("/case")
async def act(context: CurrentPage, id: str) -> Response:
    if "set" in context.posted:
        return await asyncio.to_thread(_case_page, context, id)
    try:
        await context.runtime.aact(await asyncio.to_thread(_act, context, id), context.actor, case_id=id)
    except FirmloopError as refusal:
        return await asyncio.to_thread(_case_page, context, id, refusal)
    return context.redirect("/case", id=id)


@routes.get("/edit")
def show_edit(context: CurrentPage, id: str, result: str) -> Response:
    return _edit_page(context, id, result)


@routes.post("/edit")
async def edit(context: CurrentPage, id: str, result: str) -> Response:
    if "set" in context.posted:
        return await asyncio.to_thread(_edit_page, context, id, result)
    try:
        case = await context.runtime.aact(
            await asyncio.to_thread(_edit, context, id, result), context.actor, case_id=id
        )
    except FirmloopError as refusal:
        return await asyncio.to_thread(_edit_page, context, id, result, refusal)
    return context.redirect("/request", id=case.pending.id) if case.pending else context.redirect("/case", id=id)


def _case_page(context: PageContext, case_id: str, refusal: FirmloopError | None = None, before: int = 0) -> Response:
    view = context.load_case(case_id)
    events = context.runtime.events(case_id)
    return context.render(
        "case.html",
        refusal,
        view=view,
        case=view.case,
        events=events[: before - 1 if before else None][-_TIMELINE:],
        artifacts=context.runtime.artifacts(case_id)[-_TIMELINE:],
        verdicts=_verdicts(events),
        budget=_budget_form(view),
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
    action, view = posted_action(context, "send", "revise", "retry", "cancel"), context.load_case(case_id)
    return confirmed(view, posted_act(context, action, budget=_budget(view) if action == "retry" else None))


def _budget_form(view: CaseView) -> Form | None:
    """A field for each limit that the domain sets."""
    if view.plan is None or not view.is_operator:
        return None
    budget, work = view.plan.budget, view.state.workflow
    limits = {what: getattr(budget, what) for what in ("steps", "model_calls", "tokens", "spend")}
    for shared in budget.shared:
        limits |= {f"{shared.name}/{what}": getattr(shared, what) for what in ("spend", "model_calls")}
    fields: dict[str, Any] = {}
    for what, limit in limits.items():
        if limit is not None:
            used = "Shared with other cases" if "/" in what else f"{work.used.get(what, 0)} used"
            about = f"{used}; the limit is {max(Decimal(str(limit)), work.raised.get(what, Decimal(0)))}."
            fields[what] = {"type": "number" if what.endswith("spend") else "integer", "description": about}
    if work.deadline_at is not None:
        hours = (moment(work.deadline_at) - view.case.started_at) / timedelta(hours=1)
        fields["deadline"] = {"type": "number", "description": f"In hours from the start; it is {hours:g}."}
    return Form({"properties": fields}, None, view.context.posted, "New limits") if fields else None


def _budget(view: CaseView) -> Budget | None:
    if (form := _budget_form(view)) is None or not (limits := form.read()):
        return None
    shared: dict[str, dict[str, Any]] = {}
    for name, _, what in [key.rpartition("/") for key in limits if "/" in key]:
        shared.setdefault(name, {})[what] = limits.pop(f"{name}/{what}")
    try:
        if "deadline" in limits:
            limits["deadline"] = timedelta(hours=float(limits["deadline"]))
        return Budget(**limits, shared=[SharedBudget(name, **amounts) for name, amounts in shared.items()])
    except (DomainError, InvalidOperation, OverflowError) as error:
        raise InvalidAnswer(f"These limits cannot be used: {error}") from None


def _edit_form(view: CaseView, name: str) -> Form:
    if name not in view.case.results:
        raise NotFound(f"This case has no Result {name!r:.80}.")
    if view.plan is None or not view.may_edit(name):
        raise NotAuthorized(f"{view.context.actor.name} may not edit {name}.")
    if name not in view.editable:
        raise Conflict(f"{name} cannot be edited: only a generated or answered Result that is still open can.")
    result, posted = view.case.results[name], view.context.posted
    current = posted.get("version") == str(result.version)
    return Form(describe_type(view.plan.schemas.get(name)), to_json(result)["value"], posted if current else {}, name)


def _edit(context: PageContext, case_id: str, name: str) -> Act:
    view = context.load_case(case_id)
    form, result = _edit_form(view, name), view.case.results[name]
    if context.posted.get("version") != str(result.version):
        raise Conflict(f"{name} changed while you were editing it. This is the new version.")
    return confirmed(view, posted_act(context, "edit", value=form.read(), result=name), to_json(result)["value"])


def _edit_page(context: PageContext, case_id: str, name: str, refusal: FirmloopError | None = None) -> Response:
    view = context.load_case(case_id)
    form, version = _edit_form(view, name), view.case.results[name].version
    if refusal:
        form.mark_refusal(refusal)
    stale = context.posted.get("version", str(version)) != str(version)
    return context.render("edit.html", refusal, case=view.case, name=name, version=version, form=form, stale=stale)
