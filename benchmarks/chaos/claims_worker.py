"""What the claims run's workers run: the example's own domain, with its office across the socket."""

import socket
from ctypes import c_double
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

from benchmarks.chaos.worker import Link, serve
from examples.claims.domain import build
from examples.claims.office import DESKS
from examples.claims.records import Assignment, Desks, Triage
from firmloop import Runtime


class RemoteOffice:
    def __init__(self, link: Link) -> None:
        self._link = link

    def desks(self) -> Desks:
        return DESKS

    def assign(self, claim_id: str, triage: Triage, key: str) -> Assignment:
        handler = self._link.ask("assign", case=claim_id, triage=triage.model_dump(), key=key)
        return Assignment(handler=handler, triage=triage, deadline=DESKS[triage.route].deadline)

    def pay(self, claim_id: str, usd: Decimal, key: str) -> str:
        return str(self._link.ask("pay", case=claim_id, usd=str(usd), key=key))

    def find_payment(self, key: str) -> str | None:
        receipt: str | None = self._link.ask("find", key=key)
        return receipt


def work(channel: socket.socket, logs: Path, store: str, clock: c_double, daily_fees: int) -> None:
    def open_runtime(link: Link) -> Runtime:
        domain, model = build(RemoteOffice(link), Decimal(daily_fees)), link.model()
        return Runtime(domain, store=store, model=model, clock=lambda: datetime.fromtimestamp(clock.value, UTC))

    serve(channel, logs, open_runtime)
