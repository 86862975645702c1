"""The inbox as an app of its own, with its security headers and its error page."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles

from firmloop.cases.errors import FirmloopError
from firmloop.runtime.runtime import Runtime
from firmloop.server.accounts import Accounts
from firmloop.server.errors import Unauthenticated, headers_of, message_of, status_of
from firmloop.server.inbox import (
    bulk_pages,
    case_pages,
    edit_pages,
    list_pages,
    people_page,
    request_pages,
    row_pages,
    sign_in,
    signal_pages,
    statistics_pages,
    suspension_pages,
)
from firmloop.server.inbox.provider import Provider
from firmloop.server.inbox.rendering import page
from firmloop.server.rate_limit import RateLimit

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_PAGES = (
    sign_in,
    people_page,
    list_pages,
    bulk_pages,
    request_pages,
    row_pages,
    case_pages,
    edit_pages,
    signal_pages,
    statistics_pages,
    suspension_pages,
)
_log = logging.getLogger("firmloop")


def inbox_app(runtime: Runtime, accounts: Accounts, rate: RateLimit) -> FastAPI:
    app = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        exception_handlers=dict.fromkeys((FirmloopError, RequestValidationError, HTTPException), _refuse),
    )
    app.state.runtime, app.state.accounts, app.state.rate = runtime, accounts, rate
    app.state.provider = Provider.from_environment(accounts.authenticator.oidc)
    app.middleware("http")(_secure)
    for part in _PAGES:
        app.include_router(part.routes)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    return app


async def _secure(request: Request, respond: Callable[[Request], Awaitable[Response]]) -> Response:
    response = await respond(request)
    response.headers.update({**_HEADERS, "Cache-Control": "no-cache" if "etag" in response.headers else "no-store"})
    return response


async def _refuse(request: Request, error: Any) -> Response:
    return await asyncio.to_thread(_refusal, request, error)


def _refusal(request: Request, error: Any) -> Response:
    if isinstance(error, Unauthenticated):
        return sign_in.require_sign_in(request)
    if isinstance(error, FirmloopError):
        message, status, headers = message_of(error), status_of(error), headers_of(error)
        if status >= 500:
            _log.error("%s", error)
    elif isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        message, status, headers = f"The address is not right. {fault['loc'][1]}: {fault['msg']}.", 422, {}
    else:
        message, status, headers = error.detail, error.status_code, dict(error.headers or {})
    response = page(request, "error.html", status, error=message)
    response.headers.update(headers)
    return response
