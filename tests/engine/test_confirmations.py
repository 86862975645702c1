"""`Pending` and `confirm`."""

import asyncio
from datetime import timedelta

import pytest

from firmloop import Actor, Conflict, DomainError, InvalidAnswer, NotAuthorized, NotFound, NotPerformed, Pending
from tests.engine.helpers import AT_ONCE, AUTOMATIC, Stall, after, in_turn, one_driver, recorded, sqlite_only, together
from tests.support.payables import BANK, Invoice, Payables
from tests.support.refunds import ANN, BO, OPS, kinds


@pytest.fixture
def shop():
    shop = Payables()
    shop.on_pay = lambda key: Pending(f"ref-{len(shop.paid)}", expires=timedelta(days=5))
    return shop


def sent(world, shop, **effect):
    rt = world.runtime(shop.domain(**effect))
    return rt, rt.approve(rt.start(Invoice(), ANN).pending.id, BO)


@pytest.mark.parametrize("by_key", [False, True])
def test_a_pending_effect_waits_until_it_is_confirmed_once(world, shop, by_key):
    rt, case = sent(world, shop)
    (awaited,) = case.waiting_for
    assert (case.status, awaited.kind, awaited.roles) == ("waiting", "confirmation", ["bank"])
    assert ("receipt" in case.results, rt.tick(), rt.verify().ok, rt.replay().ok) == (False, 0, True, True)
    name = shop.keys[0] if by_key else "ref-1"
    together(*[lambda: rt.confirm(name, performed=True, value="receipt-1", by=BANK)] * 3)
    case = asyncio.run(rt.aconfirm("ref-1", performed=True, by=BANK))
    assert (case.status, case.results["receipt"].value, shop.paid) == ("completed", "receipt-1", [100])
    assert (len(recorded(rt, case, "confirmed")), rt.verify().ok, rt.replay().ok) == (1, True, True)


@pytest.mark.parametrize(("performed", "status"), [(True, "completed"), (False, "failed")])
def test_a_confirmation_by_key_may_come_before_the_call_returns(world, shop, performed, status):
    def answer_early(key):
        with pytest.raises(NotFound, match="try again"):
            rt.confirm("ref", performed=performed, by=BANK)
        rt.confirm(key, performed=performed, by=BANK)
        return Pending("ref")

    rt, shop.on_pay = world.runtime(shop.domain(approval=AUTOMATIC)), answer_early
    case = rt.start(Invoice(), ANN)
    assert (case.status, rt.confirm("ref", performed=performed, by=BANK).status) == (status, status)
    assert (len(recorded(rt, case, "confirmed")), shop.paid, rt.verify().ok) == (1, [100], True)


def test_a_no_fails_the_effect_and_belongs_to_its_own_attempt(world, shop):
    rt, case = sent(world, shop, retry=AT_ONCE, cost=100)
    case = rt.confirm("ref-1", performed=False, reason="Account closed.", by=BANK)
    assert (case.status, case.used["spend"]) == ("failed", 0) and "Account closed." in case.reason
    assert (after(world, rt, case, days=1).status, shop.paid) == ("failed", [100])
    rt.retry(case.id, OPS)
    for repeat in ("ref-1", shop.keys[0]):
        assert rt.confirm(repeat, performed=False, by=BANK).status == "waiting"
    assert rt.confirm("ref-2", performed=True, by=BANK).status == "completed"


@sqlite_only
def test_expiry_makes_the_outcome_unknown_and_a_late_confirmation_settles_it(world, shop):
    rt, case = sent(world, shop)
    case = after(world, rt, case, days=5)
    assert case.pending.kind == "resolution" and "ref-1" in case.pending.problems[0].message
    case = rt.confirm("ref-1", performed=True, value="receipt", by=BANK)
    assert (case.status, rt.inbox(OPS), shop.paid, rt.replay().ok) == ("completed", [], [100], True)


@sqlite_only
def test_reconcile_may_find_it_still_pending(world, shop):
    rt, case = sent(world, shop, reconcile=lambda key: Pending("ref-1", timedelta(days=1)))
    assert after(world, rt, case, days=5).waiting_for[0].until == world.clock() + timedelta(days=1)
    assert rt.confirm("ref-1", performed=True, by=BANK).status == "completed"


@sqlite_only
@pytest.mark.parametrize("resolved", [True, False])
@pytest.mark.parametrize("performed", [True, False])
def test_after_a_settlement_only_a_confirmation_that_disagrees_blocks(world, shop, resolved, performed):
    rt, case = sent(world, shop)
    request = after(world, rt, case, days=8).pending
    settled = rt.resolve(request.id, performed=resolved, by=OPS, reason="I rang the bank.")
    case = rt.confirm("ref-1", performed=performed, by=BANK)
    assert case.status == (settled.status if performed == resolved else "blocked")
    if performed and not resolved:
        assert rt.retry(case.id, OPS).status == "completed"
    assert (shop.paid, rt.verify().ok) == ([100], True)


@sqlite_only
@one_driver
@pytest.mark.parametrize("settled", [False, True])
def test_a_late_pending_ends_the_doubt_or_blocks_a_case_that_was_settled(world, shop, settled):
    rt, stall = world.runtime(shop.domain()), Stall()
    shop.on_pay = lambda key: stall() or Pending("ref")
    case = rt.start(Invoice(), ANN)
    with stall.during(lambda: rt.approve(case.pending.id, BO)):
        request = after(world, rt, case, days=8).pending
        if settled:
            rt.resolve(request.id, performed=False, by=OPS, reason="Not in the statement.")
    assert (rt.get(case.id).status, rt.get(case.id).pending) == ("blocked" if settled else "waiting", None)
    assert "receipt" in rt.confirm("ref", performed=True, by=BANK).results


@sqlite_only
def test_a_wrong_confirmation_changes_nothing(world, shop):
    rt, case = sent(world, shop)
    for error, name, options in [
        (NotAuthorized, "ref-1", {"by": OPS}),
        (NotFound, "ref-2", {}),
        (NotFound, "ref-1", {"by": Actor("bank", {"bank"}, tenant="other")}),
        (InvalidAnswer, "ref-1", {"value": 5}),
        (InvalidAnswer, "ref-1", {"performed": "no"}),
    ]:
        with pytest.raises(error):
            rt.confirm(name, **{"performed": True, "by": BANK, **options})
    assert kinds(rt, case)[-3:] == ["waiting", "refused", "refused"]


def test_a_reference_that_two_cases_of_a_tenant_share_is_a_conflict(world, shop):
    rt, shop.on_pay = world.runtime(shop.domain(approval=AUTOMATIC)), lambda key: Pending(7)
    for tenant in ("acme", "acme", "zeta"):
        rt.start(Invoice(), Actor("ann", tenant=tenant))
    acme, zeta = (Actor("bank", {"bank"}, tenant=tenant) for tenant in ("acme", "zeta"))
    with pytest.raises(Conflict, match="Quote the effect's key"):
        rt.confirm(7, performed=True, by=acme)
    assert rt.confirm(shop.keys[0], performed=True, by=acme).status == "completed"
    assert rt.confirm("7", performed=True, by=zeta).status == "completed"


@sqlite_only
def test_an_attempt_that_was_refused_at_once_does_not_make_the_key_ambiguous(world, shop):
    shop.on_pay = in_turn(NotPerformed(), Pending("ref"))
    rt, _ = sent(world, shop, retry=AT_ONCE)
    assert rt.confirm(shop.keys[1], performed=False, by=BANK).status == "failed"


@sqlite_only
@pytest.mark.parametrize("performed", [True, False])
def test_a_cancelled_case_waits_for_the_confirmation_before_it_compensates(world, shop, performed):
    domain = shop.domain()
    domain.effect("reversal", compensates="receipt", approval=AUTOMATIC)(lambda receipt: f"undid {receipt}")
    rt = world.runtime(domain)
    case = rt.cancel(rt.approve(rt.start(Invoice(), ANN).pending.id, BO).id, ANN)
    with pytest.raises(Conflict):
        rt.erase(case.id, by=OPS)
    case = rt.confirm("ref-1", performed=performed, value="receipt" if performed else None, by=BANK)
    assert (case.status, "reversal" in case.results) == ("cancelled", performed)
    rt.erase(case.id, by=OPS)
    assert rt.ledger.database.query("SELECT * FROM firmloop_references") == []


@sqlite_only
def test_an_effect_that_may_be_pending_must_say_who_confirms(world, shop):
    with pytest.raises(DomainError, match="needs confirmed_by="):
        world.runtime(shop.domain(confirmed_by=None))
