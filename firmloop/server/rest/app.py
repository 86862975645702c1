"""The REST API as an app, with the routes about the caller and the server itself."""

import logging
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException as AnyHTTPException

from firmloop.cases.errors import FirmloopError
from firmloop.runtime.runtime import Runtime
from firmloop.server import api_models
from firmloop.server.accounts import Accounts
from firmloop.server.errors import headers_of, message_of, status_of
from firmloop.server.health import MESSAGES, Health, Probe, Problem
from firmloop.server.rate_limit import RateLimit
from firmloop.server.rest import cases, lists, many, statistics
from firmloop.server.rest.common import Caller, ServedRuntime, check_query, json_response, refusals
from firmloop.server.starting import Starters

routes = APIRouter()
_log = logging.getLogger("firmloop")
without_token = APIRouter(
    dependencies=[Depends(check_query)],
    responses={**refusals(422), 503: {"model": api_models.Unhealthy, "description": "Something is wrong."}},
)


@routes.get("/me", response_model=api_models.Me)
async def me(request: Request, actor: Caller) -> Response:
    """Who the server takes the caller for."""
    identity = request.state.identity
    optional = {"tenant": actor.tenant, "display_name": identity.display_name, "roles_note": identity.roles_note}
    return json_response({"name": actor.name, "roles": sorted(actor.roles)} | {k: v for k, v in optional.items() if v})


@routes.post("/sign-outs", response_model=api_models.SignedOut, responses=refusals(400, 403, 404, 413, 415))
def sign_out(body: api_models.SignOut, request: Request, actor: Caller) -> Response:
    """For operators: end one person's sessions in the inbox, and void the provider's tokens that they hold."""
    return json_response({"sessions": request.app.state.accounts.sign_out(body.name, actor)})


@routes.get("/domains", response_model=list[api_models.DomainInfo])
def domains(request: Request, actor: Caller, runtime: ServedRuntime) -> Response:
    """The domains in which the caller may start a case."""
    plans = [
        each.plan for each in runtime._services.adapters.values() if request.app.state.starters.allows(each, actor)
    ]
    return json_response(
        [{"name": p.name, "version": p.version, "task": p.schemas["task"].json_schema()} for p in plans]
    )


@without_token.get("/health", response_model=dict[str, bool])
async def health(request: Request, probe: Probe = "all") -> Response:
    """Whether the store can be written, and timers run and are on time. It needs no token.

    Alert on `all`. Give a load balancer `ready`, which is the store alone. Give an orchestrator `live`, which fails
    only if restarting this process would help.
    """
    problems: list[Problem] = await request.app.state.health.problems(probe)
    if not problems:
        return json_response({"ok": True})
    kind, message = (
        "StoreError" if "store" in problems else "Unavailable",
        " ".join(MESSAGES[each] for each in problems),
    )
    return json_response({"ok": False, "problems": problems, "error": kind, "message": message}, 503)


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
    for router in (routes, lists.routes, statistics.routes, many.routes, cases.routes):
        api.include_router(router, responses=refusals(401, 422, 429, 503))
    api.include_router(without_token)
    return api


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
    return json_response({"error": kind, "message": message, **started}, status, headers)
