"""The people and the warehouse behind the batches of purchases."""

import asyncio
import random
import time

from benchmarks.chaos.clients import REQUESTER, Clients, Person
from benchmarks.chaos.releases import PURCHASE_ROLES, PURCHASES

_DOCK: Person = ("dock", ["warehouse"])


def _children(batch: str) -> list[str]:
    return [f"{batch}/~parts.{key}" for key in PURCHASES]


class Buyers(Clients):
    async def run_batches(self, batches: list[str], calls: int) -> None:
        """Spread the batches over the run's first `calls` calls."""
        async with asyncio.TaskGroup() as stories:
            for number, batch in enumerate(batches):
                await self._desk.fleet.has_acknowledged(calls * number / len(batches))
                stories.create_task(self._batch(batch))

    async def close_batches(self, batches: list[str]) -> None:
        for batch in batches:
            for case in (batch, *_children(batch)):
                await self._desk.close(case)

    async def _batch(self, batch: str) -> None:
        dice = random.Random(f"{self._seed} {batch}")
        task = {"vendor": batch, "due": time.time() + dice.uniform(0, 2 * self._lease)}
        view = await self._desk.act(batch, "start", REQUESTER, task=task, case_id=batch, domain="batches")
        await self._pause(batch, view, dice, until=lambda view: bool(view["waiting_for"]))
        await asyncio.gather(*map(self._purchase, _children(batch)))
        await self._pause(batch, None, dice)

    async def _purchase(self, case: str) -> None:
        dice = random.Random(f"{self._seed} {case}")
        # Before the first approval, between the two, or after both.
        goods_come_after = dice.randrange(len(PURCHASE_ROLES) + 1)
        if not goods_come_after:
            await self._deliver(case, dice)
        view = None
        while request := (view := await self._pause(case, view, dice))["pending"]:
            if request["kind"] == "resolution":
                view = await self._resolve(case, request["id"])
                continue
            role = PURCHASE_ROLES[signed := len(request["approvers"])]
            view = await self._desk.act(case, "approve", (f"{role}-clerk", [role]), request_id=request["id"])
            if signed + 1 == goods_come_after:
                await self._deliver(case, dice)
                view = None

    async def _deliver(self, case: str, dice: random.Random) -> None:
        goods = {"case_id": case, "name": "goods", "value": "All there.", "key": "delivery"}
        await asyncio.gather(*(self._desk.act(case, "signal", _DOCK, **goods) for _ in range(dice.choice([1, 2]))))
