"""The bank: it accepts a payment order at once, and says later whether the money moved."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

from examples.expenses.records import Expense
from firmloop import NotPerformed

_TABLE = """
CREATE TABLE IF NOT EXISTS orders (
    number INTEGER PRIMARY KEY, key TEXT UNIQUE, claim TEXT UNIQUE, employee TEXT, eur TEXT
)
"""


@dataclass(frozen=True)
class Order:
    reference: str
    state: Literal["accepted", "paid", "returned"]


class Bank(Protocol):
    def submit(self, claim: Expense, key: str) -> str:
        """Place an order, and return the bank's reference. It need not recognise a repeated key."""

    def find(self, key: str) -> Order | None: ...


class SampleBank:
    """Keeps its orders in a SQLite file, made on first use. No money moves, so you send its confirmations yourself."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def submit(self, claim: Expense, key: str) -> str:
        # A key belongs to one case, so only the books can tell that a claim was filed as two.
        values = key, claim.id, claim.employee, str(claim.amount_eur)
        self._run("INSERT OR IGNORE INTO orders VALUES (NULL, ?, ?, ?, ?)", *values)
        if order := self.find(key):
            return order.reference
        raise NotPerformed(f"Claim {claim.id} went to the bank already, in another case.", retry=False)

    def find(self, key: str) -> Order | None:
        found = self._run("SELECT number FROM orders WHERE key = ?", key)
        return Order(f"order-{found[0][0]}", "accepted") if found else None

    def orders(self) -> list[tuple[str, str]]:
        return self._run("SELECT claim, eur FROM orders ORDER BY number")

    def _run(self, sql: str, *parameters: str) -> list[Any]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as books:
            return books.execute(_TABLE).execute(sql, parameters).fetchall()
