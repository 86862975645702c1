"""A domain with titles, labels and costs, and a bank that keeps its own log."""

from datetime import timedelta
from decimal import Decimal

from pydantic import BaseModel

from firmloop import Approval, Domain, Problem
from tests.support.refunds import ANN


class Invoice(BaseModel):
    vendor: str = "Initech"
    amount: Decimal = Decimal(100)
    note: str = ""


def invoices(world, name="invoices", approval=Approval(role="finance"), **options):  # noqa: B008
    described = {
        "title": lambda invoice: f"{invoice.vendor} {invoice.note}",
        "labels": lambda invoice: {"vendor": invoice.vendor, "large": invoice.amount > 1000},
    }
    domain = Domain(name, task=Invoice, goal="receipt", **{"readers": "auditor", **described, **options})

    @domain.generate("invoice")
    def read(task: Invoice) -> Invoice:
        return task

    @domain.validate("invoice")
    def check(invoice: Invoice) -> list[Problem]:
        return [Problem("It looks odd.", fix="warn")] if invoice.note == "odd" else []

    @domain.effect("receipt", approval=approval, cost=lambda invoice: invoice.amount)
    def pay(invoice: Invoice) -> str:
        world.on_pay()
        world.payments.append(invoice.amount)
        return "paid"

    return domain


def submit(world, rt, case_id=None, by=ANN, domain=None, **invoice):
    """Start a case, an hour after the last one."""
    world.clock.now += timedelta(hours=1)
    return rt.start(Invoice(**invoice), by=by, case_id=case_id, domain=domain)
