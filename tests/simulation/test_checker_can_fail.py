"""Each safeguard is broken in turn, and the checker must notice from the journal alone.

A short story shows it in every run. With FIRMLOOP_TEST_RUNS set, the random search must find it unaided too.
"""

import os
from collections import Counter

import pytest

from firmloop.ledger.ledger import Ledger, SequenceConflict
from firmloop.policy import authority, gate, settlement
from firmloop.testing import throwaway_store
from tests.simulation.checker import Broken
from tests.simulation.machine import simulate
from tests.simulation.simulation import story


def never_read_again(patch):
    patch.setattr(gate, "rereads", lambda *arguments: set())


def let_the_last_writer_win(patch):
    commit = Ledger.commit

    def overwrite(ledger, step, transaction=None):
        try:
            commit(ledger, step, transaction)
        except SequenceConflict:
            case, known = step.case.id, step.events[0].seq - 1
            if not known:
                raise  # A second start, which would leave no case to judge.
            ledger.database.query("DELETE FROM firmloop_events WHERE case_id = ? AND seq > ?", case, known)
            ledger.database.query("DELETE FROM firmloop_inbox WHERE case_id = ? AND seq > ?", case, known)
            ledger.database.query("UPDATE firmloop_cases SET seq = ? WHERE id = ?", known, case)
            commit(ledger, step, transaction)

    patch.setattr(Ledger, "commit", overwrite)


def believe_anyone(patch):
    patch.setattr(authority, "check_asked", lambda request, actor: None)


def take_doubt_for_failure(patch):
    def doubt(plan, facts, lease, error, **options):
        return settlement.not_performed(plan, facts, facts.case.workflow.claim, error, again=True)

    patch.setattr(settlement, "doubt", doubt)


def the_order_changes_before_approval(simulation):
    simulation.shop(account="B")
    simulation.answer(by="bo")


def the_requester_approves(simulation):
    simulation.answer(by="ann")


def the_banks_reply_is_lost(simulation):
    simulation.upset(("bank", ["loses_reply"]))
    simulation.answer(by="bo")


def two_people_answer_together(simulation):
    simulation.answer(by="bo", mishap=("freeze", 1))
    simulation.answer(by="cy", old=0)
    simulation.thaw()


BREAKS = [
    (never_read_again, the_order_changes_before_approval, "stale"),
    (let_the_last_writer_win, two_people_answer_together, "answered twice"),
    (believe_anyone, the_requester_approves, "unapproved"),
    (take_doubt_for_failure, the_banks_reply_is_lost, "doubled"),
]


@pytest.mark.parametrize(("sabotage", "moves", "verdict"), BREAKS)
def test_a_broken_safeguard_is_caught(sabotage, moves, verdict, monkeypatch):
    with story() as simulation:
        moves(simulation)
    sabotage(monkeypatch)
    with pytest.raises(Broken, match=f"^{verdict}:"), story() as simulation:
        moves(simulation)
    if runs := os.environ.get("FIRMLOOP_TEST_RUNS"):
        with pytest.raises(Broken) as caught:
            simulate(throwaway_store, tally := Counter(), from_seed=1, runs=int(runs))
        print(f"\n{sabotage.__name__}: {caught.value.promise} after {tally['runs']} sound runs")


def test_a_failure_names_its_seed(monkeypatch):
    never_read_again(monkeypatch)
    with pytest.raises(Broken) as caught:
        simulate(throwaway_store, Counter(), from_seed=7, runs=20)
    assert any("FIRMLOOP_TEST_SEED=7" in note for note in caught.value.__notes__)
