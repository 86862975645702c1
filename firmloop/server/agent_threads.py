"""Resuming the thread of an agent, or of another graph of a user's, when a case that it waits for has moved."""

import asyncio
import logging
from typing import Any
from weakref import WeakValueDictionary

from firmloop.cases.people import Actor
from firmloop.cases.sessions import CaseState
from firmloop.server.outbox import Later
from firmloop.server.server_api import ServerApi

_MAX_FAILED_RUNS = 5
_log = logging.getLogger("firmloop")


class AgentThreads:
    def __init__(self, api: ServerApi) -> None:
        self._api = api
        # Aegra does not refuse a second run on a busy thread.
        self._locks = WeakValueDictionary[str, asyncio.Lock]()

    async def resume(self, thread_id: str, owner: Actor, case: CaseState, seq: int) -> None:
        """Resume the thread with no input, as its owner, if it still shows the case as it was before event `seq`.

        Raises `Later` until the thread has moved on: the run may be lost with its server.
        """
        async with self._locks.setdefault(thread_id, asyncio.Lock()):
            thread = await self._api.on_thread(owner, "GET", thread_id)
            if thread.get("status") == "busy":
                raise Later
            state = await self._api.on_thread(owner, "GET", thread_id, "/state") if thread else {}
            shown = [each["value"] for task in state.get("tasks") or () for each in task.get("interrupts") or ()]
            if not any(_is_outdated(each, case, seq) for each in shown):
                return
            runs = await self._api.on_thread(owner, "GET", thread_id, "/runs?limit=100")
            runs = sorted(runs, key=lambda run: run["created_at"], reverse=True)
            if [run["status"] for run in runs[:_MAX_FAILED_RUNS]] == ["error"] * _MAX_FAILED_RUNS:
                _log.error("Thread %s does not go on after case %s. See why its runs fail.", thread_id, case.id)
                return
            # Aegra wants an input, a command or a checkpoint. An empty checkpoint is the latest.
            body = {
                "assistant_id": thread["metadata"]["assistant_id"],
                "checkpoint": {},
                "multitask_strategy": "reject",
            }
            await self._api.on_thread(owner, "POST", thread_id, "/runs", body | _requesters_settings(runs))
            raise Later


def _is_outdated(shown: Any, case: CaseState, seq: int) -> bool:
    if not isinstance(shown, dict) or shown.get("case_id") != case.id or not isinstance(shown.get("seq"), int):
        return False
    # A vote or an escalation is no reason to run the node again.
    request = case.workflow.request
    return shown["seq"] < seq and not (request and request.id == shown.get("id"))


def _requesters_settings(runs: list[dict[str, Any]]) -> dict[str, Any]:
    """Return the context and config of the latest run that gave the thread input."""
    for run in runs:
        given = run.get("kwargs") or run  # LangGraph's server keeps them under `kwargs`.
        if given.get("input") is not None:
            config = dict(given.get("config") or {})
            if "kwargs" in run:  # It has copied the client's `configurable` to the context, and added its own keys.
                config = {name: config[name] for name in ("recursion_limit", "tags") if name in config}
            return {"config": config, **({"context": given["context"]} if given.get("context") else {})}
    return {}
