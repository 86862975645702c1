"""What the chaos run's workers run: a drafted payment, approved, then made by one of the four kinds of effect."""

import json
import socket
import sqlite3
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel
from pydantic import BaseModel

from benchmarks.chaos.worker import Link, serve
from firmloop import Approval, Domain, Problem, Retry, Runtime

# Refusals, lost answers and stalls past a short lease each use an attempt, and here they are all common.
_RETRY = Retry(attempts=10, backoff=timedelta(milliseconds=50))


class Order(BaseModel):
    kind: str
    quorum: int


class Payment(BaseModel):
    cents: int


def build(link: Link, settle: timedelta) -> Domain:
    payments = Domain("payments", task=Order, goal="receipt")

    @payments.lookup("limit")
    def read_limit() -> int:
        return 10**9

    @payments.generate("payment", retry=_RETRY)
    def draft(case_id: str, now: datetime, model: BaseChatModel) -> Payment:
        prompt = json.dumps({"case": case_id, "decided_at": now.timestamp()})
        return Payment.model_validate(model.with_structured_output(Payment).invoke(prompt))

    @payments.validate("payment")
    def check(payment: Payment, limit: int) -> list[Problem]:
        return [Problem("over the limit", fix="deny")] if payment.cents > limit else []

    def pay(task: Order, payment: Payment, case_id: str, key: str) -> str:
        sent_key = None if task.kind == "no_key" else key
        return str(link.ask("pay", kind=task.kind, case=case_id, cents=payment.cents, key=sent_key))

    def find(key: str) -> str:
        return str(link.ask("find", key=key))

    def book(payment: Payment, case_id: str, transaction: Any) -> str:
        mark = "?" if isinstance(transaction, sqlite3.Connection) else "%s"
        row = [case_id, payment.cents, link.ask("place", name="before effect")]
        transaction.execute(f"INSERT INTO bookings VALUES ({mark}, {mark}, {mark})", row)
        link.ask("place", name="after effect")
        return f"receipt-{row[-1]}"

    def declare(kind: str, function: Any, **options: Any) -> None:
        payments.effect(
            "receipt",
            name=kind,
            when=lambda task: task.kind == kind,
            approval=lambda task: Approval(role="finance", quorum=task.quorum),
            retry=_RETRY,
            **options,
        )(function)

    declare("no_key", pay)
    declare("idempotent", pay, idempotent=True)
    declare("reconcile", pay, reconcile=find, settle=settle)
    declare("transactional", book)
    return payments


def work(channel: socket.socket, logs: Path, store: str, lease: float, settle: float) -> None:
    def open_runtime(link: Link) -> Runtime:
        domain = build(link, timedelta(seconds=settle))
        return Runtime(domain, store=store, model=link.model(), lease=timedelta(seconds=lease))

    serve(channel, logs, open_runtime, poll_seconds=lease / 4)
