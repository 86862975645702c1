"""A Request's page. Its address names the Request, so it never turns into another without saying so."""

import asyncio
import uuid
from typing import Any

from fastapi import APIRouter, Response

from firmloop.cases.commands import ANSWERS, Act
from firmloop.cases.errors import FirmloopError, InvalidAnswer, NotAuthorized
from firmloop.cases.request_types import InteractionType
from firmloop.cases.views import Request
from firmloop.policy import authority
from firmloop.policy.requests import case_of
from firmloop.presentation.formatting import parse_json, without_outer_line_breaks
from firmloop.server.inbox.context import CaseView, CurrentPage, PageContext
from firmloop.server.inbox.forms import Form
from firmloop.server.inbox.list_pages import onward
from firmloop.server.inbox.outcomes import acts_of_people, ending_of, requested_event
from firmloop.server.inbox.posted import confirmed, posted_act, posted_action

routes = APIRouter()


@routes.get("/request")
def show(context: CurrentPage, id: str) -> Response:
    return request_page(context, id)


@routes.get("/request/status")
def status(context: CurrentPage, id: str, shown: str = "") -> Response:
    """The parts of a page that update by themselves. `shown` is the open Request that the page has drawn, if any."""
    view = context.load_case(case_of(id) or id)
    request = view.open_request
    about: dict[str, Any] = {"acts": acts_of_people(view)} if shown else {"ending": ending_of(view, id)}
    about["why_no_answer"] = request and _why_no_answer(view, request)
    return context.render("request_status.html", view=view, case=view.case, request=request, shown=shown, **about)


@routes.post("/request")
async def answer(context: CurrentPage, id: str) -> Response:
    if "set" in context.posted:
        return await asyncio.to_thread(request_page, context, id)
    try:
        act = await asyncio.to_thread(_act, context, id)
        await context.runtime.aact(act, context.actor, case_id=case_of(id) or None)
    except FirmloopError as refusal:
        return await asyncio.to_thread(request_page, context, id, refusal)
    return context.redirect("/request", id=id)


def request_page(context: PageContext, request_id: str, refusal: FirmloopError | None = None) -> Response:
    view = context.load_case(case_of(request_id) or request_id)
    request = view.open_request
    ending = None if request and request.id == request_id else ending_of(view, request_id)
    # What was typed for one Request is not an answer to the next, unless that is the same question.
    kept = context.posted if not ending or (request and _asks_again(view, request_id, request)) else {}
    if context.posted.get("action") in ("comment", "reassign", "retract"):
        kept = {}  # It came from another of the page's forms.
    form = request and _form(request.kind, request.type, request.schema, request.value, kept)
    if form and refusal and kept and not ending:
        refusal = form.mark_refusal(refusal)
    elif form and request:
        form.mark(request.problems)
    why_no_answer = request and _why_no_answer(view, request)
    return context.render(
        "request.html",
        refusal,
        view=view,
        case=view.case,
        asked=request_id,
        request=request,
        shown=request and request.id,
        ending=ending,
        kept=kept,
        form=form,
        acts=acts_of_people(view),
        key=uuid.uuid4(),
        why_no_answer=why_no_answer,
        onward=onward(context, view.case.id) if ending or why_no_answer else None,
    )


def _asks_again(view: CaseView, closed_id: str, request: Request) -> bool:
    if request.kind != "interaction":
        return False
    return bool(requested_event(view, closed_id).data["shown"] == requested_event(view, request.id).data["shown"])


def _why_no_answer(view: CaseView, request: Request) -> str | None:
    """Why the user is offered no way to answer."""
    actor, opened = view.context.actor, view.state.workflow.request
    if actor.is_among(request.approvers):
        return f"You approved this. It needs {request.quorum - len(request.approvers)} more before it runs."
    if view.plan is None:
        return f"This server does not run the domain {request.domain!r}, so it cannot take an answer."
    try:
        if opened is not None:
            authority.check_asked(opened, actor)
    except NotAuthorized as refusal:
        return str(refusal)
    return None


def _form(kind: str, type_: str, schema: dict[str, Any] | None, value: Any, posted: dict[str, str]) -> Form | None:
    if kind == "resolution":
        return Form(schema, None, posted, "What it returned", required=False)
    return Form(schema, value, posted, "Your answer") if type_ == InteractionType.FORM else None


def _act(context: PageContext, request_id: str) -> Act:
    """Read by the Request that was shown, even if that has closed: the Policy then records the refusal."""
    if context.posted.get("action") == "skip":
        return Act("answer", request_id)
    action = posted_action(context, *ANSWERS, "comment", "reassign", "retract", default="answer")
    view = context.load_case(case_of(request_id) or request_id)
    if action == "reassign":
        to = context.request.app.state.accounts.person(context.posted.get("to", "").strip(), context.actor.tenant)
        return confirmed(view, posted_act(context, action, request=request_id, to=to))
    if action not in ("answer", "resolve"):
        return confirmed(view, posted_act(context, action, request=request_id))
    requested = requested_event(view, request_id).data
    shown, kind = requested["shown"] or {}, "resolution" if action == "resolve" else "interaction"
    form = _form(kind, requested["type"], shown.get("schema"), shown.get("value"), context.posted)
    performed = {"yes": True, "no": False}.get(context.posted.get("performed", ""))
    if action == "resolve":
        value = form.read() if form and performed else None
    else:
        value = form.read() if form else _simple_answer(requested["type"], context.posted)
    act = posted_act(context, action, request=request_id, value=value, performed=performed)
    return confirmed(view, act, [shown.get("value"), shown.get("options")])


def _simple_answer(type_: str, posted: dict[str, str]) -> Any:
    if type_ == InteractionType.TEXT:
        return without_outer_line_breaks(posted.get("text", ""))
    if "choice" not in posted:
        raise InvalidAnswer("Choose one of the answers.")
    return parse_json("The choice", posted["choice"])
