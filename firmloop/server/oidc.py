"""Bearer tokens from an OpenID Connect provider, or any issuer of JWTs that publishes its keys."""

from dataclasses import dataclass, field
from typing import Self

import jwt

from firmloop.cases.errors import FirmloopError
from firmloop.cases.people import Actor
from firmloop.server import claims as read
from firmloop.server.claims import Claims
from firmloop.server.errors import Misconfigured, Unauthenticated
from firmloop.server.identity import Identity
from firmloop.server.settings import setting
from firmloop.server.signing_keys import SigningKeys, check_url

# No HMAC: with it, whoever has the published key could sign.
_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
_LEEWAY_SECONDS = 30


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
    tenant_claim: str | None = None
    """The claim that names a user's tenant, such as `org_id`. If it is set, a token without it is refused."""
    _keys: SigningKeys = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        check_url(self.jwks_url or self.issuer)
        if not self.audience:
            raise Misconfigured("Set FIRMLOOP_OIDC_AUDIENCE: without it, a token for any other service would do.")
        self._keys = SigningKeys(self.discovery_url, self.jwks_url)

    @classmethod
    def from_environment(cls) -> Self | None:
        names = ("issuer", "audience", "jwks_url", "roles_claim", "name_claim", "tenant_claim")
        given = {name: value for name in names if (value := setting(f"FIRMLOOP_OIDC_{name.upper()}"))}
        if given and "issuer" not in given:
            raise Misconfigured(f"FIRMLOOP_OIDC_{next(iter(given)).upper()} is set, but FIRMLOOP_OIDC_ISSUER is not.")
        return cls(**{"audience": "", **given}) if given else None

    @property
    def discovery_url(self) -> str:
        return f"{self.issuer.rstrip('/')}/.well-known/openid-configuration"

    def verify(self, token: str) -> Identity:
        try:
            # What is no JWT, or is not for this server, costs the provider nothing.
            unverified = jwt.decode_complete(token, options={"verify_signature": False})
            if not self.is_issuer(claims := unverified["payload"]):
                raise jwt.InvalidIssuerError(f"its issuer, {claims.get('iss')!r:.100}, is not FIRMLOOP_OIDC_ISSUER.")
            if not self.is_audience(claims):
                raise jwt.InvalidAudienceError(
                    f"its audience, {claims.get('aud')!r:.100}, is not FIRMLOOP_OIDC_AUDIENCE."
                )
            if not (key_id := unverified["header"].get("kid")):
                raise jwt.InvalidTokenError("it does not name the key that signed it.")
            key = self._keys.get(key_id).key
            options: jwt.types.Options = {"require": ["exp"], "verify_aud": False}
            claims = jwt.decode(token, key, _ALGORITHMS, options, leeway=_LEEWAY_SECONDS)
        except (jwt.PyJWTError, TypeError, ValueError) as error:  # The last two: an algorithm that is not the key's.
            raise Unauthenticated(f"The token is not valid: {error!s:.200}") from None
        return self.identity(claims)

    def is_issuer(self, claims: Claims) -> bool:
        return claims.get("iss") in (self.issuer.rstrip("/"), f"{self.issuer.rstrip('/')}/")

    def is_audience(self, claims: Claims) -> bool:
        if "aud" not in claims and claims.get("token_use") == "access":  # Cognito's access tokens name only a client.
            return bool(claims.get("client_id") == self.audience)
        return self.audience in (audience if isinstance(audience := claims.get("aud"), list) else [audience])

    def identity(self, claims: Claims, *more: Claims) -> Identity:
        """Who verified claims stand for. If they lack the roles claim, it is looked for in `more` about that person."""
        if self.name_claim == "email" and claims.get("email_verified") not in (True, "true"):
            raise Unauthenticated("The provider has not verified this email address.")
        if not isinstance(name := read.lookup(claims, self.name_claim), str):
            raise Unauthenticated(f"The token has no {self.name_claim!r} claim to name its holder.")
        with_roles = next((each for each in (claims, *more) if self.has_roles(each)), None)
        try:
            actor = Actor(name, read.roles(with_roles or {}, self.roles_claim), tenant=self._tenant(claims, *more))
        except FirmloopError as error:
            raise Unauthenticated(str(error)) from None
        # Subjects are case-sensitive. Addresses and user names are not, but "ß" is not "ss" in either.
        spellings = (name, *read.subs(claims)) if self.name_claim == "sub" else (name.encode().lower().decode(),)
        return Identity(
            actor,
            "provider",
            issuer=self.issuer.rstrip("/"),
            subject=read.person_id(claims),
            spellings=spellings,
            subs=read.subs(claims),
            has_unseen_sub=read.hides_a_sub(claims) and setting("FIRMLOOP_OIDC_CLIENT_ID") not in (None, self.audience),
            possible_names=read.possible_names(claims),
            display_name=read.display_name(claims),
            issued_at=None if claims.get("iat") is None else float(claims["iat"]),
            roles_note=None if with_roles else read.why_no_roles(self.roles_claim, claims, *more),
        )

    def _tenant(self, *sent: Claims) -> str | None:
        if self.tenant_claim is None:
            return None
        return read.tenant(next(filter(self.has_tenant, sent), {}), self.tenant_claim)

    def has_tenant(self, claims: Claims) -> bool:
        return self.tenant_claim is None or read.lookup(claims, self.tenant_claim) is not None

    def has_roles(self, claims: Claims) -> bool:
        return read.lookup(claims, self.roles_claim) is not None
