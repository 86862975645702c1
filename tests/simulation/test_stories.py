"""Interleavings that chance seldom finds, judged by the same checker."""

import pytest

from tests.simulation import ways_in
from tests.simulation.instalments import SHAPE, Invoices
from tests.simulation.stories import story
from tests.simulation.terms import DAY, LEASE, MINUTE, NEWER, OLDER, Release, Terms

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


def test_a_refusal_is_shown_although_another_run_finished_the_thread_meanwhile():
    with story() as simulation:
        simulation.step(nodes=3)
        simulation.cancel(by="mallory", via="resume", mishap=("freeze", "after committing refused"))
        simulation.answer(via="resume")
        simulation.thaw()


def test_a_refusal_is_shown_although_a_jump_left_half_a_step_on_the_thread():
    with story() as simulation:
        simulation.step(nodes=3)
        simulation.meddle(trick="send", node="policy")
        simulation.cancel(by="mallory", via="before")


def test_an_edit_is_not_shown_as_refused_to_an_editor_who_may_not_read_the_case():
    with story() as simulation:
        simulation.edit(by="sam", via="resume")


@pytest.mark.parametrize("tool", ["fetch_order", "chooser", "draft"])
def test_a_case_goes_on_past_a_call_that_never_returns(tool):
    with story(two_drafters=True, question="required") as simulation:
        if tool == "fetch_order":
            simulation.answer()
        simulation.answer(mishap=("hang", f"inside {tool}"))
        for _ in range(4):
            simulation.tick(after=LEASE)
        simulation.agree()
        assert simulation.fleet.hung
        assert len(simulation.world.landed) == 1


def test_a_hung_payment_is_not_taken_for_dead_because_a_failover_held_its_heartbeat_up():
    with story(pay=Terms(reconciles=True)) as simulation:
        simulation.stumble(mishap=("hang", "inside pay"), leases=2)
        simulation.world.pass_time(LEASE + MINUTE)
        simulation.call(None, "tick", None, ways_in.tick)  # It reaches the new primary before the heartbeat does.
        simulation.tick(after=LEASE)
        simulation.end_hang()
    assert len(simulation.world.landed) == 1


@pytest.mark.parametrize("side", ["before", "after"])
def test_an_effects_answer_outlasts_a_failover(side):
    with story() as simulation:
        simulation.answer(mishap=("outage", f"{side} committing effect_succeeded"))
        assert simulation.people.get("case0").results["receipt"].value == simulation.world.landed[0].receipt


def test_after_a_rollback_the_older_code_pays_on_its_own_terms():
    with story(release=Release(bumps_version=True, needs_quorum=True)) as simulation:
        simulation.deploy()
        assert simulation.people.get("case0").pending.quorum == 2
        simulation.rollback(worker=simulation.fleet.codes.index(OLDER))
        simulation.tick()
        simulation.answer(worker=simulation.fleet.codes.index(NEWER))
        assert len(simulation.world.landed) == 1


def test_an_adapter_pays_each_instalment_once_although_its_worker_dies_paying():
    with story(Invoices, pay=SHAPE.pay) as simulation:
        simulation.stumble(mishap=("crash", "leaving pay"))
        simulation.tick(after=30 * DAY)
        simulation.stumble(mishap=("crash", "leaving pay"))
    assert [each.sent.arguments["cents"] for each in simulation.world.landed] == [501, 500]
