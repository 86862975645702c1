"""Tools as people write them: postponed annotations, local models, lambdas and mocks."""

from __future__ import annotations

from unittest.mock import Mock

from pydantic import BaseModel

from firmloop import Approval, Domain
from tests.engine.helpers import opened, recorded, sqlite_only
from tests.support.refunds import ANN

pytestmark = sqlite_only


def test_postponed_annotations_may_name_models_of_any_enclosing_function(world):
    class Quote(BaseModel):
        cents: int

    def declare():
        class Receipt(BaseModel):
            total: int

        def is_small(quote: Quote) -> bool:
            return quote.cents < 10

        domain = Domain("quotes", goal="receipt")

        @domain.generate("quote")
        def draft() -> Quote:
            return {"cents": "5"}

        @domain.effect("receipt", approval=Approval(), when=is_small)
        def pay(quote: Quote | None) -> Receipt:
            return {"total": quote.cents}

        return domain

    rt, case = opened(world, declare())
    assert rt.approve(case.pending.id, by=ANN).results["receipt"].value.total == 5


def test_lambdas_are_named_after_what_they_do(world):
    domain = Domain("sums", goal="total")
    domain.lookup("price")(lambda: 2)
    domain.lookup("total")(lambda price: price * 3)
    rt, case = opened(world, domain)
    assert [event.data["tool"] for event in recorded(rt, case, "looked_up")] == ["lookup_price", "lookup_total"]


def test_a_mock_can_stand_for_an_effect(world):
    domain, pay = Domain("mocked", goal="receipt"), Mock(return_value="paid")
    domain.effect("receipt", approval=Approval(), arguments=lambda: {"cents": 5})(pay)
    rt, case = opened(world, domain)
    assert rt.approve(case.pending.id, by=ANN).results["receipt"].value == "paid"
    pay.assert_called_once_with(cents=5)
