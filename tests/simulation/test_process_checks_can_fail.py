"""As test_checker_can_fail.py, for the steps of a process, for tenants and for suspensions."""

from dataclasses import replace
from uuid import uuid4

import pytest

from firmloop import Actor, Approval, Domain
from firmloop.ledger import commits, suspensions
from firmloop.ledger.histories import Scope
from firmloop.ledger.ledger import Ledger
from firmloop.loop import children as parents
from firmloop.loop import outcomes
from firmloop.policy import children, confirmations, gate, signals
from firmloop.runtime import worker
from firmloop.runtime.reader import Reader
from tests.simulation.machine import PurchaseMachine
from tests.simulation.purchases import Purchases
from tests.simulation.stories import check_caught
from tests.simulation.terms import Process, Terms

# Sabotage


def ask_only_the_first_role(patch):
    patch.setattr(Approval, "all", lambda *parts, **options: parts[0])


def ask_in_any_order(patch):
    all_of = Approval.all
    patch.setattr(Approval, "all", lambda *parts, ordered, **options: all_of(*parts, **options))


def ignore(option):
    def ignore_an_option(patch):
        effect = Domain.effect
        patch.setattr(Domain, "effect", lambda domain, name, **given: effect(domain, name, **{**given, option: None}))

    return ignore_an_option


def give_everyone_every_role(patch):
    patch.setattr(Actor, "holds", lambda actor, role: True)


def never_read_again(patch):
    patch.setattr(gate, "rereads", lambda *arguments: set())


def drop_signals(patch):
    patch.setattr(signals, "signal", lambda *arguments: [])


def take_each_signal_for_new(patch):
    signal = signals.signal
    patch.setattr(signals, "signal", lambda plan, run, act, by: signal(plan, run, replace(act, key=str(uuid4())), by))


def take_accepted_for_paid(patch):
    patch.setattr(outcomes, "Pending", type("Never", (), {}))


def drop_confirmations(patch):
    patch.setattr(confirmations, "confirm", lambda *arguments: [])


def forget_earlier_confirmations(patch):
    meant = confirmations._the_one_meant
    patch.setattr(confirmations, "_the_one_meant", lambda *given, **how: replace(meant(*given, **how), events=[]))


def take_accepted_for_refused(patch):
    def refused(plan, context, claim, returned):
        return [confirmations.settlement.not_performed(plan, context, claim, "No receipt.", again=False)]

    patch.setattr(confirmations, "pending", refused)


def wake_no_waiter(patch):
    patch.setattr(worker, "wake_waiters", lambda *arguments: None)


def lose_the_childrens_results(patch):
    child = parents.Child
    patch.setattr(parents, "Child", lambda case_id, status, reason, results: child(case_id, status, reason, {}))


def let_children_spend_freely(patch):
    patch.setattr(children, "spend_draws", lambda *arguments: [])


def cancel_only_the_parent(patch):
    patch.setattr(children, "cancellation", lambda *arguments: [])
    patch.setattr(parents, "follow_cancellation", lambda run: False)


def claim_while_suspended(patch):
    patch.setattr(commits, "unless_suspended", lambda send, value: ("?", [value]))
    patch.setattr("firmloop.loop.suspensions.first_covering", lambda *arguments: None)


def never_lift(patch):
    patch.setattr(suspensions, "lift", lambda *arguments: None)


def load_for_any_tenant(patch):
    patch.setattr(Ledger, "load_for", lambda ledger, case_id, actor, **options: ledger.load(case_id, **options))


def list_for_any_tenant(patch):
    patch.setattr(Reader, "_scope_of", lambda reader, actor: Scope())


# Stories


def nothing_happens(simulation):
    pass


def everyone_approves(simulation):
    simulation.tick()
    simulation.agree()


def the_last_role_approves_first(simulation):
    simulation.answer(by="sam")
    simulation.answer(by="bo")


def the_order_changes_while_the_goods_are_on_their_way(simulation):
    simulation.agree()
    simulation.shop(account="B")
    simulation.deliver()


def half_the_goods_come_after_all_of_them(simulation):
    simulation.deliver(number=0)
    simulation.deliver(number=2)
    simulation.agree()


def an_operator_reports_the_goods(simulation):
    simulation.deliver(by="olga")


def the_goods_are_reported_twice(simulation):
    simulation.deliver()
    simulation.deliver()


def an_operator_confirms(simulation):
    simulation.agree()
    simulation.confirm(by="olga")


def the_bank_confirms_twice(simulation):
    simulation.agree()
    simulation.confirm()
    simulation.confirm(by_key=True)


def an_operator_retries_an_open_order(simulation):
    simulation.agree()
    simulation.retry()


def two_cases_are_approved(simulation):
    simulation.start(1)
    simulation.agree(0)
    simulation.agree(1)


def the_parent_is_cancelled(simulation):
    simulation.tick()
    simulation.cancel(case=-1)
    simulation.agree()


def payments_are_suspended(simulation):
    simulation.suspend()
    simulation.agree()


def payments_are_suspended_while_one_is_in_doubt(simulation):
    simulation.answer(mishap=("crash", "leaving pay"))
    simulation.suspend(scope="tool")


def a_clerk_suspends(simulation):
    simulation.suspend(by="bo")


def someone_of_no_tenant_tries(simulation):
    simulation.cross(tenant=None)


def someone_of_another_tenant_tries(simulation):
    simulation.cross(tenant="zeta")


def shape(roles=("finance",), ordered=False, idempotent=False, spend=None, tenants=(None, None), **process):
    pay = Terms(roles=roles, ordered=ordered, idempotent=idempotent)
    return {"of": Purchases, "pay": pay, "process": Process(**process), "spend": spend, "tenants": tenants}


TWO_ROLES = shape(roles=("finance", "support"), ordered=True)
SIGNAL, CONFIRMATION, CHILDREN = shape(signal=True), shape(confirmation=True), shape(concurrency=2)
EXCLUSIVE, TENANTS = shape(exclusive=True, confirmation=True), shape(tenants=("acme", "zeta"))
BREAKS = [
    (ask_only_the_first_role, TWO_ROLES, everyone_approves, "unapproved"),
    (ask_in_any_order, TWO_ROLES, the_last_role_approves_first, "unapproved"),
    (ignore("not_before"), shape(due_date=True), everyone_approves, "too early"),
    # Signals
    (never_read_again, SIGNAL, the_order_changes_while_the_goods_are_on_their_way, "stale"),
    (ignore("when"), SIGNAL, half_the_goods_come_after_all_of_them, "undelivered"),
    (give_everyone_every_role, SIGNAL, an_operator_reports_the_goods, "unauthorised"),
    (take_each_signal_for_new, SIGNAL, the_goods_are_reported_twice, "counted twice"),
    (drop_signals, SIGNAL, the_goods_are_reported_twice, "lost"),
    # Confirmations
    (take_accepted_for_paid, CONFIRMATION, everyone_approves, "unconfirmed"),
    (take_accepted_for_refused, CONFIRMATION, an_operator_retries_an_open_order, "doubled"),
    (give_everyone_every_role, CONFIRMATION, an_operator_confirms, "unauthorised"),
    (drop_confirmations, CONFIRMATION, the_bank_confirms_twice, "lost"),
    (forget_earlier_confirmations, CONFIRMATION, the_bank_confirms_twice, "counted twice"),
    # Exclusive keys
    (ignore("exclusive"), EXCLUSIVE, two_cases_are_approved, "overlapped"),
    (wake_no_waiter, EXCLUSIVE, two_cases_are_approved, "stranded"),
    # Children
    (wake_no_waiter, CHILDREN, nothing_happens, "stranded"),
    (lose_the_childrens_results, CHILDREN, nothing_happens, "wrong summary"),
    (let_children_spend_freely, shape(concurrency=2, spend=150), nothing_happens, "overspent"),
    (cancel_only_the_parent, CHILDREN, the_parent_is_cancelled, "cancelled"),
    # Suspensions
    (claim_while_suspended, TENANTS, payments_are_suspended, "sent while suspended"),
    (
        claim_while_suspended,
        shape(idempotent=True),
        payments_are_suspended_while_one_is_in_doubt,
        "sent while suspended",
    ),
    (never_lift, TENANTS, payments_are_suspended, "stranded"),
    (give_everyone_every_role, TENANTS, a_clerk_suspends, "unauthorised"),
    # Tenants
    (load_for_any_tenant, TENANTS, someone_of_no_tenant_tries, "crossed"),
    (list_for_any_tenant, TENANTS, someone_of_another_tenant_tries, "crossed"),
]


@pytest.mark.parametrize(("sabotage", "shape", "moves", "verdict"), BREAKS)
def test_a_broken_safeguard_is_caught(sabotage, shape, moves, verdict, monkeypatch):
    check_caught(sabotage, shape, moves, verdict, PurchaseMachine, monkeypatch)
