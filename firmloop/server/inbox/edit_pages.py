"""Editing a Result. The address names the Request that the editor came from, so the page can say what became of it."""

import asyncio

from fastapi import APIRouter, Response

from firmloop.cases.commands import Act
from firmloop.cases.errors import Conflict, FirmloopError, NotAuthorized, NotFound
from firmloop.cases.json_schema import describe_type
from firmloop.cases.values import write
from firmloop.cases.views import Case, to_json
from firmloop.presentation.confirmation import as_stored
from firmloop.server.inbox.case_pages import case_page
from firmloop.server.inbox.context import CaseView, CurrentPage, PageContext
from firmloop.server.inbox.forms import Form
from firmloop.server.inbox.posted import confirmed, posted_act
from firmloop.server.inbox.request_pages import request_page

routes = APIRouter()


@routes.get("/edit")
def show(context: CurrentPage, id: str, result: str, request: str = "") -> Response:
    return _page(context, id, result, request)


@routes.post("/edit")
async def save(context: CurrentPage, id: str, result: str, request: str = "") -> Response:
    if "set" in context.posted:
        return await asyncio.to_thread(_page, context, id, result, request)
    try:
        case = await context.runtime.aact(await asyncio.to_thread(_act, context, id, result), context.actor, case_id=id)
    except FirmloopError as refusal:
        return await asyncio.to_thread(_page, context, id, result, request, refusal)
    return _after_saving(context, case)


def _after_saving(context: PageContext, case: Case) -> Response:
    return context.redirect("/request", id=case.pending.id) if case.pending else context.redirect("/case", id=case.id)


def _form(view: CaseView, name: str) -> Form:
    if name not in view.case.results:
        raise NotFound(f"This case has no Result {name!r:.80}.")
    if view.plan is None or not view.may_edit(name):
        raise NotAuthorized(f"{view.context.actor.name} may not edit {name}.")
    if name not in view.editable:
        raise Conflict(f"{name} cannot be edited: only a generated or answered Result that is still open can.")
    result, posted = view.case.results[name], view.context.posted
    current = posted.get("version") == str(result.version)
    return Form(describe_type(view.plan.schemas.get(name)), to_json(result)["value"], posted if current else {}, name)


def _act(context: PageContext, case_id: str, name: str) -> Act:
    view = context.load_case(case_id)
    form, result = _form(view, name), view.case.results[name]
    if context.posted.get("version") != str(result.version):
        raise Conflict(f"{name} changed while you were editing it. This is the new version.")
    return confirmed(view, posted_act(context, "edit", value=form.read(), result=name), to_json(result)["value"])


def _page(
    context: PageContext, case_id: str, name: str, request_id: str, refusal: FirmloopError | None = None
) -> Response:
    view = context.load_case(case_id)
    if refusal and _was_saved(view, name):
        return _after_saving(context, view.case)
    try:
        form, version = _form(view, name), view.case.results[name].version
    except (NotAuthorized, Conflict):
        too_late = Conflict(f"Your edit was not saved: {name} can no longer be edited.") if context.posted else None
        if request_id and request_id != (view.case.pending and view.case.pending.id):
            return request_page(context, request_id, too_late)
        if too_late is None:
            raise
        return case_page(context, case_id, too_late)
    stale = context.posted.get("version", str(version)) != str(version)
    shown = {"case": view.case, "name": name, "version": version, "form": form, "stale": stale, "asked": request_id}
    return context.render("edit.html", refusal and form.mark_refusal(refusal), **shown)


def _was_saved(view: CaseView, name: str) -> bool:
    """Whether the version after the form's own is this very edit, as it is after a double click."""
    context = view.context
    versions = {str(each.version): each for each in context.runtime.artifacts(view.case.id) if each.result == name}
    old = versions.get(context.posted.get("version", ""))
    new = old and versions.get(str(old.version + 1))
    if view.plan is None or old is None or new is None or new.origin != "edit" or new.by != context.actor.name:
        return False
    try:
        typed = Form(describe_type(view.plan.schemas.get(name)), old.value, context.posted, name).read()
        act = confirmed(view, posted_act(context, "edit", value=typed, result=name), old.value)
    except FirmloopError:
        return False
    return write(as_stored(act, view.plan, name)) == write(new.value)
