"""Signing in and out."""

import asyncio

from fastapi import APIRouter, Request, Response

from firmloop.cases.errors import NotFound
from firmloop.server.errors import Unauthenticated
from firmloop.server.inbox import cookies, sessions
from firmloop.server.inbox.cookies import Posted
from firmloop.server.inbox.provider import Provider
from firmloop.server.inbox.rendering import address, page, redirect

routes = APIRouter()
_PAGES = (
    "/",
    "/many",
    "/request",
    "/rows",
    "/cases",
    "/case",
    "/edit",
    "/signal",
    "/event",
    "/effects",
    "/statistics",
    "/people",
    "/suspensions",
)
_SIGNED_OUT = {"now": "You are signed out.", "already": "You had been signed out already."}


def require_sign_in(request: Request) -> Response:
    """For someone who asked for a page, or sent a form, and is not signed in."""
    then = _local(request, f"{request.url.path}?{request.url.query}".removesuffix("?"))
    if request.method == "GET":
        return redirect(address(request, "/sign-in", then=then))
    return _form(request, then, "You were signed out, so nothing was done. Sign in and send it again.")


@routes.get("/sign-in")
async def show(request: Request, then: str = "", token: str = "", out: str = "") -> Response:
    # With other people's tokens about, a link could sign its reader in as its sender.
    if token and not request.app.state.accounts.authenticator.configured:
        return await _by_token(request, token, then)
    return await asyncio.to_thread(_form, request, then, notice=_SIGNED_OUT.get(out))


@routes.post("/sign-in")
async def by_token(request: Request, posted: Posted) -> Response:
    return await _by_token(request, posted.get("token", ""), posted.get("then", ""))


@routes.get("/sign-in/provider")
async def to_provider(request: Request, then: str = "") -> Response:
    return await _provider(request).begin(request, address(request, "/sign-in/callback"), _local(request, then))


@routes.get("/sign-in/callback")
async def from_provider(request: Request) -> Response:
    try:
        given, then = await _provider(request).finish(request)
        identity = await asyncio.to_thread(request.app.state.accounts.admit, given, signing_in=True)
    except Unauthenticated as error:
        return await asyncio.to_thread(_form, request, "", str(error))
    response = _redirect_with_new_csrf(request, then)
    await asyncio.to_thread(
        sessions.begin, request, response, identity.actor, {"identity": _provider(request).seal(given)}
    )
    return response


@routes.post("/sign-out")
async def sign_out(request: Request) -> Response:
    if not cookies.read(request, "session"):
        return redirect(address(request, "/sign-in", out="already"))
    try:
        await cookies.posted_form(request)
    except cookies.EarlierSignIn:
        await sessions.signed_in(request)
        return await asyncio.to_thread(page, request, "sign_out.html", 409)
    await asyncio.to_thread(sessions.end, request)
    response = redirect(address(request, "/sign-in", out="now"))
    cookies.delete(request, response, "csrf", "flow", "session")
    return response


async def _by_token(request: Request, token: str, then: str) -> Response:
    try:
        identity = await request.app.state.accounts.from_headers({"authorization": f"Bearer {token.strip()}"})
    except Unauthenticated as error:
        return await asyncio.to_thread(_form, request, then, str(error) if token.strip() else "Enter your token.")
    response = _redirect_with_new_csrf(request, then)
    await asyncio.to_thread(sessions.begin, request, response, identity.actor, {"token": token.strip()})
    return response


def _redirect_with_new_csrf(request: Request, then: str) -> Response:
    """The CSRF token goes too, so that a form drawn for one person is never sent as another."""
    response = redirect(_local(request, then))
    cookies.delete(request, response, "csrf", "flow")
    return response


def _form(request: Request, then: str, error: str | None = None, notice: str | None = None) -> Response:
    state = request.app.state
    ways = {"provider": state.provider is not None, "configured": state.accounts.authenticator.configured}
    return page(
        request, "sign_in.html", 401 if error else 200, then=_local(request, then), error=error, notice=notice, **ways
    )


def _local(request: Request, then: str) -> str:
    """A page of this inbox, whatever was asked for."""
    known = {address(request, path) for path in _PAGES}
    return then if then.partition("?")[0] in known and len(then) < 3000 else address(request, "/")


def _provider(request: Request) -> Provider:
    provider: Provider | None = request.app.state.provider
    if provider is None:
        raise NotFound("This server has no identity provider to sign in at.")
    return provider
