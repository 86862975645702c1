"""What the expenses replay's workers run: the example's own domain, with its bank across the socket."""

import socket
from ctypes import c_double
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.chaos.worker import Link, serve
from examples.expenses.bank import Order
from examples.expenses.domain import build
from examples.expenses.records import Expense
from firmloop import Runtime


class RemoteBank:
    def __init__(self, link: Link) -> None:
        self._link = link

    def submit(self, claim: Expense, key: str) -> str:
        return str(self._link.ask("submit", case=claim.id, eur=str(claim.amount_eur), key=key))

    def find(self, key: str) -> Order | None:
        found = self._link.ask("find", key=key)
        return Order(**found) if found else None


def work(channel: socket.socket, logs: Path, store: str, clock: c_double) -> None:
    def open_runtime(link: Link) -> Runtime:
        return Runtime(build(RemoteBank(link)), store=store, clock=lambda: datetime.fromtimestamp(clock.value, UTC))

    serve(channel, logs, open_runtime)
