"""`exclusive=`: one case at a time for each key."""

from datetime import timedelta

import pytest

from firmloop import Actor, Approval, Domain, NotPerformed, Pending, Retry
from firmloop.testing.points import Crash
from tests.engine.helpers import AUTOMATIC, Stall, after, in_turn, one_driver, sqlite_only, together
from tests.support.payables import BANK, Invoice, Payables
from tests.support.refunds import ANN, BO, OPS


@pytest.fixture
def shop():
    return Payables()


def by_order(invoice):
    return invoice.order


def once_for_each_order(shop, **effect):
    domain = shop.domain(exclusive=by_order, when=lambda payments: not payments, **effect)
    domain.lookup("payments")(lambda: len(shop.paid))
    return domain


def queued(case):
    return [each.kind for each in case.waiting_for] == ["exclusive"]


def test_cases_that_are_approved_together_do_not_pass_the_gate_together(world, shop):
    runtimes = [world.runtime(once_for_each_order(shop)) for _ in range(4)]
    requests = [rt.start(Invoice(), ANN).pending for rt in runtimes]
    together(*(lambda rt=rt, each=each: rt.approve(each.id, BO) for rt, each in zip(runtimes, requests, strict=True)))
    (rt := runtimes[0]).tick()
    assert (requests[0].exclusive, shop.paid) == ("7", [100])
    assert sorted(case.status for case in rt.cases()) == ["blocked", "blocked", "blocked", "completed"]
    assert rt.verify().ok and rt.replay().ok


def test_the_key_is_held_from_before_the_gate_reads(world, shop):
    stall, domain = Stall(), shop.domain(exclusive=by_order, when=lambda stock: True)
    reads = in_turn(None, None, stall)
    domain.lookup("stock")(lambda: reads() or 1)
    rt = world.runtime(domain)
    first, second = rt.start(Invoice(cents=1), ANN), rt.start(Invoice(cents=2), ANN)
    with stall.during(lambda: rt.approve(first.pending.id, BO)):
        assert queued(rt.approve(second.pending.id, BO))
        assert rt.approve(rt.start(Invoice(order="8", cents=3), ANN).pending.id, BO).status == "completed"
        assert rt.tick() == 0
    assert (rt.tick(), shop.paid) == (1, [3, 1, 2])


def test_the_key_is_held_until_the_outcome_is_settled_and_the_waiters_clock_stops(world, shop):
    shop.on_pay = in_turn(Pending("ref", timedelta(days=20)), "b", "c")
    rt = world.runtime(shop.domain(exclusive=by_order))
    cases = []
    for cents in (1, 2, 3):
        world.clock.advance(seconds=1)
        cases.append(rt.approve(rt.start(Invoice(cents=cents), ANN).pending.id, BO))
    request = after(world, rt, cases[0], days=20).pending
    assert (request.kind, shop.paid, rt.tick(), rt.verify().ok, rt.replay().ok) == ("resolution", [1], 0, True, True)
    rt.resolve(request.id, performed=True, by=OPS, reason="It is in the statement.", value="a")
    rt.tick()
    assert shop.paid == [1, 2, 3]


@sqlite_only
@pytest.mark.parametrize("how", ["mismatch", "lookup fails", "refused"])
def test_any_way_out_without_a_claim_gives_the_key_back(world, shop, how):
    stock = in_turn(0, {"mismatch": 1, "lookup fails": OSError()}.get(how, 0))
    domain = shop.domain(exclusive="ledger", when=lambda stock: True, retry=Retry(backoff=timedelta(days=1)))
    domain.lookup("stock")(lambda: stock() or 0)
    shop.on_pay = in_turn(NotPerformed() if how == "refused" else "receipt")
    rt = world.runtime(domain)
    case = rt.start(Invoice(), ANN)
    assert rt.approve(case.pending.id, BO).status == "waiting"
    assert rt.ledger.database.query("SELECT * FROM firmloop_holds") == []


def test_a_waiter_that_is_cancelled_passes_its_place_on(world, shop):
    shop.on_pay = in_turn(Pending("ref"), "receipt")
    rt = world.runtime(shop.domain(exclusive=by_order, approval=AUTOMATIC))
    _, second, third = (rt.start(Invoice(cents=cents), ANN, case_id=str(cents)) for cents in (1, 2, 3))
    rt.confirm("ref", performed=True, by=BANK)
    rt.cancel(second.id, ANN)
    assert (after(world, rt, third, seconds=0).status, shop.paid) == ("completed", [1, 3])


@one_driver
def test_a_holder_that_dies_is_recovered_and_then_lets_the_next_go(world, shop):
    domain, reads = shop.domain(exclusive=by_order, approval=AUTOMATIC, when=lambda stock: True), in_turn(None, Crash())
    domain.lookup("stock")(lambda: reads() or 1)
    rt = world.runtime(domain)
    with pytest.raises(Crash):
        rt.start(Invoice(cents=1), ANN)
    second = rt.start(Invoice(cents=2), ANN)
    assert queued(second)
    assert (after(world, rt, second, minutes=2).status, shop.paid) == ("completed", [1, 2])


def test_a_key_is_shared_by_the_domains_of_a_tenant_and_not_by_tenants(world, shop):
    shop.on_pay = lambda key: Pending(key)
    credits = Domain("credits", goal="credit")
    credits.effect("credit", approval=Approval.automatic("Small."), exclusive=lambda: 7)(lambda: "done")
    world.runtime(shop.domain(exclusive=by_order, approval=AUTOMATIC)).start(Invoice(), Actor("ann", tenant="acme"))
    rt = world.runtime(credits)
    assert queued(rt.start({}, Actor("ann", tenant="acme")))
    assert rt.start({}, Actor("ann", tenant="zeta")).status == rt.start({}, ANN).status == "completed"
