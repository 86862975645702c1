"""Signing in at an OpenID Connect provider: the authorization code flow, with PKCE."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, Self
from urllib.parse import urljoin

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from fastapi import Request, Response
from itsdangerous import BadData, URLSafeTimedSerializer
from joserfc.errors import JoseError

from firmloop.cases.people import Actor
from firmloop.server.errors import Misconfigured, Unauthenticated, Unavailable
from firmloop.server.inbox import cookies
from firmloop.server.oidc import Oidc
from firmloop.server.settings import setting

_FLOW = timedelta(minutes=15)
_SHORTEST_SECRET = 32
_log = logging.getLogger("firmloop")


class Provider:
    """It keeps nothing on the server, so any replica can finish a sign-in that another began."""

    def __init__(self, oidc: Oidc, client_id: str, secret: str) -> None:
        self._oidc, self._signer = oidc, URLSafeTimedSerializer(secret)
        scope = setting("FIRMLOOP_OIDC_SCOPES") or "profile email"
        self._client = OAuth().register(
            "provider",
            client_id=client_id,
            client_secret=setting("FIRMLOOP_OIDC_CLIENT_SECRET"),
            server_metadata_url=oidc.discovery_url,
            client_kwargs={
                "scope": " ".join(dict.fromkeys(["openid", *scope.replace(",", " ").split()])),
                "code_challenge_method": "S256",
            },
        )

    @classmethod
    def from_environment(cls, oidc: Oidc | None) -> Self | None:
        if (client_id := setting("FIRMLOOP_OIDC_CLIENT_ID")) is None:
            return None
        if oidc is None:
            raise Misconfigured("FIRMLOOP_OIDC_CLIENT_ID is set, but FIRMLOOP_OIDC_ISSUER is not.")
        if len(secret := setting("FIRMLOOP_SESSION_SECRET") or "") < _SHORTEST_SECRET:
            raise Misconfigured(
                f"Signing in by OIDC needs FIRMLOOP_SESSION_SECRET, of at least {_SHORTEST_SECRET} characters and "
                "the same on every replica. Make one with: openssl rand -hex 24"
            )
        return cls(oidc, client_id, secret)

    async def begin(self, request: Request, callback: str, then: str) -> Response:
        request.scope["session"] = {"then": then}
        with self._reaching():
            response: Response = await self._client.authorize_redirect(
                request, urljoin(setting("FIRMLOOP_URL") or str(request.url), callback)
            )
        self._keep(request, response, "flow", request.session, _FLOW)
        return response

    async def finish(self, request: Request) -> tuple[Actor, str]:
        """Who signed in, and the page that they were going to."""
        request.scope["session"] = self._read(request, "flow", _FLOW) or {}
        if not request.session:
            raise Unauthenticated("This sign-in took too long, or began in another browser. Try again.")
        with self._reaching():
            claims = (await self._client.authorize_access_token(request)).get("userinfo")
        if not claims:
            raise Unauthenticated("The identity provider sent no ID token.")
        return await asyncio.to_thread(self._oidc.actor, claims), request.session["then"]

    def remember(self, request: Request, response: Response, actor: Actor) -> None:
        self._keep(request, response, "identity", [actor.name, *sorted(actor.roles)], cookies.SESSION)

    def remembered(self, request: Request) -> Actor | None:
        names = self._read(request, "identity", cookies.SESSION)
        return Actor(names[0], names[1:]) if names else None

    def _keep(self, request: Request, response: Response, cookie: cookies.Cookie, value: Any, lasts: timedelta) -> None:
        cookies.keep(request, response, cookie, self._signer.dumps(value, f"{cookie} {self._oidc.issuer}"), lasts)

    def _read(self, request: Request, cookie: cookies.Cookie, lasts: timedelta) -> Any:
        seconds, salt = int(lasts.total_seconds()), f"{cookie} {self._oidc.issuer}"
        try:
            return self._signer.loads(cookies.read(request, cookie), seconds, salt=salt)
        except BadData:
            return None

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (AuthlibBaseError, JoseError) as error:
            _log.warning("A sign-in at %s was refused: %.500r", self._oidc.issuer, error)
            raise Unauthenticated(f"The sign-in did not succeed ({error.error!s:.60}). Try again.") from None
        except Exception as error:  # Authlib lets through those of whichever HTTP client is installed.
            _log.error("A sign-in at %s failed: %r", self._oidc.issuer, error)
            raise Unavailable("The identity provider cannot be reached. Try again.") from None
