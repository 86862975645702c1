"""The employees, the approvers and the finance system, who do on the test clock what the log says that they did."""

import asyncio
import math
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Iterable, Sequence
from ctypes import c_double
from typing import TypeVar

from benchmarks.chaos.clients import OPERATOR, Desk, Person
from benchmarks.chaos.journal import Line
from benchmarks.expenses.bank import Bank
from benchmarks.expenses.disorder import Disorder
from benchmarks.expenses.submissions import Event, Submission

T = TypeVar("T")
_EMPLOYEE: Person = ("employee", [])
_FINANCE_SYSTEM: Person = ("finance-system", ["finance_system"])
_HOUR = 3600
_CLOSING_HOURS = 24
_CLAIMS_AT_ONCE = 4
"""Fewer than the fleet has room for, because the bank may call while a worker waits for it."""


class Replay:
    """Goes through the log an hour at a time. The clock moves only while no call is under way."""

    def __init__(
        self, desk: Desk, bank: Bank, clock: c_double, submissions: Sequence[Submission], releases: Disorder
    ) -> None:
        self._desk, self._bank, self._clock, self._releases = desk, bank, clock, releases
        self._submissions = {each.id: each for each in submissions}
        self._views: dict[str, Line] = {}
        self._due = defaultdict[str, deque[Event]](deque)
        self._room = asyncio.Semaphore(_CLAIMS_AT_ONCE)

    async def run(self) -> None:
        timetable = self._timetable()
        hours = deque(sorted(timetable))
        hour = hours[0]
        while hours:
            # What a killed worker held up is done an hour later, when its lease has run out.
            hour = hour + 1 if self._due else hours[0]
            for case, event in timetable.pop(hours.popleft()) if hour == hours[0] else ():
                self._due[case].append(event)
            await self._work_through(hour)
        for late in range(1, _CLOSING_HOURS + 1):
            await self._retry_abandoned()
            self._bank.settle(return_the_rest=late > _CLOSING_HOURS // 2)
            await self._work_through(hour + late)

    def _timetable(self) -> dict[int, list[tuple[str, Event]]]:
        timetable = defaultdict[int, list[tuple[str, Event]]](list)
        for case, submission in self._submissions.items():
            events = submission.events
            if self._releases.get(case) == "early":  # Before anyone has approved.
                first = next(each for each in events if each.kind == "payment_requested")
                events = [Event(at=submission.submitted, kind=first.kind), *(e for e in events if e is not first)]
            hour = 0
            for event in [Event(at=submission.submitted, kind="submitted"), *events]:
                hour = max(hour, math.ceil(event.at.timestamp() / _HOUR))
                timetable[hour].append((case, event))
        return timetable

    async def _work_through(self, hour: int) -> None:
        self._clock.value = hour * _HOUR
        await self._desk.fleet.value("tick")
        await self._side_by_side(self._catch_up, list(self._due))
        self._bank.settle()
        ended, self._bank.unreported = self._bank.unreported, []
        await self._side_by_side(self._bank.report, ended)

    async def _side_by_side(self, function: Callable[[T], Awaitable[None]], items: Iterable[T]) -> None:
        async def in_turn(item: T) -> None:
            async with self._room:
                await function(item)

        await asyncio.gather(*map(in_turn, items))

    async def _catch_up(self, case: str) -> None:
        events = self._due[case]
        while events:
            if events[0].kind in ("approved", "rejected") and not self._views[case]["pending"]:
                self._views[case] = await self._desk.look(case)
                if self._views[case]["status"] == "running" or await self._retry_if_abandoned(self._views[case]):
                    return
            await self._do(self._submissions[case], events.popleft())
        del self._due[case]

    async def _do(self, submission: Submission, event: Event) -> None:
        case = submission.id
        match event.kind:
            case "submitted":
                claim = {"id": case, "employee": _EMPLOYEE[0], "description": "Travel expenses"}
                task = claim | {"amount_eur": str(submission.amount), "route": submission.route}
                await self._act(case, "start", _EMPLOYEE, task=task, case_id=case)
            case "approved" | "rejected" if request := self._views[case]["pending"]:
                # The log names no people. A role that is on a route twice takes two.
                earlier = sum(name.startswith(f"{event.role}-") for name in request["approvers"])
                by = (f"{event.role}-{earlier + 1}", [event.role] if event.role else [])
                await self._act(case, "approve" if event.kind == "approved" else "reject", by, request_id=request["id"])
            case "withdrawn":
                await self._act(case, "cancel", _EMPLOYEE, case_id=case)
            case "payment_requested":
                release = {"case_id": case, "name": "release", "value": {}, "key": f"release-{case}"}
                times = 2 if self._releases.get(case) == "twice" else 1
                await asyncio.gather(*(self._act(case, "signal", _FINANCE_SYSTEM, **release) for _ in range(times)))
            case "payment_confirmed":
                self._bank.allow(case)

    async def _act(self, case: str, method: str, by: Person, **arguments: object) -> None:
        view = await self._desk.act(case, method, by, **arguments) or await self._desk.look(case)
        self._views[case] = {name: view[name] for name in ("status", "pending")}

    async def _retry_abandoned(self) -> None:
        for view in await self._desk.fleet.value("cases", status="failed", limit=len(self._submissions)):
            await self._retry_if_abandoned(view)

    async def _retry_if_abandoned(self, view: Line) -> bool:
        """The loop takes a case whose workers keep dying for the cause, and fails it. Here it is not the cause."""
        if is_abandoned := view["status"] == "failed" and view["reason"].startswith("The worker died"):
            await self._act(view["id"], "retry", OPERATOR, case_id=view["id"], key=view["head"])
        return bool(is_abandoned)

    async def close(self) -> None:
        """Log how each case ended."""

        async def close(case: str) -> None:
            view = await self._desk.fleet.value("get", case_id=case)
            self._desk.journal.write("endings", case=case, status=view["status"], reason=view["reason"])

        await self._side_by_side(close, self._submissions)
