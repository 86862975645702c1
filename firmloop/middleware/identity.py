"""Who is calling the agent, and on whose behalf it works. The model has no say in any of it."""

import hmac
from collections.abc import Callable
from typing import Any

from langgraph.runtime import Runtime

from firmloop.cases.errors import NotAuthorized
from firmloop.cases.people import Actor
from firmloop.graph.entry import actor_in_context
from firmloop.graph.users import actor_of, is_studio

Identify = Callable[[Runtime[Any]], Actor]


def caller(runtime: Runtime[Any]) -> Actor:
    if runtime.server_info is not None:  # There, context is whatever the client chose to send.
        return _signed_in(runtime.server_info.user)
    if (actor := actor_in_context()) is None:
        raise NotAuthorized("Nobody is named as acting. Pass context={'actor': Actor(...)} to the agent.")
    return actor


def _signed_in(user: Any) -> Actor:
    if actor := actor_of(user):
        return actor
    # On a development server, anyone who sends one header is taken for Studio.
    if is_studio(user) or not getattr(user, "identity", None) or not getattr(user, "is_authenticated", True):
        raise NotAuthorized("Nobody is signed in. Give the server authentication, or the middleware identify=.")
    return Actor(user.identity, getattr(user, "permissions", None) or ())


def sealed(name: str, thread: str, secret: str) -> list[str]:
    """A requester's name for the agent's state. Clients can write there, and so could shed their own name."""
    return [name, hmac.digest(secret.encode(), f"{name}\n{thread}".encode(), "sha256").hex()]


def unsealed(seal: Any, thread: str, secret: str) -> Actor:
    name = seal[0] if isinstance(seal, list) and seal and isinstance(seal[0], str) else ""
    if not name or not hmac.compare_digest(ascii(seal), ascii(sealed(name, thread, secret))):
        raise NotAuthorized("The requester in the agent's state was not set on this thread. Send a new message.")
    return Actor(name)
