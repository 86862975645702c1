"""Checking a caller's credentials: by the user's function, static tokens or an identity provider."""

import asyncio
import inspect
import pkgutil
import secrets
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from firmloop.cases.people import Actor
from firmloop.server.errors import Misconfigured, Unauthenticated
from firmloop.server.identity import Identity
from firmloop.server.oidc import Oidc
from firmloop.server.settings import setting
from firmloop.server.tokens import TokenFile, Tokens

Authenticate = Callable[[Mapping[str, str]], Actor | Awaitable[Actor | None] | None]
"""Takes a request's headers, named in lower case. Gives who sent it, or None."""


@dataclass
class Authenticator:
    """Any of the three may be given. The function is asked first, then the tokens, then the provider."""

    tokens: Tokens | None = None
    oidc: Oidc | None = None
    function: Authenticate | None = None
    _link: tuple[str, Callable[[], Actor]] | None = field(default=None, init=False, repr=False)

    @classmethod
    def from_environment(cls, function: Authenticate | None = None, tokens_file: Path | None = None) -> Self:
        path = tokens_file or setting("FIRMLOOP_TOKENS_FILE")
        return cls(TokenFile(path) if path else None, Oidc.from_environment(), function or _named_function())

    @property
    def configured(self) -> bool:
        return any((self.tokens, self.oidc, self.function))

    def make_link_token(self, who: Callable[[], Actor]) -> str:
        """Make a token, good while this process lives, for whoever can read its terminal."""
        self._link = secrets.token_urlsafe(24), who
        return self._link[0]

    async def identify(self, headers: Mapping[str, str]) -> Identity:
        """Raises `Unauthenticated`, or `Unavailable` when that cannot be told."""
        headers = {name.lower(): value for name, value in headers.items()}
        if actor := await self._ask_function(headers):
            return Identity(actor, "function")
        if not (token := bearer(headers)):
            raise Unauthenticated("Say who you are, with the header Authorization: Bearer TOKEN.")
        return await asyncio.to_thread(self._identify_token, token)

    async def _ask_function(self, headers: Mapping[str, str]) -> Actor | None:
        if self.function is None:
            return None
        answer = await asyncio.to_thread(self.function, headers)
        actor = await answer if inspect.isawaitable(answer) else answer
        if not isinstance(actor, Actor | None):
            raise Misconfigured(f"An authenticate function returns an Actor or None, not a {type(actor).__name__}.")
        return actor

    def _identify_token(self, token: str) -> Identity:
        if self._link and same_secret(token, self._link[0]):
            return Identity(self._link[1](), "link")
        if self.tokens and (actor := self.tokens.actor(token)):
            return Identity(actor, "token")
        if self.oidc:
            return self.oidc.verify(token)
        raise Unauthenticated("The token is not valid.")


def bearer(headers: Mapping[str, str]) -> str:
    scheme, _, token = headers.get("authorization", "").strip().partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def same_secret(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _named_function() -> Authenticate | None:
    if (name := setting("FIRMLOOP_AUTHENTICATE")) is None:
        return None
    try:
        function: Authenticate = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise Misconfigured(f"FIRMLOOP_AUTHENTICATE names {name}, which cannot be loaded: {error}") from error
    if not callable(function):
        raise Misconfigured(f"FIRMLOOP_AUTHENTICATE names {name}, which is not a function. Write module:function.")
    return function
