"""Signals, `waits_for=` and `not_before=`."""

import asyncio
from datetime import UTC, date, datetime, timedelta

import pytest

from firmloop import Actor, Approval, Conflict, Domain, DomainError, InvalidAnswer, NotAuthorized, NotFound, Problem
from firmloop.adapters import Complete, Plan, Signal, Wait
from firmloop.tools.adapter import Adapter
from tests.engine.helpers import AUTOMATIC, after, opened, recorded, sqlite_only, together
from tests.support.payables import DOCK, Delivery, Invoice, Payables
from tests.support.refunds import ANN, BO, OPS, kinds


@pytest.fixture
def shop():
    return Payables()


def approved(world, domain, **invoice):
    rt = world.runtime(domain)
    return rt, rt.approve(rt.start(Invoice(**invoice), ANN).pending.id, BO)


def waiting_for(case):
    return [(each.kind, each.name) for each in case.waiting_for]


def matched(domain):
    @domain.validate("invoice")
    def matches(invoice: Invoice, goods: Delivery) -> list[Problem]:
        return [Problem("less came than was billed")] if goods.cents < invoice.cents else []

    return domain


def test_an_effect_is_approved_first_and_runs_when_its_signal_comes(world, shop):
    rt = world.runtime(matched(shop.domain(waits_for="goods")))
    request = rt.start(Invoice(), ANN).pending
    case = rt.approve(request.id, BO)
    assert (request.waits_for, case.status, waiting_for(case)) == (["goods"], "waiting", [("signal", "goods")])
    world.clock.advance(days=29)  # Long past the approval's seven days.
    assert (rt.tick(), rt.cases(overdue=True), rt.verify().ok, rt.replay().ok) == (0, [], True, True)
    case = rt.signal(case.id, "goods", Delivery(), DOCK)
    assert (case.status, case.waiting_for, shop.paid) == ("completed", [], [100])
    assert recorded(rt, case, "effect_claimed")[0].data["reread"] == ["matches"]
    assert rt.verify().ok and rt.replay().ok


def test_an_early_signal_is_kept_and_leaves_the_request_open(world, shop):
    rt = world.runtime(matched(shop.domain(waits_for="goods")))
    case = rt.start(Invoice(), ANN)
    assert asyncio.run(rt.asignal(case.id, "goods", {"cents": 100}, DOCK)).pending == case.pending
    assert rt.approve(case.pending.id, BO).status == "completed"


def test_a_signal_counts_once_for_each_key(world, shop):
    rt, case = approved(world, shop.domain(waits_for="goods"))
    together(*[lambda: rt.signal(case.id, "goods", Delivery(), DOCK, key=17)] * 3)
    with pytest.raises(Conflict, match="another value"):
        rt.signal(case.id, "goods", Delivery(cents=5), DOCK, key="17")
    assert (len(recorded(rt, case, "signalled")), shop.paid) == (1, [100])
    case = rt.signal(case.id, "goods", Delivery(cents=5), DOCK, key="18")
    assert (case.status, case.results["goods"].version, shop.paid) == ("completed", 2, [100])


@sqlite_only
@pytest.mark.parametrize(
    ("name", "value", "by", "error"),
    [("goods", {}, OPS, NotAuthorized), ("goods", {"cents": "x"}, DOCK, InvalidAnswer), ("good", {}, DOCK, NotFound)],
)
def test_a_wrong_signal_changes_nothing(world, shop, name, value, by, error):
    rt, case = approved(world, shop.domain(waits_for="goods"))
    with pytest.raises(error):
        rt.signal(case.id, name, value, by)
    assert (kinds(rt, case)[-2:], rt.get(case.id).waiting_for) == (["waiting", "refused"], case.waiting_for)


@sqlite_only
@pytest.mark.parametrize("worker_came", [True, False])
def test_expiry_blocks_and_a_late_signal_waits_for_an_operator(world, shop, worker_came):
    rt, case = approved(world, shop.domain(waits_for="goods"))
    world.clock.advance(days=30)
    if worker_came:
        assert "goods did not come in time" in after(world, rt, case, days=0).reason
    assert (rt.signal(case.id, "goods", {}, DOCK).status, shop.paid) == ("blocked", [])
    assert rt.retry(case.id, OPS).status == "completed"
    assert rt.replay().ok


@sqlite_only
def test_a_retry_waits_anew_and_a_message_does_not(world, shop):
    rt, case = approved(world, shop.domain(waits_for="goods"))
    world.clock.advance(days=1)
    assert rt.send(case.id, "Any news?", ANN).waiting_for == case.waiting_for
    after(world, rt, case, days=29)
    assert rt.retry(case.id, OPS).waiting_for[0].until == world.clock() + timedelta(days=30)


@sqlite_only
@pytest.mark.parametrize("how", ["validator", "when"])
def test_the_gate_reads_the_signal(world, shop, how):
    def is_whole(invoice, goods):
        return goods.cents >= invoice.cents

    domain = shop.domain(waits_for="goods", when=is_whole if how == "when" else None)
    rt, case = approved(world, domain if how == "when" else matched(domain))
    case = rt.signal(case.id, "goods", Delivery(cents=60), DOCK)
    assert (case.status, shop.paid, len(recorded(rt, case, "policy_blocked"))) == ("blocked", [], 1)
    assert ("less came" if how == "validator" else "does not apply") in case.reason
    case = rt.signal(case.id, "goods", Delivery(), DOCK)
    assert (rt.approve(case.pending.id, BO).status, rt.replay().ok) == ("completed", True)


@sqlite_only
def test_the_signal_is_checked_even_if_an_earlier_effect_used_the_input(world, shop):
    domain = matched(shop.domain(waits_for="goods", when=lambda booking: True))
    domain.effect("booking", approval=AUTOMATIC)(lambda invoice: "booked")
    rt, case = approved(world, domain)
    assert (rt.signal(case.id, "goods", Delivery(cents=60), DOCK).status, shop.paid) == ("blocked", [])


@sqlite_only
def test_a_lookup_made_from_the_signal_is_read_at_the_gate(world, shop):
    domain = shop.domain(waits_for="goods", when=lambda stock: stock > 0)
    domain.lookup("stock")(lambda goods: goods.cents)
    rt, case = approved(world, domain)
    assert rt.signal(case.id, "goods", Delivery(), DOCK).status == "completed"


@pytest.mark.parametrize("term", ["approval", "cost", "preview", "not_before", "arguments"])
@pytest.mark.parametrize("rule", [lambda goods: 1, lambda stock: 1])
@sqlite_only
def test_terms_cannot_derive_from_the_signal(world, shop, term, rule):
    domain = shop.domain(waits_for="goods", **{term: rule})
    domain.lookup("stock")(lambda goods: goods.cents)
    with pytest.raises(DomainError, match="approved before goods comes"):
        world.runtime(domain)


@sqlite_only
def test_a_signal_is_a_result_like_any_other(world):
    domain = Domain("quotes", goal="order")
    domain.signal("quote", int, role="warehouse", expires=timedelta(days=2))
    domain.signal("stamp", role="warehouse", expires=timedelta(days=1))
    domain.generate("offer")(lambda quote: quote * 2)
    domain.effect("order", approval=Approval(role="finance"))(lambda offer: offer)
    domain.generate("filed")(lambda order, stamp: True)
    rt, case = opened(world, domain)
    assert waiting_for(case) == [("signal", "quote")]
    assert rt.signal(case.id, "quote", 5, DOCK).pending.arguments == {"offer": 10}
    case = rt.signal(case.id, "quote", 6, DOCK)
    assert rt.signal(case.id, "quote", 6, DOCK).pending == case.pending
    assert (case.pending.arguments, rt.reject(case.pending.id, BO).status) == ({"offer": 12}, "rejected")


def test_an_effect_waits_for_its_time_and_then_passes_the_gate(world, shop):
    domain = shop.domain(not_before=lambda invoice: invoice.due, waits_for="goods")
    rt = world.runtime(domain)
    request = rt.start(Invoice(due=date(2030, 3, 1)), ANN).pending
    assert request.not_before == datetime(2030, 3, 1, tzinfo=UTC)
    case = rt.approve(request.id, BO)
    assert waiting_for(case) == [("signal", "goods"), ("time", "pay")]
    assert waiting_for(rt.signal(case.id, "goods", {}, DOCK)) == [("time", "pay")]
    assert (after(world, rt, case, days=58).status, shop.paid) == ("waiting", [])
    assert (after(world, rt, case, days=1).status, shop.paid) == ("completed", [100])
    assert rt.verify().ok and rt.replay().ok


@sqlite_only
def test_an_edit_or_a_cancellation_during_the_wait_voids_the_approval(world, shop):
    rt, case = approved(world, shop.domain(not_before=lambda invoice: invoice.due), due=date(2030, 3, 1))
    case = rt.edit(case.id, "invoice", Invoice(due=date(2030, 1, 2)), OPS)
    assert rt.approve(case.pending.id, BO).status == "waiting"
    assert rt.cancel(case.id, ANN).status == "cancelled"
    assert (after(world, rt, case, days=90).status, shop.paid) == ("cancelled", [])


@sqlite_only
def test_a_deploy_that_drops_the_wait_does_not_use_its_approval(world, shop):
    _, case = approved(world, shop.domain(waits_for="goods"))
    rt = world.runtime(shop.domain())
    assert (after(world, rt, case, days=0).pending.waits_for, shop.paid) == ([], [])


@sqlite_only
@pytest.mark.parametrize("change", [{"not_before": lambda: date(2030, 2, 1)}, {"approval": Approval(role="legal")}])
def test_a_deploy_asks_again_at_once_for_an_approval_that_waits(world, shop, change):
    terms = {"waits_for": "goods", "not_before": lambda: date(2030, 9, 1)}
    _, case = approved(world, shop.domain(**terms))
    rt = world.runtime(shop.domain(**terms | change))
    case = after(world, rt, case, days=0)
    assert (case.pending.kind, shop.paid, rt.verify().ok) == ("approval", [], True) and "deploy" in case.reason


@sqlite_only
def test_an_approval_that_waits_outlasts_a_deploy_that_does_not_touch_it(world, shop):
    _, case = approved(world, shop.domain(waits_for="goods"))
    rt = world.runtime(matched(shop.domain(waits_for="goods")))
    assert after(world, rt, case, days=10).waiting_for == case.waiting_for
    assert (len(recorded(rt, case, "rechecked")), rt.verify().ok, rt.replay().ok) == (1, True, True)
    world.clock.advance(days=10)
    assert rt.signal(case.id, "goods", Delivery(), DOCK).status == "completed"


@sqlite_only
def test_many_deploys_during_one_wait_do_not_block_the_case(world, shop):
    for version in "1234":
        rt = world.runtime(shop.domain(approval=AUTOMATIC, not_before=date(2030, 2, 1), domain={"version": version}))
        case = after(world, rt, rt.start(Invoice(), ANN, case_id="due"), days=1)
    assert (case.status, shop.paid) == ("waiting", [])
    assert (after(world, rt, case, days=30).status, shop.paid) == ("completed", [100])


@sqlite_only
def test_the_sender_of_a_signal_counts_as_an_answerer(world):
    domain, both = Domain("orders", goal="receipt"), Actor("Dee", {"warehouse", "finance"})
    domain.signal("cents", int, role="warehouse")
    domain.effect("receipt", approval=Approval(role="finance", exclude_answerers=True))(lambda cents: cents)
    rt, case = opened(world, domain)
    request = rt.signal(case.id, "cents", 999, both).pending
    with pytest.raises(NotAuthorized):
        rt.approve(request.id, both)
    assert rt.approve(request.id, BO).status == "completed"


@sqlite_only
def test_a_time_without_a_zone_blocks_the_case(world, shop):
    _, case = opened(world, shop.domain(not_before=lambda: datetime.fromisoformat("2030-03-01T00:00")))
    assert case.status == "blocked" and "time zone" in case.reason


@sqlite_only
@pytest.mark.parametrize(
    ("when", "advice"),
    [
        (lambda now: False, "not_before="),
        (lambda: datetime.now(UTC).year < 1, "not_before="),
        (lambda stock: 0, "waits_for="),
    ],
)
def test_a_when_that_reads_the_time_or_the_world_says_what_to_use(world, shop, when, advice):
    domain = shop.domain(when=when)
    domain.lookup("stock")(lambda: 0)
    assert advice in opened(world, domain)[1].reason


@sqlite_only
def test_the_loop_times_an_adapters_wait_for_a_signal(world):
    class Doorbell(Adapter):
        plan = Plan.of_steps("door", [], signals={"ring": Signal("warehouse", timedelta(days=1))})

        def decide(self, context):
            return Complete() if context.case.version("ring") else Wait(signals=("ring",))

    rt, case = opened(world, Doorbell())
    assert after(world, rt, case, days=1).status == "blocked"
    assert rt.signal(rt.start({}, ANN).id, "ring", None, DOCK).status == "completed"
