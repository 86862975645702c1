"""Child cases."""

import threading
import time
from datetime import date, timedelta

import pytest

from firmloop import (
    Actor,
    Approval,
    Budget,
    Conflict,
    Domain,
    Interaction,
    NotAuthorized,
    NotFound,
    NotPerformed,
    Pending,
    SharedBudget,
)
from firmloop.cases.serialization import as_text
from firmloop.ledger import children
from firmloop.loop import children as parents
from firmloop.testing.points import Crash, watch
from tests.engine.helpers import AUTOMATIC, after, in_turn, one_driver, opened, recorded, sqlite_only
from tests.support.payables import BANK, DOCK, Batch, Invoice, Payables, payment_run
from tests.support.refunds import ANN, BO, CY, OPS

IDS = [f"run/~invoices.n{at}" for at in range(3)]


@pytest.fixture
def shop():
    return Payables()


def running(world, domain, cents=(1, 2, 3), by=ANN):
    rt = world.runtime(domain)
    case = rt.start(Batch(cents=cents), by, case_id="run")
    rt.tick()
    return rt, rt.get(case.id)


def decide(rt, *approved):
    for case_id, is_approved in zip(IDS, approved, strict=False):
        (rt.approve if is_approved else rt.reject)(rt.get(case_id).pending.id, BO)
    rt.tick()
    return rt.get("run")


def test_the_result_exists_once_each_child_has_ended(world, shop):
    rt, case = running(world, payment_run(shop.domain(), concurrency=1))
    assert (len(rt.inbox(BO)), case.waiting_for[0].kind, rt.get(IDS[0]).parent) == (3, "children", "run")
    progress = decide(rt, True, False).children["invoices"]
    assert (progress.total, progress.ended, progress.statuses) == (3, 2, {"completed": 1, "rejected": 1, "waiting": 1})
    assert (rt.tick(), rt.verify().ok, rt.replay().ok) == (0, True, True)
    rt.cancel(IDS[2], ANN, reason="Paid by hand.")
    case = decide(rt)
    assert (case.results["summary"].value, shop.paid) == (["completed", "rejected", "cancelled"], [1])
    paid, _, cancelled = case.results["invoices"].value.values()
    assert (paid.case_id, paid.results["receipt"], cancelled.reason) == (IDS[0], "receipt-1", "Paid by hand.")
    assert (case.children["invoices"].ended, rt.verify().ok, rt.replay().ok) == (3, True, True)


@sqlite_only
@one_driver
def test_a_parent_says_that_stopped_children_hold_it_open(world, shop):
    shop.on_pay = in_turn(NotPerformed("Closed.", retry=False), "paid")
    rt, case = running(world, payment_run(shop.domain(approval=Approval(role="finance", expires=timedelta(hours=1)))))
    waits = "It waits for the 3 cases in invoices to end."
    assert case.reason == waits
    assert decide(rt, True).reason == f"{waits} It is held open by 1 failed, which someone must retry or cancel."
    assert "by 2 blocked and 1 failed," in after(world, rt, case, hours=2).reason
    assert (rt.cases(domain="runs")[0].reason, rt.replay().ok) == (rt.get("run").reason, True)
    for case_id in IDS:
        rt.retry(case_id, OPS)
    assert rt.get("run").reason == waits


@sqlite_only
def test_a_parent_with_no_children_goes_straight_on(world, shop):
    assert world.runtime(payment_run(shop.domain())).start(Batch(cents=[]), ANN).results["summary"].value == []


@one_driver
@pytest.mark.parametrize("not_before", [None, date(2030, 1, 2)])
def test_children_run_side_by_side_up_to_the_limit(world, shop, not_before):
    three, inside, most = threading.Barrier(3), [], []

    def pay(key):
        inside.append(key)
        three.wait(30)
        time.sleep(0.02)
        most.append(len(inside))
        three.wait(30)
        inside.remove(key)
        return key

    shop.on_pay = pay
    rt = world.runtime(payment_run(shop.domain(approval=AUTOMATIC, not_before=not_before), concurrency=3))
    case = rt.start(Batch(cents=range(12)), ANN)
    for _ in range(2):
        rt.tick(concurrency=8)
        world.clock.advance(days=1)
    assert (max(most), sorted(shop.paid), rt.get(case.id).status) == (3, [*range(12)], "completed")


def test_children_run_on_a_worker_that_has_only_their_domain(world, shop):
    orders = shop.domain(approval=AUTOMATIC)
    rt = world.runtime(payment_run(orders))
    case = rt.start(Batch(), ANN)
    assert (world.runtime(orders).tick(), sorted(shop.paid)) == (3, [1, 2, 3])
    assert (rt.tick(), rt.get(case.id).status) == (1, "completed")


@sqlite_only
def test_a_child_keeps_a_signal_that_comes_before_its_turn(world, shop):
    rt = world.runtime(payment_run(shop.domain(approval=AUTOMATIC, waits_for="goods")))
    rt.start(Batch(), ANN, case_id="run")
    assert rt.signal(IDS[2], "goods", {}, DOCK).status == "completed"


@sqlite_only
def test_nobody_else_can_start_a_childs_id(world, shop):
    rt = world.runtime(payment_run(shop.domain()))
    with pytest.raises(Conflict, match="kept for children"):
        rt.start(Invoice(), ANN, case_id=IDS[0], domain="orders")


def test_children_inherit_the_tenant_the_requester_and_the_exclusions(world, shop):
    ann, bo, cy = (Actor(name, {"finance"}, tenant="acme") for name in ("ann", "bo", "cy"))
    domain = payment_run(shop.domain(), when=lambda go: go)
    domain.ask("go")(lambda batch: Interaction("CONFIRM", "Go?"))
    rt, case = running(world, domain, by=ann)
    rt.answer(rt.edit(case.id, "batch", {"cents": [9]}, bo).pending.id, True, ann)
    rt.tick()
    (request,) = rt.inbox(cy)
    for actor, error in ((ann, NotAuthorized), (bo, NotAuthorized), (CY, NotFound)):
        with pytest.raises(error):
            rt.approve(request.id, actor)
    assert (request.requester, rt.approve(request.id, cy).tenant, shop.paid) == ("ann", "acme", [9])


@sqlite_only
def test_an_edit_in_the_parent_keeps_a_child_from_being_approved_automatically(world, shop):
    domain = payment_run(shop.domain(approval=AUTOMATIC), when=lambda go: go)
    domain.ask("go")(lambda batch: Interaction("CONFIRM", "Go?"))
    rt, case = running(world, domain)
    rt.answer(rt.edit(case.id, "batch", {"cents": [9]}, BO).pending.id, True, ANN)
    rt.tick()
    assert (shop.paid, len(rt.inbox(OPS))) == ([], 1)


def test_children_count_against_their_parents_spend(world, shop):
    orders = shop.domain(approval=AUTOMATIC, cost=lambda invoice: invoice.cents)
    rt, case = running(world, payment_run(orders, domain={"budget": Budget(spend=25)}), cents=[10, 10, 10])
    (blocked,) = rt.cases(status="blocked")
    assert shop.paid == [10, 10] and "of its parent run" in blocked.reason
    rt.retry(case.id, OPS, budget=Budget(spend=30))
    rt.retry(blocked.id, OPS)
    case = decide(rt)
    assert (case.status, case.used["spend"]) == ("completed", 30)


@sqlite_only
@pytest.mark.parametrize("own_limit", [None, 1000])
def test_children_draw_once_on_their_parents_shared_budgets(world, shop, own_limit):
    def team(spend):
        return Budget(shared=[SharedBudget("team", spend=spend, per=timedelta(days=1))] if spend else [])

    orders = shop.domain(approval=AUTOMATIC, cost=lambda invoice: invoice.cents, domain={"budget": team(own_limit)})
    rt, case = running(world, payment_run(orders, domain={"budget": team(25)}), cents=[10, 10, 10])
    (blocked,) = rt.cases(status="blocked")
    assert shop.paid == [10, 10] and "shared budget team" in blocked.reason
    rt.retry(case.id, OPS, budget=team(30))
    rt.retry(blocked.id, OPS)
    assert (decide(rt).status, rt.verify().ok) == ("completed", True)


@sqlite_only
def test_children_draw_on_their_parents_shared_model_calls(world, shop):
    budget = Budget(shared=[SharedBudget("team", model_calls=3)])  # The parent makes one, and so does each child.
    _, case = running(world, payment_run(shop.domain(), domain={"budget": budget}))
    assert case.children["invoices"].statuses == {"waiting": 2, "blocked": 1}


@sqlite_only
def test_no_child_pays_after_its_parents_deadline(world, shop):
    domain = payment_run(shop.domain(), domain={"budget": Budget(deadline=timedelta(days=1))})
    rt, case = running(world, domain, cents=[1])
    world.clock.advance(days=2)
    assert (decide(rt, True).status, shop.paid) == ("blocked", [])
    assert "deadline of its parent run" in rt.get(IDS[0]).reason
    rt.retry(case.id, OPS, budget=Budget(deadline=timedelta(days=3)))
    rt.retry(IDS[0], OPS)
    assert (decide(rt).status, shop.paid, rt.replay().ok) == ("completed", [1], True)


def batch_domain(orders, name, *, as_children):
    """A run that pays its one amount under a Result's name, by a child or by itself, and then waits to be closed."""
    runs = Domain("runs", task=Batch, goal=lambda closed: closed)
    runs.signal("closed", bool, role="warehouse")

    def split(task: Batch) -> dict[str, Invoice]:
        return {"n0": Invoice(cents=task.cents[0])}

    def pay_all(task: Batch) -> str:
        return "paid"

    runs.children(name, of=orders)(split) if as_children else runs.effect(name, approval=AUTOMATIC)(pay_all)
    return runs


@sqlite_only
@pytest.mark.parametrize(("was_children", "is_children"), [(True, True), (True, False), (False, True)])
def test_a_deploy_that_renames_the_work_does_not_repeat_it_unasked(world, shop, was_children, is_children):
    orders = shop.domain(approval=AUTOMATIC)
    _, case = running(world, batch_domain(orders, "invoices", as_children=was_children))
    rt = world.runtime(batch_domain(orders, "bills", as_children=is_children))
    assert [touch.case_id for touch in rt.replay().touches] == ["run"]
    case = after(world, rt, case, days=0)
    assert (case.status, len(rt.effects())) == ("blocked", 1) and "may repeat what was done for invoices" in case.reason
    rt.retry(case.id, OPS)
    assert "bills" in decide(rt).results and len(rt.effects()) == 2


@sqlite_only
def test_grandchildren_count_against_each_ancestor_and_are_cancelled_with_them(world, shop):
    orders = shop.domain(cost=lambda invoice: invoice.cents)
    months = Domain("months", goal="weeks", budget=Budget(spend=15))
    months.children("weeks", of=payment_run(orders))(lambda: {1: Batch(cents=[10]), 2: Batch(cents=[10])})
    rt, case = opened(world, months)
    rt.tick()
    assert sorted(rt.approve(each.id, BO).status for each in rt.inbox(BO)) == ["blocked", "completed"]
    rt.cancel(case.id, ANN)
    rt.tick()
    assert (rt.get(case.id).used["spend"], rt.get(case.id).waiting_for, rt.cases(status="blocked")) == (10, [], [])
    assert rt.verify().ok and rt.replay().ok


@sqlite_only
def test_the_list_cannot_change_once_they_have_started(world, shop):
    rt, _ = running(world, payment_run(shop.domain()))
    with pytest.raises(Conflict, match="were started from it"):
        rt.edit("run", "batch", {"cents": [9]}, OPS)
    with pytest.raises(Conflict, match="were started from it"):
        rt.revise("run", "batch", OPS, reason="More came.")


def test_a_child_can_be_reopened_only_until_the_result_exists(world, shop, monkeypatch):
    rt, _ = running(world, payment_run(shop.domain()))
    decide(rt, False, True)
    rt.retry(IDS[0], OPS)
    rt.approve(rt.get(IDS[2]).pending.id, BO)
    assert (decide(rt).status, decide(rt, False).status) == ("waiting", "completed")
    is_sealed, answers = children.is_sealed, [False]  # As if the parent sealed it just after the first look.
    monkeypatch.setattr(children, "is_sealed", lambda *given: answers.pop() if answers else is_sealed(*given))
    with pytest.raises(Conflict, match="in its parent's Result"):
        rt.retry(IDS[0], OPS)
    assert rt.get(IDS[0]).status == "rejected"


def test_cancelling_the_parent_cancels_those_that_have_not_ended_and_waits_for_them(world, shop):
    shop.on_pay = lambda key: Pending("ref") if shop.paid[-1] == 2 else "receipt"
    orders = shop.domain()
    orders.effect("reversal", compensates="receipt", approval=Approval(role="finance"))(lambda receipt: "undone")
    rt, _ = running(world, payment_run(orders))
    decide(rt, True, True)
    case = rt.cancel("run", ANN, reason="Wrong month.")
    assert [rt.get(each).status for each in IDS] == ["completed", "cancelled", "cancelled"]
    assert (rt.get(IDS[2]).reason, rt.inbox(BO)) == ("Its parent was cancelled: Wrong month.", [])
    rt.approve(rt.confirm("ref", performed=True, value="receipt", by=BANK).pending.id, BO)
    assert not recorded(rt, case, "wound_up")
    assert (decide(rt).children["invoices"].ended, len(recorded(rt, case, "wound_up"))) == (3, 1)
    assert "summary" not in rt.get("run").results and rt.verify().ok and rt.replay().ok


@one_driver
def test_a_child_runs_no_effect_once_its_parent_is_cancelled_even_if_that_process_died(world, shop, monkeypatch):
    rt, _ = running(world, payment_run(shop.domain()))

    def die(*_):
        raise Crash

    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(children, "unended", die)
        rt.cancel("run", ANN)
    assert (rt.approve(rt.get(IDS[0]).pending.id, BO).status, shop.paid) == ("cancelled", [])
    assert after(world, rt, rt.get("run"), minutes=2).children["invoices"].statuses == {"cancelled": 3}


@one_driver
def test_a_parent_that_dies_while_it_starts_them_starts_each_once(world, shop, monkeypatch):
    monkeypatch.setattr(parents, "_STARTED_AT_ONCE", 2)
    domain = payment_run(shop.domain(approval=AUTOMATIC))
    dying, rt = world.runtime(domain), world.runtime(domain)

    def die(point):
        if point.is_commit and point.side == "after" and point.step.case.id.endswith("n2"):
            raise Crash

    watch(dying._services, die)
    with pytest.raises(Crash):
        dying.start(Batch(cents=range(5)), ANN, case_id="run")
    assert rt.get("run").children["invoices"].statuses == {"waiting": 2}
    assert (after(world, rt, rt.get("run"), minutes=2).status, sorted(shop.paid)) == ("completed", [*range(5)])


@sqlite_only
@one_driver
def test_a_parents_state_and_trail_do_not_grow_with_its_children(world, shop):
    rt, sizes = world.runtime(payment_run(shop.domain(approval=AUTOMATIC))), []
    for case_id, count in (("a", 10), ("b", 60)):
        rt.start(Batch(cents=range(count)), ANN, case_id=case_id)
        assert rt.tick(concurrency=1) == count + 1
        sizes.append((len(as_text(rt.ledger.load(case_id).case)), len(rt.events(case_id))))
    (few_bytes, few_events), (many_bytes, many_events) = sizes
    assert few_events == many_events and many_bytes - few_bytes < 30  # Larger numbers take more digits.


@sqlite_only
@pytest.mark.parametrize(
    ("listed", "why"),
    [
        ([{}], "must return a dict"),
        ({"a": {}, "b": {"cents": "x"}}, "'b'"),
        ({1: {}, "1": {}}, "twice"),
        ({"x" * 250: {}}, "256"),
    ],
)
def test_a_bad_list_starts_no_child(world, shop, listed, why):
    domain = Domain("runs", goal="invoices")
    domain.children("invoices", of=shop.domain())(lambda: listed)
    rt, case = opened(world, domain)
    assert (case.status, len(rt.cases())) == ("failed", 1) and why in case.reason


@sqlite_only
def test_a_child_is_erased_only_with_its_parent_and_pruned_only_after_that_ended(world, shop):
    rt, _ = running(world, payment_run(shop.domain()))
    decide(rt, True, True)
    world.clock.advance(days=2)
    assert rt.prune(older_than=timedelta(days=1), by=OPS).kept == {"have a parent that has not ended": 2}
    rt.reject(rt.get(IDS[2]).pending.id, BO)
    decide(rt)
    with pytest.raises(Conflict, match="Erase that with it"):
        rt.erase(IDS[0], by=OPS)
    assert (rt.erase(IDS[0], "run", by=OPS), rt.erase(IDS[1], by=OPS), rt.verify().ok) == (2, 1, True)
    assert (rt.prune(older_than=timedelta(0), by=OPS).pruned, rt.verify().ok) == (4, True)


def test_children_are_listed_by_their_parent_and_keep_to_its_tenant(world, shop):
    rt = world.runtime(payment_run(shop.domain()))
    acme, globex = (Actor("ann", tenant=tenant) for tenant in ("acme", "globex"))
    parent = rt.start(Batch(cents=[1, 2]), acme, case_id="run")
    rt.start(Batch(cents=[3]), globex, case_id="run")
    rt.tick()
    assert [(case.parent, case.tenant) for case in rt.cases(parent="run", by=acme)] == [(parent.id, "acme")] * 2
    assert rt.count_cases(parent=parent.id) == 2 and rt.cases(parent=parent.id, by=globex) == rt.inbox(BO) == []
    assert rt.verify()


@pytest.mark.parametrize("names_the_domain", [True, False])
def test_children_inherit_their_parents_suspension(world, shop, names_the_domain):
    domain = payment_run(shop.domain(approval=AUTOMATIC), concurrency=1)
    domain.operators, chief = "treasury", Actor("chief", {"treasury"})
    rt, named = world.runtime(domain), {"domain": domain} if names_the_domain else {}
    rt.suspend(chief, reason="Incident", **named)
    case = rt.start(Batch(cents=[1, 2, 3]), ANN)
    rt.tick()
    assert [each.waiting_for[0].kind for each in rt.cases(parent=case.id)] == ["suspension"] * 3 and shop.paid == []
    rt.unsuspend(chief, **named)
    rt.tick()
    assert (rt.get(case.id).status, sorted(shop.paid)) == ("completed", [1, 2, 3])


@one_driver
@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM firmloop_holds",
        "DELETE FROM firmloop_waiters",
        "UPDATE firmloop_children SET ended = 1",
        "DELETE FROM firmloop_references",
    ],
)
def test_verify_finds_rows_that_do_not_follow_from_the_events(world, shop, damage):
    shop.on_pay = Pending
    rt, _ = running(world, payment_run(shop.domain(approval=AUTOMATIC, exclusive="ledger")))
    assert rt.verify().ok
    rt.ledger.database.query(damage)
    assert {finding.fault for finding in rt.verify().findings} == {"index"}
