"""A bank that takes every order and ignores repeated keys, so a second order would be paid too."""

import asyncio
from dataclasses import dataclass
from typing import Any

from benchmarks.chaos.clients import Desk, Person
from benchmarks.chaos.faults import Faults
from benchmarks.chaos.fleet import Ask
from benchmarks.expenses.disorder import Disorder

_BANK: Person = ("bank", ["bank"])


@dataclass
class Order:
    case: str
    eur: str
    key: str
    reference: str
    state: str = "accepted"


class Bank:
    def __init__(self, desk: Desk, faults: Faults, disorder: Disorder) -> None:
        self._desk, self._faults, self._disorder = desk, faults, disorder
        self._by_key: dict[str, Order] = {}
        self._open: list[Order] = []
        self._payable: set[str] = set()
        self.unreported: list[Order] = []
        """Orders that have ended, and whose confirmation is still to be sent."""

    async def __call__(self, ask: Ask) -> Any:
        if ask.service == "find":
            order = self._by_key.get(ask.arguments["key"])
            return order and {"reference": order.reference, "state": order.state}
        await self._faults.passing(ask.caller, "before effect")
        line = self._desk.journal.write("bank", event="accepted", **ask.arguments)
        order = self._by_key[ask.arguments["key"]] = Order(**ask.arguments, reference=f"order-{line['n']}")
        if self._disorder.get(order.case) == "early":  # Before the call that placed the order has returned.
            self._end(order, "paid")
            if not await self._confirm(order, order.key):
                self.unreported.append(order)
        else:
            self._open.append(order)
        await self._faults.passing(ask.caller, "after effect")
        return order.reference

    def allow(self, case: str) -> None:
        """From now on, pay the orders for this claim: the log says that the bank did so today."""
        self._payable.add(case)

    def settle(self, *, return_the_rest: bool = False) -> None:
        orders, self._open = self._open, []
        for order in orders:
            if order.case in self._payable or return_the_rest:
                self._end(order, "paid" if order.case in self._payable else "returned")
                self.unreported.append(order)
            else:
                self._open.append(order)

    async def report(self, order: Order) -> None:
        """Confirm by reference, as banks do. A repeat goes by key, at the same moment."""
        names = [order.reference, *([order.key] if self._disorder.get(order.case) == "twice" else [])]
        if not any(await asyncio.gather(*(self._confirm(order, name) for name in names))):
            # The worker died before it had recorded the reference.
            await self._confirm(order, order.key)

    def _end(self, order: Order, state: str) -> None:
        order.state = state
        self._desk.journal.write("bank", event=state, case=order.case, eur=order.eur, key=order.key)

    async def _confirm(self, order: Order, name: str) -> bool:
        outcome = {"performed": True, "value": order.reference} if order.state == "paid" else {"performed": False}
        return await self._desk.act(order.case, "confirm", _BANK, key_or_reference=name, **outcome) is not None
