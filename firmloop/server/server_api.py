"""Calls to the LangGraph server that this process is part of."""

from collections.abc import Callable
from typing import Any
from urllib.parse import quote

import httpx
from starlette.types import ASGIApp

from firmloop.cases.people import Actor
from firmloop.server.outbox import Later, Undelivered


class ServerApi:
    """It uses the public API without leaving the process, which works alike on LangGraph's server and on Aegra."""

    def __init__(self, app: ASGIApp, headers_for: Callable[[Actor], dict[str, str]]) -> None:
        self._transport, self._headers_for = httpx.ASGITransport(app, raise_app_exceptions=False), headers_for

    async def exists(self) -> bool:
        """Whether a LangGraph server has added its routes to the app."""
        return (await self._send(Actor("firmloop"), "POST", "/assistants/search", {"limit": 1})).status_code != 404

    async def on_thread(self, owner: Actor, method: str, thread_id: str, path: str = "", body: object = None) -> Any:
        """Call a thread's route as its owner. Return the answer's JSON, or `{}` if there is no such thread."""
        if "/" in thread_id or thread_id in (".", ".."):
            return {}
        response = await self._send(owner, method, f"/threads/{quote(thread_id, safe='')}{path}", body)
        if response.status_code in (204, 404, 405, 422):  # The last two: an id that no thread could have.
            return {}
        if response.status_code == 409:  # Another run came first.
            raise Later
        if not response.is_success:
            raise Undelivered(f"{method} {response.request.url.path} answered {response.status_code}.")
        return response.json()

    async def create_thread(self, owner: Actor, thread_id: str) -> None:
        await self._send(owner, "POST", "/threads", {"thread_id": thread_id, "if_exists": "do_nothing"})

    async def _send(self, owner: Actor, method: str, path: str, body: object) -> httpx.Response:
        async with httpx.AsyncClient(transport=self._transport, base_url="http://localhost", trust_env=False) as client:
            return await client.request(method, path, json=body, headers=self._headers_for(owner))
