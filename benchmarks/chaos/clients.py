"""The people of the chaos run. They resend a call until it is acknowledged, and never after."""

import asyncio
import random
import time
from collections.abc import Mapping
from typing import Any

from benchmarks.chaos.fleet import Fleet
from benchmarks.chaos.journal import Journal, Line

KINDS = ("no_key", "idempotent", "reconcile", "transactional")
Person = tuple[str, list[str]]
REQUESTER: Person = ("ann", ["finance"])
STRANGER: Person = ("eve", [])
APPROVERS: list[Person] = [("bo", ["finance"]), ("cy", ["finance"])]
OPERATOR: Person = ("olga", ["operator"])


class Desk:
    """Calls the fleet, and logs each call before it is sent and again when it is answered."""

    def __init__(self, fleet: Fleet, journal: Journal) -> None:
        self.fleet, self.journal = fleet, journal

    async def act(self, case: str, method: str, by: Person, **arguments: Any) -> Line | None:
        """Gives the case as it then stood, or None if the call was refused."""
        call = {"case": case, "method": method, "by": by[0], "roles": by[1], **arguments}
        self.journal.write("clients", event="sent", **call)
        reply = await self.fleet.call(method, by=by, **arguments)
        if "error" in reply:
            self.journal.write("clients", event="refused", error=reply["error"], **call)
            return None
        self.journal.write("clients", event="acknowledged", **call)
        return self._seen(reply["value"])

    async def look(self, case: str) -> Line:
        return self._seen(await self.fleet.value("get", case_id=case))

    def _seen(self, view: Line) -> Line:
        if request := view["pending"]:
            shown = {name: request[name] for name in ("kind", "tool", "arguments", "approvers")}
            self.journal.write("clients", event="shown", case=view["id"], request_id=request["id"], **shown)
        return view

    async def close(self, case: str) -> None:
        """Log how a case ended, and its audit trail."""
        view, events = await self.look(case), await self.fleet.value("events", case_id=case)
        trail = [
            {"kind": each["kind"], "by": each["actor"], "request_id": data.get("request"), "tool": data.get("tool")}
            for each in events
            for data in [each["data"]]
        ]
        results = {name: result["value"] for name, result in view["results"].items()}
        ending = {"status": view["status"], "reason": view["reason"], "request_id": (view["pending"] or {}).get("id")}
        self.journal.write("endings", case=case, results=results, trail=trail, **ending)


class Clients:
    def __init__(self, desk: Desk, receipts: Mapping[str, str], *, seed: int, lease: float, settle: float) -> None:
        self._desk, self._receipts, self._seed, self._lease, self._settle = desk, receipts, seed, lease, settle

    async def run(self, cases: list[str]) -> None:
        async with asyncio.TaskGroup() as stories:
            for number, case in enumerate(cases):
                async with self._desk.fleet.room:  # A new case queues with the calls of those under way.
                    stories.create_task(self._story(case, KINDS[number % len(KINDS)]))
                await asyncio.sleep(0)

    async def close(self, cases: list[str]) -> None:
        for start in range(0, len(cases), 100):
            await asyncio.gather(*map(self._desk.close, cases[start : start + 100]))
        for person in APPROVERS:
            for request in await self._desk.fleet.value("inbox", actor=person, limit=len(cases)):
                self._desk.journal.write("inboxes", case=request["case_id"], request_id=request["id"], by=person[0])

    async def _story(self, case: str, kind: str) -> None:
        desk, dice = self._desk, random.Random(f"{self._seed} {case}")
        quorum = dice.choices([1, 2], [3, 1])[0]
        verdict = dice.choices(["approve", "reject", None], [90, 7, 3])[0]
        intruder = dice.choices([None, REQUESTER, STRANGER], [90, 5, 5])[0]
        view = await desk.act(case, "start", REQUESTER, task={"kind": kind, "quorum": quorum}, case_id=case)
        request = (await self._pause(case, view))["pending"]
        if request is None:
            return
        if intruder:
            await desk.act(case, "approve", intruder, request_id=request["id"])
        # The last approver has the verdict, so some cases are rejected or left waiting with one approval in hand.
        for person, method in zip(APPROVERS, ["approve"] * (quorum - 1) + [verdict], strict=False):
            if method is None:
                return
            view = await desk.act(case, method, person, request_id=request["id"])
        while (request := (await self._pause(case, view))["pending"]) and request["kind"] == "resolution":
            view = await self._resolve(case, request["id"])

    async def _resolve(self, case: str, request: str) -> Line | None:
        # Like `reconcile`, a careful operator does not say no while a lost call may still land.
        patient_until = time.monotonic() + self._settle
        while case not in self._receipts and time.monotonic() < patient_until:
            await asyncio.sleep(self._lease / 4)
        receipt = self._receipts.get(case)
        found = {"performed": receipt is not None, "value": receipt, "reason": "Asked the receiver."}
        return await self._desk.act(case, "resolve", OPERATOR, request_id=request, **found)

    async def _pause(self, case: str, view: Line | None) -> Line:
        """Wait until a case asks someone, ends, or has stood still for so long that it never will."""
        view, wait, moved_at = view or await self._desk.look(case), self._lease / 2, time.monotonic()
        while time.monotonic() < moved_at + 3 * self._settle + 30 * self._lease:
            head = view["head"]
            if view["status"] == "failed" and view["reason"].startswith("The worker died"):
                # The loop takes a case whose workers keep dying for the cause. Here it is not.
                view = await self._desk.act(case, "retry", OPERATOR, case_id=case, key=head) or view
            elif view["pending"] or view["status"] not in ("running", "waiting"):
                break
            await asyncio.sleep(wait)
            view, wait = await self._desk.look(case), min(wait * 1.5, 2 * self._lease)
            moved_at = moved_at if view["head"] == head else time.monotonic()
        return view
