"""Statistics say what became of each proposal, and lead to the cases."""

import asyncio
from datetime import date, timedelta

import pytest

from firmloop import Actor, Approval, InvalidAnswer, NotAuthorized, NotFound, Problem, StoreError
from firmloop.ledger import histories
from firmloop.operations.statistics import measures
from firmloop.operations.statistics.measures import Rate, WaitHistogram
from firmloop.runtime.reader import Reader
from tests.operations.stores import sql
from tests.statistics.histories import automatic_under, every_outcome, offer, priced
from tests.support.refunds import ANN, BO, CY, OPS


def ids(rt, **filters):
    return [each.case_id for each in rt.proposals("refunds", **filters)]


def test_each_proposal_is_counted_once_under_what_became_of_it(world):
    rt = every_outcome(world)
    stats = rt.stats("refunds")
    once = dict.fromkeys(("edited", "rejected", "expired", "withdrawn", "blocked", "open"), 1)
    assert stats.total.outcomes == {"approved": 2, "repaired": 2, **once}
    assert (stats.cases, stats.statuses["completed"], stats.total.performed) == (9, 5, len(world.payments))
    assert (stats.total.spend, stats.total.costs["rejected"]) == (sum(world.payments), 24)
    assert (stats.total.as_drafted.count, stats.total.as_drafted.total) == (2, 6)
    assert (stats.total.waits.median, stats.total.waits.longest) == (0, 7200)
    assert stats.by_effect == {"pay": stats.total} and stats.by_policy == {"1": stats.total}
    assert stats.by_validator["check"].outcomes == {"repaired": 1}
    assert {name: each.outcomes for name, each in stats.by_field.items()} == {
        "refund.cents": {"repaired": 2, "edited": 1},
        "order.paid_cents": {"blocked": 1},
    }
    assert ids(rt, outcome="repaired") == ["sent-back", "repaired"]
    assert ids(rt, field="order.paid_cents") == ids(rt, outcome="open") == ["blocked-then-open"]
    assert ids(rt, outcome="performed", skip=1, limit=2) == ["edited", "repaired"]
    with Reader(world.store) as reader:
        assert reader.stats("refunds", by=OPS) == asyncio.run(rt.astats("refunds")) == stats


def test_a_threshold_counts_what_was_first_offered_below_it(world):
    rt = every_outcome(world)
    rt.reject(offer(world, rt, "no-cost", 0).pending.id, by=BO)
    rt.reject(offer(world, rt, "on-the-line", 25).pending.id, by=BO)
    under = {each.under: each for each in rt.stats("refunds").thresholds["pay"]}
    assert list(under) == [15, 20, 25, 30, 500]
    at = under[25]
    assert (at.saved.count, at.saved.total) == (9, 12)
    assert (at.approved, at.edited, at.rejected, at.rejected_cost, at.error_rate.value) == (2, 2, 1, 24, 0.6)
    assert ids(rt, under=25, outcome="edited") == ["sent-back", "edited"]
    assert (under[30].rejected, under[30].rejected_cost) == (2, 49)


def test_a_quorum_is_one_proposal_that_waits_until_its_last_vote(world):
    rt = world.runtime(priced(world, approval=Approval(role="finance", quorum=2)))
    case = rt.approve(offer(world, rt, "a", 10).pending.id, by=BO)
    assert rt.stats("refunds").total.outcomes == {"open": 1}
    world.clock.advance(minutes=5)
    rt.approve(case.pending.id, by=CY)
    total = rt.stats("refunds").total
    assert (total.outcomes, total.waits.median) == ({"approved": 1}, 300)


def test_denied_drafts_unknown_outcomes_spot_checks_and_policy_versions(world):
    domain = automatic_under(world, 100)

    @domain.validate("refund")
    def no_thirteen(refund):
        return [Problem("unlucky", "cents", "deny")] if refund.cents == 13 else []

    def time_out():
        raise TimeoutError

    rt = world.runtime(domain)
    offer(world, rt, "denied", 13), offer(world, rt, "automatic", 10)
    rt = world.runtime(
        priced(world, approval=Approval.automatic("all", sample=1, role="finance"), domain={"version": 2})
    )
    world.on_pay = time_out
    rt.approve(offer(world, rt, "unknown", 10).pending.id, by=BO)
    stats = rt.stats("refunds")
    assert {version: each.outcomes for version, each in stats.by_policy.items()} == {
        "1": {"denied": 1, "automatic": 1},
        "2": {"approved": 1},
    }
    assert (stats.total.unknown, stats.total.spend, stats.spot_checks.outcomes) == (1, 10, {"approved": 1})
    assert ids(rt, outcome="unknown") == ids(rt, spot_check=True) == ["unknown"]
    assert ids(rt, validator="no_thirteen", field="refund.cents") == ["denied"]


def test_labels_group_without_regard_to_letter_case_and_go_with_an_erasure(world):
    vendors = {1: "ACME", 2: "Acme", 3: "Zeta", 4: "Secret"}
    rt = world.runtime(priced(world, domain={"labels": lambda refund: {"vendor": vendors[refund.cents]}}))
    for cents, decide in enumerate((rt.approve, rt.reject, rt.approve, rt.approve), 1):
        decide(offer(world, rt, str(cents), cents).pending.id, by=BO)
    rt.erase("4", by=OPS)
    assert {name: each.outcomes for name, each in rt.stats("refunds").by_label["vendor"].items()} == {
        "Acme": {"approved": 1, "rejected": 1},
        "Zeta": {"approved": 1},
    }
    assert ids(rt, labels={"vendor": "acme"}) == ["2", "1"]
    assert rt.backtest("refunds").unchanged == 3


def test_a_period_and_a_limit_take_the_newest_cases_across_pages(world, monkeypatch):
    monkeypatch.setattr(histories, "_CASES_A_PAGE", 2)
    rt = world.runtime()
    for case_id in "ebdac":
        offer(world, rt, case_id, 10)
        world.clock.advance(days=1)
    assert ids(rt) == [*"cadbe"]
    assert ids(rt, since=date(2030, 1, 2), until=rt.get("a").started_at) == ["d", "b"]
    assert [rt.stats("refunds", **each).cases for each in ({"since": timedelta(hours=36)}, {"limit": 3})] == [1, 3]


def test_an_erased_case_still_counts_and_a_pruned_one_is_named(world):
    rt = every_outcome(world)
    before = rt.stats("refunds")
    rt.erase("edited", "repaired", by=OPS)
    after = rt.stats("refunds")
    assert (after.erased, after.total, after.by_field["refund.cents"].proposals) == (2, before.total, 1)
    world.clock.advance(days=2)
    pruned = rt.prune(timedelta(days=1), by=OPS).pruned
    after = rt.stats("refunds")
    assert (after.pruned, after.statuses, after.total.proposals) == (pruned, before.statuses, 10 - pruned)


def test_only_operators_and_readers_see_figures_and_only_their_tenants(world):
    rt = world.runtime(priced(world, domain={"readers": "auditor"}))
    offer(world, rt, "a", 10, Actor("ann", tenant="acme")), offer(world, rt, "b", 20, Actor("ann", tenant="zeta"))
    offer(world, rt, "c", 30)
    for by, cost in ((Actor("al", {"auditor"}, tenant="acme"), 10), (OPS, 30), (None, 60)):
        assert rt.stats("refunds", by=by).total.costs == {"open": cost}
        assert sum(each.cost for each in rt.proposals("refunds", by=by)) == cost
        assert sum(each.cost for each in rt.backtest("refunds", by=by).listed["not_judged.open"]) == cost
    assert rt.stats("refunds", tenant="Zeta").total.costs == {"open": 20}
    for call in (rt.stats, rt.proposals, rt.backtest):
        for by in (ANN, BO):
            with pytest.raises(NotAuthorized, match="operators and readers"):
                call("refunds", by=by)


def test_mistakes_and_damage_are_named(world):
    rt = world.runtime()
    offer(world, rt, "a", 10)
    with pytest.raises(NotFound, match="It has: refunds"):
        rt.stats("refund")
    empty = {"since": date(2031, 1, 1), "until": date(2030, 1, 1)}
    for wrong in ({"since": "May"}, empty, {"limit": 0}, {"outcome": "paid"}, {"under": "much"}):
        with pytest.raises(InvalidAnswer):
            rt.proposals("refunds", **wrong)
    sql(rt, "UPDATE firmloop_events SET data = '{}' WHERE seq = 2")
    with pytest.raises(StoreError, match="case a are damaged"):
        rt.stats("refunds")


def test_names_that_come_from_data_are_bounded(world, monkeypatch):
    rt = every_outcome(world)
    monkeypatch.setattr(measures, "MOST_NAMES", 1)
    assert {name: each.proposals for name, each in rt.stats("refunds").by_field.items()} == {
        "order.paid_cents": 1,
        "(others)": 3,
    }


@pytest.mark.parametrize(
    ("count", "total", "low", "high"), [(81, 263, 0.2553, 0.3662), (0, 20, 0, 0.1611), (1, 29, 0.0061, 0.1718)]
)
def test_intervals_are_those_that_newcombe_published(count, total, low, high):
    rate = Rate.of(count, total)
    assert (round(rate.low, 4), round(rate.high, 4)) == (low, high)


def test_percentiles_are_exact_to_two_digits():
    waits = WaitHistogram()
    for seconds in range(1, 1235):
        waits.add(seconds)
    assert waits.summary() == measures.Waits(620, 1100, 1234)
