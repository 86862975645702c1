"""Expiry, reminders and escalation: each fires once, and silence never approves."""

from datetime import UTC, datetime, timedelta

import pytest

from firmloop import Actor, Approval, DomainError, Escalation, NotAuthorized, StaleRequest
from tests.engine.helpers import DEE, after, cents, recorded, sqlite_only, started, together
from tests.support.refunds import ANN, BO, OPS, Refund, Ticket, kinds

DAY = timedelta(days=1)
BOARD = Actor("bea", roles={"board"})
CHAIN = Approval(role="finance", remind=DAY, escalate=[Escalation(2 * DAY, "director"), Escalation(4 * DAY, "board")])


def test_silence_expires_after_seven_days_and_only_an_operator_reopens_it(world):
    rt, case = started(world)
    assert case.pending.expires_at == world.clock() + 7 * DAY
    assert after(world, rt, case, days=7, seconds=-1).status == "waiting"
    case = after(world, rt, case, seconds=1)
    assert (case.status, case.pending, case.results["refund"].fate, world.keys) == ("blocked", None, "expired", [])
    assert "expired" in case.reason
    with pytest.raises(NotAuthorized):
        rt.retry(case.id, by=ANN)
    assert (cents(rt.retry(case.id, by=OPS)), world.drafted) == (10, 1)


def test_an_expiry_holds_though_no_worker_runs(world):
    rt, case = started(world)
    world.clock.advance(days=7)
    assert rt.inbox(BO) == []
    with pytest.raises(StaleRequest, match="expired"):
        rt.approve(case.pending.id, by=BO)
    assert (kinds(rt, case)[-2:], world.keys) == (["requested", "refused"], [])
    assert rt.retry(case.id, by=OPS).pending.id != case.pending.id


def test_each_escalation_adds_a_role_and_the_first_role_stays(world):
    rt, case = started(world, approval=CHAIN)
    with pytest.raises(NotAuthorized):
        rt.approve(case.pending.id, by=DEE)
    for inboxes in ([1, 1, 0], [1, 1, 1]):
        assert after(world, rt, case, days=2).pending.id == case.pending.id
        assert [len(rt.inbox(actor)) for actor in (BO, DEE, BOARD)] == inboxes
    with pytest.raises(NotAuthorized):
        rt.approve(case.pending.id, by=Actor("ann", roles={"board"}))
    assert rt.approve(case.pending.id, by=BOARD).status == "completed"


@sqlite_only
def test_an_escalation_counts_though_no_worker_runs(world):
    rt, case = started(world, approval=CHAIN)
    world.clock.advance(days=2)
    assert rt.approve(case.pending.id, by=DEE).status == "completed"


@sqlite_only
@pytest.mark.parametrize("how", ["edit", "feedback", "mismatch"])
def test_a_request_that_replaces_another_keeps_its_escalation_clock(world, how):
    rt, case = started(world, approval=CHAIN)
    after(world, rt, case, days=3)
    world.paid_cents = 400
    replacement = {
        "edit": lambda: rt.edit(case.id, "refund", Refund(cents=5), by=OPS),
        "feedback": lambda: rt.request_changes(case.pending.id, by=BO, reason="Less"),
        "mismatch": lambda: rt.approve(case.pending.id, by=BO),
    }[how]()
    assert replacement.pending.id != case.pending.id
    assert after(world, rt, case, days=1).pending.escalated == ["director", "board"]
    assert [event.data["role"] for event in recorded(rt, case, "escalated")] == ["director", "board"]


def test_each_timer_fires_once_across_restarts_and_several_workers(world):
    world.drafts, domain = [10], world.domain(approval=CHAIN)
    rt = world.runtime(domain)
    cases = [rt.start(Ticket(), by=ANN) for _ in range(6)]
    for days in (1, 1, 2, 3):
        world.clock.advance(days=days)
        workers = [world.runtime(domain, connections=2) for _ in range(2)]
        assert sum(together(*(worker.tick for worker in workers))) == len(cases)
    for case in cases:
        assert [kinds(rt, case).count(kind) for kind in ("reminded", "escalated", "expired")] == [1, 2, 1]


@sqlite_only
def test_an_answered_request_leaves_no_timer_behind(world):
    rt, case = started(world, approval=CHAIN)
    rt.approve(case.pending.id, by=BO)
    world.clock.advance(days=30)
    assert rt.tick() == 0


def test_the_default_clock_is_the_real_one(world):
    case = world.runtime(clock=None).start(Ticket(), by=ANN)
    assert (case.pending.expires_at - case.started_at).days == 7
    assert abs(case.started_at - datetime.now(UTC)) < DAY / 24


@sqlite_only
def test_a_clock_without_a_time_zone_is_refused(world):
    with pytest.raises(DomainError, match="aware"):
        world.runtime(clock=datetime.now).start(Ticket(), by=ANN)
