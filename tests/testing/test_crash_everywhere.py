"""`crash_everywhere` passes a sound domain, and finds each way in which one can go wrong after a crash."""

from itertools import count

import pytest

from firmloop import Approval, Domain, DomainError, NotAuthorized, NotPerformed
from firmloop.testing import ScriptedModel, crash_everywhere
from tests.support.refunds import ANN, BO, Refund


class Bank:
    def __init__(self, honours_keys=True):
        self.honours_keys, self.refunds, self.receipts = honours_keys, [], {}

    def refund(self, cents, key):
        if not (self.honours_keys and key in self.receipts):
            self.refunds.append(cents)
            self.receipts[key] = f"receipt-{len(self.refunds)}"
        return self.receipts[key]

    def find(self, key):
        if key not in self.receipts:
            raise NotPerformed
        return self.receipts[key]


def refunds(bank, on_draft=lambda: None, **effect):
    domain = Domain("refunds", goal="receipt")

    @domain.generate("refund")
    def draft(model) -> Refund:
        return on_draft() or model.with_structured_output(Refund).invoke("How much?")

    @domain.effect("receipt", approval=Approval(role="finance"), **effect)
    def pay(refund: Refund, key: str) -> str:
        return bank.refund(refund.cents, key)

    return domain


def approve(runtime, domain):
    rt = runtime(domain, model=ScriptedModel(Refund(cents=10)))
    assert rt.approve(rt.start({}, by=ANN).pending.id, by=BO).status == "completed"


def kinds(report):
    return {finding.kind for finding in report.findings}


def test_a_receiver_that_honours_keys_passes_on_postgres(postgres):
    def scenario(runtime):
        approve(runtime, refunds(bank := Bank(), idempotent=True))
        return bank.refunds

    report = crash_everywhere(scenario, store=postgres.database)
    assert (report.findings, report.limits) == ([], []) and report.runs >= 10


def test_an_async_scenario_with_a_refusal_and_a_true_reconcile_passes():
    async def scenario(runtime):
        bank = Bank(honours_keys=False)
        rt = runtime(refunds(bank, reconcile=bank.find), model=ScriptedModel(Refund(cents=10)))
        request = (await rt.astart({}, by=ANN)).pending
        with pytest.raises(NotAuthorized):
            await rt.aapprove(request.id, by=ANN)
        await rt.aapprove(request.id, by=BO)
        return bank.refunds

    crash_everywhere(scenario).check(strict=True)


def deny(key):
    raise NotPerformed


@pytest.mark.parametrize("effect", [{"idempotent": True}, {"reconcile": deny}], ids=["ignored key", "false reconcile"])
def test_a_repeated_effect_is_found_even_with_no_log(effect):
    report = crash_everywhere(lambda runtime: approve(runtime, refunds(Bank(honours_keys=False), **effect)))
    assert not report and kinds(report) == {"repeated_effect"} and "no log" in report.limits[0]
    with pytest.raises(AssertionError, match=r"(?s)pay was performed 2 times, not 1.*after calling pay"):
        report.check()


def test_an_effect_that_cannot_be_settled_is_a_warning():
    def scenario(runtime):
        approve(runtime, refunds(bank := Bank(honours_keys=False)))
        return bank.refunds

    report = crash_everywhere(scenario)
    assert report and kinds(report) == {"needs_person"}
    with pytest.raises(AssertionError, match="A person must find out whether pay"):
        report.check(strict=True)


def test_a_generator_with_a_side_effect_or_a_memory_is_found():
    def scenario(runtime):
        emails = []

        def on_draft():
            emails.append("We are looking into it")
            if len(emails) > 1:
                raise NotPerformed("already sent", retry=False)

        rt = runtime(refunds(Bank(), on_draft), model=ScriptedModel(Refund(cents=10)))
        rt.start({}, by=ANN)
        return emails

    assert kinds(crash_everywhere(scenario)) == {"changed_log", "changed_path"}


def test_an_assertion_that_fails_only_after_a_crash_is_a_finding():
    def scenario(runtime):
        model = ScriptedModel(Refund(cents=10))
        runtime(refunds(Bank()), model=model).start({}, by=ANN)
        assert model.calls == 1

    assert kinds(crash_everywhere(scenario)) == {"scenario_failed"}


def test_an_effect_in_the_ledgers_transaction_is_undone_by_a_crash():
    def scenario(runtime):
        domain = Domain("books", goal="entry")

        @domain.effect("entry", approval=Approval.automatic("a test"))
        def book(transaction) -> int:
            transaction.execute("CREATE TABLE IF NOT EXISTS books (cents INTEGER)")
            return transaction.execute("INSERT INTO books VALUES (10)").rowcount

        rt = runtime(domain)
        rt.start({}, by=ANN)
        return rt.ledger.database.query("SELECT * FROM books")

    crash_everywhere(scenario).check(strict=True)


def test_a_scenario_that_proves_nothing_is_refused():
    shared, numbers = Bank(), count()
    with pytest.raises(DomainError, match="ran no case"):
        crash_everywhere(lambda runtime: next(numbers))
    with pytest.raises(DomainError, match="differently from run to run"):
        crash_everywhere(lambda runtime: approve(runtime, refunds(shared)) or shared.refunds)
    with pytest.raises(DomainError, match="supplies the store"):
        crash_everywhere(lambda runtime: runtime(refunds(shared), store="sqlite:///real.db"))
