"""Expense claims, from filing to payment. `examples.expenses:expenses` is the Domain to run or serve."""

import os
from pathlib import Path

from examples.expenses.bank import SampleBank
from examples.expenses.domain import build

bank = SampleBank(Path(os.environ.get("EXPENSES_BANK") or ".firmloop/expenses-bank.db").expanduser())
expenses = build(bank)
