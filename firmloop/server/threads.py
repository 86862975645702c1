"""Keeping a LangGraph server's threads up with their cases, which also move by the inbox, the CLI and timers."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any

from starlette.types import ASGIApp

from firmloop.cases.events import Kind
from firmloop.cases.people import Actor
from firmloop.cases.sessions import CaseState, Status
from firmloop.cases.tenants import split_prefix, tenant_prefix
from firmloop.ledger import agents, threads
from firmloop.ledger.ledger import Ledger
from firmloop.server.agent_threads import AgentThreads
from firmloop.server.outbox import Later, Notice, Outbox
from firmloop.server.server_api import ServerApi

OWNER = "owner"
"""The key in a thread's metadata. Aegra keeps the creator's identity under the same one."""
_SUBSCRIBER = "threads"
_MOST_ATTEMPTS = 20
_MADE_ID = re.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_log = logging.getLogger("firmloop")
# The events after which a case stands still and looks different.
_KINDS = (
    *(Kind.REQUESTED, Kind.APPROVED, Kind.ESCALATED, Kind.MESSAGE, Kind.REPLIED, Kind.WAITING, Kind.BLOCKED),
    *(Kind.FAILED, Kind.COMPLETED, Kind.CANCELLED, Kind.WOUND_UP, Kind.CASE_REJECTED, Kind.ERASED),
    *(Kind.REASSIGNED, Kind.RETRACTED, Kind.FALLBACK_SENT),
)


def thread_of(case_id: str) -> str:
    """Return the id of a case's thread: the case's, without its tenant's prefix."""
    return split_prefix(case_id)[1]


class Threads:
    def __init__(self, ledger: Ledger, app: ASGIApp, headers_for: Callable[[Actor], dict[str, str]]) -> None:
        self._ledger, self._api = ledger, ServerApi(app, headers_for)
        self._agents = AgentThreads(self._api)
        # `langgraph dev` deletes by a position in a list, and two deletes at once can remove the wrong thread.
        self._deleting = asyncio.Lock()

    async def served(self) -> bool:
        """Whether a LangGraph server has added its routes to the app."""
        return await self._api.exists()

    @asynccontextmanager
    async def following(self) -> AsyncIterator[None]:
        soon, at_most = timedelta(seconds=0.5), timedelta(seconds=30)
        outbox = Outbox(self._ledger, _SUBSCRIBER, _KINDS, self._deliver, backoff=soon, longest_wait=at_most)
        async with outbox.running():
            yield

    async def _deliver(self, notice: Notice) -> None:
        paused = dict(await asyncio.to_thread(agents.paused_threads, self._ledger, notice.case_id))
        has_own_thread = (
            thread_of(notice.case_id) not in paused
        )  # A user's graph may name its case after its own thread.
        if notice.kind == Kind.ERASED:
            if has_own_thread:
                await self._delete(notice.case_id)
            await asyncio.to_thread(agents.forget_paused_threads, self._ledger, notice.case_id)
        elif case := await self._standing_still(notice):
            for thread_id, owner in paused.items():
                if owner is not None:
                    await self._agents.resume(thread_id, Actor(owner, tenant=case.workflow.tenant), case, notice.seq)
            if has_own_thread:
                await self._follow(notice, Actor(case.workflow.requester, tenant=case.workflow.tenant))

    async def _delete(self, case_id: str) -> None:
        """The thread's runs and checkpoints hold what the ledger no longer does."""
        runners = await asyncio.to_thread(threads.runners, self._ledger, case_id)
        stored = await asyncio.to_thread(self._ledger.load, case_id)
        # A run that names no thread leaves no runner, and may still keep the thread that was made for it.
        # LangGraph's server would take another spelling of such an id for it, and delete another case's thread.
        unnamed = (
            [(stored and stored.case.workflow.requester) or "firmloop"]
            if _MADE_ID.fullmatch(thread_of(case_id))
            else []
        )
        for name in runners or unnamed:
            runner = Actor(name, tenant=stored.case.workflow.tenant if stored else None)
            if await self._in_own_tenant(runner, case_id):
                async with self._deleting:
                    await self._api.on_thread(runner, "DELETE", thread_of(case_id))
        await asyncio.to_thread(threads.forget_runners, self._ledger, case_id)

    async def clear_for(self, case: CaseState, makes_anew: bool) -> None:
        """Delete an empty thread that someone else made under a case's id before it started.

        With `makes_anew`, one of the requester's takes its place.
        """
        requester = Actor(case.workflow.requester, tenant=case.workflow.tenant)
        for name in set(await asyncio.to_thread(threads.runners, self._ledger, case.id)) - {requester.key}:
            maker = Actor(name, tenant=requester.tenant)
            async with self._deleting:
                owner = (await self._in_own_tenant(maker, case.id)).get("metadata", {}).get(OWNER)
                if owner != maker.scoped_key or not await self._is_empty(maker, case.id):
                    continue
                await self._api.on_thread(maker, "DELETE", thread_of(case.id))
            if makes_anew:
                await self._api.create_thread(requester, thread_of(case.id))

    async def _is_empty(self, owner: Actor, case_id: str) -> bool:
        """Whether a thread holds no case and no work of another graph. A refused run leaves only `refused`."""
        state = await self._api.on_thread(owner, "GET", thread_of(case_id), "/state")
        return not any(value for name, value in (state.get("values") or {}).items() if name != "refused")

    async def _in_own_tenant(self, actor: Actor, case_id: str) -> dict[str, Any]:
        """Get a case's thread, or `{}`. Another tenant may have a thread of the same id."""
        thread: dict[str, Any] = await self._api.on_thread(actor, "GET", thread_of(case_id))
        owner = thread.get("metadata", {}).get(OWNER)
        return thread if owner and split_prefix(owner)[0] == tenant_prefix(actor.tenant) else {}

    async def _standing_still(self, notice: Notice) -> CaseState | None:
        """Return the case, unless a later notice says what became of it."""
        stored = await asyncio.to_thread(self._ledger.load, notice.case_id)
        if stored is None or stored.case.workflow.erased or stored.case.workflow.status == Status.RUNNING:
            return None
        # One run serves them all, so it is left to whichever process takes the last.
        later = await asyncio.to_thread(threads.has_later_notice, self._ledger, _SUBSCRIBER, notice.case_id, notice.seq)
        return None if later else stored.case

    async def _follow(self, notice: Notice, owner: Actor) -> None:
        thread, thread_id = await self._in_own_tenant(owner, notice.case_id), thread_of(notice.case_id)
        if not (assistant := thread.get("metadata", {}).get("assistant_id")):
            return  # There is no thread, or nothing has run on it.
        if thread["status"] == "busy":
            raise Later
        shown = (await self._api.on_thread(owner, "GET", thread_id, "/state")).get("values") or {}
        if not isinstance(seq := shown.get("seq"), int) or seq < notice.seq:
            if notice.attempt > _MOST_ATTEMPTS:
                _log.error("Thread %s does not follow its case. See why its runs fail.", notice.case_id)
                return
            await self._api.on_thread(owner, "POST", thread_id, "/runs", {"assistant_id": assistant, "input": {}})
            raise Later  # It is done only when the thread shows it: the run may be lost with its server.
