"""One claim's way from filing to the bank's confirmation."""

from decimal import Decimal

import pytest

from examples.expenses.bank import Order
from examples.expenses.domain import build
from examples.expenses.reading import by_rules
from examples.expenses.records import SAMPLES, Expense
from firmloop import Actor, InvalidAnswer, NotAuthorized, Runtime
from firmloop.testing import ScriptedModel
from tests.expenses.conftest import ADA, ANN, BANK, BEN, SUE, approve, expense, release


def sent(rt):
    return release(rt, approve(rt, rt.start(expense(), ANN), ADA, SUE))


def test_a_claim_is_approved_in_order_then_released_then_confirmed(rt, bank, clock):
    case = rt.start(expense(route=["administration", "budget_owner"]), ANN)
    with pytest.raises(NotAuthorized):
        approve(rt, case, SUE)
    case = approve(rt, case, ADA, BEN, SUE)
    clock.advance(days=400)
    rt.tick()
    assert ([each.name for each in rt.get(case.id).waiting_for], bank.orders()) == (["release"], [])
    assert (release(rt, case).status, bank.orders()) == ("waiting", [("E-1", "31.40")])
    assert rt.confirm("order-1", performed=True, by=BANK).status == "completed"
    assert rt.verify().ok and rt.replay().ok


def test_a_claim_is_found_by_its_words_and_labels_however_long_they_are(rt):
    case = rt.start(expense(description="Hotel in Delft " * 260, route=["x" * 100] * 10), ANN)
    assert case.title.startswith("ann, €31.40: Hotel in Delft")
    assert [each.id for each in rt.cases(search="delft", labels={"category": "lodging"})] == [case.id]


def test_a_release_stands_in_for_no_approval(rt, bank):
    case = approve(rt, release(rt, rt.start(expense(), ANN)), ADA)
    assert bank.orders() == []
    approve(rt, case, SUE)
    assert bank.orders() == [("E-1", "31.40")]


def test_a_rejected_or_withdrawn_claim_is_not_paid_when_it_is_released(rt, bank):
    rejected = rt.reject(approve(rt, rt.start(expense(), ANN), ADA).pending.id, by=SUE)
    withdrawn = rt.cancel(approve(rt, rt.start(expense(id="E-2"), ANN), ADA, SUE).id, by=ANN)
    assert [release(rt, case).status for case in (rejected, withdrawn)] == ["rejected", "cancelled"]
    assert bank.orders() == []


def test_nobody_approves_their_own_claim_or_skips_the_supervisor(rt):
    case = rt.start(expense(route=[]), SUE)
    with pytest.raises(NotAuthorized):
        approve(rt, case, SUE)
    assert approve(rt, case, Actor("sam", {"supervisor"})).pending is None


@pytest.mark.parametrize(("state", "status"), [("accepted", "waiting"), ("paid", "completed"), ("returned", "failed")])
def test_a_silent_bank_is_asked_and_never_sent_a_second_order(rt, bank, clock, state, status):
    case = sent(rt)
    bank.find, bank.submit = lambda key: Order("order-1", state), lambda *_: pytest.fail("It was sent again.")
    for _ in range(30):
        clock.advance(days=10)
        rt.tick()
    assert (rt.get(case.id).status, rt.get(case.id).pending) == (status, None)


def test_a_claim_that_is_filed_twice_reaches_the_bank_once(rt, bank):
    assert [sent(rt).status for _ in range(2)] == ["waiting", "failed"]
    assert len(bank.orders()) == 1


@pytest.mark.parametrize(
    ("eur", "description", "is_asked"),
    [("24.99", "Bus", False), ("25", "Bus", True), ("0", "Bus", True), ("9", "Wine", True)],
)
def test_only_a_small_claim_with_no_concern_can_skip_its_approvers(tmp_path, bank, eur, description, is_asked):
    with Runtime(build(bank, automatic_under=Decimal(25)), store=tmp_path / "store.db") as rt:
        case = rt.start(expense(eur, description), ANN)
    assert (case.pending is not None, bank.orders()) == (is_asked, [])


def test_the_approver_sees_the_models_concern(tmp_path, bank):
    model = ScriptedModel({"category": "meals", "concern": "It was a Sunday."})
    with Runtime(build(bank), store=tmp_path / "store.db", model=model) as rt:
        assert "It was a Sunday." in str(rt.start(expense(), ANN).pending.preview)


@pytest.mark.parametrize("wrong", [{"eur": "-1"}, {"eur": "1.234"}, {"route": [" "]}, {"rout": ["budget_owner"]}])
def test_a_malformed_claim_is_refused(rt, wrong):
    with pytest.raises(InvalidAnswer):
        rt.start(expense(**wrong), ANN)


def test_the_samples_are_read_with_no_model():
    readings = [by_rules(Expense.model_validate_json(line)) for line in SAMPLES.read_text("utf-8").splitlines()]
    assert [each.category for each in readings] == ["travel", "lodging", "travel", "meals", "other", "travel"]
    assert [bool(each.concern) for each in readings] == [False, False, False, True, True, False]
