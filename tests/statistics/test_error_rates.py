"""A threshold and a backtest of the same rule agree on how often it would be wrong."""

from contextlib import closing
from itertools import count

import pytest

from firmloop import Actor
from tests.statistics.histories import automatic_under, offer, priced
from tests.support.refunds import ANN, BO, OPS, World


@pytest.fixture
def world(tmp_path):
    with closing(World(f"sqlite:///{tmp_path / 'store.db'}")) as world:
        yield world


def judged(world, rt, **limits):
    """Return the backtest of a rule for amounts under 100, once that threshold has agreed with it."""
    report = rt.backtest(automatic_under(world, 100), **limits)
    threshold = [each for each in rt.stats("refunds").thresholds["pay"] if each.under <= 100][-1]
    assert (threshold.saved, threshold.error_rate) == (report.saved, report.error_rate)
    assert len(rt.proposals("refunds", under=100)) == report.saved.count
    return report


def test_a_spot_check_stands_for_those_that_nobody_saw(world):
    rt = world.runtime(automatic_under(world, 25, sample=0.25, role="finance"))
    offers = (offer(world, rt, f"small-{number}", 10) for number in count())
    rt.reject(next(case for case in offers if case.pending).pending.id, by=BO)
    for number in range(4):
        rt.approve(offer(world, rt, f"large-{number}", 50).pending.id, by=BO)
    rate = judged(world, rt).error_rate
    # Weights of 4, 1, 1, 1 and 1 are worth 64 / 20 = 3.2 observations.
    assert (rate.count, rate.total, str(rate)) == (1, 5, "50.0% (13.1% to 86.9%)")
    assert rt.verify().ok and rt.replay().ok


def test_cancelling_a_spot_check_does_not_take_it_out_of_the_evidence(world):
    rt = world.runtime(automatic_under(world, 25, sample=1, role="finance"))
    rt.cancel(offer(world, rt, "dodged", 10).id, by=ANN)
    rt.cancel(offer(world, rt, "no-check", 50).id, by=ANN)
    rt.approve(offer(world, rt, "fine", 10).pending.id, by=BO)
    report = judged(world, rt, max_error_rate=0.1)
    assert (report.withdrawn_checks, report.error_rate.value, report.ok) == (1, 0.5, False)


def test_one_that_people_changed_is_an_error_however_it_ends(world):
    rt = world.runtime(automatic_under(world, 12))
    for case_id in ("expired", "cancelled"):
        rt.request_changes(offer(world, rt, case_id, 13).pending.id, by=BO, reason="No receipt")
    rt.cancel("cancelled", by=ANN)
    rt.edit(offer(world, rt, "edited-into-automatic", 14).id, "refund", {"cents": 5}, by=OPS)
    rt.edit(offer(world, rt, "edited-into-invalid", 15).id, "refund", {"cents": 9999}, by=OPS)
    world.clock.advance(days=8)
    rt.tick()
    report = judged(world, rt)
    assert (report.now_automatic, report.error_rate.value, report.stopped_rate.total) == ({"edited": 4}, 1, 0)


def test_what_no_rule_may_approve_is_behind_no_threshold(world):
    rt = world.runtime(priced(world))
    rt.reject(offer(world, rt, "reopened", 10).pending.id, by=BO)
    rt.reject(rt.retry("reopened", by=OPS).pending.id, by=BO)
    rt.edit(offer(world, rt, "edited-then-blocked", 10).id, "refund", {"cents": 11}, by=Actor("cy", {"finance"}))
    world.paid_cents = 600
    rt.approve(rt.approve(rt.get("edited-then-blocked").pending.id, by=BO).pending.id, by=BO)
    assert judged(world, rt).now_automatic == {"rejected": 1, "edited": 1}


def test_a_rule_passes_no_limit_if_people_decided_none_of_what_it_approves(world):
    rt = world.runtime(priced(world))
    rt.cancel(offer(world, rt, "small", 10).id, by=ANN)
    rt.approve(offer(world, rt, "large", 400).pending.id, by=BO)
    assert "no evidence" in judged(world, rt, max_error_rate=0.02).failures[0]
