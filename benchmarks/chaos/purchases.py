"""The chaos run's second domain: a batch of purchases from one vendor, each of which takes every step of a process."""

from datetime import datetime, timedelta

from pydantic import BaseModel

from benchmarks.chaos.releases import PURCHASE_ROLES, PURCHASES
from benchmarks.chaos.worker import Link
from firmloop import Approval, Child, Domain, Pending, Retry


class Purchase(BaseModel):
    vendor: str
    due: datetime


def build_batches(link: Link, retry: Retry, settle: timedelta) -> Domain:
    purchases = Domain("purchases", task=Purchase, goal="receipt")
    purchases.signal("goods", role="warehouse")

    def find_order(case_id: str, key: str) -> Pending:
        return Pending(link.ask("find", case=case_id, key=key))

    @purchases.effect(
        "receipt",
        approval=Approval.all(*map(Approval, PURCHASE_ROLES), ordered=True),
        waits_for="goods",
        not_before=lambda task: task.due,
        exclusive=lambda task: task.vendor,
        confirmed_by="bank",
        reconcile=find_order,
        retry=retry,
        settle=settle,
    )
    def order(case_id: str, key: str) -> str | Pending:
        return Pending(link.ask("order", case=case_id, key=key))

    batches = Domain("batches", task=Purchase, goal="summary")

    @batches.children("parts", of=purchases, concurrency=2)
    def split(task: Purchase) -> dict[str, Purchase]:
        return dict.fromkeys(PURCHASES, task)

    @batches.generate("summary", retry=retry)
    def summarise(parts: dict[str, Child]) -> dict[str, str | None]:
        return {child.case_id: child.results.get("receipt") for child in parts.values()}

    return batches
