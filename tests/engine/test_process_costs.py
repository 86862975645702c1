"""What children, queues, signals and comments read and write, counted."""

import pytest

from firmloop import Actor, Conflict, Domain, Pending
from firmloop.policy.collaboration import MAX_NOTES
from tests.engine.helpers import one_driver
from tests.support.payables import BANK, DOCK, Batch, Delivery, Invoice, Payables, payment_run
from tests.support.refunds import ANN, BO

pytestmark = one_driver


class Trips:
    """Counts a runtime's exchanges with its store, and the rows that they bring."""

    def __init__(self, rt, monkeypatch):
        self._answers, with_retry = [], rt.ledger.database.with_retry

        def counted(work):
            self._answers.append(answer := with_retry(work))
            return answer

        monkeypatch.setattr(rt.ledger.database, "with_retry", counted)

    def of(self, call):
        self._answers.clear()
        call()
        return len(self._answers)

    def rows_of(self, call):
        self.of(call)
        return sum(len(rows or ()) for rows in self._answers)


def test_a_child_takes_its_turn_in_a_commit_that_it_makes_anyway(world):
    rt, commits = world.runtime(payment_run(Payables().domain())), []
    rt.start(Batch(cents=[1]), ANN)
    rt.loop.services.listeners.append(lambda case, events: commits.append([event.kind for event in events]))
    rt.tick()
    rt.approve(rt.inbox(BO)[0].id, BO)
    with_turn = [kinds for kinds in commits if "turn_taken" in kinds]
    assert with_turn == [["turn_taken", "tool_called"], ["approved", "turn_taken", "effect_claimed"]]


def test_a_childs_turn_is_on_record_before_its_lookup_runs(world):
    orders, seen = Domain("orders", task=Invoice, goal="stock"), []

    @orders.lookup("stock")
    def count_stock(case_id: str) -> int:
        seen.append(rt.events(case_id)[-1].kind)
        return 1

    rt = world.runtime(payment_run(orders))
    rt.start(Batch(cents=[1]), ANN)
    rt.tick()
    assert seen == ["turn_taken"]


def test_a_child_reads_its_parent_once_in_each_run(world, monkeypatch):
    rt = world.runtime(payment_run(Payables().domain()))
    rt.start(Batch(cents=[1]), ANN, case_id="run")
    loaded, load = [], rt.ledger.load
    monkeypatch.setattr(rt.ledger, "load", lambda case_id, **how: loaded.append(case_id) or load(case_id, **how))
    rt.tick()
    rt.approve(rt.inbox(BO)[0].id, BO)
    assert loaded.count("run") == 2


def test_a_worker_takes_the_next_waiter_in_a_few_trips_however_many_domains_it_has(world, monkeypatch):
    def trips_to_drain(waiters):
        shop = Payables()
        shop.on_pay = Pending
        rt = world.runtime(payment_run(shop.domain(exclusive=lambda invoice: invoice.order)))
        rt.approve_many([rt.start(Invoice(), ANN, domain="orders").pending.id for _ in range(1 + waiters)], BO)
        shop.on_pay = str
        rt.confirm(shop.keys[0], performed=True, value="paid", by=BANK)
        trips = Trips(rt, monkeypatch).of(rt.tick)
        assert len(shop.paid) == 1 + waiters
        return trips

    trips_to_drain(1)  # The first tick also registers the domains.
    # Three to find it, two to read it and its key, and three commits.
    assert trips_to_drain(5) - trips_to_drain(1) == 4 * 8


def test_an_answer_that_is_left_to_a_worker_is_one_read_and_one_commit(world, monkeypatch):
    rt = world.runtime(Payables().domain())
    first, second = (rt.start(Invoice(cents=cents), ANN).pending.id for cents in (1, 2))
    assert Trips(rt, monkeypatch).of(lambda: rt.approve_many([first, second], BO, wait=False)) == 4
    assert rt.tick() == 2


def test_a_signal_does_not_read_the_signals_before_it(world, monkeypatch):
    rt = world.runtime(Payables().domain(waits_for="goods"))
    case = rt.start(Invoice(), ANN)
    for number in range(40):
        rt.signal(case.id, "goods", Delivery(cents=number), DOCK, key=number)
    assert Trips(rt, monkeypatch).rows_of(lambda: rt.signal(case.id, "goods", Delivery(), DOCK, key="new")) < 20
    with pytest.raises(Conflict, match="another value"):
        rt.signal(case.id, "goods", Delivery(), DOCK, key=0)


def test_a_comment_does_not_read_the_comments_before_it(world, monkeypatch):
    rt, other = world.runtime(Payables().domain()), Actor("di", roles={"finance"})
    case = rt.start(Invoice(), ANN)
    for number in range(MAX_NOTES):
        rt.comment(case.id, f"Note {number}", BO)
    assert Trips(rt, monkeypatch).rows_of(lambda: rt.comment(case.id, "One more", other, key="new")) < 20
