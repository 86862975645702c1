"""`explore` and `crash_everywhere` on a process with every kind of wait."""

from datetime import date, timedelta

import pytest

from firmloop import Actor, Approval, Domain, NotPerformed, Pending, Problem
from firmloop.testing import Clock, crash_everywhere, explore
from tests.support.payables import BANK, DOCK, Batch, Invoice, Payables, payment_run
from tests.support.refunds import ANN, BO

LEA = Actor("lea", {"legal"})
TERMS = {
    "approval": Approval.all(Approval(role="legal"), Approval(role="finance"), ordered=True),
    "waits_for": "goods",
    "not_before": date(2030, 1, 20),
    "exclusive": lambda invoice: invoice.order,
}


@pytest.mark.parametrize("reconciles", [True, False])
def test_a_crash_anywhere_in_a_payment_run_pays_each_invoice_once(reconciles):
    def scenario(runtime):
        shop, clock = Payables(), Clock()
        shop.on_pay = lambda key: Pending(f"ref-{shop.paid[-1]}")

        def find(invoice):
            if invoice.cents not in shop.paid:
                raise NotPerformed
            return Pending(f"ref-{invoice.cents}")

        orders = shop.domain(**TERMS, reconcile=find if reconciles else None)
        rt = runtime(payment_run(orders, concurrency=1), clock=clock)
        case = rt.start(Batch(cents=[1, 2] if reconciles else [1]), ANN, case_id="run")
        rt.tick()
        for approver in (LEA, BO):
            for request in rt.inbox(approver):
                rt.approve(request.id, approver)
                rt.signal(request.case_id, "goods", {}, DOCK, key="delivery")
        clock.advance(timedelta(days=20))
        while rt.tick() and rt.get(case.id).status != "completed":
            rt.confirm(f"ref-{shop.paid[-1]}", performed=True, value="receipt", by=BANK)
        return sorted(shop.paid), rt.get(case.id).results["summary"].value, rt.verify().ok

    report = crash_everywhere(scenario)
    report.check(strict=reconciles)
    assert report.runs > 40


def test_explore_sends_signals_and_finds_one_that_strands_the_case():
    orders = Payables().domain(**TERMS)
    orders.validate("invoice")(lambda invoice, goods: [Problem("short")] if goods.cents < invoice.cents else [])
    samples = {"task": [Invoice()], "invoice": [Invoice()], "goods": [{"cents": 100}]}
    assert explore(orders, samples)
    report = explore(orders, {**samples, "goods": [{"cents": 100}, {"cents": 1}]})
    (error,) = [each for each in report.findings if each.severity == "error"]
    assert "short" in error.message and "the signal goods" in error.path[-1]


def test_explore_confirms_an_effect_that_it_was_told_to_run():
    shop = Payables()
    shop.on_pay = lambda key: Pending("ref")
    report = explore(shop.domain(), run=["pay"], paths=3)
    assert report and shop.paid and "never_completes" not in {each.kind for each in report.findings}


def test_explore_tries_each_way_in_which_children_can_end():
    runs = Domain("runs", goal="letter")
    runs.children("invoices", of=Payables().domain())(lambda: 1 / 0)
    runs.generate("letter", when=lambda invoices: all(each.results["receipt"] for each in invoices.values()))(
        lambda: ""
    )
    report = explore(runs)
    (error,) = [each for each in report.findings if each.severity == "error"]
    assert "KeyError" in error.message and "0 completed" not in report.summary
    assert any("Explore orders too" in limit for limit in report.limits)
