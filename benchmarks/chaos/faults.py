"""A seeded schedule of faults. It is paced by work done, so each lands on work under way."""

import asyncio
import itertools
import random
import signal
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from benchmarks.chaos.fleet import Fleet, Lost, Member, Unanswered
from benchmarks.chaos.journal import Journal
from benchmarks.chaos.times import Times

ANYWHERE = "anywhere"
_PLACES = [ANYWHERE] * 3 + ["model answered", "before effect", "after effect"]
_PATIENCE = 20
"""How many calls a fault waits for its place, before it lands anywhere."""
_PLACES_TO_HANG = ["before effect", "lookup", "model answered", "before effect", "after effect", "chooser"]
_PATIENCE_TO_HANG = 200
_HANGING_SLOT = 0
"""Only this worker's calls hang. It is not killed or frozen, or it would seldom live to see one time out."""


@dataclass
class Fault:
    mark: int
    """It is due once this many calls have been acknowledged."""
    kind: str
    place: str


class Faults:
    def __init__(
        self,
        fleet: Fleet,
        journal: Journal,
        counts: Mapping[str, int],
        *,
        calls: int,
        seed: int,
        times: Times = Times(),  # noqa: B008
        on_database: Mapping[str, Callable[[], None]] | None = None,
    ) -> None:
        """`counts` has "kill", "freeze", "hang" and the kinds `on_database`. They fall on the first `calls` calls."""
        self._fleet, self._journal, self._times, self._on_database = fleet, journal, times, on_database or {}
        self._random = dice = random.Random(f"{seed} faults")
        self._calls, self._spared = calls, _HANGING_SLOT if counts.get("hang") else None
        self.landing_late: set[str] = set()
        """The cases whose payment hangs, and is going to land."""
        places_to_hang = itertools.cycle(_PLACES_TO_HANG)

        def place(kind: str) -> str:
            if kind in self._on_database:
                return ANYWHERE
            return next(places_to_hang) if kind == "hang" else dice.choice(_PLACES)

        kinds = [kind for kind, count in counts.items() for _ in range(count)]
        faults = [Fault(dice.randrange(max(calls, 1)), kind, place(kind)) for kind in kinds]
        self._coming = deque(sorted(faults, key=lambda fault: fault.mark))
        self._due: list[Fault] = []
        self._lasting: list[asyncio.Task[None]] = []
        self._database_is_down = False
        fleet.on_dispatch = self._on_dispatch

    @property
    def can_land(self) -> bool:
        """False while every worker that may be killed is frozen or starting."""
        return any(member.awake and member.slot != self._spared for member in self._fleet.members)

    async def end(self) -> None:
        """Start no more faults, and wait until those are over that ever will be."""
        self._coming.clear()
        self._due.clear()
        await asyncio.gather(*self._lasting)

    async def passing(self, member: Member, place: str, case: str = "") -> None:
        """Called by a service at a place where its caller may be struck. A killed caller's call ends there."""
        here = (each for each in self._due if each.place == place or (each.kind, each.place) == ("hang", ANYWHERE))
        if not (fault := next((each for each in here if self._possible(each, member)), None)):
            return
        fault.place = place
        self._strike(fault, member)
        if fault.kind == "hang":
            await self._hang(member, place, case)
        elif member.thawed:
            await member.thawed.wait()
        else:
            raise Lost

    def _on_dispatch(self) -> None:
        done = self._fleet.acknowledged
        while self._coming and self._coming[0].mark <= done:
            self._due.append(self._coming.popleft())
        for fault in self._due:
            patience = _PATIENCE_TO_HANG if fault.kind == "hang" else _PATIENCE
            if done > min(fault.mark + patience, self._calls + 10):
                fault.place = ANYWHERE
        if self._due:
            asyncio.get_running_loop().call_later(self._random.uniform(0, 0.02), self._strike_anywhere)

    def _strike_anywhere(self) -> None:
        for fault in self._due:
            busy = [member for member in self._fleet.members if member.under_way and self._possible(fault, member)]
            if fault.place == ANYWHERE and fault.kind != "hang" and busy:
                self._strike(fault, self._random.choice(busy))
                return

    def _possible(self, fault: Fault, member: Member) -> bool:
        if not member.awake:
            return False
        if fault.kind in self._on_database:
            return not self._database_is_down
        if (member.slot == self._spared) != (fault.kind == "hang"):
            return False
        # Someone must be left to take the work over.
        return fault.kind != "freeze" or sum(bool(each.thawed) for each in self._fleet.members) < self._fleet.size - 1

    def _strike(self, fault: Fault, member: Member) -> None:
        self._due.remove(fault)
        noted: dict[str, Any] = {"place": fault.place, "pid": member.process.pid, "under_way": member.under_way}
        self._journal.write("faults", kind=fault.kind, **noted)
        if fault.kind == "kill":
            member.kill()
        elif fault.kind == "freeze":
            member.signal(signal.SIGSTOP)
            member.thawed = asyncio.Event()
            self._lasting.append(self._fleet.tasks.create_task(self._thaw(member, member.thawed)))
        elif fault.kind in self._on_database:
            self._database_is_down = True
            self._lasting.append(self._fleet.tasks.create_task(self._upset_database(fault.kind)))

    async def _hang(self, member: Member, place: str, case: str) -> None:
        """Hold a call past its time limit: for a little while, until `reconcile` would be believed, or for ever."""
        times = self._times
        asyncio.get_running_loop().call_later(times.lease / 4, member.give_up_calls)  # Its clients go elsewhere.
        longest = times.settle + 2 * times.lease
        member.needed_until = time.monotonic() + times.timeout + longest + times.lease
        extra = self._random.choice([times.lease, longest, None])
        if extra is None:
            raise Unanswered
        self.landing_late.add(case)
        self._lasting.append(held := self._fleet.tasks.create_task(asyncio.sleep(times.timeout + extra)))
        await held
        self.landing_late.discard(case)
        self._journal.write("woken", place=place)

    async def _thaw(self, member: Member, thawed: asyncio.Event) -> None:
        await asyncio.sleep(self._times.lease)
        member.give_up_calls()  # Its clients time out and go elsewhere. It still has their calls when it wakes.
        await asyncio.sleep(self._times.lease * self._random.uniform(0.5, 1.5))
        member.signal(signal.SIGCONT)
        member.thawed = None
        thawed.set()

    async def _upset_database(self, kind: str) -> None:
        await asyncio.to_thread(self._on_database[kind])
        self._database_is_down = False
