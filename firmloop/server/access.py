"""Who may do what through the LangGraph API. A thread's id is its case's, so the ledger decides."""

import asyncio
import json
import secrets
from collections.abc import Callable, Coroutine, Iterator, Mapping
from contextlib import contextmanager
from contextvars import Context
from typing import Any

from langgraph_sdk import Auth

from firmloop.cases.errors import FirmloopError, InvalidAnswer, NotAuthorized, NotFound
from firmloop.cases.people import Actor, checked_name, normalize_name
from firmloop.cases.sessions import CaseState
from firmloop.cases.tenants import scoped_id, split_prefix, tenant_prefix
from firmloop.graph.users import user_of
from firmloop.ledger.threads import note_runner
from firmloop.loop.code_versions import domains_read_by
from firmloop.server.accounts import Accounts
from firmloop.server.authentication import bearer, same_secret
from firmloop.server.errors import headers_of, message_of, status_of
from firmloop.server.rate_limit import RateLimit
from firmloop.server.threads import OWNER
from firmloop.server.users import Users

_OWN = "firmloop_own"


class Access:
    """A thread belongs to its case's requester. Whoever may read the case may read the thread and run it."""

    def __init__(self, accounts: Accounts, users: Users, rate: RateLimit) -> None:
        self._accounts, self._users, self._rate = accounts, users, rate
        self._secret = secrets.token_hex(24)
        self.clear_thread: Callable[[CaseState, bool], Coroutine[Any, Any, None]] | None = None
        """Removes a stranger's empty thread from a case's id. It is set once a LangGraph server runs."""
        self.auth = Auth()
        self.auth.authenticate(self._authenticate)
        self.auth.on(self._authorize)

    def own_headers(self, owner: Actor) -> dict[str, str]:
        """For this process's calls to its own server, which must pass as a thread's owner. They hold no role."""
        return {"Authorization": f"Bearer {self._secret}.{json.dumps([owner.name, owner.tenant]).encode().hex()}"}

    async def _authenticate(self, headers: Mapping[Any, Any]) -> dict[str, Any]:
        text = {_text(name).lower(): _text(value) for name, value in headers.items()}
        secret, _, owner = bearer(text).partition(".")
        if same_secret(secret, self._secret):
            name, tenant = json.loads(bytes.fromhex(owner))
            return {**user_of(Actor(name, tenant=tenant)), _OWN: True}
        with _refused_over_http():
            return user_of((await self._accounts.from_headers(text)).actor)

    async def _authorize(self, ctx: Auth.types.AuthContext, value: Any) -> dict[str, str] | None:
        with _refused_over_http():
            kept_to, case = await asyncio.to_thread(self._filter, ctx, value)
            if case and self.clear_thread and ctx.action in ("create", "create_run"):
                # In a context of its own: the server keeps the caller there, and these calls are someone else's.
                await asyncio.create_task(self.clear_thread(case, ctx.action == "create_run"), context=Context())
            return kept_to

    def _filter(
        self, ctx: Auth.types.AuthContext, value: dict[str, Any]
    ) -> tuple[dict[str, str] | None, CaseState | None]:
        """Return the metadata that a thread must have, and the case that the call is about."""
        actor, action, own = self._users.actor(ctx.user), ctx.action, getattr(ctx.user, _OWN, False)
        if own and action in ("read", "delete"):  # A pruned case no longer says who may read it.
            return None, None
        if ctx.resource == "assistants" and action in ("read", "search"):
            return None, None
        if ctx.resource == "store" and self._serves_agents():
            _keep_to_own_items(value, actor)
            return None, None
        if ctx.resource != "threads":
            raise NotAuthorized(f"This server runs cases. It does not let anyone {action} {ctx.resource}.")
        if action in ("create", "create_run") and not own:
            self._rate.count(actor)
        if action == "create" and "metadata" not in value:
            raise NotAuthorized("A thread cannot be copied: the copy would show a case that is not its own.")
        if action == "create_run" and isinstance(run := value.get("kwargs"), dict) and run.get("webhook"):
            # By default LangGraph's server would post to any address in its private network.
            raise NotAuthorized("A run cannot name a webhook. The server's own notifications can call one.")
        thread_id = str(value.get("thread_id") or "")
        case = self._case(thread_id, actor, only_reads=action in ("read", "search"))
        owner = normalize_name(case.workflow.requester) if case else actor.key
        if not actor.is_among([owner]) and action not in ("read", "search", "create_run"):
            raise NotAuthorized(f"Only a case's requester may {action} its thread.")
        owner = tenant_prefix(actor.tenant) + owner
        if action in ("create", "create_run", "update") and isinstance(value.get("metadata"), dict):
            value["metadata"][OWNER] = owner
        if action in ("create", "create_run") and thread_id:
            # On Aegra only a thread's creator can delete it, and whoever runs it may be that.
            note_runner(self._users.services.ledger, scoped_id(thread_id, actor.tenant), actor.key)
        return {OWNER: owner}, case

    def _serves_agents(self) -> bool:
        return any(not getattr(each, "takes_tasks", True) for each in self._users.services.adapters.values())

    def _case(self, thread_id: str, actor: Actor, *, only_reads: bool) -> CaseState | None:
        """Return the thread's case, if the actor may reach it. Until there is one, they reach only their own thread."""
        # Aegra takes any text, and the graph drops outer spaces: two threads could show one case.
        if thread_id and thread_id != checked_name("A thread id", thread_id):
            raise InvalidAnswer("A thread id cannot start or end with a space.")
        if split_prefix(thread_id)[0]:
            raise InvalidAnswer("A thread's id is its case's without the tenant's prefix, which ends at the ~.")
        services, not_found = self._users.services, NotFound(f"Thread with ID {thread_id} not found")
        try:
            stored = services.ledger.load_for(thread_id, actor) if thread_id else None
        except NotFound:
            raise not_found from None
        if stored is None or stored.case.workflow.readers.admits(actor):
            return stored.case if stored else None
        if stored.case.workflow.domain not in domains_read_by(services.ledger, services.adapters, actor):
            raise not_found
        if not only_reads:
            raise NotAuthorized(f"{actor.name} may only read this thread.")
        return stored.case


def _keep_to_own_items(value: dict[str, Any], actor: Actor) -> None:
    """Put a client's namespace under `users/NAME`, as Aegra does by itself. A graph has the whole store."""
    own = ("users", actor.scoped_key.replace("%", "%25").replace(".", "%2E"))  # LangGraph allows no dot in a label.
    given = tuple(value.get("namespace") or ())
    value["namespace"] = given if given[: len(own)] == own else (*own, *given)


@contextmanager
def _refused_over_http() -> Iterator[None]:
    try:
        yield
    except FirmloopError as error:
        raise Auth.exceptions.HTTPException(status_of(error), message_of(error), headers_of(error)) from None


def _text(header: str | bytes) -> str:
    return header.decode("latin-1") if isinstance(header, bytes) else header
