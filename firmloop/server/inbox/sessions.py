"""Who a browser is signed in as. The cookie is only the key to a row in the store, so a copy ends when that does."""

import asyncio
import hashlib
import json
from functools import cache, partial

from cryptography.fernet import Fernet
from fastapi import Request, Response

from firmloop.cases.people import Actor
from firmloop.ledger import sessions
from firmloop.server.accounts import Accounts
from firmloop.server.errors import Unauthenticated
from firmloop.server.inbox import cookies

Session = dict[str, str]
"""Has either `token`, as it was entered, or `identity`, which the provider gave."""


async def signed_in(request: Request) -> Actor:
    """Who sent the request. It also notes, in `request.state`, what each page says about them."""
    state, session = request.app.state, await asyncio.to_thread(_load, request)
    accounts: Accounts = state.accounts
    token = {"authorization": f"Bearer {session['token']}"} if "token" in session else {}
    try:  # A token is checked at each request, so that revoking it ends the session.
        identity = await accounts.from_headers({**request.headers, **token})
    except Unauthenticated:
        if not (remembered := state.provider and state.provider.unseal(session.get("identity", ""))):
            raise
        identity = await asyncio.to_thread(accounts.admit, remembered)
    request.state.actor, request.state.identity, request.state.has_session = identity.actor, identity, bool(session)
    request.state.is_operator, request.state.person = (
        accounts.is_operator(identity.actor),
        cache(partial(accounts.label, tenant=identity.actor.tenant)),
    )
    request.state.sees_statistics = accounts.sees_statistics(identity.actor)
    state.rate.count(identity.actor)
    return identity.actor


def begin(request: Request, response: Response, actor: Actor, session: Session) -> None:
    """Sign the browser in, in place of whoever it was signed in as."""
    request.app.state.rate.count(actor)
    end(request)
    key = Fernet.generate_key().decode()
    # Encrypted, so that whoever reads the store or a backup finds no token in it.
    content = Fernet(key).encrypt(json.dumps(session).encode()).decode()
    sessions.create(request.app.state.runtime.ledger, _session_id(key), actor.scoped_key, content, cookies.SESSION)
    cookies.write(request, response, "session", key)


def end(request: Request) -> None:
    if key := cookies.read(request, "session"):
        sessions.delete(request.app.state.runtime.ledger, _session_id(key))


def _load(request: Request) -> Session:
    key = cookies.read(request, "session")
    content = key and sessions.load(request.app.state.runtime.ledger, _session_id(key))
    return dict(json.loads(Fernet(key).decrypt(content))) if content else {}


def _session_id(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
