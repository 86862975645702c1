from decimal import Decimal

import pytest

from examples.claims.domain import build
from examples.claims.office import SampleOffice
from examples.claims.records import Claim
from firmloop import Actor, Runtime
from firmloop.testing import Clock

ANN = Actor("ann")
BO, CY = Actor("bo", {"finance"}), Actor("cy", {"finance"})
OLGA = Actor("olga", {"operator"})
SUE = Actor("sue", {"supervisor"})


def claim(usd=4200, description="Hail dented the roof vents", peril="Hail", id="C-1"):
    return Claim(id=id, description=description, peril=peril, loss_usd=Decimal(str(usd)))


def handler(case):
    return Actor(case.results["assignment"].value.handler)


def assess(rt, case, usd):
    return rt.answer(case.pending.id, {"payable_usd": usd}, by=handler(case))


@pytest.fixture
def office(tmp_path):
    return SampleOffice(tmp_path / "office.db")


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def open_runtime(store, office, clock):
    opened = []

    def open_runtime(model=None, **terms):
        opened.append(Runtime(build(office, **terms), store=store, model=model, clock=clock))
        return opened[-1]

    yield open_runtime
    for runtime in opened:
        runtime.close()


@pytest.fixture
def rt(open_runtime):
    return open_runtime()
