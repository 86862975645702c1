"""The process: a claim is read, approved along its route, released by the finance system, and confirmed by the bank."""

from datetime import timedelta
from decimal import Decimal

from langchain_core.language_models import BaseChatModel

from examples.expenses.bank import Bank
from examples.expenses.reading import by_model, by_rules
from examples.expenses.records import Expense, Reading, Release
from firmloop import Approval, Domain, NotPerformed, Pending

BOOKS_STAY_OPEN = timedelta(days=2 * 365)
"""A claim can be paid until the next year's books close, so slow people are reminded and not timed out."""
REMINDERS = [timedelta(days=days) for days in (14, 60, 180)]
ASK_THE_BANK_AFTER = timedelta(days=10)


def title(task: Expense) -> str:
    return f"{task.employee}, €{task.amount_eur:,}: {task.description}"


def labels(task: Expense, reading: Reading | None = None) -> dict[str, str]:
    filed = {"claim": task.id, "employee": task.employee, "route": " > ".join(task.approvers)}
    return filed | ({"category": reading.category} if reading else {})


def build(bank: Bank, automatic_under: Decimal = Decimal(0)) -> Domain:
    """A claim above 0 and under `automatic_under` needs no approver, unless its reading raises a concern."""
    expenses = Domain("expenses", task=Expense, goal="payment", readers="auditor", title=title, labels=labels)
    expenses.signal("release", Release, role="finance_system", expires=BOOKS_STAY_OPEN)

    @expenses.generate("reading", timeout=timedelta(minutes=2))
    def read(task: Expense, model: BaseChatModel | None = None) -> Reading:
        return by_rules(task) if model is None else by_model(task, model)

    def along_the_route(task: Expense, reading: Reading) -> Approval:
        if 0 < task.amount_eur < automatic_under and not reading.concern:
            return Approval.automatic(f"It is under €{automatic_under}, and raises no concern.")
        parts = [Approval(role=role) for role in task.approvers]
        return Approval.all(*parts, ordered=True, expires=BOOKS_STAY_OPEN, remind=REMINDERS)

    def ask_the_bank(key: str) -> str | Pending:
        order = bank.find(key)
        if order is None:
            raise NotPerformed("The bank has no order with this key.")
        if order.state == "returned":
            raise NotPerformed(f"The bank returned {order.reference}.", retry=False)
        return order.reference if order.state == "paid" else Pending(order.reference, ASK_THE_BANK_AFTER)

    @expenses.effect(
        "payment",
        approval=along_the_route,
        preview=lambda reading: reading,
        cost=lambda task: task.amount_eur,
        waits_for="release",
        confirmed_by="bank",
        reconcile=ask_the_bank,
    )
    def pay(task: Expense, key: str) -> str | Pending:
        """Pay the expense claim."""
        return Pending(bank.submit(task, key), ASK_THE_BANK_AFTER)

    return expenses
