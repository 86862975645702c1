"""Rolling deploys during the run. For a while two releases serve the same cases, side by side."""

import asyncio

from benchmarks.chaos.clients import OPERATOR, STRANGER
from benchmarks.chaos.fleet import Fleet
from benchmarks.chaos.journal import Journal
from benchmarks.chaos.releases import DEPLOYS

_OVERLAP = 0.6
"""The part of the time from one deploy to the next for which half of the workers still have the code before it."""


class Deploys:
    def __init__(self, fleet: Fleet, journal: Journal) -> None:
        self._fleet, self._journal, self._newest = fleet, journal, 1
        self.is_starting_workers = False

    async def roll_out(self, calls: int) -> None:
        """Spread the deploys over the first `calls` calls."""
        between = calls / (len(DEPLOYS) + 1)
        for number, release in enumerate(DEPLOYS, 1):
            await self._fleet.has_acknowledged(number * between)
            await self._begin(release)
            await self._fleet.has_acknowledged((number + _OVERLAP) * between)
            await self._end(release)

    async def _begin(self, release: int) -> None:
        fleet, self.is_starting_workers = self._fleet, True
        self._journal.write("deploys", step="began", release=release)
        for slot in range(1, fleet.size, 2):
            fleet.replace(slot, release)
        # Its answer also shows that the new code has reached the store.
        if "error" not in await fleet.call("rollback", on_release=release, by=STRANGER, domain="payments"):
            raise RuntimeError("A stranger rolled the domain back.")
        if release < self._newest:
            await fleet.value("rollback", on_release=release, by=OPERATOR, domain="payments")
        self._journal.write("deploys", step="is newest", release=release)
        self._newest, self.is_starting_workers = release, False

    async def _end(self, release: int) -> None:
        for slot in range(0, self._fleet.size, 2):
            self._fleet.replace(slot, release)
        while any(member.release != release and not member.retired for member in self._fleet.members):
            await asyncio.sleep(0.01)
        self._journal.write("deploys", step="ended", release=release)
