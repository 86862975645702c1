"""A seeded schedule of kills, freezes and restarts. It is paced by work done, so each lands on work under way."""

import asyncio
import random
import signal
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from benchmarks.chaos.fleet import Fleet, Lost, Member
from benchmarks.chaos.journal import Journal

ANYWHERE = "anywhere"
_PLACES = [ANYWHERE] * 3 + ["model answered", "before effect", "after effect"]
_PATIENCE = 20
"""How many calls a fault waits for its place, before it lands anywhere."""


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
        lease: float = 0,
        restart: Callable[[], None] = lambda: None,
    ) -> None:
        """`counts` has "kill", "freeze" and "restart". They are spread over the first `calls` calls."""
        self._fleet, self._journal, self._lease, self._restart = fleet, journal, lease, restart
        self._random = dice = random.Random(f"{seed} faults")
        faults = [
            Fault(dice.randrange(max(calls, 1)), kind, ANYWHERE if kind == "restart" else dice.choice(_PLACES))
            for kind, count in counts.items()
            for _ in range(count)
        ]
        self._coming = deque(sorted(faults, key=lambda fault: fault.mark))
        self._due: list[Fault] = []
        self._lasting: list[asyncio.Task[None]] = []
        self._restarting = False
        fleet.on_dispatch = self._on_dispatch

    async def end(self) -> None:
        """Start no more faults, and wait until every worker is awake and the database is up."""
        self._coming.clear()
        self._due.clear()
        await asyncio.gather(*self._lasting)

    async def passing(self, member: Member, place: str) -> None:
        """Called by a service at a place where its caller may be struck. A killed caller's call ends there."""
        fault = next((each for each in self._due if each.place == place and self._possible(each)), None)
        if fault and member.awake:
            self._strike(fault, member)
            if member.thawed:
                await member.thawed.wait()
            else:
                raise Lost

    def _on_dispatch(self) -> None:
        done = self._fleet.acknowledged
        while self._coming and self._coming[0].mark <= done:
            self._due.append(self._coming.popleft())
        for fault in self._due:
            if done > fault.mark + _PATIENCE:
                fault.place = ANYWHERE
        if self._due:
            asyncio.get_running_loop().call_later(self._random.uniform(0, 0.02), self._strike_anywhere)

    def _strike_anywhere(self) -> None:
        busy = [member for member in self._fleet.members if member.awake and member.under_way]
        fault = next((each for each in self._due if each.place == ANYWHERE and self._possible(each)), None)
        if fault and busy:
            self._strike(fault, self._random.choice(busy))

    def _possible(self, fault: Fault) -> bool:
        if fault.kind == "freeze":  # Someone must be left to take the work over.
            return sum(member.thawed is not None for member in self._fleet.members) < self._fleet.size - 1
        return fault.kind == "kill" or not self._restarting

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
        else:
            self._restarting = True
            self._lasting.append(self._fleet.tasks.create_task(self._restart_database()))

    async def _thaw(self, member: Member, thawed: asyncio.Event) -> None:
        await asyncio.sleep(self._lease)
        member.give_up_calls()  # Its clients time out and go elsewhere. It still has their calls when it wakes.
        await asyncio.sleep(self._lease * self._random.uniform(0.5, 1.5))
        member.signal(signal.SIGCONT)
        member.thawed = None
        thawed.set()

    async def _restart_database(self) -> None:
        await asyncio.to_thread(self._restart)
        self._restarting = False
