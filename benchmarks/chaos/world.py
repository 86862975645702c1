"""The models, the lookup and the receivers. They outlive every worker, and each keeps its own log."""

import random
from collections import Counter
from typing import Any

from benchmarks.chaos.bank import Bank
from benchmarks.chaos.clients import Desk
from benchmarks.chaos.faults import Faults
from benchmarks.chaos.fleet import Ask, Lost, Member, Refused
from benchmarks.chaos.journal import Line

_REFUSALS, _LOST_ANSWERS = 0.02, 0.02


class World:
    def __init__(self, desk: Desk, faults: Faults, seed: int) -> None:
        self._journal, self._faults, self._seed = desk.journal, faults, seed
        self._answers, self._tries = 0, Counter[str]()
        self._by_key: dict[str, str] = {}
        self.receipts: dict[str, str] = {}
        """By case: what an operator finds by asking the receiver."""
        self.bank = Bank(desk, self.receipts, faults.landing_late, seed)

    async def __call__(self, ask: Ask) -> Any:
        self._journal.write("tools", case=ask.arguments["case"], tool=ask.service, call=ask.during)
        return await getattr(self, f"_{ask.service}")(ask.caller, **ask.arguments)

    async def _lookup(self, caller: Member, case: str) -> int:
        await self._faults.passing(caller, "lookup")
        return 10**9

    async def _chooser(self, caller: Member, case: str) -> str:
        await self._faults.passing(caller, "chooser")
        return "draft"

    async def _model(self, caller: Member, case: str, decided_at: float) -> Line:
        self._answers += 1
        cents = self._answers  # No two answers are alike, so each can be followed to the receiver.
        self._journal.write("model", case=case, decided_at=decided_at, cents=cents, release=caller.release)
        await self._faults.passing(caller, "model answered")
        return {"cents": cents}

    async def _pay(self, caller: Member, case: str, cents: int, key: str | None, ignore_repeat: bool) -> str:
        await self._faults.passing(caller, "before effect", case)
        self._tries[case] += 1
        luck = random.Random(f"{self._seed} {case} {self._tries[case]}").random()
        if ignore_repeat and key in self._by_key:
            self._journal.write("repeats", case=case)
            return self._by_key[key]
        if luck < _REFUSALS:
            raise Refused("The receiver is busy.")
        paid = self._journal.write("receivers", case=case, cents=cents, release=caller.release)
        receipt = self.receipts[case] = f"receipt-{paid['n']}"
        if key is not None:
            self._by_key[key] = receipt
        await self._faults.passing(caller, "after effect")
        if luck < _REFUSALS + _LOST_ANSWERS:
            raise Lost("The connection was reset.")
        return receipt

    async def _order(self, caller: Member, case: str, key: str) -> str:
        await self._faults.passing(caller, "before effect", case)
        reference = self._by_key[key] = self.bank.accept(case, key)
        await self._faults.passing(caller, "after effect")
        return reference

    async def _find(self, caller: Member, case: str, key: str) -> str:
        if key not in self._by_key:
            raise Refused("No payment has this key.")
        return self._by_key[key]

    async def _place(self, caller: Member, case: str, name: str) -> int:
        """Lets a fault land inside a transaction, and gives the moment's place in the order of all logs."""
        await self._faults.passing(caller, name, case)
        return int(self._journal.write("transactions", place=name, release=caller.release)["n"])
