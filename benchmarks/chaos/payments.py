"""What the chaos run's workers run: a drafted payment, approved, then made by one of several kinds of effect."""

import json
import socket
import sqlite3
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel
from pydantic import BaseModel

from benchmarks.chaos.purchases import build_batches
from benchmarks.chaos.releases import KINDS, RELEASES, Release
from benchmarks.chaos.times import Times
from benchmarks.chaos.worker import Link, serve
from firmloop import Approval, Domain, Problem, Retry, Runtime

# Refusals, lost answers and stalls past a short lease each use an attempt, and here they are all common.
_RETRY = Retry(attempts=10, backoff=timedelta(milliseconds=50))


class Order(BaseModel):
    kind: str
    risk: int
    has_choice: bool


class Payment(BaseModel):
    cents: int


def build(link: Link, release: Release, settle: timedelta) -> Domain:
    payments = Domain("payments", task=Order, goal="receipt", version=release.version)

    @payments.lookup("limit", retry=_RETRY)
    def read_limit(case_id: str) -> int:
        return int(link.ask("lookup", case=case_id))

    @payments.generate("payment", retry=_RETRY)
    def draft(case_id: str, now: datetime, model: BaseChatModel) -> Payment:
        prompt = json.dumps({"case": case_id, "decided_at": now.timestamp()})
        return Payment.model_validate(model.with_structured_output(Payment).invoke(prompt))

    # With a second way to draft, the chooser is asked.
    payments.generate("payment", name="draft_too", when=lambda task: task.has_choice)(draft)

    @payments.validate("payment")
    def check(payment: Payment, limit: int) -> list[Problem]:
        return [Problem("over the limit", fix="deny")] if payment.cents > limit else []

    def pay(task: Order, payment: Payment, case_id: str, key: str) -> str:
        settles_by = release.settles_by(task.kind)
        how = {"key": key if settles_by else None, "ignore_repeat": settles_by == "idempotent"}
        return str(link.ask("pay", case=case_id, cents=payment.cents, **how))

    def find(case_id: str, key: str) -> str:
        return str(link.ask("find", case=case_id, key=key))

    def book(payment: Payment, case_id: str, transaction: Any) -> str:
        mark = "?" if isinstance(transaction, sqlite3.Connection) else "%s"
        row = [case_id, payment.cents, link.ask("place", case=case_id, name="before effect")]
        transaction.execute(f"INSERT INTO bookings VALUES ({mark}, {mark}, {mark})", row)
        link.ask("place", case=case_id, name="after effect")
        return f"receipt-{row[-1]}"

    def declare(kind: str) -> None:
        settles_by, from_risk = release.settles_by(kind), release.quorum_from_risk
        payments.effect(
            "receipt",
            name=kind,
            when=lambda task: task.kind == kind,
            approval=lambda task: Approval(role="finance", quorum=2 if task.risk >= from_risk else 1),
            retry=_RETRY,
            idempotent=settles_by == "idempotent",
            reconcile=find if settles_by == "reconcile" else None,
            settle=settle,
        )(book if kind == "transactional" else pay)

    for kind in KINDS:
        declare(kind)
    return payments


def work(channel: socket.socket, logs: Path, store: str, times: Times, release: int) -> None:
    def open_runtime(link: Link) -> Runtime:
        return Runtime(
            build(link, RELEASES[release], timedelta(seconds=times.settle)),
            build_batches(link, _RETRY, timedelta(seconds=times.settle)),
            store=store,
            model=link.model(),
            chooser=lambda case, allowed: link.ask("chooser", case=case.id),
            lease=timedelta(seconds=times.lease),
            timeout=timedelta(seconds=times.timeout),
        )

    serve(channel, logs, open_runtime, poll_seconds=times.lease / 4)
