"""A Request's page. Its address names the Request, so it never turns into another without saying so."""

import asyncio
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from fastapi import APIRouter, Response

from firmloop.cases.asking import InteractionType
from firmloop.cases.commands import Act, read_act
from firmloop.cases.errors import FirmloopError, InvalidAnswer, NotAuthorized, NotFound
from firmloop.cases.events import Kind
from firmloop.cases.people import normalize_name
from firmloop.cases.time import moment
from firmloop.cases.views import Event, Request
from firmloop.policy import authority
from firmloop.policy.requests import case_of, seq_of
from firmloop.presentation.formatting import parse_json
from firmloop.server.inbox.context import Reading, Visit, Visiting
from firmloop.server.inbox.forms import Form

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
_SETBACKS = {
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
    setback: str | None = None
    """Why an effect that was approved is not known to have run."""


@routes.get("/request")
def show(visit: Visiting, id: str) -> Response:
    return _page(visit, id)


@routes.get("/request/status")
def status(visit: Visiting, id: str) -> Response:
    """The parts of an open page that update by themselves."""
    request = _open(visit.reading(case_of(id) or id))
    return visit.page("request_status.html", request=request if request and request.id == id else None, asked=id)


@routes.post("/request")
async def answer(visit: Visiting, id: str) -> Response:
    if "set" in visit.posted:
        return await asyncio.to_thread(_page, visit, id)
    try:
        await visit.runtime.aact(await asyncio.to_thread(_act, visit, id), visit.actor)
    except FirmloopError as refusal:
        return await asyncio.to_thread(_page, visit, id, refusal)
    return visit.go("/request", id=id)


def _page(visit: Visit, asked: str, refusal: FirmloopError | None = None) -> Response:
    reading = visit.reading(case_of(asked) or asked)
    request = _open(reading)
    ending = None if request and request.id == asked else _ending(reading, asked)
    # What was typed for one Request is not an answer to the next.
    kept = {} if ending else visit.posted
    form = request and _form(request.kind, request.type, request.schema, request.value, kept)
    if form and refusal and not ending:
        form.mark_refusal(refusal)
    elif form and request:
        form.mark(request.problems)
    return visit.page(
        "request.html",
        refusal,
        reading=reading,
        case=reading.case,
        request=request,
        ending=ending,
        kept=kept,
        form=form,
        bar=request and _bar(reading, request),
    )


def _open(reading: Reading) -> Request | None:
    """One that has expired is closed, though no worker may have recorded that yet."""
    request, now = reading.case.pending, moment(reading.visit.runtime.ledger.now())
    return None if request and request.expires_at and request.expires_at <= now else request


def _bar(reading: Reading, request: Request) -> str | None:
    """Why the visitor is offered no way to answer."""
    actor, opened = reading.visit.actor, reading.state.workflow.request
    if actor.key in request.approvers:
        return f"You approved this. It needs {request.quorum - len(request.approvers)} more before it runs."
    if reading.plan is None:
        return f"This server does not run the domain {request.domain!r}, so it cannot take an answer."
    try:
        if opened is not None:
            authority.check_asked(opened, actor)
    except NotAuthorized as refusal:
        return str(refusal)
    return None


def _opening(reading: Reading, asked: str) -> Event:
    found = reading.events([Kind.REQUESTED], seq_of(asked), limit=1)
    if not found or found[0].data["request"] != asked:
        raise NotFound(f"This case has no request {asked!r:.300}.")
    return found[0]


def _ending(reading: Reading, asked: str) -> Ending:
    opening = _opening(reading, asked)
    story = [each for each in reading.events(_ENDINGS, opening.seq) if each.decision == opening.seq]
    if (pending := reading.case.pending) and pending.id == asked:
        return Ending("It expired.", None, False)
    if not story:
        return Ending("The case has moved on.", None, False)
    last = story[-1]
    if last.actor is None:
        withdrawn = last.kind == Kind.WITHDRAWN
        return Ending("It was withdrawn." if withdrawn else "It expired.", last.data.get("reason"), False)
    mine = normalize_name(last.actor) == reading.visit.actor.key
    words = f"{'You' if mine else last.actor} {_ENDINGS[Kind(last.kind)]}."
    return Ending(words, last.data.get("reason"), mine, _setback(reading, last) if last.kind == Kind.APPROVED else None)


def _setback(reading: Reading, approval: Event) -> str | None:
    later = reading.events([*_SETBACKS, Kind.EFFECT_SUCCEEDED, Kind.REQUESTED], approval.seq, limit=50)
    tool, until_asked_again = approval.data["tool"], takewhile(lambda each: each.kind != Kind.REQUESTED, later)
    attempts = [each for each in until_asked_again if each.data.get("tool") == tool]
    if not attempts or (last := attempts[-1]).kind == Kind.EFFECT_SUCCEEDED:
        return None
    why = str(last.data.get("reason") or last.data.get("error") or "").removeprefix("policy_blocked: ")
    return f"{tool} {_SETBACKS[Kind(last.kind)]}. {why}"


def _form(kind: str, type_: str, schema: dict[str, Any] | None, value: Any, posted: dict[str, str]) -> Form | None:
    if kind == "resolution":
        return Form(schema, None, posted, "What it returned", required=False)
    return Form(schema, value, posted, "Your answer") if type_ == InteractionType.FORM else None


def _act(visit: Visit, asked: str) -> Act:
    """Read by the Request that was shown, even if that has closed: the Policy then records the refusal."""
    posted = visit.posted
    action, reason = posted.get("action", "answer"), posted.get("reason", "").strip() or None
    if action == "skip":
        return Act("answer", asked)
    if action not in ("answer", "resolve"):
        if action not in ("approve", "reject", "request_changes"):
            raise InvalidAnswer("The form does not say what to do. Use one of its buttons.")
        result = posted.get("result") if action == "request_changes" else None
        return read_act({"request": asked, "action": action, "reason": reason, "result": result or None})
    opening = _opening(visit.reading(case_of(asked) or asked), asked).data
    shown, kind = opening["shown"] or {}, "resolution" if action == "resolve" else "interaction"
    form = _form(kind, opening["type"], shown.get("schema"), shown.get("value"), posted)
    if action == "resolve":
        performed = {"yes": True, "no": False}.get(posted.get("performed", ""))
        return Act("resolve", asked, form.read() if form and performed else None, reason, performed=performed)
    if form:
        return Act("answer", asked, form.read())
    if opening["type"] == InteractionType.TEXT:
        return Act("answer", asked, posted.get("text", ""))
    if "choice" not in posted:
        raise InvalidAnswer("Choose one of the answers.")
    return Act("answer", asked, parse_json("The choice", posted["choice"]))
