"""The receiver of purchases. It accepts an order, pays it a moment later and confirms that, perhaps twice."""

import asyncio
import random
from collections.abc import MutableMapping, MutableSet

from benchmarks.chaos.clients import Desk, Person

_BANK: Person = ("bank", ["bank"])
_SLOWEST_SECONDS = 0.2


class Bank:
    def __init__(self, desk: Desk, receipts: MutableMapping[str, str], unsettled: MutableSet[str], seed: int) -> None:
        """`receipts` and `unsettled` are what an operator can learn about a case."""
        self._desk, self._receipts, self._unsettled, self._seed = desk, receipts, unsettled, seed
        self._settling: list[asyncio.Task[None]] = []

    def accept(self, case: str, key: str) -> str:
        """Returns the order's reference. A repeated key is paid again."""
        reference = f"order-{self._desk.journal.write('orders', case=case, event='accepted')['n']}"
        self._unsettled.add(case)
        self._settling.append(self._desk.fleet.tasks.create_task(self._settle(case, key, reference)))
        return reference

    async def finish(self) -> None:
        await asyncio.gather(*self._settling)

    async def _settle(self, case: str, key: str, reference: str) -> None:
        dice = random.Random(f"{self._seed} {case} bank")
        await asyncio.sleep(dice.choice([0, _SLOWEST_SECONDS]))  # At once, it often overtakes the call's own answer.
        self._desk.journal.write("orders", case=case, event="paid", reference=reference)
        self._receipts[case] = reference
        self._unsettled.discard(case)
        # The reference may not be recorded yet, but the key always is.
        for quoted in dice.choice([[key], [reference, key], [key, key]]):
            await self._desk.act(case, "confirm", _BANK, key_or_reference=quoted, performed=True, value=reference)
