"""What a browser keeps, and the proof that a form came from one of these pages."""

import secrets
from datetime import timedelta
from typing import Annotated, Literal
from urllib.parse import quote, unquote

from fastapi import Depends, Request, Response

from firmloop.cases.errors import LimitExceeded, NotAuthorized
from firmloop.server.authentication import same_secret
from firmloop.server.settings import is_loopback, setting

Cookie = Literal["session", "flow", "csrf"]
SESSION = timedelta(hours=8)
_LONGEST_COOKIE = 4000
_MOST_FIELDS = 10_000


class EarlierSignIn(NotAuthorized):
    """A form was drawn before the browser last signed in or out."""


def is_secure(request: Request) -> bool:
    """Only this machine's own browser may keep a credential over plain HTTP."""
    behind_tls = (setting("FIRMLOOP_URL") or "").startswith("https:")
    return behind_tls or request.url.scheme == "https" or not is_loopback(request.url.hostname)


def read(request: Request, cookie: Cookie) -> str:
    return unquote(request.cookies.get(_name(request, cookie), ""))


def write(request: Request, response: Response, cookie: Cookie, value: str, lasts: timedelta | None = SESSION) -> None:
    if len(value := quote(value, safe="")) > _LONGEST_COOKIE:
        raise LimitExceeded("The address to return to is too long for a browser to keep. Sign in from the first page.")
    secure, seconds = is_secure(request), None if lasts is None else int(lasts.total_seconds())
    path = "/" if secure else request.scope["root_path"] or "/"
    response.set_cookie(_name(request, cookie), value, seconds, path=path, secure=secure, httponly=True, samesite="lax")


def delete(request: Request, response: Response, *cookies: Cookie) -> None:
    for cookie in cookies:
        write(request, response, cookie, "", timedelta(0))


def _name(request: Request, cookie: Cookie) -> str:
    # The prefix keeps a sibling domain from planting one. Loopback servers share a jar, so they go by port.
    return f"__Host-firmloop-{cookie}" if is_secure(request) else f"firmloop-{request.url.port}-{cookie}"


def csrf_token(request: Request) -> str:
    return read(request, "csrf") or secrets.token_urlsafe(24)


async def posted_form(request: Request) -> dict[str, str]:
    """The fields of a form that one of these pages drew for this browser."""
    if request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
        raise NotAuthorized("This form was sent from another site, so nothing was done.")
    if not (token := read(request, "csrf")):
        raise NotAuthorized(
            "The browser sent no cookie, so nothing was done. Reload the page. "
            "The inbox needs cookies, and HTTPS unless it is on this machine."
        )
    largest = 4 * request.app.state.runtime._services.limits.input_bytes
    async with request.form(max_files=0, max_fields=_MOST_FIELDS, max_part_size=largest) as form:
        posted = {name: str(text).replace("\r\n", "\n") for name, text in form.items()}
    if not same_secret(posted.pop("csrf", ""), token):
        raise EarlierSignIn("This page is from an earlier sign-in, so nothing was done. Reload it.")
    return posted


Posted = Annotated[dict[str, str], Depends(posted_form)]
