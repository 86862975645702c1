import pytest

from examples.expenses.bank import SampleBank
from examples.expenses.domain import build
from firmloop import Actor, Runtime
from firmloop.testing import Clock

ANN = Actor("ann")
ADA, BEN, SUE = Actor("ada", {"administration"}), Actor("ben", {"budget_owner"}), Actor("sue", {"supervisor"})
FINANCE, BANK = Actor("erp", {"finance_system"}), Actor("bank", {"bank"})


def expense(eur="31.40", description="Train to Utrecht", id="E-1", **fields):
    return {"id": id, "employee": "ann", "description": description, "amount_eur": eur, **fields}


def approve(rt, case, *people):
    for person in people:
        case = rt.approve(case.pending.id, by=person)
    return case


def release(rt, case):
    return rt.signal(case.id, "release", {}, by=FINANCE)


@pytest.fixture
def bank(tmp_path):
    return SampleBank(tmp_path / "bank.db")


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def rt(store, bank, clock):
    with Runtime(build(bank), store=store, clock=clock) as runtime:
        yield runtime
