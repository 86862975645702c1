"""Interleavings that chance seldom finds, judged by the same checker."""

from tests.simulation.simulation import story
from tests.simulation.terms import DAY, LEASE, Terms

ABOUT_TO_PAY = ("freeze", "inside pay")


def give_up_on_a_frozen_payment(simulation):
    simulation.answer(mishap=ABOUT_TO_PAY)
    simulation.tick(after=LEASE)


def test_a_worker_that_froze_before_its_call_does_not_make_it_after_its_lease():
    with story() as simulation:
        simulation.answer(mishap=("freeze", "before calling pay"))
        simulation.tick(after=LEASE)
        simulation.answer()
        simulation.thaw()
    assert len(simulation.world.landed) == 1


def test_a_late_success_is_not_forgotten_because_another_claim_was_open():
    with story() as simulation:
        give_up_on_a_frozen_payment(simulation)
        simulation.shop(account="B")
        simulation.answer()
        simulation.answer(mishap=ABOUT_TO_PAY)
        simulation.thaw()
        simulation.upset(("bank", ["declines"]))
        simulation.thaw()
    assert len(simulation.world.landed) == 1


def test_a_payment_that_lands_after_its_case_was_wound_up_is_compensated():
    with story(undo=Terms()) as simulation:
        give_up_on_a_frozen_payment(simulation)
        simulation.cancel()
        simulation.answer()
        simulation.thaw()
    assert [each.sent.tool for each in simulation.world.landed] == ["pay", "undo"]


def test_a_correction_is_judged_against_the_shop_as_it_is_now():
    with story() as simulation:
        simulation.shop(paid=50)
        simulation.revise()
    assert len(simulation.world.landed) == 1


def test_a_conversation_asks_an_expired_question_again():
    with story(question="required", converses=True) as simulation:
        simulation.tick(after=3 * DAY)
    assert len(simulation.world.landed) == 1
