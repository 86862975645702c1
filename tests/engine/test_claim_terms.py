"""A doubt is settled on the terms under which the call was sent, and never against a call that still runs."""

from datetime import timedelta

import pytest

from firmloop import Domain, NotPerformed, Retry
from tests.engine.helpers import AUTOMATIC, Stall, after, eventually, in_turn, opened, sqlite_only
from tests.engine.test_outcomes import LOST, approved
from tests.support.refunds import OPS

pytestmark = sqlite_only
HOUR = timedelta(hours=1)


class Died(BaseException):
    """Stands for the death of the worker in mid-call."""


def not_found():
    raise NotPerformed("not found")


def payments(world, *, keyed=True, **terms):
    def pay(key: str | None = None) -> str:
        world.keys.append(key)
        world.on_pay()
        return "paid"

    domain = Domain("payments", goal="receipt")
    domain.effect("receipt", name="pay", approval=AUTOMATIC, **terms)(pay if keyed else lambda: pay())
    return domain


def after_a_deploy(world, then, today, **duration):
    world.on_pay = in_turn(Died())
    with pytest.raises(Died):
        opened(world, payments(world, **then))
    rt = world.runtime(payments(world, **today))
    return rt, after(world, rt, rt.cases()[0], **duration)


@pytest.mark.parametrize(
    ("then", "today"),
    [
        ({"keyed": False}, {"idempotent": True}),
        ({"keyed": False, "idempotent": True}, {"idempotent": True}),
        ({"idempotent": True}, {"keyed": False, "idempotent": True}),
        ({}, {"idempotent": True}),
        ({"idempotent": True}, {}),
        ({"idempotent": HOUR}, {"idempotent": True}),
        ({"idempotent": True}, {"idempotent": HOUR}),
        ({}, {"reconcile": not_found}),
        ({"keyed": False, "reconcile": not_found}, {"reconcile": not_found}),
    ],
)
def test_a_person_settles_what_not_both_versions_of_the_code_may(world, then, today):
    _, case = after_a_deploy(world, then, today, hours=2)
    assert (case.pending.kind, len(world.keys)) == ("resolution", 1)


def test_what_both_versions_allow_is_done(world):
    _, case = after_a_deploy(world, {"idempotent": True}, {"idempotent": 3 * HOUR}, hours=2)
    assert (case.status, world.keys) == ("completed", [world.keys[0]] * 2)


def test_the_longer_settling_time_holds(world):
    then = {"reconcile": not_found, "settle": HOUR, "retry": Retry(backoff=0)}
    rt, case = after_a_deploy(world, then, {**then, "settle": timedelta(0)}, minutes=2)
    assert (after(world, rt, case, minutes=59).status, len(world.keys)) == ("waiting", 1)
    assert (after(world, rt, case, minutes=1).status, len(world.keys)) == ("completed", 2)


def timed_out(world, reconcile):
    stall = Stall()
    terms = {"reconcile": reconcile, "settle": timedelta(0), "retry": Retry(backoff=0)}
    return stall, *approved(world, stall, timeout=timedelta(milliseconds=200), **terms)


def heartbeat(world, rt, case):
    """What the process of a call that still runs does, here without waiting for it."""
    rt.ledger.extend_leases([case.id], rt.ledger.now() + 600_000_000)


def test_while_a_timed_out_effect_still_runs_only_a_person_may_say_that_it_was_not_performed(world):
    stall, rt, case = timed_out(world, not_found)
    assert (case.status, case.pending, len(world.keys)) == ("waiting", None, 1)
    heartbeat(world, rt, case)
    case = after(world, rt, case, minutes=2)
    assert "may still be running" in case.pending.prompt and rt.inbox(OPS) == [case.pending]
    stall.release()
    assert eventually(lambda: rt.get(case.id).status == "completed")
    assert (world.payments, len(world.keys)) == ([10], 1)


def test_a_gap_in_a_timed_out_effects_heartbeats_is_not_taken_for_its_end(world):
    stall, terms = Stall(), {"reconcile": not_found, "settle": timedelta(minutes=5), "retry": Retry(backoff=0)}
    rt, case = approved(world, stall, timeout=timedelta(milliseconds=200), **terms)
    world.clock.advance(minutes=2)
    rt.ledger.mark_still_running([case.id], rt.ledger.now() + 60_000_000)
    case = after(world, rt, case, minutes=4)
    assert (case.status, case.pending, len(world.keys)) == ("waiting", None, 1)
    stall.release()
    assert eventually(lambda: rt.get(case.id).status == "completed")
    assert world.payments == [10]


def test_a_yes_from_reconcile_counts_while_the_effect_still_runs(world):
    stall, _, case = timed_out(world, lambda: "found")
    stall.release()
    assert (case.status, case.results["receipt"].value) == ("completed", "found")


def test_a_worker_that_keeps_its_lease_for_ever_does_not_keep_a_doubt_from_an_operator(world):
    rt, case = approved(world, LOST, reconcile=not_found)
    for _ in range(3):
        world.clock.advance(minutes=10)
        heartbeat(world, rt, case)
        rt.tick()
    assert (rt.get(case.id).pending.kind, len(world.keys)) == ("resolution", 1)
