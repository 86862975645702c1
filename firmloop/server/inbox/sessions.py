"""Who a browser is signed in as."""

from fastapi import Request

from firmloop.cases.people import Actor
from firmloop.server.errors import Unauthenticated
from firmloop.server.inbox import cookies


async def signed_in(request: Request) -> Actor:
    state, token = request.app.state, cookies.read(request, "token")
    try:  # A token is checked at each request, so that revoking it ends the session.
        headers = {**request.headers, "authorization": f"Bearer {token}"} if token else request.headers
        actor: Actor = await state.authenticator.from_headers(headers)
    except Unauthenticated:
        if (actor := state.provider and state.provider.remembered(request)) is None:
            raise
    request.state.actor, request.state.has_session = actor, bool(token or cookies.read(request, "identity"))
    state.rate.count(actor)
    return actor
