"""An effect that happened without a usable value can still be built on, and undone."""

import pytest

from firmloop import Approval, Conflict, Domain, InvalidAnswer, NotAuthorized
from tests.engine.helpers import AUTOMATIC, after, in_turn, opened, sqlite_only
from tests.engine.test_outcomes import LOST
from tests.support.refunds import ANN, BO, OPS

pytestmark = sqlite_only


def reverse(receipt: str) -> str:
    return f"undid {receipt}"


def payouts(answer, undo=reverse, goal="receipt"):
    domain, bank = Domain("payouts", goal=goal), in_turn(answer)

    @domain.effect("receipt", approval=AUTOMATIC)
    def pay() -> str:
        return bank()

    domain.effect("reversal", compensates="receipt", approval=Approval(role="finance"))(undo)
    return domain


def paid(world, domain):
    rt, case = opened(world, domain)
    return rt, rt.resolve(case.pending.id, performed=True, by=OPS, reason="Seen") if case.pending else case


@pytest.mark.parametrize("answer", [LOST, object(), 7], ids=["resolved", "not storable", "of another type"])
def test_an_operator_is_asked_for_the_value_that_a_compensation_needs(world, answer):
    rt, case = paid(world, payouts(answer))
    request = rt.cancel(case.id, by=ANN).pending
    assert (request.target, request.schema) == ("receipt", {"type": "string"})
    assert after(world, rt, case, days=400).pending == request
    with pytest.raises(NotAuthorized):
        rt.answer(request.id, "r-9", by=ANN)
    with pytest.raises(InvalidAnswer):
        rt.answer(request.id, 9, by=OPS)
    case = rt.approve(rt.answer(request.id, "r-9", by=OPS).pending.id, by=BO)
    assert (case.status, case.results["reversal"].value) == ("cancelled", "undid r-9")
    assert rt.verify().ok and rt.replay().ok


def test_so_too_when_a_lookup_of_the_compensation_needs_it(world):
    domain = payouts(LOST, undo=lambda payment: payment)
    domain.lookup("payment")(reverse)
    rt, case = paid(world, domain)
    assert rt.answer(rt.cancel(case.id, by=ANN).pending.id, "r-9", by=OPS).pending.arguments == {"payment": "undid r-9"}


def test_a_compensation_that_can_do_without_the_value_is_offered_at_once(world):
    def undo(receipt: str | None) -> None: ...

    rt, case = paid(world, payouts(LOST, undo))
    assert rt.cancel(case.id, by=ANN).pending.kind == "approval"


def test_an_operator_supplies_a_value_that_a_later_tool_lacks_but_cannot_replace_one(world):
    domain = payouts(LOST, goal="mailed")
    domain.effect("mailed", name="mail", approval=Approval())(reverse)
    rt, case = paid(world, domain)
    assert case.status == "blocked"
    with pytest.raises(NotAuthorized):
        rt.edit(case.id, "receipt", "r-9", by=ANN)
    assert rt.edit(case.id, "receipt", "r-9", by=OPS).pending.arguments == {"receipt": "r-9"}
    with pytest.raises(Conflict):
        rt.edit(case.id, "receipt", "r-10", by=OPS)
