"""What all routes share: the caller, the refusals that are documented, and the form of an answer."""

import json
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from fastapi import Depends, HTTPException, Query, Request, Response
from fastapi.openapi.utils import get_openapi
from fastapi.security import HTTPBearer

from firmloop.cases import views
from firmloop.cases.errors import InvalidAnswer
from firmloop.cases.people import Actor
from firmloop.runtime.runtime import Runtime
from firmloop.server import api_models
from firmloop.server.api_models import Page

T = TypeVar("T")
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
_QUERY_NAMES: dict[object, list[str]] = {}


def refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": api_models.Refusal, "description": _REFUSALS[status]} for status in statuses}


async def _caller(request: Request, _: Annotated[object, Depends(HTTPBearer(auto_error=False))]) -> Actor:
    request.state.identity = await request.app.state.accounts.from_headers(request.headers)
    actor: Actor = request.state.identity.actor
    request.app.state.rate.count(actor)
    await check_query(request)
    # Another site's form cannot send this type, which matters to an authenticate function that reads cookies.
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if request.method == "POST" and media_type != "application/json":
        raise HTTPException(415, "Send the body as JSON, with the header Content-Type: application/json.")
    return actor


async def check_query(request: Request) -> None:
    """Refuse what FastAPI would ignore: an answer to a filter that was not applied passes for a filtered one."""
    for name in request.query_params:
        if name not in (known := _query_names(request)):
            raise InvalidAnswer(f"This route has no parameter {name!r:.80}. It takes {', '.join(known) or 'none'}.")
        if len(request.query_params.getlist(name)) > 1 and name != "label":
            raise InvalidAnswer(f"The parameter {name!r} is given more than once. It takes one value.")


def _query_names(request: Request) -> list[str]:
    route = request.scope["route"]
    if route.endpoint not in _QUERY_NAMES:
        # Describing the whole API would hold up the event loop for a third of a second.
        (operation,) = get_openapi(title="Route", version="1", routes=[route])["paths"][route.path_format].values()
        _QUERY_NAMES[route.endpoint] = [
            each["name"] for each in operation.get("parameters", []) if each["in"] == "query"
        ]
    return _QUERY_NAMES[route.endpoint]


async def _runtime(request: Request) -> Runtime:
    runtime: Runtime = request.app.state.runtime
    return runtime


Caller = Annotated[Actor, Depends(_caller)]
ServedRuntime = Annotated[Runtime, Depends(_runtime)]
Limit = Annotated[int, Query(ge=1, le=200)]
AFTER = "The `next` of the page before."
After = Annotated[str | None, Query(min_length=1, description=AFTER)]
PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
READING = refusals(403, 404)
CHANGING = refusals(400, 403, 404, 409, 413, 415)


def page_of(found: list[T], limit: int, cursor: Callable[[T], str]) -> Response:
    """`found` was asked for one more than `limit`, to learn whether there is a next page."""
    return json_response(Page(found[:limit], cursor(found[limit - 1]) if len(found) > limit else None))


def json_response(view: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(json.dumps(views.to_json(view)), status, PRIVATE | (headers or {}), "application/json")
