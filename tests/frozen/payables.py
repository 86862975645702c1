"""Frozen cases of processes, tenants and suspensions, from format 2 on. Add to the domains, but do not change them."""

from datetime import UTC, date, datetime, timedelta

from pydantic import BaseModel

from firmloop import Actor, Approval, Child, Domain, Pending, Runtime

ANN, OPS, LEA, BO, DOCK, BANK = (
    Actor(name, {role}, tenant="acme")
    for name, role in zip(
        ("ann", "olga", "lea", "bo", "dock", "bank"),
        ("clerk", "operator", "legal", "finance", "warehouse", "bank"),
        strict=True,
    )
)


class Invoice(BaseModel):
    order: str
    due: date = date(2030, 1, 1)


class Payables:
    def __init__(self):
        self.now, self.sent = datetime(2030, 1, 1, tzinfo=UTC), []

    def runtime(self, store):
        invoices = Domain(
            "invoices",
            task=Invoice,
            goal="receipt",
            title=lambda task: f"Invoice for {task.order}",
            labels=lambda task: {"order": task.order},
        )
        invoices.signal("goods", bool, role="warehouse")

        @invoices.effect(
            "receipt",
            approval=Approval.all(Approval("legal"), Approval("finance"), ordered=True),
            waits_for="goods",
            not_before=lambda task: task.due,
            exclusive=lambda task: task.order,
            confirmed_by="bank",
        )
        def pay(case_id: str, task: Invoice) -> str | Pending:
            self.sent.append(task.order)
            return Pending(f"transfer-{case_id}")

        runs = Domain("runs", task=list[str], goal="summary")

        @runs.children("invoices", of=invoices)
        def split(task: list[str]) -> dict[str, Invoice]:
            return {order: Invoice(order=order) for order in task}

        @runs.generate("summary")
        def summarise(invoices: dict[str, Child]) -> dict[str, str]:
            return {order: child.status for order, child in invoices.items()}

        return Runtime(invoices, runs, store=store, clock=lambda: self.now)


def fill(store):
    with Payables().runtime(store) as rt:

        def signed(case_id, *signers, goods=True, **task):
            case = rt.start(Invoice(**{"order": case_id, **task}), ANN, case_id=case_id, domain="invoices")
            if goods:
                rt.signal(case_id, "goods", True, DOCK, key="delivery")
            for signer in signers:
                rt.approve(rt.get(case.id).pending.id, signer)

        signed("half-signed", LEA)
        rt.comment("half-signed", "The contract is fine.", LEA)
        signed("no-goods", LEA, BO, goods=False)
        signed("not-due", LEA, BO, due=date(2030, 1, 1) + timedelta(days=3))
        signed("pending", LEA, BO)
        signed("queued", LEA, BO, order="pending")
        run = rt.start(["refused", "open"], ANN, case_id="run", domain="runs")
        rt.tick()
        children = {child.results["task"].value.order: child for child in rt.cases(parent=run.id)}
        rt.reject(children["refused"].pending.id, LEA, reason="No contract.")
        rt.suspend(OPS, reason="The bank is changing its systems.", domain="invoices")
        signed("suspended", LEA, BO)
        rt.tick()
