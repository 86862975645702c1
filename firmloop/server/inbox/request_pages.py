"""A Request's page. Its address names the Request, so it never turns into another without saying so."""

import asyncio
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from fastapi import APIRouter, Response

from firmloop.cases.commands import ANSWERS, Act
from firmloop.cases.errors import FirmloopError, InvalidAnswer, NotAuthorized, NotFound
from firmloop.cases.events import Kind
from firmloop.cases.people import normalize_name
from firmloop.cases.request_types import InteractionType
from firmloop.cases.time import moment
from firmloop.cases.views import Event, Request
from firmloop.policy import authority
from firmloop.policy.requests import case_of, seq_of
from firmloop.presentation.formatting import parse_json, without_outer_line_breaks
from firmloop.server.inbox.context import CaseView, CurrentPage, PageContext
from firmloop.server.inbox.forms import Form
from firmloop.server.inbox.posted import confirmed, posted_act, posted_action

routes = APIRouter()
_ENDINGS = {
    Kind.APPROVED: "approved it",
    Kind.REJECTED: "rejected it",
    Kind.CHANGES_REQUESTED: "asked for changes",
    Kind.ANSWERED: "answered it",
    Kind.RESOLVED: "resolved it",
    Kind.WITHDRAWN: "withdrew it",
    Kind.EXPIRED: "let it expire",
}
_EFFECT_PROBLEMS = {
    Kind.POLICY_BLOCKED: "did not run",
    Kind.EFFECT_FAILED: "failed",
    Kind.EFFECT_UNKNOWN: "was sent, and its outcome is unknown",
}


@dataclass(frozen=True, slots=True)
class Ending:
    """How a Request closed."""

    words: str
    reason: str | None
    mine: bool
    effect_problem: str | None = None
    """Why an effect that was approved is not known to have run."""


@routes.get("/request")
def show(context: CurrentPage, id: str) -> Response:
    return _page(context, id)


@routes.get("/request/status")
def status(context: CurrentPage, id: str) -> Response:
    """The parts of an open page that update by themselves."""
    request = _open(context.load_case(case_of(id) or id))
    return context.render("request_status.html", request=request if request and request.id == id else None, asked=id)


@routes.post("/request")
async def answer(context: CurrentPage, id: str) -> Response:
    if "set" in context.posted:
        return await asyncio.to_thread(_page, context, id)
    try:
        await context.runtime.aact(await asyncio.to_thread(_act, context, id), context.actor)
    except FirmloopError as refusal:
        return await asyncio.to_thread(_page, context, id, refusal)
    return context.redirect("/request", id=id)


def _page(context: PageContext, request_id: str, refusal: FirmloopError | None = None) -> Response:
    view = context.load_case(case_of(request_id) or request_id)
    request = _open(view)
    ending = None if request and request.id == request_id else _ending(view, request_id)
    # What was typed for one Request is not an answer to the next.
    kept = {} if ending else context.posted
    form = request and _form(request.kind, request.type, request.schema, request.value, kept)
    if form and refusal and not ending:
        form.mark_refusal(refusal)
    elif form and request:
        form.mark(request.problems)
    return context.render(
        "request.html",
        refusal,
        view=view,
        case=view.case,
        request=request,
        ending=ending,
        kept=kept,
        form=form,
        why_no_answer=request and _why_no_answer(view, request),
    )


def _open(view: CaseView) -> Request | None:
    """One that has expired is closed, though no worker may have recorded that yet."""
    request, now = view.case.pending, moment(view.context.runtime.ledger.now())
    return None if request and request.expires_at and request.expires_at <= now else request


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


def _requested_event(view: CaseView, request_id: str) -> Event:
    found = view.events([Kind.REQUESTED], seq_of(request_id), limit=1)
    if not found or found[0].data["request"] != request_id:
        raise NotFound(f"This case has no request {request_id!r:.300}.")
    return found[0]


def _ending(view: CaseView, request_id: str) -> Ending:
    requested = _requested_event(view, request_id)
    events = [each for each in view.events(_ENDINGS, requested.seq) if each.decision == requested.seq]
    if (pending := view.case.pending) and pending.id == request_id:
        return Ending("It expired.", None, False)
    if not events:
        return Ending("The case has moved on.", None, False)
    last = events[-1]
    if last.actor is None:
        withdrawn = last.kind == Kind.WITHDRAWN
        return Ending("It was withdrawn." if withdrawn else "It expired.", last.data.get("reason"), False)
    mine = view.context.actor.is_among([normalize_name(last.actor)])
    words = f"{'You' if mine else view.context.request.state.person(last.actor)} {_ENDINGS[Kind(last.kind)]}."
    return Ending(
        words, last.data.get("reason"), mine, _effect_problem(view, last) if last.kind == Kind.APPROVED else None
    )


def _effect_problem(view: CaseView, approval: Event) -> str | None:
    later = view.events([*_EFFECT_PROBLEMS, Kind.EFFECT_SUCCEEDED, Kind.REQUESTED], approval.seq, limit=50)
    tool, until_asked_again = approval.data["tool"], takewhile(lambda each: each.kind != Kind.REQUESTED, later)
    attempts = [each for each in until_asked_again if each.data.get("tool") == tool]
    if not attempts or (last := attempts[-1]).kind == Kind.EFFECT_SUCCEEDED:
        return None
    why = last.data.get("why") or last.data.get("reason") or last.data.get("error") or ""
    return f"{tool} {_EFFECT_PROBLEMS[Kind(last.kind)]}. {why}"


def _form(kind: str, type_: str, schema: dict[str, Any] | None, value: Any, posted: dict[str, str]) -> Form | None:
    if kind == "resolution":
        return Form(schema, None, posted, "What it returned", required=False)
    return Form(schema, value, posted, "Your answer") if type_ == InteractionType.FORM else None


def _act(context: PageContext, request_id: str) -> Act:
    """Read by the Request that was shown, even if that has closed: the Policy then records the refusal."""
    if context.posted.get("action") == "skip":
        return Act("answer", request_id)
    action = posted_action(context, *ANSWERS, default="answer")
    view = context.load_case(case_of(request_id) or request_id)
    if action not in ("answer", "resolve"):
        return confirmed(view, posted_act(context, action, request=request_id))
    requested = _requested_event(view, request_id).data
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
