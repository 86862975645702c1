"""Sending a case one of its signals, where a person and not a program does that."""

import asyncio
import uuid

from fastapi import APIRouter, Response

from firmloop.cases.commands import Act
from firmloop.cases.errors import FirmloopError, NotAuthorized
from firmloop.cases.json_schema import describe_type
from firmloop.server.inbox.context import CaseView, CurrentPage, PageContext
from firmloop.server.inbox.forms import Form
from firmloop.server.inbox.posted import confirmed, posted_act

routes = APIRouter()


@routes.get("/signal")
def show(context: CurrentPage, id: str, name: str) -> Response:
    return _page(context, id, name)


@routes.post("/signal")
async def send(context: CurrentPage, id: str, name: str) -> Response:
    if "set" in context.posted:
        return await asyncio.to_thread(_page, context, id, name)
    try:
        await context.runtime.aact(await asyncio.to_thread(_act, context, id, name), context.actor, case_id=id)
    except FirmloopError as refusal:
        return await asyncio.to_thread(_page, context, id, name, refusal)
    return context.redirect("/case", id=id)


def _form(view: CaseView, name: str) -> Form:
    if view.plan is None or name not in view.sendable_signals:
        raise NotAuthorized(f"{view.context.actor.name} may not report {name!r:.80} to this case.")
    return Form(describe_type(view.plan.schemas[name]), None, view.context.posted, name)


def _act(context: PageContext, case_id: str, name: str) -> Act:
    view = context.load_case(case_id)
    return confirmed(view, posted_act(context, "signal", value=_form(view, name).read(), result=name))


def _page(context: PageContext, case_id: str, name: str, refusal: FirmloopError | None = None) -> Response:
    view = context.load_case(case_id)
    form = _form(view, name)
    shown = {"view": view, "case": view.case, "name": name, "form": form, "key": uuid.uuid4()}
    return context.render("signal.html", refusal and form.mark_refusal(refusal), **shown)
