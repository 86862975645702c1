"""The server: one FastAPI app, which stands alone or is handed to a LangGraph server with its `auth` and graphs."""

import asyncio
import atexit
import logging
import re
import threading
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Any
from urllib.parse import urlencode

from fastapi import FastAPI
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import RedirectResponse
from starlette.routing import Mount

from firmloop.cases.people import Actor
from firmloop.runtime.runtime import Runtime
from firmloop.runtime.worker import Worker
from firmloop.server.access import Access
from firmloop.server.accounts import Accounts
from firmloop.server.authentication import Authenticate, Authenticator
from firmloop.server.errors import Misconfigured
from firmloop.server.graphs import ServedGraph, served_graph
from firmloop.server.health import Health
from firmloop.server.inbox.app import inbox_app
from firmloop.server.notifications import Notifications
from firmloop.server.rate_limit import RateLimit
from firmloop.server.rest.app import rest_api
from firmloop.server.settings import API, INBOX, development_url, in_development, roles_setting, setting
from firmloop.server.starting import Starters
from firmloop.server.threads import Threads
from firmloop.server.users import Users, with_every_role
from firmloop.tools.adapter import Adapter
from firmloop.tools.domain import Domain

Service = Callable[[], AbstractAsyncContextManager[object]]
"""Entered when the server starts and left when it stops, such as `Outbox(...).running`."""
_log = logging.getLogger("firmloop")


class Server:
    """Each part is an app of its own, mounted on `app`, so that its error pages and middleware touch no other."""

    def __init__(
        self,
        runtime: Runtime,
        authenticator: Authenticator | None = None,
        *,
        starters: str | Collection[str] | None = None,
        studio_roles: Collection[str] | None = None,
        requests_per_minute: int | None = None,
        notifications: Notifications | None = None,
    ) -> None:
        """
        Args:
            authenticator: By default from the environment. With nothing set there, nobody is let in.
            starters: The roles that may start a case, or "anyone", in each domain that has no `starters=` of its own.
                By default `FIRMLOOP_STARTERS`. With none, only a domain's operators may.
            studio_roles: Lets LangSmith's users in through Studio on a deployed server, with these roles.
            requests_per_minute: For each actor. By default `FIRMLOOP_REQUESTS_PER_MINUTE`, else 600.
            notifications: By default from the environment.
        """
        self.runtime, self.authenticator = runtime, authenticator or Authenticator.from_environment()
        accounts, self._health = Accounts(self.authenticator, runtime._services), Health(runtime._services)
        self.rate = RateLimit(requests_per_minute)
        self._users = Users(runtime._services, roles_setting("FIRMLOOP_STUDIO_ROLES", studio_roles))
        self._starters = Starters(runtime._services, starters)
        self._access = Access(accounts, self._users, self.rate)
        self.auth = self._access.auth
        """For `auth.path` in langgraph.json."""
        self.app = FastAPI(title="Firmloop", lifespan=self._lifespan, docs_url=None, redoc_url=None)
        """For `http.app` in langgraph.json, or for any ASGI server."""
        # Escapes make a value longer on the wire than it is stored.
        self.app.add_middleware(RequestBodyLimitMiddleware, max_body_size=4 * runtime._services.limits.input_bytes)
        # First, so that its receivers are subscribed before any timer fires.
        notifying = partial((notifications or Notifications.from_environment()).running, runtime.ledger)
        self.services: list[Service] = [notifying, self._following_threads, self._timers]
        """What runs in the background. Add to it before the server starts."""
        api = Mount(API, rest_api(runtime, accounts, self.rate, self._starters, self._health))
        # Else a path with a line break in it would miss the API, and get a refusal of another form.
        api.path_regex = re.compile(api.path_regex.pattern, re.DOTALL)
        self.app.router.routes.append(api)
        self.app.mount(INBOX, inbox_app(runtime, accounts, self.rate))
        # A LangGraph server would take this for one of its own paths.
        self.app.add_route(INBOX, lambda request: RedirectResponse(f"{INBOX}/"))

    def graph(self, domain: str | Domain | None = None) -> ServedGraph:
        """For `graphs` in langgraph.json. With several domains, say which."""
        name = domain.name if isinstance(domain, Domain) else domain
        return served_graph(self.runtime._services, name, self._users.actor, self._starters)

    def sign_in_link(self, url: str, actor: Actor) -> str:
        """A link that signs in to the inbox at `url` while this process lives. An actor with no role gets them all."""
        token = self.authenticator.make_link_token(
            lambda: actor if actor.roles else with_every_role(self.runtime._services, actor.name, actor.tenant)
        )
        return f"{url}{INBOX}/sign-in?{urlencode({'token': token})}"

    @asynccontextmanager
    async def _lifespan(self, app: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as running:
            for service in self.services:
                await running.enter_async_context(service())
            yield

    @asynccontextmanager
    async def _timers(self) -> AsyncIterator[None]:
        worker = Worker(self.runtime.loop, drive=self.runtime.loop.on_running_loop())
        thread = threading.Thread(target=worker.run, name="firmloop-timers", daemon=True)
        thread.start()
        self._health.timer_thread = thread
        try:
            yield
        finally:
            self._health.timer_thread = None
            worker.stop()
            await asyncio.to_thread(thread.join)

    @asynccontextmanager
    async def _following_threads(self) -> AsyncIterator[None]:
        threads = Threads(self.runtime.ledger, self.app, self._access.own_headers)
        if not await threads.served():
            yield
            return
        self._access.clear_thread = threads.clear_for
        if not self.authenticator.configured:
            if url := development_url():
                _log.warning("Sign in to the inbox: %s", self.sign_in_link(url, Actor("reviewer")))
            else:
                _log.warning("Nobody can sign in. Set FIRMLOOP_OIDC_ISSUER or FIRMLOOP_TOKENS_FILE.")
        async with threads.following():
            yield


_exposed: dict[tuple[str | None, ...], Server] = {}
_exposing = threading.Lock()


def expose(
    *domains: Domain | Adapter,
    authenticate: Authenticator | Authenticate | None = None,
    starters: str | Collection[str] | None = None,
    studio_roles: Collection[str] | None = None,
    requests_per_minute: int | None = None,
    notifications: Notifications | None = None,
    **options: Any,
) -> Server:
    """The server for these domains, for the file that langgraph.json names. `options` are those of `Runtime`.

    A LangGraph server runs that file anew for each graph, for `auth` and for `app`, so the same domains and store
    give the same server again.
    """
    store = options.get("store") or setting("FIRMLOOP_STORE")
    if store is None and not in_development():
        raise Misconfigured(
            "Set FIRMLOOP_STORE, or pass store=. The default is a file that each worker would keep to itself, "
            "and lose with its container."
        )
    names = [each.plan.name if isinstance(each, Adapter) else getattr(each, "name", None) for each in domains]
    with _exposing:
        if (key := (store, *names)) not in _exposed:
            if not isinstance(authenticate, Authenticator):
                authenticate = Authenticator.from_environment(authenticate)
            runtime = Runtime(*domains, **options)
            atexit.register(runtime.close)
            _exposed[key] = Server(
                runtime,
                authenticate,
                starters=starters,
                studio_roles=studio_roles,
                requests_per_minute=requests_per_minute,
                notifications=notifications,
            )
        return _exposed[key]
