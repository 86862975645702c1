"""What the test servers serve: refunds, with a bank that writes its own log to a file."""

import os
from datetime import timedelta
from pathlib import Path

from pydantic import BaseModel

from firmloop import Approval, Domain


class Ticket(BaseModel):
    note: str
    cents: int = 10
    expires_seconds: float = 3600


refunds = Domain("refunds", task=Ticket, goal="receipt", starters="anyone", readers="auditor")


@refunds.generate("cents")
def draft(task: Ticket) -> int:
    return task.cents


def who_approves(task: Ticket) -> Approval:
    return Approval(role="finance", expires=timedelta(seconds=task.expires_seconds))


@refunds.effect("receipt", approval=who_approves)
def pay(cents: int, case_id: str) -> str:
    with Path(os.environ["BANK_LOG"]).open("a") as log:
        log.write(f"{case_id} {cents}\n")
    return "paid"
