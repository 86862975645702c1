"""While an effect's outcome is open, the customer is answered and can be handed over, and nothing else runs."""

from contextlib import suppress
from datetime import timedelta

import pytest

from firmloop import Actor, Changed, Conflict, DomainError, NotPerformed, Pending
from firmloop.tools.registry import Registry
from tests.engine.helpers import AUTOMATIC, after, in_turn, one_driver, opened, sqlite_only
from tests.engine.shop import Shop
from tests.support.refunds import ANN, OPS, kinds

BANK = Actor("bank", roles={"bank"})


def in_doubt(world, answer=TimeoutError(), **terms):  # noqa: B008
    shop = Shop(**terms)
    shop.on_cancel = in_turn(answer)
    rt, case = opened(world, shop.domain)
    return shop, rt, rt.approve(rt.send(case.id, "Cancel A", by=ANN).pending.id, by=ANN)


def resolved(rt, case, performed=True):
    return rt.resolve(rt.get(case.id).pending.id, performed=performed, by=OPS, reason="I checked.")


def test_the_customer_is_answered_and_another_request_waits_until_the_outcome_is_known(world):
    shop, rt, case = in_doubt(world)
    assert (case.reply, case.pending.kind) == ("A unknown", "resolution")
    later = rt.send(case.id, "Cancel B", by=ANN)
    assert (later.status, later.reply, later.pending, len(shop.keys)) == ("waiting", "A unknown", case.pending, 1)
    assert resolved(rt, case).pending.arguments == {"order": "B"}
    assert rt.verify().ok and rt.replay().ok


def test_a_hand_over_runs_and_the_case_ends_only_once_the_outcome_is_known(world):
    shop, rt, case = in_doubt(world, exclusive="A")
    case = rt.send(case.id, "human", by=ANN)
    assert (len(shop.queued), case.status, case.pending.tool, case.reply) == (1, "waiting", "cancel", "A unknown")
    assert rt.ledger.load(case.id).case.workflow.exclusive
    case = resolved(rt, case)
    assert (case.status, case.reply, len(shop.keys)) == ("completed", "A done", 2)
    assert rt.verify().ok and rt.replay().ok


@sqlite_only
@pytest.mark.parametrize(("text", "status"), [("No, keep it", "waiting"), ("human", "completed")])
def test_an_effect_that_was_not_performed_is_withdrawn_if_the_customer_has_written_since(world, text, status):
    shop, rt, case = in_doubt(world)
    rt.send(case.id, text, by=ANN)
    case = resolved(rt, case, performed=False)
    assert (case.status, case.reply, shop.cancelled) == (status, "A withdrawn", [])
    assert rt.verify().ok and rt.replay().ok


@sqlite_only
@one_driver
def test_after_someone_elses_message_an_effect_that_was_not_performed_keeps_its_approval_and_key(world):
    shop, rt, case = in_doubt(world)
    rt.send(case.id, "I am looking into it.", by=OPS)
    assert (resolved(rt, case, performed=False).reply, shop.keys) == ("A done", [shop.keys[0]] * 2)


@sqlite_only
@one_driver
@pytest.mark.parametrize(
    ("error", "fate"),
    [
        (NotPerformed("Busy."), "withdrawn"),
        (Changed("Moved."), "withdrawn"),
        (NotPerformed("No.", retry=False), "failed"),
    ],
    ids=["retry", "changed", "refused"],
)
def test_a_message_during_a_call_that_does_nothing_stops_the_next_attempt(world, error, fate):
    shop = Shop(approval=AUTOMATIC)
    rt, case = opened(world, shop.domain)

    def interrupted():
        rt.send(case.id, "No, keep it", by=ANN)
        raise error

    shop.on_cancel = in_turn(interrupted)
    rt.send(case.id, "Cancel A", by=ANN)
    assert (after(world, rt, case, minutes=1).reply, len(shop.keys)) == (f"A {fate}", 1)


@sqlite_only
def test_reconciling_goes_on_by_its_own_timer_after_a_reply(world):
    _, rt, case = in_doubt(world, reconcile=in_turn(NotPerformed("Not yet."), "found"))
    assert (rt.send(case.id, "Well?", by=ANN).wake_at, case.reply) == (case.wake_at, "A unknown")
    assert after(world, rt, case, minutes=6).reply == "A done"


@sqlite_only
def test_a_reply_that_keeps_failing_does_not_hide_the_request_to_resolve(world):
    shop, rt, case = in_doubt(world)
    shop.on_reply = in_turn(*[ValueError("The model is down.")] * 3)
    rt.send(case.id, "Well?", by=ANN)
    for _ in range(3):
        case = after(world, rt, case, minutes=1)
    assert (case.status, case.pending.kind, kinds(rt, case).count("tool_failed")) == ("waiting", "resolution", 3)
    assert resolved(rt, case).reply == "A done"


@sqlite_only
@one_driver
def test_a_worker_that_dies_in_a_reply_is_not_taken_for_a_send_of_the_effect(world):
    shop, rt, case = in_doubt(world)
    shop.on_reply = in_turn(KeyboardInterrupt())
    with suppress(KeyboardInterrupt):
        rt.send(case.id, "Well?", by=ANN)
    assert after(world, rt, case, minutes=5).reply == "A unknown"
    assert [kinds(rt, case).count(kind) for kind in ("recovered", "effect_unknown")] == [1, 1]


@sqlite_only
@one_driver
def test_a_reply_that_was_written_before_the_outcome_came_is_not_used(world):
    shop, rt, case = in_doubt(world)
    shop.on_reply = in_turn(lambda: resolved(rt, case))
    assert rt.send(case.id, "Well?", by=ANN).reply == "A done"


@sqlite_only
@pytest.mark.parametrize("error", [NotPerformed("Closed.", retry=False), TimeoutError()], ids=["refused", "unknown"])
def test_the_outcome_is_still_asked_for_after_a_hand_over_that_went_wrong(world, error):
    shop, rt, case = in_doubt(world)
    shop.on_queue = in_turn(error)
    case = rt.send(case.id, "human", by=ANN)
    if isinstance(error, TimeoutError):
        assert (case.pending.tool, case.reply) == ("hand_over", "A unknown, handed_over unknown")
        case = resolved(rt, case)
    assert (case.pending.tool, resolved(rt, case).results["order"].fate) == ("cancel", "done")


@sqlite_only
@one_driver
@pytest.mark.parametrize(("performed", "fate"), [(True, "done"), (False, "failed")])
def test_a_confirmation_that_comes_during_the_hand_over_counts(world, performed, fate):
    shop, rt, case = in_doubt(world, Pending("ref-1", expires=timedelta(days=1)), confirmed_by="bank")
    assert case.reply == "A pending"
    shop.on_queue = lambda: rt.confirm("ref-1", performed=performed, by=BANK)
    case = rt.send(case.id, "human", by=ANN)
    assert (case.status, case.reply, rt.verify().ok) == ("completed", f"A {fate}", True)


@sqlite_only
@one_driver
def test_a_case_that_is_cancelled_during_the_hand_over_still_settles_the_outcome(world):
    shop, rt, case = in_doubt(world)
    shop.on_queue = lambda: rt.cancel(case.id, by=ANN)
    assert rt.send(case.id, "human", by=ANN).pending.tool == "cancel"
    with pytest.raises(Conflict):
        rt.erase(case.id, by=OPS, reason="Asked for.")
    assert (resolved(rt, case, performed=False).status, shop.cancelled) == ("cancelled", [])


@sqlite_only
@one_driver
def test_a_suspended_hand_over_does_not_keep_the_outcome_from_being_settled(world):
    shop, rt, case = in_doubt(world)
    rt.suspend(by=OPS, reason="An incident.")
    case = rt.send(case.id, "human", by=ANN)
    assert (case.pending.tool, case.reply, shop.queued) == ("cancel", "handed_over failed, A unknown", [])


@sqlite_only
@one_driver
def test_a_message_is_answered_while_the_effect_is_suspended(world):
    rt, case = opened(world, Shop().domain)
    rt.suspend(by=OPS, reason="An incident.")
    rt.approve(rt.send(case.id, "Cancel A", by=ANN).pending.id, by=ANN)
    assert (rt.send(case.id, "Any news?", by=OPS).reply, rt.replay().differences) == ("A pending", [])


@sqlite_only
@one_driver
def test_a_yes_is_answered_when_its_effect_has_to_wait(world):
    shop = Shop()
    shop.on_cancel = in_turn(NotPerformed("Busy."))
    rt, case = opened(world, shop.domain)

    def confirmed(text):
        return rt.send(case.id, "Yes", by=ANN, answers=rt.send(case.id, text, by=ANN).pending.id)

    assert (confirmed("Cancel A").reply, after(world, rt, case, minutes=1).reply) == ("A pending", "A done")
    rt.suspend(by=OPS, reason="An incident.")
    assert confirmed("Cancel B").reply == "B pending"
    rt.unsuspend(by=OPS)
    assert (rt.get(case.id).reply, shop.cancelled, rt.replay().differences) == ("B done", ["A", "B"], [])


@sqlite_only
@one_driver
def test_a_reply_that_keeps_failing_does_not_stop_an_approved_effect_that_waits(world):
    shop = Shop()
    shop.on_reply = in_turn(*[ValueError("The model is down.")] * 3)
    rt, case = opened(world, shop.domain)
    rt.suspend(by=OPS, reason="An incident.")
    rt.approve(rt.send(case.id, "Cancel A", by=ANN).pending.id, by=ANN)
    assert [after(world, rt, case, minutes=11).status for _ in range(3)] == ["waiting"] * 3
    rt.unsuspend(by=OPS)
    assert (rt.get(case.id).reply, rt.replay().differences) == ("A done", [])


def test_a_hand_over_cannot_be_one_that_waits():
    shop = Shop(hands_over=True, exclusive="A")
    with pytest.raises(DomainError, match="cannot have exclusive="):
        Registry(shop.domain)
