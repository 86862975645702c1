"""The routes for one case or Request."""

import asyncio
from dataclasses import replace
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Query, Request, Response

from firmloop.cases import views
from firmloop.cases.artifacts import Artifact
from firmloop.cases.commands import Act, read_act
from firmloop.cases.errors import InvalidAnswer, NotAuthorized, StaleRequest
from firmloop.cases.people import Actor, as_name, checked_case_id
from firmloop.policy.requests import case_of
from firmloop.runtime.runtime import Runtime
from firmloop.server import api_models
from firmloop.server.api_models import Page
from firmloop.server.rest.common import (
    CHANGING,
    READING,
    Caller,
    Limit,
    ServedRuntime,
    json_response,
    page_of,
    refusals,
)

routes = APIRouter()
_ACTING = {204: {"description": "Done, by someone who may not read the case."}, **CHANGING}


@routes.post("/cases", status_code=201, response_model=api_models.Case, responses=CHANGING)
async def start(body: api_models.NewCase, request: Request, actor: Caller, runtime: ServedRuntime) -> Response:
    """Start a case, and run it to its first pause. The same id, task and caller again gives the same case."""
    case_id = None if body.case_id is None else checked_case_id(body.case_id, InvalidAnswer)
    await asyncio.to_thread(request.app.state.starters.check, body.domain, actor, case_id)
    case = await runtime.astart(body.task, actor, case_id=case_id, domain=body.domain)
    return json_response(case, 201, {"Location": f"{request.url.path}/{quote(case.id, safe='')}"})


@routes.get("/cases/{case_id:path}/events", response_model=Page[views.Event], responses=READING)
def events(
    case_id: str,
    actor: Caller,
    runtime: ServedRuntime,
    limit: Limit = 50,
    after: Annotated[int, Query(ge=0, le=2**53, description="The `seq` of the last event already seen.")] = 0,
) -> Response:
    """A case's audit trail, in order."""
    return page_of(runtime.events(case_id, by=actor, after=after, limit=limit + 1), limit, lambda last: str(last.seq))


@routes.get("/cases/{case_id:path}/artifacts", response_model=list[Artifact], responses=READING)
def artifacts(case_id: str, actor: Caller, runtime: ServedRuntime) -> Response:
    """Each judgement in a case, with its prompt and model, what replaced it, and the effects that rest on it."""
    return json_response(runtime.artifacts(case_id, by=actor))


@routes.post("/cases/{case_id:path}/actions", response_model=api_models.Case | api_models.Receipt, responses=_ACTING)
async def act(
    case_id: str, body: api_models.Action, request: Request, actor: Caller, runtime: ServedRuntime
) -> Response:
    """Edit, revise, send, retry, cancel or answer, and run the case to its next pause."""
    wanted = read_act(dict(body))
    if wanted.action == "reassign":  # The server, and not the caller, says which roles a name has.
        wanted = replace(wanted, to=await asyncio.to_thread(request.app.state.accounts.person, wanted.to, actor.tenant))
    return await _run_act(runtime, wanted, actor, case_id)


@routes.post("/cases/{case_id:path}/signals", response_model=api_models.Receipt, responses=CHANGING)
async def signal(case_id: str, body: api_models.Signal, actor: Caller, runtime: ServedRuntime) -> Response:
    """Send a case one of its domain's signals. It is kept if it is early, and counts once for each `key`."""
    act = Act("signal", value=body.value, result=body.name, key=as_name(body.key))
    return await _run_act(runtime, act, actor, case_id)


@routes.post("/confirmations", response_model=api_models.Receipt, responses=CHANGING)
async def confirm(body: api_models.Confirmation, actor: Caller, runtime: ServedRuntime) -> Response:
    """Report how an effect ended. A repeat changes nothing. After a 404, try again: the reference may be new."""
    case = await runtime.aconfirm(
        body.reference, performed=body.performed, by=actor, value=body.value, reason=body.reason
    )
    return json_response(api_models.Receipt(case.id, case.status))


@routes.get("/cases/{id:path}/actions", include_in_schema=False)
@routes.get("/requests/{id:path}/answers", include_in_schema=False)
async def only_posted() -> Response:
    """An id may hold slashes, so the routes below would take these paths for ids."""
    raise HTTPException(405, headers={"Allow": "POST"})


@routes.get("/cases/{case_id:path}", response_model=api_models.Case, responses=READING)
def get_case(case_id: str, actor: Caller, runtime: ServedRuntime) -> Response:
    """A case, for its requester, operators and those who were asked."""
    return json_response(runtime.get(case_id, by=actor))


@routes.post("/requests/{request_id:path}/answers", response_model=api_models.Case, responses=_ACTING)
async def answer(request_id: str, body: api_models.Answer, actor: Caller, runtime: ServedRuntime) -> Response:
    """Answer a Request, and run its case to the next pause. The same answer again changes nothing."""
    return await _run_act(runtime, Act(request=request_id, **dict(body)), actor, None)


@routes.get("/requests/{request_id:path}", response_model=views.Request, responses=refusals(403, 404, 409))
def get_request(request_id: str, actor: Caller, runtime: ServedRuntime) -> Response:
    """A Request, while it is open."""
    request = runtime.get(case_of(request_id) or request_id, by=actor).pending
    if request is None or request.id != request_id.strip():
        raise StaleRequest(f"Request {request_id!r:.300} is not open.")
    return json_response(request)


async def _run_act(runtime: Runtime, act: Act, actor: Actor, case_id: str | None) -> Response:
    case = await runtime.aact(act, actor, case_id=case_id)
    if act.action in api_models.REPORTS:
        return json_response(api_models.Receipt(case.id, case.status))
    try:
        return json_response(await asyncio.to_thread(runtime.get, case.id, by=actor))
    except NotAuthorized:  # A Result's editors need not be among the case's readers.
        return Response(status_code=204)
