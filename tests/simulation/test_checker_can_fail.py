"""Each safeguard is broken in turn, and the checker must notice from the journal alone.

A short story shows it in every run. With FIRMLOOP_TEST_RUNS set, the random search must find it unaided too.
"""

from collections import Counter

import pytest

from examples import instalments
from firmloop.ledger import commits
from firmloop.ledger.ledger import Ledger, SequenceConflict
from firmloop.loop import intake, refusals
from firmloop.loop.code_versions import CodeVersions
from firmloop.loop.heartbeat import Heartbeat
from firmloop.nodes import policy
from firmloop.policy import authority, gate, schedule, settlement
from firmloop.testing import throwaway_store
from tests.simulation.checker.history import Broken
from tests.simulation.instalments import SHAPE, Invoices
from tests.simulation.machine import InstalmentMachine, RefundMachine, simulate
from tests.simulation.stories import check_caught
from tests.simulation.terms import DAY, NEWER, OLDER, Release, Terms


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
            for table in ("firmloop_events", "firmloop_inbox", "firmloop_terms"):
                ledger.database.query(f"DELETE FROM {table} WHERE case_id = ? AND seq > ?", case, known)
            ledger.database.query("UPDATE firmloop_cases SET seq = ? WHERE id = ?", known, case)
            commit(ledger, step, transaction)

    patch.setattr(Ledger, "commit", overwrite)


def believe_anyone(patch):
    patch.setattr(authority, "check_asked", lambda request, actor: None)


def take_doubt_for_failure(patch):
    def doubt(plan, facts, lease, error, **options):
        return settlement.not_performed(plan, facts, facts.case.workflow.claim, error, again=True)

    patch.setattr(settlement, "doubt", doubt)


def let_any_code_work(patch):
    patch.setattr(CodeVersions, "check_not_outdated", lambda versions, case: None)


def settle_on_todays_terms(patch):
    patch.setattr(
        settlement, "terms_for", lambda plan, claim: settlement._declared_terms(plan.steps[claim.snapshot.tool])
    )


def leave_old_requests_open(patch):
    patch.setattr(Ledger, "claim_cases_of_code", lambda *arguments: [])


def wait_for_ever(patch):
    patch.setattr(Heartbeat, "time_out", lambda heartbeat, watch: None)


def set_no_timer(patch):
    patch.setattr(schedule, "next_timer", lambda case, lease: None)


def tell_nobody_of_a_doubt(patch):
    rows = commits.inbox_rows
    patch.setattr(
        commits,
        "inbox_rows",
        lambda case: [("nobody", *row[1:]) for row in rows(case)[:1]] if case.workflow.claim else rows(case),
    )


def take_a_hung_call_for_dead(patch):
    patch.setattr(Ledger, "mark_still_running", lambda *arguments: None)


def go_on_after_a_refusal(patch):
    patch.setattr(policy, "_may_go_on", lambda run: bool(run.case.seq))


def keep_what_a_refused_call_staged(patch):
    audit = refusals.audit

    def catch_up_and_audit(run, refusal):
        intake.catch_up(run)
        audit(run, refusal)

    patch.setattr(refusals, "audit", catch_up_and_audit)


def audit_every_refusal(patch):
    patch.setattr(refusals, "MAX_FOR_A_STRANGER", 1000)


def take_a_repeated_commit_for_anothers(patch):
    patch.setattr(Ledger, "_holds", lambda ledger, case_id, entry: False)


def pay_both_instalments_at_once(patch):
    patch.setattr(instalments, "MONTH", 0)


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


def older_code_is_asked_after_a_deploy(simulation):
    simulation.deploy()
    simulation.answer(worker=simulation.fleet.codes.index(NEWER))
    simulation.answer(worker=simulation.fleet.codes.index(OLDER))


def a_deploy_follows_a_death_while_paying(simulation):
    simulation.stumble(mishap=("crash", "leaving pay"), deploys=True, leases=2)


def stricter_code_is_deployed(simulation):
    simulation.deploy()


def the_model_hangs(simulation):
    simulation.revise(mishap=("hang", "inside draft"))


def a_worker_dies_paying(simulation):
    simulation.answer(mishap=("crash", "leaving pay"))


def a_hung_payment_lands_late(simulation):
    simulation.stumble(mishap=("hang", "inside pay"), leases=5)
    simulation.end_hang()


def a_stranger_calls_on_a_case_that_a_dead_worker_left(simulation):
    simulation.answer(mishap=("crash", "after committing approved"))
    simulation.intrude()


def a_stranger_calls_after_the_request_expired(simulation):
    simulation.intrude(after=3 * DAY)


def a_stranger_persists(simulation):
    simulation.intrude(persists=True)


def the_acknowledgement_of_a_commit_is_lost(simulation):
    simulation.disagree()
    simulation.retry(mishap=("failover", "after committing"))


def finance_approves_at_once(simulation):
    simulation.answer()
    simulation.answer()


STRICTER = {"release": Release(needs_quorum=True)}
INSTALMENTS = {"of": Invoices, "pay": SHAPE.pay}
BREAKS = [
    (never_read_again, {}, the_order_changes_before_approval, "stale"),
    (let_the_last_writer_win, {}, two_people_answer_together, "answered twice"),
    (believe_anyone, {}, the_requester_approves, "unapproved"),
    (take_doubt_for_failure, {}, the_banks_reply_is_lost, "doubled"),
    # Older code never overrules newer code, and a doubt is settled on the terms of its send.
    (let_any_code_work, STRICTER, older_code_is_asked_after_a_deploy, "overruled"),
    (leave_old_requests_open, STRICTER, stricter_code_is_deployed, "outdated request"),
    (settle_on_todays_terms, {"release": Release(idempotent=True)}, a_deploy_follows_a_death_while_paying, "doubled"),
    (settle_on_todays_terms, {"release": Release(reconciles=True)}, a_deploy_follows_a_death_while_paying, "doubled"),
    # Nothing waits unseen.
    (wait_for_ever, {}, the_model_hangs, "stranded"),
    (set_no_timer, {}, a_worker_dies_paying, "stranded"),
    (tell_nobody_of_a_doubt, {}, a_worker_dies_paying, "stranded"),
    (take_a_hung_call_for_dead, {"pay": Terms(reconciles=True)}, a_hung_payment_lands_late, "doubled"),
    # A refused call changes nothing.
    (go_on_after_a_refusal, {}, a_stranger_calls_on_a_case_that_a_dead_worker_left, "refusal ran a tool"),
    (keep_what_a_refused_call_staged, {}, a_stranger_calls_after_the_request_expired, "refusal changed a case"),
    (audit_every_refusal, {}, a_stranger_persists, "unbounded trail"),
    (take_a_repeated_commit_for_anothers, {}, the_acknowledgement_of_a_commit_is_lost, "refusal changed a case"),
    # An Adapter has the same safeguards, and a rule of its own.
    (never_read_again, INSTALMENTS, the_order_changes_before_approval, "stale"),
    (believe_anyone, INSTALMENTS, the_requester_approves, "unauthorised"),
    (pay_both_instalments_at_once, INSTALMENTS, finance_approves_at_once, "too early"),
]


@pytest.mark.parametrize(("sabotage", "shape", "moves", "verdict"), BREAKS)
def test_a_broken_safeguard_is_caught(sabotage, shape, moves, verdict, monkeypatch):
    machine = InstalmentMachine if shape is INSTALMENTS else RefundMachine
    check_caught(sabotage, shape, moves, verdict, machine, monkeypatch)


def test_a_failure_names_its_seed(monkeypatch):
    never_read_again(monkeypatch)
    with pytest.raises(Broken) as caught:
        simulate(throwaway_store, Counter(), from_seed=7, runs=20)
    assert any("FIRMLOOP_TEST_SEED=7" in note for note in caught.value.__notes__)
