"""Expense claims, from filing to payment. The Domains to run or serve are `expenses` and `batches`."""

import os
from pathlib import Path

from examples.expenses.bank import SampleBank
from examples.expenses.batch import build_batches
from examples.expenses.domain import build

bank = SampleBank(Path(os.environ.get("EXPENSES_BANK") or ".firmloop/expenses-bank.db").expanduser())
expenses = build(bank)
batches = build_batches(expenses)
