"""A running case's state is saved only now and then. Every reader must see the case as it is all the same."""

import pytest

from firmloop import Budget, Domain, Runtime, StoreError
from firmloop.cases.fold import fold
from firmloop.cases.serialization import from_text
from firmloop.cases.sessions import CaseState
from firmloop.ledger import states
from firmloop.loop import judgements
from tests.engine.helpers import AUTOMATIC, eventually
from tests.support.refunds import ANN, BO, OPS, Ticket


class Died(BaseException):
    """Leaves the ledger as a killed worker would."""


def die():
    raise Died


def counting(last, on_send=lambda: None):
    domain = Domain("counting", goal=lambda sent: sent == last, budget=Budget(steps=10 * last, model_calls=last))

    @domain.generate("number", repeat=True, when=lambda number=None: number != last)
    def count(number: int = 0) -> int:
        return number + 1

    @domain.effect("sent", per="number", approval=AUTOMATIC)
    def send(number: int) -> int:
        on_send()
        return number

    return domain


def saved_seq(rt):
    return max((from_text(CaseState, row).seq for (row,) in query(rt, "SELECT state FROM firmloop_states")), default=0)


def query(rt, sql):
    return rt.ledger.database.query(sql)


def died_paying(world):
    rt, world.on_pay = world.runtime(), die
    with pytest.raises(Died):
        rt.approve(rt.start(Ticket(), ANN, case_id="c").pending.id, BO)
    return rt


def test_a_long_run_is_read_whole_at_each_step_from_a_state_that_lags_by_little(world):
    lags = []

    def look():
        case = rt.ledger.load("c").case
        assert [case] == [fold("c", rt.ledger.events("c"))] == states.load(rt.ledger.database, ["c"])
        assert rt.verify().ok
        lags.append(case.seq - saved_seq(rt))

    rt = world.runtime(counting(25, look))
    assert rt.start({}, ANN, case_id="c").status == "completed"
    assert len(lags) == 25
    assert 32 < max(lags) < 64
    assert saved_seq(rt) == rt.ledger.load("c").case.seq


def test_a_list_shows_a_running_case_as_it_is(world):
    rt = died_paying(world)
    (listed,) = rt.cases(by=OPS)
    assert (listed.status, listed.pending) == ("running", None)


def test_a_running_case_whose_events_are_gone_is_not_run_from_its_saved_state(world):
    rt = died_paying(world)
    query(rt, "DELETE FROM firmloop_events WHERE kind = 'approved'")
    with pytest.raises(StoreError, match="Events of case c are missing"):
        rt.get("c")


def test_a_case_that_is_pruned_while_it_is_being_read_is_read_again(world):
    rt, rows = world.runtime(), []
    world.on_pay = lambda: rows.extend(query(rt, f"SELECT id, seq, {states.SAVED} FROM firmloop_cases"))
    rt.approve(rt.start(Ticket(), ANN).pending.id, BO)
    began = world.clock.now
    world.clock.advance(days=2)
    rt.prune((world.clock.now - began) / 2, OPS)
    (case,) = states.current(rt.ledger.database, rows)
    assert case.workflow.erased


def test_a_rounded_timer_takes_no_case_from_its_worker_early(world):
    world.clock.advance(milliseconds=700)
    rt = died_paying(world)
    seq = rt.ledger.load("c").case.seq
    world.clock.advance(seconds=59.9)
    assert (rt.tick(), rt.tick(), rt.ledger.load("c").case.seq) == (1, 0, seq)
    world.clock.advance(seconds=0.1)
    rt.tick()
    assert rt.get("c").pending.kind == "resolution"


def test_an_effects_outcome_is_saved_with_the_next_call(store):
    commits = []
    with Runtime(counting(10), store=store) as rt:
        rt.loop.services.listeners.append(lambda case, events: commits.append([event.kind for event in events]))
        rt.start({}, ANN)
    assert len(commits) == 2 * 10 + 1
    assert commits[2] == ["effect_succeeded", "closed", "tool_called"]


def test_an_outcome_is_still_saved_if_the_store_fails_while_the_next_call_is_prepared(world, monkeypatch):
    rt = world.runtime(counting(2, lambda: monkeypatch.setattr(judgements, "checked_draws", fail)))

    def fail(*_):
        monkeypatch.undo()
        raise StoreError("down")

    with pytest.raises(StoreError):
        rt.start({}, ANN, case_id="c")
    eventually(lambda: "sent" in rt.get("c").results)
