"""A refused call changes nothing but the audit trail, runs no tool, and holds nothing up."""

from contextlib import suppress
from datetime import timedelta

import pytest

from firmloop import Actor, Budget, FirmloopError, NotAuthorized, SharedBudget
from firmloop.loop import refusals
from tests.engine.helpers import AUTOMATIC, EVE, in_turn, one_driver, recorded, sqlite_only, started
from tests.support.refunds import ANN, BO, OPS, kinds


def refused(rt, case, actor=EVE, times=1):
    for _ in range(times):
        with pytest.raises(FirmloopError):
            rt.approve(f"{case.id}:99-unknown", by=actor)


def blocked_until_tomorrow(world):
    budget = Budget(shared=[SharedBudget("day", spend=10, per=timedelta(days=1))])
    rt, _ = started(world, approval=AUTOMATIC, cost=10, domain={"budget": budget})
    world.drafts = [10]
    case = rt.start({}, by=ANN, case_id="second")
    assert (case.status, world.payments) == ("blocked", [10])
    world.clock.advance(days=30)
    return rt, case


def test_only_a_new_decision_moves_a_blocked_case(world):
    rt, case = blocked_until_tomorrow(world)
    with pytest.raises(NotAuthorized):
        rt.retry(case.id, by=EVE)
    rt.start({}, by=ANN, case_id=case.id)
    rt.graph.invoke({}, {"configurable": {"thread_id": case.id}}, context={"actor": EVE})
    assert (rt.get(case.id).status, world.payments) == ("blocked", [10])
    assert (rt.retry(case.id, by=OPS).status, world.payments) == ("completed", [10, 10])


def test_a_refused_call_does_not_run_what_is_due(world):
    world.on_lookup = in_turn(ConnectionError("down"))
    rt, case = started(world)
    world.clock.advance(minutes=1)
    before, world.on_lookup = kinds(rt, case), lambda: pytest.fail("The lookup ran.")
    refused(rt, case)
    assert kinds(rt, case) == [*before, "refused"]


@sqlite_only
@one_driver
def test_of_several_commands_none_counts_if_one_is_refused(world):
    rt, case = started(world)
    given = {"messages": ["Hello", " "]}
    out = rt.graph.invoke(given, {"configurable": {"thread_id": case.id}}, context={"actor": ANN})
    assert out["refused"] and "message" not in kinds(rt, case)


def test_refused_calls_do_not_make_the_gate_read_again(world):
    rt, case = started(world)
    reads = []

    def read_while_a_stranger_calls():
        reads.append(1)
        refused(rt, case, Actor(f"stranger {len(reads)}"))

    world.on_lookup = read_while_a_stranger_calls
    assert rt.approve(case.pending.id, by=BO).status == "completed"
    assert (len(reads), len(recorded(rt, case, "refused"))) == (1, 1)


def test_any_other_change_does_make_the_gate_read_again(world):
    rt, case = started(world)

    def message_and_new_price():
        world.paid_cents = 5
        world.on_lookup = lambda: None
        rt.send(case.id, "Any news?", by=OPS)

    world.on_lookup = message_and_new_price
    rt.approve(case.pending.id, by=BO)
    assert world.payments == []


@sqlite_only
def test_a_strangers_refusals_are_audited_only_up_to_a_limit(world, caplog):
    rt, case = started(world)
    refused(rt, case, times=refusals.MAX_FOR_A_STRANGER + 5)
    audited = recorded(rt, case, "refused")
    assert [event.data.get("last_audited") for event in audited] == [None] * 9 + [True]
    assert caplog.text.count("is not in its audit trail") == 5


@sqlite_only
@one_driver
def test_many_strangers_cannot_crowd_out_the_refusals_of_those_who_were_asked(world):
    rt, case = started(world)
    for number in range(120):
        refused(rt, case, Actor(f"stranger {number}"))
    with suppress(NotAuthorized):
        rt.approve(case.pending.id, by=ANN)
    audited = recorded(rt, case, "refused")
    assert (len(audited), audited[-1].actor) == (101, "ann")


@sqlite_only
def test_an_erased_case_gains_no_event(world):
    rt, case = started(world, approval=AUTOMATIC)
    rt.erase(case.id, by=OPS)
    refused(rt, case)
    assert kinds(rt, case)[-1] == "erased"
