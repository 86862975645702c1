"""A case's own page, and what is done there: edit, send, retry, revise and cancel."""

import asyncio
import uuid
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal, InvalidOperation
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic.errors import PydanticUserError

from firmloop.cases.artifacts import artifacts
from firmloop.cases.budgets import Budget, SharedBudget
from firmloop.cases.commands import Act
from firmloop.cases.errors import Conflict, DomainError, FirmloopError, InvalidAnswer, NotAuthorized, NotFound
from firmloop.cases.events import Kind
from firmloop.cases.time import moment
from firmloop.cases.views import Event, to_json
from firmloop.server.inbox.context import Reading, Visit, Visiting
from firmloop.server.inbox.forms import Form

routes = APIRouter()
Seq = Annotated[int, Query(ge=0, lt=2**31 - 1)]
_TIMELINE = 200
_JUDGED = (Kind.VALIDATED, Kind.LOOKED_UP, Kind.ACCEPTED, Kind.CLOSED)


@routes.get("/case")
def show(visit: Visiting, id: str, before: Seq = 0) -> Response:
    return _case_page(visit, id, before=before)


@routes.get("/case/status")
def status(visit: Visiting, id: str, head: str) -> Response:
    case = visit.runtime.get(id, by=visit.actor)
    return visit.page("case_status.html", case=case, moved=case.head != head)


@routes.get("/event")
def event(visit: Visiting, id: str, seq: Seq) -> Response:
    found = visit.runtime.events(id, by=visit.actor, after=seq - 1, limit=1)
    if not found or found[0].seq != seq:
        raise NotFound(f"This case has no event {seq}.")
    return visit.page("event.html", case_id=id, event=found[0])


@routes.post("/case")
async def act(visit: Visiting, id: str) -> Response:
    try:
        await visit.runtime.aact(await asyncio.to_thread(_act, visit, id), visit.actor, case_id=id)
    except FirmloopError as refusal:
        return await asyncio.to_thread(_case_page, visit, id, refusal)
    return visit.go("/case", id=id)


@routes.get("/edit")
def show_edit(visit: Visiting, id: str, result: str) -> Response:
    return _edit_page(visit, id, result)


@routes.post("/edit")
async def edit(visit: Visiting, id: str, result: str) -> Response:
    if "set" in visit.posted:
        return await asyncio.to_thread(_edit_page, visit, id, result)
    try:
        case = await visit.runtime.aact(await asyncio.to_thread(_edit, visit, id, result), visit.actor, case_id=id)
    except FirmloopError as refusal:
        return await asyncio.to_thread(_edit_page, visit, id, result, refusal)
    return visit.go("/request", id=case.pending.id) if case.pending else visit.go("/case", id=id)


def _case_page(visit: Visit, case_id: str, refusal: FirmloopError | None = None, before: int = 0) -> Response:
    reading = visit.reading(case_id)
    events = visit.runtime.events(case_id)
    return visit.page(
        "case.html",
        refusal,
        reading=reading,
        case=reading.case,
        events=events[: before - 1 if before else None][-_TIMELINE:],
        artifacts=artifacts(events)[-_TIMELINE:],
        verdicts=_verdicts(events),
        budget=_budget_form(reading),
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


def _act(visit: Visit, case_id: str) -> Act:
    posted = visit.posted
    reason, key = posted.get("reason", "").strip() or None, posted.get("key")
    match posted.get("action"):
        case "send":
            return Act("send", text=posted.get("text", ""), key=key)
        case "revise":
            return Act("revise", reason=reason, result=posted.get("result"), key=key)
        case "retry":
            return Act("retry", reason=reason, budget=_budget(visit.reading(case_id)), key=key)
        case "cancel":
            return Act("cancel", reason=reason)
    raise InvalidAnswer("The form does not say what to do. Use one of its buttons.")


def _budget_form(reading: Reading) -> Form | None:
    """A field for each limit that the domain sets."""
    if reading.plan is None or not reading.operates:
        return None
    budget, work = reading.plan.budget, reading.state.workflow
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
        hours = (moment(work.deadline_at) - reading.case.started_at) / timedelta(hours=1)
        fields["deadline"] = {"type": "number", "description": f"In hours from the start; it is {hours:g}."}
    return Form({"properties": fields}, None, reading.visit.posted, "New limits") if fields else None


def _budget(reading: Reading) -> Budget | None:
    if (form := _budget_form(reading)) is None or not (limits := form.read()):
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


def _edit_form(reading: Reading, name: str) -> Form:
    if name not in reading.case.results:
        raise NotFound(f"This case has no Result {name!r:.80}.")
    if reading.plan is None or not reading.may_edit(name):
        raise NotAuthorized(f"{reading.visit.actor.name} may not edit {name}.")
    if name not in reading.editable:
        raise Conflict(f"{name} cannot be edited: only a generated or answered Result that is still open can.")
    schema, result, posted = {}, reading.case.results[name], reading.visit.posted
    with suppress(KeyError, PydanticUserError):  # With no schema, the value is typed as JSON.
        schema = reading.plan.schemas[name].json_schema(by_alias=False)
    current = posted.get("version") == str(result.version)
    return Form(schema, to_json(result)["value"], posted if current else {}, name)


def _edit(visit: Visit, case_id: str, name: str) -> Act:
    reading = visit.reading(case_id)
    form, result = _edit_form(reading, name), reading.case.results[name]
    if visit.posted.get("version") != str(result.version):
        raise Conflict(f"{name} changed while you were editing it. This is the new version.")
    return Act("edit", value=form.read(), result=name, reason=visit.posted.get("reason", "").strip() or None)


def _edit_page(visit: Visit, case_id: str, name: str, refusal: FirmloopError | None = None) -> Response:
    reading = visit.reading(case_id)
    form, version = _edit_form(reading, name), reading.case.results[name].version
    if refusal:
        form.mark_refusal(refusal)
    stale = visit.posted.get("version", str(version)) != str(version)
    return visit.page("edit.html", refusal, case=reading.case, name=name, version=version, form=form, stale=stale)
