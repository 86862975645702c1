"""Bearer tokens from an OpenID Connect provider, or any issuer of JWTs that publishes its keys."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self
from urllib.parse import urlsplit

import httpx
import jwt

from firmloop.cases.errors import FirmloopError
from firmloop.cases.people import Actor
from firmloop.server.errors import Misconfigured, Unauthenticated, Unavailable
from firmloop.server.settings import is_loopback, setting

# No HMAC: with it, whoever has the published key could sign.
_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
_LEEWAY_SECONDS = 30
_TIMEOUT_SECONDS = 5
_log = logging.getLogger("firmloop")


@dataclass
class Oidc:
    issuer: str
    audience: str
    jwks_url: str | None = None
    """By default the one that the issuer's discovery document names."""
    roles_claim: str = "roles"
    """A claim's name, or a path such as `realm_access.roles`."""
    name_claim: str = "sub"
    """Whoever can change this claim can pass for someone else, so choose one that users cannot edit."""
    check_spelling: Callable[[str], None] = field(default=lambda name: None, init=False, repr=False, compare=False)
    """Set by the server, which has the store."""

    def __post_init__(self) -> None:
        _check_url(self.jwks_url or self.issuer)
        if not self.audience:
            raise Misconfigured("Set FIRMLOOP_OIDC_AUDIENCE: without it, a token for any other service would do.")

    @classmethod
    def from_environment(cls) -> Self | None:
        names = ("issuer", "audience", "jwks_url", "roles_claim", "name_claim")
        given = {name: value for name in names if (value := setting(f"FIRMLOOP_OIDC_{name.upper()}"))}
        if given and "issuer" not in given:
            raise Misconfigured(f"FIRMLOOP_OIDC_{next(iter(given)).upper()} is set, but FIRMLOOP_OIDC_ISSUER is not.")
        return cls(**{"audience": "", **given}) if given else None

    @property
    def discovery_url(self) -> str:
        return f"{self.issuer.rstrip('/')}/.well-known/openid-configuration"

    def verify(self, token: str) -> Actor:
        try:
            jwt.get_unverified_header(token)  # What is no JWT at all costs the provider nothing.
            claims = jwt.decode(
                token,
                self._keys.get_signing_key_from_jwt(token).key,
                _ALGORITHMS,
                options={"require": ["exp", "iss", "aud"]},
                audience=self.audience,
                issuer=[self.issuer.rstrip("/"), f"{self.issuer.rstrip('/')}/"],
                leeway=_LEEWAY_SECONDS,
            )
        except jwt.PyJWKClientConnectionError as error:
            raise self._unavailable(error) from None
        except (jwt.PyJWTError, TypeError, ValueError) as error:  # The last two: an algorithm that is not the key's.
            raise Unauthenticated(f"The token is not valid: {error!s:.200}") from None
        return self.actor(claims)

    def actor(self, claims: Mapping[str, Any]) -> Actor:
        """Who claims that have been verified stand for."""
        if self.name_claim == "email" and claims.get("email_verified") not in (True, "true"):
            raise Unauthenticated("The provider has not verified this email address.")
        if not isinstance(name := _claim(claims, self.name_claim), str):
            raise Unauthenticated(f"The token has no {self.name_claim!r} claim to name its holder.")
        try:
            actor = Actor(name, self._roles(_claim(claims, self.roles_claim) or []))
        except FirmloopError as error:
            raise Unauthenticated(str(error)) from None
        # Subjects are case-sensitive. Addresses and user names are not, but "ß" is not "ss" in either.
        self.check_spelling(name if self.name_claim == "sub" else name.encode().lower().decode())
        return actor

    def _roles(self, claim: Any) -> list[Any]:
        if isinstance(claim, str):
            # Providers send a list of one as text, and the group "Finance Interns" must not give the role "finance".
            return claim.split() if self.roles_claim in ("scope", "scp") else [claim]
        if isinstance(claim, dict):  # Each role with true, or with an object that says where it holds.
            return [role for role, held in claim.items() if held is True or (held and isinstance(held, dict))]
        if not isinstance(claim, list):
            raise Unauthenticated(f"The token's {self.roles_claim!r} claim is not a list of roles.")
        return claim

    @cached_property
    def _keys(self) -> jwt.PyJWKClient:
        try:
            url = (
                self.jwks_url
                or (httpx.get(self.discovery_url, timeout=_TIMEOUT_SECONDS).raise_for_status().json()["jwks_uri"])
            )
            _check_url(url)
        except (httpx.HTTPError, KeyError, TypeError, ValueError, Misconfigured) as error:
            raise self._unavailable(error) from None
        return jwt.PyJWKClient(url, timeout=_TIMEOUT_SECONDS)

    def _unavailable(self, error: Exception) -> Unavailable:
        _log.error("The keys of %s cannot be fetched: %r", self.issuer, error)
        return Unavailable("The identity provider cannot be reached. Try again.")


def _check_url(url: str) -> None:
    parts = urlsplit(url)
    if parts.scheme != "https" and not (parts.scheme == "http" and is_loopback(parts.hostname)):
        raise Misconfigured(f"An identity provider's address must start with https://, unlike {url!r:.200}.")


def _claim(claims: Mapping[str, Any], path: str) -> Any:
    if path in claims:  # A name may itself hold dots, as a URL does.
        return claims[path]
    first, _, rest = path.partition(".")
    return _claim(claims[first], rest) if isinstance(claims.get(first), Mapping) else None
