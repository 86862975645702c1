"""An accounts-payable domain, and a bank that keeps its own log."""

from datetime import date

from pydantic import BaseModel

from firmloop import Actor, Approval, Child, Domain, Pending

DOCK = Actor("dock", roles={"warehouse"})
BANK = Actor("bank", roles={"bank"})


class Invoice(BaseModel):
    order: str = "7"
    cents: int = 100
    due: date | None = None


class Delivery(BaseModel):
    cents: int = 100


class Payables:
    """`on_pay` gets the key, and what it returns is what the effect returns."""

    def __init__(self):
        self.paid, self.keys = [], []
        self.on_pay = lambda key: f"receipt-{len(self.paid)}"

    def domain(self, *, domain=None, **effect):
        orders = Domain("orders", task=Invoice, **{"goal": "receipt", **(domain or {})})
        orders.signal("goods", Delivery, role="warehouse")

        @orders.generate("invoice")
        def read(task: Invoice) -> Invoice:
            return task

        @orders.effect("receipt", **{"approval": Approval(role="finance"), "confirmed_by": "bank", **effect})
        def pay(invoice: Invoice, key: str) -> str | Pending:
            self.paid.append(invoice.cents)
            self.keys.append(key)
            return self.on_pay(key)

        return orders


class Batch(BaseModel):
    cents: list[int] = [1, 2, 3]


def payment_run(orders, *, domain=None, **children):
    """A parent with one child for each amount. Its summary is each child's status."""
    runs = Domain("runs", task=Batch, goal="summary", **(domain or {}))

    @runs.generate("batch", editors="finance")
    def copy(task: Batch) -> Batch:
        return task

    @runs.children("invoices", of=orders, **children)
    def split(batch: Batch) -> dict[str, Invoice]:
        return {f"n{at}": Invoice(cents=cents) for at, cents in enumerate(batch.cents)}

    @runs.generate("summary")
    def summarise(invoices: dict[str, Child]) -> list[str]:
        return [child.status for child in invoices.values()]

    return runs
