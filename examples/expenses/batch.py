"""A batch of claims: each is a case of its own, and the batch ends in a summary."""

from decimal import Decimal

from examples.expenses.records import Batch, Expense, Summary
from firmloop import Child, Domain


def title(task: Batch) -> str:
    return f"Batch of {len(task.claims):,} for €{sum(claim.amount_eur for claim in task.claims):,}"


def build_batches(expenses: Domain) -> Domain:
    batches = Domain("expense_batches", task=Batch, goal="summary", readers="auditor", title=title)

    @batches.children("claims", of=expenses, concurrency=20)
    def split(task: Batch) -> dict[str, Expense]:
        return {claim.id: claim for claim in task.claims}

    @batches.generate("summary")
    def summarise(task: Batch, claims: dict[str, Child]) -> Summary:
        # Not by status: a claim that was withdrawn too late is cancelled, and yet paid.
        paid = [claim for claim in task.claims if "payment" in claims[claim.id].results]
        unpaid = {id_: str(child.status) for id_, child in claims.items() if "payment" not in child.results}
        return Summary(paid=len(paid), paid_eur=sum((claim.amount_eur for claim in paid), Decimal(0)), unpaid=unpaid)

    return batches
