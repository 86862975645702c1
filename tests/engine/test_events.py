"""Typed events, and the table of an effect's states that new ones are checked against."""

from dataclasses import replace

import pytest

from firmloop.cases.effect_states import OUTCOMES, TRANSITIONS, EffectState, IllegalTransition
from firmloop.cases.events import Kind
from firmloop.cases.events.base import EVENT_CLASSES
from firmloop.cases.events.effects import StillUnknown
from firmloop.policy import settlement
from tests.engine.helpers import sqlite_only
from tests.support.refunds import ANN, BO, OPS, Ticket, kinds


def test_each_kind_has_its_class():
    assert EVENT_CLASSES.keys() == set(Kind)


def test_each_state_can_be_reached_and_left():
    assert {after for _, _, after in TRANSITIONS} | {EffectState.IDLE} == set(EffectState)
    assert {before for before, _, _ in TRANSITIONS} | OUTCOMES.keys() == set(EffectState)


@sqlite_only
def test_a_row_reads_back_as_the_event_that_was_recorded(world):
    rt, recorded = world.runtime(), []
    rt._services.listeners.append(lambda case, events: recorded.extend(events))
    world.on_pay = lambda: 1 / 0
    case = rt.start(Ticket(), ANN)
    case = rt.approve(rt.edit(case.id, "refund", {"cents": 20}, by=OPS).pending.id, BO)
    case = rt.resolve(case.pending.id, performed=True, by=OPS, reason="The bank has it.", value="receipt")
    assert case.status == "completed"
    assert [row.typed() for row in rt.ledger.events(case.id)] == recorded


@sqlite_only
def test_an_event_that_cannot_follow_the_effects_state_is_not_recorded(world, monkeypatch):
    def mistaken(plan, context, lease, error, **options):
        return StillUnknown(tool=lease.tool, claim=lease.seq, call=lease.seq, error=context.put_payload(b'"lost"'))

    rt = world.runtime()
    case = rt.start(Ticket(), ANN)
    world.on_pay = lambda: 1 / 0
    monkeypatch.setattr(settlement, "doubt", mistaken)
    with pytest.raises(IllegalTransition, match="still_unknown cannot come while the effect is claimed"):
        rt.approve(case.pending.id, BO)
    assert (kinds(rt, case)[-1], rt.verify().ok) == ("effect_claimed", True)


@sqlite_only
def test_an_event_that_would_leave_an_effect_in_the_wrong_state_is_not_recorded(world, monkeypatch):
    def ends_no_lease(*arguments, doubt=settlement.doubt, **options):
        return replace(doubt(*arguments, **options), call=None)

    rt = world.runtime()
    case = rt.start(Ticket(), ANN)
    world.on_pay = lambda: 1 / 0
    monkeypatch.setattr(settlement, "doubt", ends_no_lease)
    with pytest.raises(IllegalTransition, match="from claimed to claimed"):
        rt.approve(case.pending.id, BO)
    assert (kinds(rt, case)[-1], rt.verify().ok) == ("effect_claimed", True)
