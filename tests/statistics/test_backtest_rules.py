"""A backtest says what new rules would have done with recorded proposals."""

import pytest

from firmloop import Approval, Budget, Domain, DomainError, InvalidAnswer, Pending, Problem
from firmloop.adapters import CallTool, Wait
from firmloop.testing import ScriptedModel
from tests.engine.test_adapters import Overruled
from tests.operations.stores import exported
from tests.statistics.histories import automatic_under, every_outcome, offer, priced
from tests.support.refunds import ANN, BO, OPS


def ids(report, figure):
    return [each.case_id for each in report.listed[figure]]


def test_a_threshold_is_judged_by_what_people_did_and_nothing_is_called_or_written(world):
    rt = every_outcome(world)
    before, called = (exported(rt), world.drafted, len(world.keys)), []
    world.on_lookup = lambda: called.append("lookup")
    report = rt.backtest(automatic_under(world, 25))
    others = dict.fromkeys(("rejected", "expired", "withdrawn", "blocked"), 1)
    assert report.now_automatic == {"approved": 2, "edited": 2, **others}
    assert (report.now_automatic_cost["rejected"], report.now_automatic_cost["edited"]) == (24, 25)
    assert ids(report, "now_automatic.edited") == ["sent-back", "edited"]
    assert (ids(report, "unchanged"), report.not_judged) == (["large"], {"open": 1})
    assert (report.error_rate.value, report.saved.count, report.saved.total, report.ok) == (0.6, 8, 9, True)
    assert report.error_rate.low < 0.3 and report.error_rate.high > 0.8
    assert ((exported(rt), world.drafted, len(world.keys)), called) == (before, [])


def test_an_unchanged_domain_changes_nothing(world):
    report = every_outcome(world).backtest("refunds")
    assert (report.unchanged, report.now_automatic, report.now_stopped, report.now_asked) == (9, {}, {}, {})


def with_validator(world, check):
    domain = priced(world)
    domain.validate("refund")(check)
    return domain


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda world: with_validator(world, lambda refund: [Problem("high")] * (refund.cents > 200)), "high"),
        (lambda world: priced(world, when=lambda refund: refund.cents <= 200), "pay would not be allowed"),
        (lambda world: priced(world, domain={"budget": Budget(spend=200)}), "budget for spend"),
    ],
    ids=["validator", "condition", "budget"],
)
def test_what_people_approved_and_would_now_be_stopped_is_listed_with_why(world, change, why):
    report = every_outcome(world).backtest(change(world), max_stopped_rate=0.25)
    assert (report.now_stopped, report.stopped_rate.value, report.ok) == ({"approved": 1, "edited": 1}, 0.4, False)
    (large,) = report.listed["now_stopped.approved"]
    assert (large.case_id, large.cost, why in large.why) == ("large", 400, True)


def test_what_cannot_be_judged_is_counted_and_never_taken_for_a_pass(world):
    rt = world.runtime(automatic_under(world, 20))
    offer(world, rt, "unseen", 10), offer(world, rt, "now-asked", 15)
    for case_id in ("erased", "seen"):
        rt.approve(offer(world, rt, case_id, 50).pending.id, by=BO)
    rt.erase("erased", by=OPS)
    report = rt.backtest(automatic_under(world, 12))
    assert (report.not_judged, report.now_asked) == ({"erased": 1, "no_person": 1}, {"automatic": 1})
    assert ids(report, "not_judged.no_person") == ["unseen"]

    needs_lookup = priced(world, approval=lambda risk: Approval.automatic("safe"))
    needs_lookup.lookup("risk")(lambda order: pytest.fail("A lookup was called."))
    raises = priced(world, approval=lambda refund: 1 / 0)
    doubles = priced(
        world,
        approval=Approval.automatic("all"),
        arguments=lambda refund, order: {"refund": {"cents": refund.cents * 2}, "order": order},
    )
    for domain, why in ((needs_lookup, "not_recorded"), (raises, "rule_fails"), (doubles, "other_arguments")):
        report = rt.backtest(domain, max_error_rate=1)
        assert (report.not_judged, report.now_automatic, report.ok) == ({"erased": 1, why: 3}, {}, False)


def test_spot_checks_keep_the_evidence_coming(world):
    rt = world.runtime(automatic_under(world, 25, sample=1, role="finance"))
    rt.reject(offer(world, rt, "a", 10).pending.id, by=BO)
    report = rt.backtest("refunds", max_error_rate=0.5)
    assert (report.now_automatic, report.spot_checks, report.ok) == ({"rejected": 1}, 1, False)
    assert report.saved.value == 0


def test_an_adapter_that_puts_an_approved_effect_off_has_not_stopped_it(world):
    def later(context, decision):
        return Wait("The bank is closed.", context.now + 10**9) if decision == CallTool("pay", "effect") else decision

    report = every_outcome(world).backtest(Overruled(priced(world), later))
    assert (report.unchanged, report.now_stopped) == (9, {})


def test_limits_and_rates(world):
    rt, changed = every_outcome(world), automatic_under(world, 25)
    assert rt.backtest(changed, limit=3).now_automatic == {"blocked": 1, "withdrawn": 1, "rejected": 1}
    report = rt.backtest(changed, listed=1, max_error_rate=0.6)
    assert (report.ok, report.now_automatic["edited"], ids(report, "now_automatic.edited")) == (True, 2, ["sent-back"])
    assert rt.backtest(changed, max_error_rate=0.59).failures == [
        "People edited or rejected 60.0% of what would now be automatic, which is more than 59%."
    ]
    with pytest.raises(InvalidAnswer, match="from 0 to 1"):
        rt.backtest(changed, max_error_rate=5)
    with pytest.raises(DomainError, match="No generator of refunds takes"):
        rt.backtest(changed, model=ScriptedModel())


def test_a_process_with_several_roles_a_signal_and_a_later_confirmation(world):
    def invoices(approval):
        domain = Domain("invoices", task=int, goal="receipt")
        domain.signal("release", bool, role="finance")
        domain.validate("task")(lambda task, release=True: [] if release else [Problem("held")])

        @domain.effect(
            "receipt",
            approval=approval,
            cost=lambda task: task,
            when=lambda release: release,
            waits_for="release",
            confirmed_by="finance",
        )
        def pay(task: int) -> str | Pending:
            return Pending(f"transfer-{task}")

        return domain

    rt = world.runtime(invoices(Approval.all(Approval(role="finance"), Approval(role="operator"), ordered=True)))
    for usd, last_vote in ((1, rt.approve), (2, rt.approve), (3, rt.reject)):
        last_vote(rt.approve(rt.start(usd, by=ANN, case_id=str(usd)).pending.id, by=BO).pending.id, by=OPS)
    rt.signal("1", "release", True, by=BO), rt.cancel("2", by=ANN)
    assert rt.stats("invoices").total.performed == 0
    rt.confirm("transfer-1", performed=True, value="paid", by=BO)
    total, outcomes = rt.stats("invoices").total, {"approved": 1, "withdrawn": 1, "rejected": 1}
    assert (total.outcomes, total.performed, total.spend) == (outcomes, 1, 1)
    assert rt.backtest(invoices(Approval.automatic("all"))).now_automatic == outcomes
