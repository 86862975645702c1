"""A batch of claims as a parent case."""

from decimal import Decimal

import pytest

from examples.expenses.batch import build_batches
from examples.expenses.domain import build
from firmloop import InvalidAnswer, Runtime
from tests.expenses.conftest import ADA, ANN, BANK, SUE, approve, expense, release


@pytest.fixture
def rt(store, bank):
    with Runtime(build_batches(build(bank)), store=store) as runtime:
        yield runtime


def start(rt, *ids):
    return rt.start({"claims": [expense(id=each) for each in ids]}, ANN, domain="expense_batches")


def test_the_summary_counts_what_the_bank_paid(rt):
    batch = start(rt, "a", "b", "c", "d")
    rt.tick()
    paid, withdrawn_late, returned, rejected = (rt.get(id_) for id_ in sorted(each.case_id for each in rt.inbox(ADA)))
    for case in (paid, withdrawn_late, returned):
        release(rt, approve(rt, case, ADA, SUE))
    rt.reject(rejected.pending.id, ADA)
    rt.cancel(withdrawn_late.id, ANN)
    for number, performed in ((1, True), (3, False), (2, True)):
        rt.tick()
        assert rt.get(batch.id).status == "waiting"
        rt.confirm(f"order-{number}", performed=performed, by=BANK)
    rt.tick()
    assert rt.get(batch.id).children["claims"].ended == 3  # An operator may still retry the one that failed.
    rt.cancel(returned.id, ANN)
    rt.tick()
    summary = rt.get(batch.id).results["summary"].value
    assert (summary.paid, summary.paid_eur) == (2, Decimal("62.80"))
    assert summary.unpaid == {"c": "cancelled", "d": "rejected"}


def test_a_claim_that_is_listed_twice_is_not_dropped_in_silence(rt):
    with pytest.raises(InvalidAnswer, match="'a' is on more than one claim"):
        start(rt, "a", "b", "a")
