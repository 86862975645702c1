"""Keeping a LangGraph server's threads up with their cases, which also move by the inbox, the CLI and timers."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import timedelta

from starlette.types import ASGIApp

from firmloop.cases.events import Kind
from firmloop.cases.sessions import CaseState, Status
from firmloop.ledger import agents, threads
from firmloop.ledger.ledger import Ledger
from firmloop.server.agent_threads import AgentThreads
from firmloop.server.outbox import Later, Notice, Outbox
from firmloop.server.server_api import ServerApi

_SUBSCRIBER = "threads"
_MOST_ATTEMPTS = 20
_MADE_ID = re.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_log = logging.getLogger("firmloop")
# The events after which a case stands still and looks different.
_KINDS = (
    *(Kind.REQUESTED, Kind.APPROVED, Kind.ESCALATED, Kind.MESSAGE, Kind.REPLIED, Kind.WAITING, Kind.BLOCKED),
    *(Kind.FAILED, Kind.COMPLETED, Kind.CANCELLED, Kind.WOUND_UP, Kind.CASE_REJECTED, Kind.ERASED),
)


class Threads:
    def __init__(self, ledger: Ledger, app: ASGIApp, headers_for: Callable[[str], dict[str, str]]) -> None:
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
        has_own_thread = notice.case_id not in paused  # A user's graph may name its case after its own thread.
        if notice.kind == Kind.ERASED:
            if has_own_thread:
                await self._delete(notice.case_id)
            await asyncio.to_thread(agents.forget_paused_threads, self._ledger, notice.case_id)
        elif case := await self._standing_still(notice):
            for thread_id, owner in paused.items():
                if owner is not None:
                    await self._agents.resume(thread_id, owner, case, notice.seq)
            if has_own_thread:
                await self._follow(notice, case.workflow.requester)

    async def _delete(self, case_id: str) -> None:
        """The thread's runs and checkpoints hold what the ledger no longer does."""
        runners = await asyncio.to_thread(threads.runners, self._ledger, case_id)
        stored = await asyncio.to_thread(self._ledger.load, case_id)
        # A run that names no thread leaves no runner, and may still keep the thread that was made for it.
        # LangGraph's server would take another spelling of such an id for it, and delete another case's thread.
        unnamed = [(stored and stored.case.workflow.requester) or "firmloop"] if _MADE_ID.fullmatch(case_id) else []
        for name in runners or unnamed:
            async with self._deleting:
                await self._api.on_thread(name, "DELETE", case_id)
        await asyncio.to_thread(threads.forget_runners, self._ledger, case_id)

    async def _standing_still(self, notice: Notice) -> CaseState | None:
        """Return the case, unless a later notice says what became of it."""
        stored = await asyncio.to_thread(self._ledger.load, notice.case_id)
        if stored is None or stored.case.workflow.erased or stored.case.workflow.status == Status.RUNNING:
            return None
        # One run serves them all, so it is left to whichever process takes the last.
        later = await asyncio.to_thread(threads.has_later_notice, self._ledger, _SUBSCRIBER, notice.case_id, notice.seq)
        return None if later else stored.case

    async def _follow(self, notice: Notice, owner: str) -> None:
        thread = await self._api.on_thread(owner, "GET", notice.case_id)
        if not (assistant := thread.get("metadata", {}).get("assistant_id")):
            return  # There is no thread, or nothing has run on it.
        if thread["status"] == "busy":
            raise Later
        shown = (await self._api.on_thread(owner, "GET", notice.case_id, "/state")).get("values") or {}
        if not isinstance(seq := shown.get("seq"), int) or seq < notice.seq:
            if notice.attempt > _MOST_ATTEMPTS:
                _log.error("Thread %s does not follow its case. See why its runs fail.", notice.case_id)
                return
            await self._api.on_thread(owner, "POST", notice.case_id, "/runs", {"assistant_id": assistant, "input": {}})
            raise Later  # It is done only when the thread shows it: the run may be lost with its server.
