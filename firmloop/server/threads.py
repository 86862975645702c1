"""Keeping a LangGraph server's threads up with their cases, which also move by the inbox, the CLI and timers."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any
from urllib.parse import quote

import httpx
from starlette.types import ASGIApp

from firmloop.cases.events import Kind
from firmloop.cases.sessions import Status
from firmloop.ledger import threads
from firmloop.ledger.ledger import Ledger
from firmloop.server.outbox import Later, Notice, Outbox, Undelivered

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
    """It calls the server's public API without leaving the process, which works alike on LangGraph's and Aegra."""

    def __init__(self, ledger: Ledger, app: ASGIApp, headers_for: Callable[[str], dict[str, str]]) -> None:
        self._ledger, self._headers_for = ledger, headers_for
        self._transport = httpx.ASGITransport(app, raise_app_exceptions=False)
        # `langgraph dev` deletes by a position in a list, and two deletes at once can remove the wrong thread.
        self._deleting = asyncio.Lock()

    async def served(self) -> bool:
        """Whether a LangGraph server has added its routes to the app."""
        return (await self._call("firmloop", "POST", "/assistants/search", {"limit": 1})).status_code != 404

    @asynccontextmanager
    async def following(self) -> AsyncIterator[None]:
        soon, at_most = timedelta(seconds=0.5), timedelta(seconds=30)
        outbox = Outbox(self._ledger, _SUBSCRIBER, _KINDS, self._deliver, backoff=soon, longest_wait=at_most)
        async with outbox.running():
            yield

    async def _deliver(self, notice: Notice) -> None:
        if _may_have_thread(notice.case_id):
            await (self._delete(notice.case_id) if notice.kind == Kind.ERASED else self._follow(notice))

    async def _delete(self, case_id: str) -> None:
        """The thread's runs and checkpoints hold what the ledger no longer does."""
        runners = await asyncio.to_thread(threads.runners, self._ledger, case_id)
        stored = await asyncio.to_thread(self._ledger.load, case_id)
        # A run that names no thread leaves no runner, and may still keep the thread that was made for it.
        # LangGraph's server would take another spelling of such an id for it, and delete another case's thread.
        unnamed = [(stored and stored.case.workflow.requester) or "firmloop"] if _MADE_ID.fullmatch(case_id) else []
        for name in runners or unnamed:
            async with self._deleting:
                _read(await self._call(name, "DELETE", _path(case_id)))
        await asyncio.to_thread(threads.forget_runners, self._ledger, case_id)

    async def _follow(self, notice: Notice) -> None:
        stored = await asyncio.to_thread(self._ledger.load, notice.case_id)
        if stored is None or stored.case.workflow.erased or stored.case.workflow.status == Status.RUNNING:
            return  # A later notice says what became of it.
        if await asyncio.to_thread(threads.has_later_notice, self._ledger, _SUBSCRIBER, notice.case_id, notice.seq):
            return  # One run serves them all, so it is left to whichever process takes the last.
        workflow, path = stored.case.workflow, _path(notice.case_id)
        thread = _read(await self._call(workflow.requester, "GET", path))
        if not (assistant := thread.get("metadata", {}).get("assistant_id")):
            return  # There is no thread, or nothing has run on it.
        if thread["status"] == "busy":
            raise Later
        shown = _read(await self._call(workflow.requester, "GET", f"{path}/state")).get("values") or {}
        if not isinstance(seq := shown.get("seq"), int) or seq < notice.seq:
            if notice.attempt > _MOST_ATTEMPTS:
                _log.error("Thread %s does not follow its case. See why its runs fail.", notice.case_id)
                return
            _read(
                await self._call(workflow.requester, "POST", f"{path}/runs", {"assistant_id": assistant, "input": {}})
            )
            raise Later  # It is done only when the thread shows it: the run may be lost with its server.

    async def _call(self, owner: str, method: str, path: str, body: object = None) -> httpx.Response:
        async with httpx.AsyncClient(transport=self._transport, base_url="http://localhost", trust_env=False) as client:
            return await client.request(method, path, json=body, headers=self._headers_for(owner))


def _read(response: httpx.Response) -> dict[str, Any]:
    if response.status_code in (204, 404, 405, 422):  # The last two: an id that no thread could have.
        return {}
    if not response.is_success:
        raise Undelivered(f"{response.request.method} {response.request.url.path} answered {response.status_code}.")
    return dict(response.json())


def _may_have_thread(case_id: str) -> bool:
    return "/" not in case_id and case_id not in (".", "..")


def _path(case_id: str) -> str:
    return f"/threads/{quote(case_id, safe='')}"
