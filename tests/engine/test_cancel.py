"""Ending a case, and undoing what it did."""

import pytest

from firmloop import Approval, Conflict, Domain, NotAuthorized, NotPerformed, StaleRequest
from tests.engine.helpers import AUTOMATIC, Stall, after, in_turn, opened, sqlite_only, started
from tests.support.refunds import ANN, BO, OPS, Refund, Ticket, kinds


def test_cancelling_while_waiting_voids_the_request(world):
    rt, case = started(world)
    with pytest.raises(NotAuthorized):
        rt.cancel(case.id, by=BO, reason="Not mine")
    cancelled = rt.cancel(case.id, by=ANN, reason="Found the lamp")
    assert (cancelled.status, cancelled.reason, cancelled.pending) == ("cancelled", "Found the lamp", None)
    assert rt.cancel(case.id, by=ANN, reason="Found the lamp") == cancelled
    with pytest.raises(StaleRequest):
        rt.approve(case.pending.id, by=BO)
    world.clock.advance(days=30)
    assert (rt.inbox(BO), rt.tick(), world.keys) == ([], 0, [])


@sqlite_only
def test_a_cancelled_case_cannot_be_brought_back_nor_a_completed_one_cancelled(world):
    rt, case = started(world)
    rt.cancel(case.id, by=OPS)
    completed = rt.approve(rt.start({}, by=ANN).pending.id, by=BO)
    for call in (
        lambda: rt.retry(case.id, by=OPS),
        lambda: rt.send(case.id, "Hello?", by=ANN),
        lambda: rt.edit(case.id, "refund", Refund(cents=1), by=OPS),
        lambda: rt.revise(case.id, "refund", by=OPS, reason="Again"),
        lambda: rt.cancel(completed.id, by=OPS),
    ):
        with pytest.raises(Conflict):
            call()


@pytest.mark.parametrize(
    ("outcome", "event"), [(None, "effect_succeeded"), (NotPerformed(), "effect_failed"), (OSError(), "effect_unknown")]
)
def test_cancelling_while_the_effect_runs_still_records_its_outcome_and_sends_nothing_more(world, outcome, event):
    stall = Stall()
    world.on_pay = lambda: stall() or in_turn(outcome)()
    rt, case = started(world, idempotent=True)
    with stall.during(lambda: rt.approve(case.pending.id, by=BO)):
        rt.cancel(case.id, by=ANN)
    case = after(world, rt, case, hours=1)
    assert (case.status, len(world.keys), kinds(rt, case).count(event)) == ("cancelled", 1, 1)
    assert [request.kind for request in rt.inbox(OPS)] == (["resolution"] if event == "effect_unknown" else [])


@sqlite_only
def test_a_cancelled_effect_that_was_not_performed_is_not_tried_again(world):
    world.on_pay = in_turn(OSError())
    rt, case = started(world)
    doubt = rt.approve(case.pending.id, by=BO).pending
    rt.cancel(case.id, by=ANN)
    assert (rt.resolve(doubt.id, performed=False, by=OPS, reason="Not there").status, world.payments) == (
        "cancelled",
        [],
    )


@pytest.mark.parametrize("hook", ["on_lookup", "on_draft"])
def test_cancelling_during_an_earlier_step_keeps_the_effect_from_running(world, hook):
    stall, rt = Stall(), world.runtime(world.domain(approval=AUTOMATIC))
    setattr(world, hook, stall)
    with stall.during(lambda: rt.start(Ticket(), by=ANN, case_id="c")):
        rt.cancel("c", by=ANN)
    assert (rt.get("c").status, world.keys) == ("cancelled", [])


@sqlite_only
@pytest.mark.parametrize("state", ["blocked", "failed"])
def test_a_stopped_case_can_be_cancelled(world, state):
    world.on_pay = in_turn(NotPerformed(retry=False))
    rt, case = started(world, approval=AUTOMATIC, when=lambda: state == "failed")
    assert (case.status, rt.cancel(case.id, by=ANN).status) == (state, "cancelled")


def undoable(world):
    domain, undone = world.domain(), []

    @domain.effect("reversal", approval=Approval(role="finance"), compensates="receipt")
    def reverse(receipt: str, refund: Refund, key: str) -> None:
        undone.append((receipt, refund.cents, key in world.keys))

    return *opened(world, domain), undone


def test_a_compensation_is_an_effect_like_any_other_offered_only_after_cancelling(world):
    rt, case, undone = undoable(world)
    assert rt.approve(case.pending.id, by=BO).status == "completed"
    request = rt.cancel(case.id, by=ANN).pending
    assert (request.kind, request.arguments, undone) == (
        "approval",
        {"receipt": "receipt-1", "refund": {"cents": 10}},
        [],
    )
    for _ in range(2):
        case = rt.approve(request.id, by=BO)
    assert (case.status, case.pending, undone) == ("cancelled", None, [("receipt-1", 10, False)])


@sqlite_only
def test_nothing_is_compensated_that_did_not_run_or_whose_undoing_is_rejected(world):
    rt, case, undone = undoable(world)
    assert rt.cancel(case.id, by=ANN).pending is None
    case = rt.approve(rt.start(Ticket(), by=ANN).pending.id, by=BO)
    case = rt.reject(rt.cancel(case.id, by=ANN).pending.id, by=BO)
    assert (case.status, case.pending, undone) == ("cancelled", None, [])


@sqlite_only
def test_an_effect_that_turns_out_to_have_run_after_cancelling_is_offered_for_compensation(world):
    world.on_pay = in_turn(OSError())
    rt, case, _ = undoable(world)
    doubt = rt.approve(case.pending.id, by=BO).pending
    rt.cancel(case.id, by=ANN)
    assert (
        rt.resolve(doubt.id, performed=True, by=OPS, reason="Seen", value="r-9").pending.arguments["receipt"] == "r-9"
    )


@sqlite_only
def test_each_run_of_an_effect_is_undone_latest_first_with_its_own_values(world):
    domain, undone = Domain("trip", goal=lambda: False), []
    domain.generate("leg", name="plan", repeat=True, when=lambda outcomes: len(outcomes) < 3)(lambda leg=0: leg + 1)
    domain.effect("seat", name="book", per="leg", approval=AUTOMATIC)(lambda leg: f"seat {leg}")
    domain.effect("freed", approval=AUTOMATIC, compensates="seat")(lambda leg, seat: undone.append((leg, seat)))
    rt, case = opened(world, domain)
    assert rt.cancel(case.id, by=ANN).status == "cancelled"
    assert undone == [(3, "seat 3"), (2, "seat 2"), (1, "seat 1")]
