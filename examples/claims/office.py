"""The world outside the loop: the handlers' desks and the bank."""

import sqlite3
import zlib
from contextlib import closing
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any, Protocol

from examples.claims.records import Assignment, Desk, Desks, Triage
from examples.claims.triage import LARGE_USD
from firmloop import NotPerformed

DESKS: Desks = {
    "standard": Desk(handlers=("hana", "hugo"), limit_usd=LARGE_USD, fee_usd=Decimal(50), deadline=timedelta(days=2)),
    "specialist": Desk(handlers=("sam", "sofia"), limit_usd=None, fee_usd=Decimal(400), deadline=timedelta(days=5)),
}

_TABLES = """
CREATE TABLE IF NOT EXISTS assignments (key TEXT PRIMARY KEY, claim TEXT, handler TEXT, assignment TEXT);
CREATE TABLE IF NOT EXISTS payments (number INTEGER PRIMARY KEY, key TEXT UNIQUE, claim TEXT UNIQUE, usd TEXT);
"""


class Office(Protocol):
    def desks(self) -> Desks: ...

    def assign(self, claim_id: str, triage: Triage, key: str) -> Assignment:
        """Give the claim to a handler. The same key again gives the same answer and changes nothing."""

    def pay(self, claim_id: str, usd: Decimal, key: str) -> str:
        """Pay, and give the receipt. It need not recognise a repeated key."""

    def find_payment(self, key: str) -> str | None: ...


class SampleOffice:
    """Keeps its books in a SQLite file of its own, made on first use. No money moves."""

    def __init__(self, path: Path, desks: Desks = DESKS) -> None:
        self.path, self.roster = path, dict(desks)

    def desks(self) -> Desks:
        return self.roster

    def assign(self, claim_id: str, triage: Triage, key: str) -> Assignment:
        desk = self.roster[triage.route]
        handler = desk.handlers[zlib.crc32(claim_id.encode()) % len(desk.handlers)]
        made = Assignment(handler=handler, triage=triage, deadline=desk.deadline).model_dump_json()
        self._run("INSERT OR IGNORE INTO assignments VALUES (?, ?, ?, ?)", key, claim_id, handler, made)
        return Assignment.model_validate_json(self._run("SELECT assignment FROM assignments WHERE key = ?", key)[0][0])

    def pay(self, claim_id: str, usd: Decimal, key: str) -> str:
        # A key belongs to one case, so only the books can tell that a claim was filed as two.
        self._run("INSERT OR IGNORE INTO payments VALUES (NULL, ?, ?, ?)", key, claim_id, str(usd))
        if receipt := self.find_payment(key):
            return receipt
        raise NotPerformed(f"Claim {claim_id} was paid already, in another case.", retry=False)

    def find_payment(self, key: str) -> str | None:
        found = self._run("SELECT number FROM payments WHERE key = ?", key)
        return f"payment-{found[0][0]}" if found else None

    def assignments(self) -> list[tuple[str, str]]:
        return self._run("SELECT claim, handler FROM assignments ORDER BY rowid")

    def payments(self) -> list[tuple[str, str]]:
        return self._run("SELECT claim, usd FROM payments ORDER BY number")

    def _run(self, sql: str, *parameters: str) -> list[Any]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as books:
            return books.executescript(_TABLES).execute(sql, parameters).fetchall()
