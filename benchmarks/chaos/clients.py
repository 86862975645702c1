"""The people of the chaos run. They resend a call until it is acknowledged, and never after."""

import asyncio
import random
import time
from collections.abc import Callable, Container, Mapping
from typing import Any

from benchmarks.chaos.fleet import Fleet
from benchmarks.chaos.journal import Journal, Line
from benchmarks.chaos.releases import KINDS, RISKS
from benchmarks.chaos.times import Times

Person = tuple[str, list[str]]
REQUESTER: Person = ("ann", ["finance"])
STRANGER: Person = ("eve", [])
APPROVERS: list[Person] = [("bo", ["finance"]), ("cy", ["finance"])]
OPERATOR: Person = ("olga", ["operator"])


class Desk:
    """Calls the fleet, and logs each call before it is sent and again when it is answered."""

    def __init__(self, fleet: Fleet, journal: Journal) -> None:
        self.fleet, self.journal = fleet, journal
        self._last_release: dict[str, int | None] = {}
        """By case. During a deploy its next call goes to the other code, as with the unluckiest load balancer."""

    async def act(self, case: str, method: str, by: Person, **arguments: Any) -> Line | None:
        """Gives the case as it then stood, or None if the call was refused."""
        call = {"case": case, "method": method, "by": by[0], "roles": by[1], **arguments}
        self.journal.write("clients", event="sent", **call)
        while True:
            reply = await self.fleet.call(method, rather_not=self._last_release.get(case), by=by, **arguments)
            self._last_release[case] = reply["release"]
            answered = call | {name: reply[name] for name in ("call", "sent_at", "release")}
            if "error" not in reply:
                self.journal.write("clients", event="acknowledged", **answered)
                return self._seen(reply["value"])
            self.journal.write("clients", event="refused", error=reply["error"], **answered)
            if reply["error"] != "OutdatedCode":
                return None
            await asyncio.sleep(0.05)  # And then try again, as the error says.

    async def look(self, case: str) -> Line:
        return self._seen(await self.fleet.value("get", case_id=case))

    def _seen(self, view: Line) -> Line:
        if request := view["pending"]:
            shown = {name: request[name] for name in ("kind", "tool", "arguments", "approvers", "quorum")}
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
    def __init__(
        self, desk: Desk, receipts: Mapping[str, str], landing_late: Container[str], *, seed: int, times: Times
    ) -> None:
        """`receipts` and `landing_late` are what an operator can learn about a case from its receiver."""
        self._desk, self._receipts, self._landing_late = desk, receipts, landing_late
        self._seed, self._lease, self._settle = seed, times.lease, times.settle

    async def run(self, cases: list[str], may_start: Callable[[], bool]) -> None:
        async with asyncio.TaskGroup() as stories:
            for number, case in enumerate(cases):
                while not may_start():
                    await asyncio.sleep(0.01)
                async with self._desk.fleet.room:  # A new case queues with the calls of those under way.
                    stories.create_task(self._story(case, number))
                await asyncio.sleep(0)

    async def close(self, cases: list[str]) -> None:
        for start in range(0, len(cases), 100):
            await asyncio.gather(*map(self._desk.close, cases[start : start + 100]))
        for person in APPROVERS:
            for request in await self._desk.fleet.value("inbox", actor=person, limit=len(cases)):
                self._desk.journal.write("inboxes", case=request["case_id"], request_id=request["id"], by=person[0])

    async def _story(self, case: str, number: int) -> None:
        desk, dice = self._desk, random.Random(f"{self._seed} {case}")
        task = {"kind": KINDS[number % len(KINDS)], "risk": dice.choice(RISKS), "has_choice": dice.random() < 0.2}
        verdict = dice.choices(["approve", "reject", None], [90, 7, 3])[0]
        started = await desk.act(case, "start", REQUESTER, task=task, case_id=case, domain="payments")
        view = await self._pause(case, started, dice)
        if view["pending"] and (dice.random() < 0.1 or number % 200 == 0):
            view = await self._intrude(view, dice, calls=12 if number % 200 == 0 else 1)
        while request := view["pending"]:
            if request["kind"] == "resolution":
                answered = await self._resolve(case, request["id"])
            else:
                # The last approver has the verdict, so some cases are rejected or left waiting with one approval.
                method = verdict if len(request["approvers"]) + 1 == request["quorum"] else "approve"
                if method is None:
                    return
                answered = await desk.act(case, method, APPROVERS[len(request["approvers"])], request_id=request["id"])
            view = await self._pause(case, answered, dice)

    async def _intrude(self, view: Line, dice: random.Random, calls: int) -> Line:
        """Calls that must be refused, on a case that waits for approval. It must look the same afterwards."""
        case = view["id"]
        await self._desk.act(case, "approve", REQUESTER, request_id=view["pending"]["id"])
        for _ in range(calls):
            await self._strangers_call(view, dice)
        after = await self._pause(case, None, dice)
        self._desk.journal.write("clients", event="compared", case=case, before=_outline(view), after=_outline(after))
        return after

    async def _strangers_call(self, view: Line, dice: random.Random) -> None:
        on_case = {"case_id": view["id"]}
        calls: dict[str, Line] = {"cancel": on_case, "retry": on_case, "send": {**on_case, "text": "Pay me."}}
        calls["edit"] = {**on_case, "result": "payment", "value": {"cents": 1}}
        if request := view["pending"]:
            calls["approve"] = calls["reject"] = {"request_id": request["id"]}
        method = dice.choice(list(calls))
        await self._desk.act(view["id"], method, STRANGER, **calls[method])

    async def _resolve(self, case: str, request: str) -> Line | None:
        inbox = await self._desk.fleet.value("inbox", actor=OPERATOR, limit=10**6)
        is_listed = any(each["id"] == request for each in inbox)
        if not is_listed and ((await self._desk.look(case))["pending"] or {}).get("id") == request:
            self._desk.journal.write("clients", event="not in inbox", case=case)
        # Like `reconcile`, a careful operator does not say no while a lost call may still land.
        patient_until = time.monotonic() + self._settle
        while case not in self._receipts and (time.monotonic() < patient_until or case in self._landing_late):
            await asyncio.sleep(self._lease / 4)
        receipt = self._receipts.get(case)
        found = {"performed": receipt is not None, "value": receipt, "reason": "Asked the receiver."}
        return await self._desk.act(case, "resolve", OPERATOR, request_id=request, **found)

    async def _pause(
        self, case: str, view: Line | None, dice: random.Random, until: Callable[[Line], bool] = lambda view: False
    ) -> Line:
        """Wait until a case asks someone, ends, or has stood still for so long that it never will."""
        view, wait, moved_at = view or await self._desk.look(case), self._lease / 2, time.monotonic()
        while time.monotonic() < moved_at + 3 * self._settle + 30 * self._lease:
            before = view["used"], _outline(view)
            if view["status"] == "failed" and view["reason"].startswith("The worker died"):
                # The loop takes a case whose workers keep dying for the cause. Here it is not.
                view = await self._desk.act(case, "retry", OPERATOR, case_id=case, key=view["head"]) or view
            elif until(view) or view["pending"] or view["status"] not in ("running", "waiting"):
                return view
            await asyncio.sleep(wait)
            if dice.random() < 0.3:  # Work may be due by now, which a refused call must leave to the workers.
                await self._strangers_call(view, dice)
            view, wait = await self._desk.look(case), min(wait * 1.5, 2 * self._lease)
            moved_at = moved_at if (view["used"], _outline(view)) == before else time.monotonic()
        self._desk.journal.write("clients", event="stalled", case=case, status=view["status"])
        return view


def _outline(view: Line) -> Line:
    request = view["pending"] or {}
    versions = {name: result["version"] for name, result in view["results"].items()}
    return {"status": view["status"], "request": request.get("id"), "approvers": request.get("approvers"), **versions}
