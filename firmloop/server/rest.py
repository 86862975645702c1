"""The REST API: the inbox, cases, answers and events."""

import asyncio
import json
import logging
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from importlib.metadata import version
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import quote

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import StreamingResponse
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException as AnyHTTPException

from firmloop.cases import views
from firmloop.cases.artifacts import Artifact
from firmloop.cases.commands import Act, read_act
from firmloop.cases.errors import FirmloopError, InvalidAnswer, NotAuthorized, StaleRequest
from firmloop.cases.labels import parse_labels
from firmloop.cases.people import Actor, as_name, checked_case_id
from firmloop.cases.suspensions import Suspension
from firmloop.cases.time import instant, moment
from firmloop.ledger import code_versions
from firmloop.ledger.commits import sort_cost
from firmloop.operations.csv_export import effects_csv
from firmloop.operations.statistics.proposals import Proposal
from firmloop.operations.statistics.reports import Backtest
from firmloop.operations.statistics.selection import MOST_SERVED
from firmloop.operations.statistics.stats import Stats
from firmloop.policy.requests import case_of
from firmloop.runtime.runtime import Runtime
from firmloop.server import api_models
from firmloop.server.accounts import Accounts
from firmloop.server.api_filters import WantedCases, WantedEffects, WantedRequests
from firmloop.server.api_models import Page
from firmloop.server.errors import headers_of, message_of, status_of
from firmloop.server.health import MESSAGES, Health, Probe, Problem
from firmloop.server.rate_limit import RateLimit
from firmloop.server.starting import Starters

T = TypeVar("T")
_log = logging.getLogger("firmloop")
_REFUSALS = {
    400: "The body cannot be read.",
    401: "No valid token.",
    403: "The caller may not do this.",
    404: "No such case, Request, Result, domain or user.",
    409: "The Request is closed, or the call does not fit where the case stands.",
    413: "Too large or too deeply nested.",
    415: "The body is not sent as JSON.",
    422: "A parameter, task or answer has the wrong form.",
    429: "Too many requests. `Retry-After` says how long to wait.",
    503: "The store or the identity provider cannot be reached, or this replica's code is older than the case.",
}


def _refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": api_models.Refusal, "description": _REFUSALS[status]} for status in statuses}


async def _caller(request: Request, _: Annotated[object, Depends(HTTPBearer(auto_error=False))]) -> Actor:
    request.state.identity = await request.app.state.accounts.from_headers(request.headers)
    actor: Actor = request.state.identity.actor
    request.app.state.rate.count(actor)
    await _check_query(request)
    # Another site's form cannot send this type, which matters to an authenticate function that reads cookies.
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if request.method == "POST" and media_type != "application/json":
        raise HTTPException(415, "Send the body as JSON, with the header Content-Type: application/json.")
    return actor


async def _check_query(request: Request) -> None:
    """Refuse what FastAPI would ignore: an answer to a filter that was not applied passes for a filtered one."""
    route = request.scope["route"]
    parameters = request.app.openapi()["paths"][route.path_format][request.method.lower()].get("parameters", [])
    known = [each["name"] for each in parameters if each["in"] == "query"]
    for name in request.query_params:
        if name not in known:
            raise InvalidAnswer(f"This route has no parameter {name!r:.80}. It takes {', '.join(known) or 'none'}.")
        if len(request.query_params.getlist(name)) > 1 and name != "label":
            raise InvalidAnswer(f"The parameter {name!r} is given more than once. It takes one value.")


async def _runtime(request: Request) -> Runtime:
    runtime: Runtime = request.app.state.runtime
    return runtime


Caller = Annotated[Actor, Depends(_caller)]
ServedRuntime = Annotated[Runtime, Depends(_runtime)]
Limit = Annotated[int, Query(ge=1, le=200)]
_AFTER = "The `next` of the page before."
After = Annotated[str | None, Query(min_length=1, description=_AFTER)]
ByAge = Literal["newest", "oldest"]
_PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_READING = _refusals(403, 404)
_CHANGING = _refusals(400, 403, 404, 409, 413, 415)
_ACTING = {204: {"description": "Done, by someone who may not read the case."}, **_CHANGING}
routes = APIRouter(responses=_refusals(401, 422, 429, 503))
without_token = APIRouter(
    dependencies=[Depends(_check_query)],
    responses={**_refusals(422), 503: {"model": api_models.Unhealthy, "description": "Something is wrong."}},
)


@routes.get("/me", response_model=api_models.Me)
async def me(request: Request, actor: Caller) -> Response:
    """Who the server takes the caller for."""
    identity = request.state.identity
    optional = {"tenant": actor.tenant, "display_name": identity.display_name, "roles_note": identity.roles_note}
    return _json({"name": actor.name, "roles": sorted(actor.roles)} | {k: v for k, v in optional.items() if v})


@routes.post("/sign-outs", response_model=api_models.SignedOut, responses=_refusals(400, 403, 404, 413, 415))
def sign_out(body: api_models.SignOut, request: Request, actor: Caller) -> Response:
    """For operators: end one person's sessions in the inbox, and void the provider's tokens that they hold."""
    return _json({"sessions": request.app.state.accounts.sign_out(body.name, actor)})


@routes.get("/domains", response_model=list[api_models.DomainInfo])
def domains(request: Request, actor: Caller, runtime: ServedRuntime) -> Response:
    """The domains in which the caller may start a case."""
    plans = [
        each.plan for each in runtime._services.adapters.values() if request.app.state.starters.allows(each, actor)
    ]
    return _json([{"name": p.name, "version": p.version, "task": p.schemas["task"].json_schema()} for p in plans])


@routes.get("/inbox", response_model=Page[views.Request])
def inbox(
    actor: Caller,
    runtime: ServedRuntime,
    wanted: WantedRequests,
    limit: Limit = 50,
    after: Annotated[str | None, Query(pattern=r"^[0-9]{1,17}:[0-9]{1,19}:[^\x00]+$", description=_AFTER)] = None,
    sort: Literal["urgent", "cost", "newest", "oldest"] = "urgent",
) -> Response:
    """The Requests that wait for the caller, by default the most urgent first."""
    found = runtime.inbox(actor, limit + 1, after=_place(after) if after else None, sort=sort, **wanted)
    if not found:
        _check_domain(runtime, wanted["domain"], actor)
    return _page(found, limit, _cursor)


def _cursor(last: views.Request) -> str:
    return f"{instant(last.expires_at) if last.expires_at else 0}:{sort_cost(last.cost or Decimal(0))}:{last.case_id}"


def _place(cursor: str) -> api_models.Place:
    expiry, millionths, case_id = cursor.split(":", 2)
    return api_models.Place(moment(int(expiry)), case_id, Decimal(millionths).scaleb(-6))


@routes.get("/cases", response_model=Page[api_models.Case])  # type: ignore[valid-type]
def list_cases(
    actor: Caller,
    runtime: ServedRuntime,
    wanted: WantedCases,
    limit: Limit = 50,
    after: After = None,
    sort: ByAge = "newest",
) -> Response:
    """The cases that the caller may read."""
    found = runtime.cases(by=actor, before=after, limit=limit + 1, sort=sort, **wanted)
    if not found:
        _check_domain(runtime, wanted["domain"], actor)
    return _page(found, limit, lambda last: last.id)


@routes.get("/effects", response_model=Page[views.Effect])
def list_effects(
    actor: Caller,
    runtime: ServedRuntime,
    wanted: WantedEffects,
    limit: Limit = 50,
    after: After = None,
    sort: ByAge = "newest",
) -> Response:
    """The effects that happened in cases that the caller may read, with their costs and approvers."""
    found = runtime.effects(by=actor, after=after, limit=limit + 1, sort=sort, **wanted)
    if not found:
        _check_domain(runtime, wanted["domain"], actor)
    return _page(found, limit, lambda last: last.id)


@routes.get("/effects.csv", response_class=StreamingResponse, responses={200: {"content": {"text/csv": {}}}})
def download_effects(actor: Caller, runtime: ServedRuntime, wanted: WantedEffects, sort: ByAge = "newest") -> Response:
    """All that `/effects` would list, as one CSV file."""
    _check_domain(runtime, wanted["domain"], actor)
    headers = {**_PRIVATE, "Content-Disposition": 'attachment; filename="effects.csv"'}
    return StreamingResponse(effects_csv(runtime.iter_effects(by=actor, sort=sort, **wanted)), 200, headers, "text/csv")


@routes.get("/counts/inbox", response_model=api_models.Count)
def count_inbox(actor: Caller, runtime: ServedRuntime, wanted: WantedRequests) -> Response:
    """How many Requests `/inbox` would list."""
    _check_domain(runtime, wanted["domain"], actor)
    return _json({"count": runtime.count_inbox(actor, **wanted)})


@routes.get("/counts/cases", response_model=api_models.Count)
def count_cases(actor: Caller, runtime: ServedRuntime, wanted: WantedCases) -> Response:
    """How many cases `/cases` would list."""
    _check_domain(runtime, wanted["domain"], actor)
    return _json({"count": runtime.count_cases(by=actor, **wanted)})


@routes.get("/counts/effects", response_model=api_models.Count)
def count_effects(actor: Caller, runtime: ServedRuntime, wanted: WantedEffects) -> Response:
    """How many effects `/effects` would list."""
    _check_domain(runtime, wanted["domain"], actor)
    return _json({"count": runtime.count_effects(by=actor, **wanted)})


@routes.get("/stats", response_model=Stats, responses=_READING)
def stats(
    actor: Caller,
    runtime: ServedRuntime,
    domain: str,
    since: api_models.Since = None,
    until: api_models.Until = None,
    limit: api_models.MostCases = MOST_SERVED,
) -> Response:
    """For a domain's operators and readers: what became of its proposals."""
    return _json(runtime.stats(domain, since=since, until=until, limit=limit, by=actor))


@routes.get("/proposals", response_model=Page[Proposal], responses=_READING)
def proposals(actor: Caller, runtime: ServedRuntime, wanted: Annotated[api_models.ProposalQuery, Query()]) -> Response:
    """The proposals behind a figure of `GET /stats`, newest first."""
    filters = wanted.model_dump(exclude={"label", "after", "limit"})
    labels = parse_labels([wanted.label] if wanted.label else ())
    found = runtime.proposals(**filters, labels=labels, skip=wanted.after, limit=wanted.limit + 1, by=actor)
    return _page(found, wanted.limit, lambda _: str(wanted.after + wanted.limit))


@routes.get("/backtest", response_model=Backtest, responses=_READING)
def backtest(
    actor: Caller,
    runtime: ServedRuntime,
    domain: str,
    since: api_models.Since = None,
    until: api_models.Until = None,
    limit: api_models.MostCases = MOST_SERVED,
) -> Response:
    """For a domain's operators and readers: run this server's rules over recorded cases. No model is called."""
    return _json(runtime.backtest(domain, since=since, until=until, limit=limit, by=actor))


@routes.post("/cases", status_code=201, response_model=api_models.Case, responses=_CHANGING)
async def start(body: api_models.NewCase, request: Request, actor: Caller, runtime: ServedRuntime) -> Response:
    """Start a case, and run it to its first pause. The same id, task and caller again gives the same case."""
    case_id = None if body.case_id is None else checked_case_id(body.case_id, InvalidAnswer)
    await asyncio.to_thread(request.app.state.starters.check, body.domain, actor, case_id)
    case = await runtime.astart(body.task, actor, case_id=case_id, domain=body.domain)
    return _json(case, 201, {"Location": f"{request.url.path}/{quote(case.id, safe='')}"})


@routes.get("/cases/{case_id:path}/events", response_model=Page[views.Event], responses=_READING)
def events(
    case_id: str,
    actor: Caller,
    runtime: ServedRuntime,
    limit: Limit = 50,
    after: Annotated[int, Query(ge=0, le=2**53, description="The `seq` of the last event already seen.")] = 0,
) -> Response:
    """A case's audit trail, in order."""
    return _page(runtime.events(case_id, by=actor, after=after, limit=limit + 1), limit, lambda last: str(last.seq))


@routes.get("/cases/{case_id:path}/artifacts", response_model=list[Artifact], responses=_READING)
def artifacts(case_id: str, actor: Caller, runtime: ServedRuntime) -> Response:
    """Each judgement in a case, with its prompt and model, what replaced it, and the effects that rest on it."""
    return _json(runtime.artifacts(case_id, by=actor))


@routes.post("/cases/{case_id:path}/actions", response_model=api_models.Case | api_models.Receipt, responses=_ACTING)
async def act(
    case_id: str, body: api_models.Action, request: Request, actor: Caller, runtime: ServedRuntime
) -> Response:
    """Edit, revise, send, retry, cancel or answer, and run the case to its next pause."""
    wanted = read_act(dict(body))
    if wanted.action == "reassign":  # The server, and not the caller, says which roles a name has.
        wanted = replace(wanted, to=await asyncio.to_thread(request.app.state.accounts.person, wanted.to, actor.tenant))
    return await _run_act(runtime, wanted, actor, case_id)


@routes.post("/answers", response_model=dict[str, api_models.Decided], responses=_refusals(400, 413, 415))
async def answer_many(body: api_models.ManyAnswers, actor: Caller, runtime: ServedRuntime) -> Response:
    """Approve or reject many Requests. Each has its own outcome, and the effects run after this returns."""
    decide = runtime.aapprove_many if body.action == "approve" else runtime.areject_many
    outcomes = await decide(body.requests, actor, reason=body.reason, wait=False)
    return _json({request_id: _decided(outcome) for request_id, outcome in outcomes.items()})


def _decided(outcome: views.Case | FirmloopError) -> dict[str, str]:
    if isinstance(outcome, FirmloopError):
        return {"error": type(outcome).__name__, "message": message_of(outcome)}
    return {"case_id": outcome.id, "status": str(outcome.status)}


@routes.get("/suspensions", response_model=list[Suspension])
def list_suspensions(actor: Caller, runtime: ServedRuntime, lifted: bool = False) -> Response:
    """The suspensions that are in force in the caller's tenant. `lifted` adds those of the past."""
    return _json(runtime.suspensions(by=actor, lifted=lifted))


@routes.post("/suspensions", response_model=list[Suspension], responses=_CHANGING)
def suspend(body: api_models.NewSuspension, actor: Caller, runtime: ServedRuntime) -> Response:
    """For operators: stop effects from being sent. With no domain or tool, all that the caller operates."""
    return _json(runtime.suspend(actor, reason=body.reason, domain=body.domain, tool=body.tool))


@routes.post("/suspensions/lift", response_model=list[Suspension], responses=_CHANGING)
def unsuspend(body: api_models.Suspended, actor: Caller, runtime: ServedRuntime) -> Response:
    """For operators: lift the suspension of this domain and tool. Its cases go on through the gate."""
    return _json(runtime.unsuspend(actor, domain=body.domain, tool=body.tool, wait=False))


@routes.post("/cases/{case_id:path}/signals", response_model=api_models.Receipt, responses=_CHANGING)
async def signal(case_id: str, body: api_models.Signal, actor: Caller, runtime: ServedRuntime) -> Response:
    """Send a case one of its domain's signals. It is kept if it is early, and counts once for each `key`."""
    act = Act("signal", value=body.value, result=body.name, key=as_name(body.key))
    return await _run_act(runtime, act, actor, case_id)


@routes.post("/confirmations", response_model=api_models.Receipt, responses=_CHANGING)
async def confirm(body: api_models.Confirmation, actor: Caller, runtime: ServedRuntime) -> Response:
    """Report how an effect ended. A repeat changes nothing. After a 404, try again: the reference may be new."""
    case = await runtime.aconfirm(
        body.reference, performed=body.performed, by=actor, value=body.value, reason=body.reason
    )
    return _json(api_models.Receipt(case.id, case.status))


@routes.get("/cases/{id:path}/actions", include_in_schema=False)
@routes.get("/requests/{id:path}/answers", include_in_schema=False)
async def only_posted() -> Response:
    """An id may hold slashes, so the routes below would take these paths for ids."""
    raise HTTPException(405, headers={"Allow": "POST"})


@routes.get("/cases/{case_id:path}", response_model=api_models.Case, responses=_READING)
def get_case(case_id: str, actor: Caller, runtime: ServedRuntime) -> Response:
    """A case, for its requester, operators and those who were asked."""
    return _json(runtime.get(case_id, by=actor))


@routes.post("/requests/{request_id:path}/answers", response_model=api_models.Case, responses=_ACTING)
async def answer(request_id: str, body: api_models.Answer, actor: Caller, runtime: ServedRuntime) -> Response:
    """Answer a Request, and run its case to the next pause. The same answer again changes nothing."""
    return await _run_act(runtime, Act(request=request_id, **dict(body)), actor, None)


@routes.get("/requests/{request_id:path}", response_model=views.Request, responses=_refusals(403, 404, 409))
def get_request(request_id: str, actor: Caller, runtime: ServedRuntime) -> Response:
    """A Request, while it is open."""
    request = runtime.get(case_of(request_id) or request_id, by=actor).pending
    if request is None or request.id != request_id.strip():
        raise StaleRequest(f"Request {request_id!r:.300} is not open.")
    return _json(request)


@without_token.get("/health", response_model=dict[str, bool])
async def health(request: Request, probe: Probe = "all") -> Response:
    """Whether the store can be written, and timers run and are on time. It needs no token.

    Alert on `all`. Give a load balancer `ready`, which is the store alone. Give an orchestrator `live`, which fails
    only if restarting this process would help.
    """
    problems: list[Problem] = await request.app.state.health.problems(probe)
    if not problems:
        return _json({"ok": True})
    kind, message = (
        "StoreError" if "store" in problems else "Unavailable",
        " ".join(MESSAGES[each] for each in problems),
    )
    return _json({"ok": False, "problems": problems, "error": kind, "message": message}, 503)


def rest_api(runtime: Runtime, accounts: Accounts, rate: RateLimit, starters: Starters, health: Health) -> FastAPI:
    api = FastAPI(
        title="Firmloop",
        version=version("firmloop"),
        docs_url=None,  # Both pages would load their scripts from a CDN.
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys((FirmloopError, RequestValidationError, AnyHTTPException), _refuse),
    )
    api.state.runtime, api.state.accounts, api.state.rate = runtime, accounts, rate
    api.state.starters, api.state.health = starters, health
    api.include_router(routes)
    api.include_router(without_token)
    return api


async def _run_act(runtime: Runtime, act: Act, actor: Actor, case_id: str | None) -> Response:
    case = await runtime.aact(act, actor, case_id=case_id)
    if act.action in api_models.REPORTS:
        return _json(api_models.Receipt(case.id, case.status))
    try:
        return _json(await asyncio.to_thread(runtime.get, case.id, by=actor))
    except NotAuthorized:  # A Result's editors need not be among the case's readers.
        return Response(status_code=204)


def _check_domain(runtime: Runtime, domain: str | None, actor: Actor) -> None:
    """Refuse a misspelt domain, whose empty list would pass for "nothing to do". Another process may run a real one."""
    if domain is None or (name := domain.strip()) in runtime._services.adapters:
        return
    registered = code_versions.registered(runtime.ledger.database, name)
    if not registered and not runtime.cases(by=actor, domain=name, limit=1):
        raise InvalidAnswer(f"There is no domain {name!r:.80}.")


def _page(found: list[T], limit: int, cursor: Callable[[T], str]) -> Response:
    """`found` was asked for one more than `limit`, to learn whether there is a next page."""
    return _json(Page(found[:limit], cursor(found[limit - 1]) if len(found) > limit else None))


def _json(view: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(json.dumps(views.to_json(view)), status, _PRIVATE | (headers or {}), "application/json")


async def _refuse(request: Request, error: Any) -> Response:
    if isinstance(error, FirmloopError):
        kind, message, status, headers = type(error).__name__, message_of(error), status_of(error), headers_of(error)
        if status >= 500:
            _log.error("%s", error)
    elif isinstance(error, RequestValidationError):
        # The input itself is left out: it may be large, and the caller has it.
        faults = [f"{'.'.join(map(str, each['loc'])):.100}: {each['msg']}" for each in error.errors()[:5]]
        kind, message, status, headers = "InvalidAnswer", "; ".join(faults), 422, {}
    else:
        kind = {404: "NotFound", 413: "LimitExceeded"}.get(error.status_code, "BadRequest")
        message, status, headers = error.detail, error.status_code, dict(error.headers or {})
    started = {"case_id": error.case_id} if isinstance(error, FirmloopError) and error.case_id else {}
    return _json({"error": kind, "message": message, **started}, status, headers)
