"""Signing in at an OpenID Connect provider: the authorization code flow, with PKCE."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from datetime import timedelta
from typing import Any, NoReturn, Self
from urllib.parse import urljoin

import jwt
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from fastapi import Request, Response
from itsdangerous import BadData, URLSafeTimedSerializer
from joserfc.errors import JoseError

from firmloop.cases.people import Actor
from firmloop.server.claims import Claims, person_id
from firmloop.server.errors import Misconfigured, Unauthenticated, Unavailable
from firmloop.server.identity import Identity
from firmloop.server.inbox import cookies
from firmloop.server.oidc import Oidc
from firmloop.server.settings import setting

_FLOW = timedelta(minutes=15)
_SHORTEST_SECRET = 32
_log = logging.getLogger("firmloop")


class Provider:
    """A sign-in that is under way is kept in a cookie, so any replica can finish one that another began."""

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
        with self._translating_errors():
            response: Response = await self._client.authorize_redirect(
                request, urljoin(setting("FIRMLOOP_URL") or str(request.url), callback)
            )
        cookies.write(request, response, "flow", self._sign("flow", request.session), _FLOW)
        return response

    async def finish(self, request: Request) -> tuple[Identity, str]:
        """Who signed in, and the page that they were going to."""
        request.scope["session"] = self._verified("flow", cookies.read(request, "flow"), _FLOW) or {}
        if not request.session:
            raise Unauthenticated("This sign-in took too long, or began in another browser. Try again.")
        with self._translating_errors():
            tokens = await self._client.authorize_access_token(request)
        if not (claims := tokens.get("userinfo")):
            raise Unauthenticated("The identity provider sent no ID token.")
        access = self._access_claims(tokens.get("access_token", ""))
        # Keycloak puts roles in the access token only, and Okta may leave groups to its UserInfo endpoint.
        more = [access] if person_id(access) == person_id(claims) else []
        if not all(any(map(has, [claims, *more])) for has in (self._oidc.has_roles, self._oidc.has_tenant)):
            more.append(await self._user_info(tokens))
        identity = self._as_by_rest(self._oidc.identity(claims, *more), claims, access)
        return replace(identity, issued_at=None), request.session["then"]

    def seal(self, identity: Identity) -> str:
        """What a session keeps. It is signed, so that a new secret or issuer ends every session."""
        kept = {**asdict(identity), "actor": [identity.actor.name, *sorted(identity.actor.roles)], "display_name": None}
        return self._sign("session", {**kept, "tenant": identity.actor.tenant})

    def unseal(self, sealed: str) -> Identity | None:
        if not (kept := self._verified("session", sealed, cookies.SESSION)):
            return None
        (name, *roles), tenant = kept.pop("actor"), kept.pop("tenant")
        if (tenant is None) != (self._oidc.tenant_claim is None):  # The setting has changed since they signed in.
            return None
        fields: dict[str, Any] = {key: tuple(each) if isinstance(each, list) else each for key, each in kept.items()}
        return Identity(Actor(name, roles, tenant=tenant), **fields)

    def _access_claims(self, token: str) -> Claims:
        """It came straight from the provider, so it needs no signature check. Some are signed with no public key."""
        try:
            claims = jwt.decode(token, options={"verify_signature": False})
        except jwt.PyJWTError:  # It need not be a JWT.
            return {}
        return claims if self._oidc.is_issuer(claims) else {}

    async def _user_info(self, tokens: dict[str, Any]) -> Claims:
        if "userinfo_endpoint" in self._client.server_metadata:
            # It is logged. Without roles, someone can still see their own cases.
            with suppress(Unauthenticated, Unavailable), self._translating_errors():
                return dict(await self._client.userinfo(token=tokens))
        return {}

    def _as_by_rest(self, identity: Identity, claims: Claims, access: Claims) -> Identity:
        """Add the name that this person has by REST. Refuses the sign-in if they would be someone else there."""
        oidc, by_rest = self._oidc, None
        if oidc.is_audience(access):
            with suppress(Unauthenticated):  # Then REST does not take them for anyone.
                by_rest = oidc.identity(access)
        elif self._sub_is_for_the_inbox_alone(claims):
            if oidc.name_claim == "sub":
                self._refuse_two_actors("the provider gives each client another `sub`")
            return replace(identity, subject=(), inbox_subject=identity.subject, has_unseen_sub=True)
        if by_rest is None:
            return identity
        if not by_rest.subject or by_rest.subject != identity.subject:
            if by_rest.spellings != identity.spellings:
                self._refuse_two_actors(f"the ID token and the access token differ in {oidc.name_claim!r}")
            if by_rest.subject:
                identity = replace(identity, subject=by_rest.subject, inbox_subject=identity.subject)
        return replace(
            identity,
            actor=replace(identity.actor, name=by_rest.actor.name),
            spellings=(*by_rest.spellings, *identity.spellings),
            subs=(*by_rest.subs, *identity.subs),
            has_unseen_sub=False,
        )

    def _sub_is_for_the_inbox_alone(self, claims: Claims) -> bool:
        pairwise = self._client.server_metadata.get("subject_types_supported") == ["pairwise"]
        return pairwise and person_id(claims) == (claims["sub"],) and self._oidc.audience != self._client.client_id

    def _refuse_two_actors(self, why: str) -> NoReturn:
        message = (
            f"Signing in is refused, since one person would be two actors, here and by REST: {why}. "
            "Set FIRMLOOP_OIDC_NAME_CLAIM to a claim that is the same in both tokens."
        )
        _log.error("%s", message)
        raise Unauthenticated(message)

    def _sign(self, purpose: str, value: Any) -> str:
        return self._signer.dumps(value, f"{purpose} {self._oidc.issuer}")

    def _verified(self, purpose: str, signed: str, lasts: timedelta) -> Any:
        try:
            return self._signer.loads(signed, int(lasts.total_seconds()), salt=f"{purpose} {self._oidc.issuer}")
        except BadData:
            return None

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except (AuthlibBaseError, JoseError) as error:
            _log.warning("A sign-in at %s was refused: %.500r", self._oidc.issuer, error)
            raise Unauthenticated(f"The sign-in did not succeed ({error.error!s:.60}). Try again.") from None
        except Exception as error:  # Authlib lets through those of whichever HTTP client is installed.
            _log.error("A sign-in at %s failed: %r", self._oidc.issuer, error)
            raise Unavailable("The identity provider cannot be reached. Try again.") from None
