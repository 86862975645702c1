"""An answer is tied to the version of the Result that its question's `target` names."""

import pytest

from firmloop import Approval, Domain, Interaction, StaleRequest
from firmloop.cli.screens import request_lines
from tests.engine.helpers import sqlite_only
from tests.support.refunds import ANN, BO, OPS, kinds

pytestmark = sqlite_only


def confirming(world, target, *, takes_it=False, effect_takes_price=True):
    """A domain that asks for a confirmation before it pays."""
    domain = Domain("confirming", goal="receipt")

    @domain.lookup("price")
    def read_price() -> int:
        return world.paid_cents

    domain.generate("note", name="draft")(lambda: "first")

    def confirm():
        return Interaction("CONFIRM", "Is this right?", target=target)

    taking = {"price": lambda price: confirm(), "note": lambda note: confirm()}
    domain.ask("confirmed", name="confirm")(taking[target] if takes_it else confirm)

    def pay(confirmed: bool, note: str, price: int = 0) -> str:
        world.payments.append(price)
        return "paid"

    effect = pay if effect_takes_price else lambda confirmed, note: pay(confirmed, note)
    domain.effect("receipt", name="pay", approval=Approval(role="finance"))(effect)
    return world.runtime(domain)


def about(case):
    return case.pending.target, case.pending.target_version, case.pending.target_value


@pytest.mark.parametrize("takes_it", [False, True])
@pytest.mark.parametrize(("target", "value"), [("note", "first"), ("price", 500)])
def test_the_request_shows_the_version_and_the_answer_records_it(world, target, value, takes_it):
    rt = confirming(world, target, takes_it=takes_it, effect_takes_price=False)
    case = rt.start({}, ANN)
    assert about(case) == (target, 1, value)
    case = rt.approve(rt.answer(case.pending.id, True, ANN).pending.id, BO)
    (answered,) = [event for event in rt.events(case.id) if event.kind == "answered"]
    assert (case.status, answered.data["target"]) == ("completed", {"result": target, "version": 1})
    assert rt.verify().ok and rt.replay().ok


def test_the_command_line_shows_the_version(world):
    request = confirming(world, "price").start({}, ANN).pending
    shown = "\n".join(line.plain for line in request_lines(request, world.clock()))
    assert "About price, version 1" in shown and "500" in shown


def test_a_new_version_withdraws_the_open_question(world):
    rt = confirming(world, "note")
    first = rt.start({}, ANN)
    assert about(rt.edit(first.id, "note", "second", by=OPS)) == ("note", 2, "second")
    with pytest.raises(StaleRequest):
        rt.answer(first.pending.id, True, ANN)


@pytest.mark.parametrize("takes_it", [False, True])
def test_a_new_version_makes_an_unused_answer_stale(world, takes_it):
    rt = confirming(world, "note", takes_it=takes_it)
    case = rt.answer(rt.start({}, ANN).pending.id, True, ANN)
    case = rt.edit(case.id, "note", "second", by=OPS)
    assert about(case) == ("note", 2, "second")
    assert rt.approve(rt.answer(case.pending.id, True, ANN).pending.id, BO).status == "completed"
    assert rt.verify().ok and rt.replay().ok


@pytest.mark.parametrize("effect_takes_price", [False, True])
@pytest.mark.parametrize("takes_it", [False, True])
def test_the_gate_reads_a_lookup_again_and_the_question_is_asked_anew(world, takes_it, effect_takes_price):
    rt = confirming(world, "price", takes_it=takes_it, effect_takes_price=effect_takes_price)
    case = rt.answer(rt.start({}, ANN).pending.id, True, ANN)
    world.paid_cents = 900
    case = rt.approve(case.pending.id, BO)
    assert (about(case), world.payments, "policy_blocked" in kinds(rt, case)) == (("price", 2, 900), [], True)
    case = rt.approve(rt.answer(case.pending.id, True, ANN).pending.id, BO)
    assert (case.status, len(world.payments)) == ("completed", 1)
    assert rt.verify().ok and rt.replay().ok


def test_a_question_that_is_asked_again_and_expires_blocks_the_case(world):
    rt = confirming(world, "note")
    case = rt.answer(rt.start({}, ANN).pending.id, True, ANN)
    rt.edit(case.id, "note", "second", by=OPS)
    world.clock.advance(days=8)
    rt.tick()
    assert (rt.get(case.id).status, world.payments) == ("blocked", [])
    assert about(rt.retry(case.id, OPS)) == ("note", 2, "second")


def test_a_question_that_came_before_its_target_is_asked_again_about_it(world):
    domain = Domain("early", goal="receipt")
    domain.ask("confirmed", name="confirm")(lambda: Interaction("CONFIRM", "Right?", target="note"))
    domain.generate("note", name="draft")(lambda: "first")
    domain.effect("receipt", name="pay", approval=Approval(role="finance"))(lambda confirmed, note: "paid")
    rt = world.runtime(domain)
    case = rt.start({}, ANN)
    assert about(case) == ("note", None, None)
    assert about(rt.answer(case.pending.id, True, ANN)) == ("note", 1, "first")


@pytest.mark.parametrize("target", ["the lamp", {"before": "a", "after": "b"}, None, "confirmed", "receipt"], ids=str)
def test_any_other_target_ties_the_answer_to_nothing(world, target):
    rt = confirming(world, target)
    case = rt.start({}, ANN)
    assert about(case) == (target or "confirmed", None, None)
    rt.answer(case.pending.id, True, ANN)
    case = rt.edit(case.id, "note", "second", by=OPS)
    assert rt.approve(case.pending.id, BO).status == "completed"
