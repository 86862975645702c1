"""How an effect ends: done, blocked, failed or unknown, and how a doubt is settled."""

import threading
from datetime import timedelta

import pytest

from firmloop import Changed, Conflict, Domain, InvalidAnswer, NotAuthorized, NotPerformed, Retry, StaleRequest
from tests.engine.helpers import (
    AT_ONCE,
    AUTOMATIC,
    PATIENCE,
    Stall,
    after,
    in_turn,
    opened,
    recorded,
    sqlite_only,
    started,
)
from tests.support.refunds import ANN, BO, OPS, Refund, kinds

LOST = ConnectionError("reset by peer")


def approved(world, *attempts, **declared):
    """The case after approval, when the bank behaves as `attempts` say."""
    world.on_pay = in_turn(*attempts)
    rt, case = started(world, **declared)
    return rt, rt.approve(case.pending.id, by=BO)


def story(rt, case):
    return [kind for kind in kinds(rt, case) if kind.startswith("effect_") or kind in ("policy_blocked", "requested")]


@sqlite_only
@pytest.mark.parametrize("value", [object(), float("nan"), "x" * (9 << 20)], ids=["object", "nan", "huge"])
def test_an_effect_succeeded_even_if_its_value_cannot_be_stored(world, value):
    domain = Domain("odd", goal="done")
    domain.effect("done", approval=AUTOMATIC)(lambda key: world.keys.append(key) or value)
    rt, case = opened(world, domain)
    assert (case.status, story(rt, case), len(world.keys)) == ("completed", ["effect_claimed", "effect_succeeded"], 1)


def test_changed_is_a_policy_block_that_needs_a_new_decision(world):
    rt, case = approved(world, Changed("the order was refunded meanwhile"))
    assert story(rt, case) == ["requested", "effect_claimed", "policy_blocked", "requested"]
    assert "refunded meanwhile" in case.reason
    assert (rt.approve(case.pending.id, by=BO).status, world.payments) == ("completed", [10])


def test_not_performed_is_retried_on_schedule_with_the_same_approval_and_key(world):
    rt, case = approved(world, NotPerformed("busy"), retry=Retry(backoff=timedelta(minutes=10)))
    assert (after(world, rt, case, minutes=9).status, world.payments) == ("waiting", [])
    assert (after(world, rt, case, minutes=1).status, world.payments) == ("completed", [10])
    assert story(rt, case) == ["requested", "effect_claimed", "effect_failed", "effect_claimed", "effect_succeeded"]
    assert world.keys == [world.keys[0]] * 2


@sqlite_only
def test_a_retry_goes_through_the_gate_again(world):
    rt, case = approved(world, NotPerformed("busy"))
    world.paid_cents = 300
    assert (after(world, rt, case, minutes=1).pending.kind, len(world.keys)) == ("approval", 1)


@sqlite_only
@pytest.mark.parametrize(("retry", "attempts"), [(True, 3), (False, 1)])
def test_with_no_attempt_left_the_case_fails_and_can_be_retried(world, retry, attempts):
    rt, case = approved(world, *[NotPerformed("card closed", retry=retry)] * attempts, retry=AT_ONCE)
    assert (case.status, len(world.keys)) == ("failed", attempts)
    assert "card closed" in case.reason
    assert (rt.retry(case.id, by=OPS).status, world.payments) == ("completed", [10])


def test_any_other_error_is_unknown_and_waits_for_an_operator_however_long(world):
    rt, case = approved(world, LOST)
    assert story(rt, case) == ["requested", "effect_claimed", "effect_unknown", "requested"]
    assert (case.pending.kind, case.pending.arguments["refund"]) == ("resolution", {"cents": 10})
    assert (after(world, rt, case, days=400).pending, rt.inbox(OPS)) == (case.pending, [case.pending])
    for other in (ANN, BO):
        with pytest.raises(NotAuthorized):
            rt.resolve(case.pending.id, performed=True, by=other, reason="Seen")
    for wrong in ({"performed": "false"}, {"reason": ""}, {"value": 5}):
        with pytest.raises(InvalidAnswer):
            rt.resolve(case.pending.id, by=OPS, **{"performed": True, "reason": "Seen", **wrong})
    case = rt.resolve(case.pending.id, performed=True, by=OPS, reason="On the statement", value="r-9")
    assert (case.status, case.results["receipt"].value, len(world.keys)) == ("completed", "r-9", 1)


def test_an_effect_resolved_as_not_performed_runs_on_the_same_approval_and_key(world):
    rt, doubt = approved(world, LOST)
    for _ in range(2):
        case = rt.resolve(doubt.pending.id, performed=False, by=OPS, reason="Not on the statement")
    assert (case.status, world.payments, len(set(world.keys))) == ("completed", [10], 1)
    with pytest.raises(StaleRequest):
        rt.resolve(doubt.pending.id, performed=True, by=OPS, reason="Or was it")


@sqlite_only
def test_nothing_may_be_changed_or_retried_while_an_effect_runs_or_is_unknown(world):
    def meddle():
        with pytest.raises(Conflict):
            rt.edit(case.id, "refund", Refund(cents=5), by=OPS)
        with pytest.raises(Conflict):
            rt.revise(case.id, "refund", by=OPS, reason="Again")
        with pytest.raises(Conflict):
            rt.retry(case.id, by=OPS)

    rt, case = started(world)
    stall = Stall()
    world.on_pay = in_turn(lambda: stall() or 1 / 0)
    with stall.during(lambda: rt.approve(case.pending.id, by=BO)):
        meddle()
    assert rt.get(case.id).pending.kind == "resolution"
    meddle()


def test_reconcile_settles_a_doubt_from_the_stored_arguments_without_the_gate(world):
    def pay_and_lose_the_reply():
        world.paid_cents = 0
        raise LOST

    rt, case = approved(
        world, pay_and_lose_the_reply, idempotent=True, reconcile=lambda order, key: f"{order.paid_cents} {key}"
    )
    assert (case.status, case.results["receipt"].value) == ("completed", f"500 {world.keys[0]}")
    assert (story(rt, case)[-2:], len(world.keys)) == (["effect_unknown", "effect_succeeded"], 1)


def test_a_no_from_reconcile_counts_only_after_the_settling_time(world):
    answers = in_turn(*[NotPerformed("not found")] * 9)
    rt, case = approved(world, LOST, reconcile=lambda: answers(), retry=AT_ONCE)
    assert (after(world, rt, case, minutes=4, seconds=59).status, len(world.keys)) == ("waiting", 1)
    assert (after(world, rt, case, seconds=1).status, world.payments, len(set(world.keys))) == ("completed", [10], 1)


@sqlite_only
def test_a_call_that_lands_during_the_settling_time_is_found_and_not_repeated(world):
    answers = in_turn(NotPerformed("not found"), "landed late")
    rt, case = approved(world, LOST, reconcile=lambda: answers(), settle=timedelta(hours=1))
    assert (after(world, rt, case, hours=1).results["receipt"].value, len(world.keys)) == ("landed late", 1)


@sqlite_only
@pytest.mark.parametrize("answer", [ZeroDivisionError(), None, False, []])
def test_a_reconcile_that_gives_no_clear_answer_hands_over_to_a_person(world, answer):
    answers = in_turn(*[answer] * 3)
    _, case = approved(world, LOST, reconcile=lambda: answers(), retry=AT_ONCE)
    assert (case.status, case.pending.kind, len(world.keys)) == ("waiting", "resolution", 1)


def test_an_idempotent_effect_is_sent_again_with_the_same_key_and_never_through_the_gate(world):
    rt, case = approved(world, LOST, idempotent=True)
    world.paid_cents = 0
    assert (after(world, rt, case, minutes=1).status, world.payments) == ("completed", [10])
    assert world.keys == [world.keys[0]] * 2


@sqlite_only
@pytest.mark.parametrize(("idempotent", "hours"), [(True, 24), (timedelta(hours=1), 1)])
def test_nothing_is_sent_again_once_the_receiver_may_have_forgotten_the_key(world, idempotent, hours):
    rt, case = approved(world, LOST, idempotent=idempotent)
    assert (after(world, rt, case, hours=hours).pending.kind, len(world.keys)) == ("resolution", 1)


@sqlite_only
@pytest.mark.parametrize(
    ("answer", "sends"), [(LOST, 3), (NotPerformed("busy"), 3), (NotPerformed("no", retry=False), 2), (Changed(), 3)]
)
def test_a_no_to_a_resend_says_nothing_about_the_first_call(world, answer, sends):
    rt, case = approved(world, LOST, answer, answer, idempotent=True, retry=AT_ONCE)
    assert (case.pending.kind, len(world.keys)) == ("resolution", sends)
    assert not {"effect_failed", "policy_blocked"} & set(kinds(rt, case))


def test_an_effect_that_times_out_is_unknown_until_its_late_answer_settles_it(world):
    stall, completed = Stall(), threading.Event()
    rt, case = approved(world, stall, timeout=timedelta(milliseconds=20))
    assert case.pending.kind == "resolution"
    rt._services.listeners.append(lambda state, events: events[-1].kind == "completed" and completed.set())
    stall.release()
    assert completed.wait(PATIENCE)
    assert (rt.get(case.id).results["receipt"].value, rt.inbox(OPS), world.payments) == ("receipt-1", [], [10])


def thought_dead(world, then=lambda: None, **declared):
    """A case whose effect stalls, a second worker, and the stall to enter."""
    stall = Stall()
    world.on_pay = in_turn(lambda: stall() or then(), NotPerformed("busy"))
    rt, case = started(world, **declared)
    return world.runtime(world.domain(**declared)), case, stall.during(lambda: rt.approve(case.pending.id, by=BO))


def test_a_late_answer_from_a_worker_thought_dead_settles_the_doubt(world):
    rt, case, stalled = thought_dead(world)
    with stalled:
        assert after(world, rt, case, seconds=59).status == "running"
        assert after(world, rt, case, seconds=2).pending.kind == "resolution"
    assert (rt.get(case.id).status, world.payments, rt.inbox(OPS)) == ("completed", [10], [])
    assert len(recorded(rt, case, "late_answer")) == 1


@pytest.mark.parametrize("performed", [True, False])
def test_a_late_answer_that_contradicts_a_settlement_blocks_the_case(world, performed):
    rt, case, stalled = thought_dead(world, in_turn(NotPerformed("declined") if performed else None))
    with stalled:
        rt.resolve(after(world, rt, case, minutes=2).pending.id, performed=performed, by=OPS, reason="A guess")
    case = after(world, rt, case, hours=1)
    assert case.status == "blocked" and "late answer" in case.reason
    rt.retry(case.id, by=OPS)
    assert world.payments == ([] if performed else [10])


@sqlite_only
def test_a_late_answer_that_agrees_with_the_settlement_changes_nothing(world):
    rt, case, stalled = thought_dead(world)
    with stalled:
        rt.resolve(after(world, rt, case, minutes=2).pending.id, performed=True, by=OPS, reason="Seen", value="r-9")
    case = rt.get(case.id)
    assert (case.status, case.results["receipt"].value, world.payments) == ("completed", "r-9", [10])


@sqlite_only
def test_a_late_success_is_not_forgotten_when_a_second_attempt_is_under_way(world):
    first, second = Stall(), Stall()
    world.on_pay = in_turn(first, lambda: second() or in_turn(NotPerformed("busy"))())
    rt, case = started(world)
    answered = threading.Event()
    with first.during(lambda: (rt.approve(case.pending.id, by=BO), answered.set())):
        doubt = after(world, rt, case, minutes=2).pending
        with second.during(lambda: rt.resolve(doubt.id, performed=False, by=OPS, reason="A guess")):
            first.release()
            assert answered.wait(PATIENCE)
    assert after(world, rt, case, hours=1).status == "blocked"
    rt.retry(case.id, by=OPS)
    assert world.payments == [10]
