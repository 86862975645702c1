"""The kill switch."""

import asyncio
import threading
from dataclasses import replace
from datetime import timedelta

import pytest

from firmloop import Actor, Approval, Conflict, Domain, InvalidAnswer, NotAuthorized, NotFound, NotPerformed, Runtime
from firmloop.ledger import suspensions
from firmloop.runtime.reader import Reader
from firmloop.testing.points import Crash
from tests.engine.helpers import AT_ONCE, AUTOMATIC, after, connect, in_turn, one_driver, sqlite_only, started
from tests.support.invoices import invoices, submit
from tests.support.refunds import ANN, BO, OPS, Ticket, kinds


def is_held(case):
    return case.status == "waiting" and [each.kind for each in case.waiting_for] == ["suspension"]


@pytest.mark.parametrize("named", [{}, {"domain": "refunds"}, {"tool": "pay"}, {"domain": " refunds", "tool": "pay"}])
def test_an_approval_is_kept_past_its_expiry_and_runs_once_when_the_suspension_is_lifted(world, named):
    rt, case = started(world)
    with Reader(world.store, clock=world.clock) as elsewhere:
        elsewhere.suspend(OPS, reason="The bank is compromised.", **named)
    case = rt.approve(case.pending.id, by=BO)
    assert is_held(case) and case.reason == "pay is suspended by olga: The bank is compromised."
    assert is_held(after(world, rt, case, days=30)) and rt.tick() == 0
    assert "effect_claimed" not in kinds(rt, case) and world.keys == []

    (lifted,) = rt.unsuspend(OPS, **named)
    assert rt.get(case.id).status == "completed" and world.payments == [10]
    assert (lifted.by, lifted.lifted_by, lifted.lifted_at - lifted.at) == ("olga", "olga", timedelta(days=30))
    assert rt.suspensions() == rt.unsuspend(OPS, **named) == [] and rt.suspensions(lifted=True) == [lifted]
    assert rt.verify() and rt.replay().ok


def test_lifting_goes_through_the_gate(world):
    rt, case = started(world)
    rt.suspend(OPS, reason="Incident")
    rt.approve(case.pending.id, by=BO)
    world.paid_cents = 400
    asyncio.run(rt.aunsuspend(OPS))
    assert rt.get(case.id).pending.changes and world.payments == []


def test_a_suspension_that_comes_while_the_gate_reads_stops_the_claim(world):
    rt, case = started(world)
    world.on_lookup = in_turn(lambda: world.runtime().suspend(OPS, reason="Incident"))
    assert is_held(rt.approve(case.pending.id, by=BO)) and world.keys == []
    assert "approved" in kinds(rt, case)


@pytest.mark.parametrize("is_transactional", [False, True])
def test_a_case_whose_first_commit_would_be_its_claim_is_held(world, is_transactional):
    domain = Domain("alerts", goal="sent")
    send = (
        (lambda task, transaction: world.payments.append(1))
        if is_transactional
        else lambda task: world.payments.append(1)
    )
    domain.effect("sent", approval=AUTOMATIC)(send)
    rt = world.runtime(domain)
    rt.suspend(OPS, reason="Incident")
    case = rt.start({}, by=ANN)
    assert is_held(case) and world.payments == []
    rt.unsuspend(OPS)
    assert rt.get(case.id).status == "completed" and world.payments == [1]


def test_a_doubt_is_not_settled_by_sending_again(world):
    rt, case = started(world, idempotent=True, retry=AT_ONCE)
    world.on_pay = in_turn(lambda: (rt.suspend(OPS, reason="Incident"), 1 / 0))
    assert is_held(rt.approve(case.pending.id, by=BO)) and len(world.keys) == 1
    rt.unsuspend(OPS)
    assert rt.get(case.id).status == "completed" and len(world.keys) == 2 and len(set(world.keys)) == 1


@one_driver
def test_a_doubt_that_a_dead_worker_left_is_held_in_sight(world):
    rt, case = started(world, idempotent=True)
    world.on_pay = in_turn(Crash())
    with pytest.raises(Crash):
        rt.approve(case.pending.id, by=BO)
    rt.suspend(OPS, reason="Incident")
    assert is_held(after(world, rt, case, minutes=2)) and len(world.keys) == 1


@pytest.mark.parametrize("happened", [True, False])
def test_reconcile_still_settles_a_doubt(world, happened):
    reconcile = in_turn(*(["receipt"] if happened else [NotPerformed(), NotPerformed()]))
    rt, case = started(world, reconcile=lambda key: reconcile(), retry=AT_ONCE)
    world.on_pay = in_turn(lambda: (rt.suspend(OPS, reason="Incident"), 1 / 0))
    rt.approve(case.pending.id, by=BO)
    case = after(world, rt, case, minutes=6)
    assert (case.status == "completed" if happened else is_held(case)) and len(world.keys) == 1


@one_driver
def test_a_held_case_goes_on_however_its_waking_is_lost(world, monkeypatch):
    rt = world.runtime(invoices(world, approval=AUTOMATIC))
    rt.suspend(OPS, reason="Incident")
    case = submit(world, rt)
    rt.tick()
    rt.unsuspend(OPS, wait=False)
    with pytest.raises(NotAuthorized):  # The refusal's commit sets the timer anew.
        rt.cancel(case.id, by=BO)
    rt.tick()
    assert len(world.payments) == 1

    rt.suspend(OPS, reason="Incident")
    case = submit(world, rt)
    rt.tick()
    monkeypatch.setattr(suspensions, "wake_held_cases", lambda *_: [])
    rt.unsuspend(OPS)
    assert after(world, rt, case, minutes=10).status == "completed"


@one_driver
def test_a_suspension_covers_what_it_names_and_nothing_else(world):
    acme_ops, chief = replace(OPS, tenant="acme"), Actor("chief", {"operator", "treasury"})
    domains = [
        invoices(world, name, AUTOMATIC, operators=role)
        for name, role in [("a", "operator"), ("b", "operator"), ("c", "treasury")]
    ]
    with Runtime(*domains, store=world.store, clock=world.clock) as rt:

        def held(by, **named):
            rt.suspend(by, reason="Incident", **named)
            pairs = [(name, tenant) for name in "abc" for tenant in ("acme", "globex", None)]
            found = [
                pair for pair in pairs if is_held(submit(world, rt, by=replace(ANN, tenant=pair[1]), domain=pair[0]))
            ]
            rt.unsuspend(by, **named)
            assert rt.count_cases(status="waiting") == 0
            return found

        assert held(acme_ops) == [("a", "acme"), ("b", "acme")]
        assert held(OPS, domain=domains[1]) == [("b", "acme"), ("b", "globex"), ("b", None)]
        assert len(held(OPS, tool="pay")) == 6 and len(held(chief)) == 9
        assert len(rt.suspensions(by=replace(ANN, tenant="globex"), lifted=True)) == 4
        assert [each.operators for each in rt.suspensions(domain="c", lifted=True)] == ["treasury"]


@sqlite_only
@one_driver
def test_only_an_operator_suspends_or_lifts_and_a_slip_is_refused(world):
    rt = world.runtime(world.domain(approval=AUTOMATIC))
    for by, named, error in [
        (BO, {}, NotAuthorized),
        (OPS, {"domain": "refund"}, NotFound),
        (OPS, {"tool": "draft"}, NotFound),
        (OPS, {"reason": " "}, InvalidAnswer),
    ]:
        with pytest.raises(error):
            rt.suspend(by, **{"reason": "Incident", **named})
    assert rt.suspensions(lifted=True) == []

    assert rt.suspend(OPS, reason="Incident") == asyncio.run(rt.asuspend(OPS, reason="Again"))
    case = rt.start(Ticket(), by=replace(ANN, tenant="acme"))
    for by, named, error in [
        (BO, {}, NotAuthorized),
        (replace(OPS, tenant="acme"), {}, NotAuthorized),
        (OPS, {"tool": "pay"}, Conflict),
    ]:
        with pytest.raises(error):
            rt.unsuspend(by, **named)
    rt.suspend(OPS, reason="Another", tool="pay")
    rt.unsuspend(OPS)
    assert rt.get(case.id).reason.endswith("Another") and world.payments == []


def test_a_held_case_can_be_cancelled_and_then_never_pays(world):
    rt, case = started(world, approval=Approval(role="finance"))
    rt.suspend(OPS, reason="Incident")
    rt.approve(case.pending.id, by=BO)
    assert rt.cancel(case.id, by=OPS).waiting_for == []
    rt.unsuspend(OPS)
    assert world.payments == [] and rt.tick() == 0


@one_driver
@pytest.mark.parametrize("store", ["postgres"], indirect=True)
def test_suspend_does_not_return_while_an_earlier_claim_has_yet_to_commit(world):
    rt, _ = started(world)
    suspending = threading.Thread(target=rt.suspend, args=[OPS], kwargs={"reason": "Incident"})
    waiting = "SELECT 1 FROM pg_locks WHERE NOT granted AND relation = 'firmloop_suspensions'::regclass"
    with connect(world.store) as claim, claim.transaction():
        claim.execute("SELECT 1 FROM firmloop_suspensions")
        suspending.start()
        while suspending.is_alive() and not claim.execute(waiting).fetchall():
            pass
        assert suspending.is_alive()
    suspending.join()
