"""Statistics of a conversation, in which drafts fail and a hand-over overtakes another effect."""

from datetime import timedelta

import pytest

from firmloop import NotPerformed, Pending, Problem
from tests.engine.helpers import after, in_turn, opened, sqlite_only
from tests.engine.shop import Shop
from tests.support.refunds import ANN, OPS


def proposals(rt):
    return [
        (each.effect, each.outcome, each.performed, each.unknown)
        for each in sorted(rt.proposals("shop"), key=lambda each: each.seq)
    ]


def test_a_draft_that_cannot_be_repaired_is_failed_and_a_refused_effect_was_still_approved(world):
    shop = Shop()
    shop.domain.validate("order", name="exists")(lambda order: [Problem("No such order.")] if order == "Z" else [])
    shop.on_cancel = in_turn(NotPerformed("Picked.", retry=False))
    rt, case = opened(world, shop.domain)
    rt.send(case.id, "Cancel Z", by=ANN)
    rt.approve(rt.send(case.id, "Cancel A", by=ANN).pending.id, by=ANN)
    assert proposals(rt) == [(None, "failed", False, False), ("cancel", "approved", False, False)]
    assert rt.stats("shop").by_validator["exists"].outcomes == {"failed": 1}


def test_a_proposal_whose_lookup_fails_at_the_gate_is_blocked_and_the_next_is_another(world):
    shop, reads = Shop(preview=lambda record: record), in_turn(None, NotPerformed("Down.", retry=False))
    shop.domain.lookup("record")(lambda order: reads() or order)
    rt, case = opened(world, shop.domain)
    for _ in range(2):
        rt.approve(rt.send(case.id, "Cancel A", by=ANN).pending.id, by=ANN)
    assert proposals(rt) == [("cancel", "blocked", False, False), ("cancel", "approved", True, False)]


def test_a_doubt_that_comes_after_a_hand_over_belongs_to_the_effect_that_made_way_for_it(world):
    shop = Shop(confirmed_by="bank")
    shop.on_cancel = in_turn(Pending("order-1", timedelta(hours=1)))
    rt, case = opened(world, shop.domain)
    rt.approve(rt.send(case.id, "Cancel A", by=ANN).pending.id, by=ANN)
    rt.send(case.id, "human", by=ANN)
    after(world, rt, case, hours=2)
    assert proposals(rt) == [("cancel", "approved", False, True), ("hand_over", "automatic", True, False)]


@sqlite_only
@pytest.mark.parametrize("performed", [True, False])
def test_a_hand_over_during_a_doubt_and_the_doubts_end_each_count_for_their_own_effect(world, performed):
    shop = Shop(cost=5)
    shop.on_cancel = in_turn(TimeoutError())
    rt, case = opened(world, shop.domain)
    rt.approve(rt.send(case.id, "Cancel A", by=ANN).pending.id, by=ANN)
    rt.resolve(rt.send(case.id, "human", by=ANN).pending.id, performed=performed, by=OPS, reason="I checked.")
    assert proposals(rt) == [("cancel", "approved", performed, True), ("hand_over", "automatic", True, False)]
    assert {each.effect: each.spend for each in rt.proposals("shop")} == {"cancel": 5 * performed, "hand_over": 0}
