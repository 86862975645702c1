"""Processes killed with SIGKILL at each point that matters. The bank's log is a file, and it is believed."""

import multiprocessing
import os
import signal
from datetime import timedelta

import pytest
from langgraph.types import Command

from firmloop import Approval, Domain, NotPerformed, Runtime
from tests.engine.helpers import AT_ONCE, PATIENCE, after, connect
from tests.support.refunds import ANN, BO, OPS, Clock, kinds

PROCESSES = multiprocessing.get_context("forkserver")
# Importing LangGraph once, in the server that the victims are forked from, saves a second for each.
PROCESSES.set_forkserver_preload([__name__, "langgraph.checkpoint.sqlite", "langgraph.checkpoint.postgres"])


class Shop:
    """A domain whose process dies at one named point: in a tool, or just after a commit of that kind of event."""

    def __init__(self, world, folder, settle_by=None):
        self.store, self.log, self.settle_by, self.dies_at = world.store, folder / "calls.log", settle_by, None
        self.log.touch()
        self.rt = world.runtime(self.domain())

    def __getstate__(self):
        return {name: value for name, value in vars(self).items() if name != "rt"}

    def calls(self, name):
        return self.log.read_text().split().count(name)

    def passes(self, point):
        if point == self.dies_at:
            os.kill(os.getpid(), signal.SIGKILL)

    def note(self, name):
        with self.log.open("a") as log:
            print(name, file=log)

    def domain(self):
        domain = Domain("shop", goal="receipt")
        domain.lookup("order", name="fetch")(lambda task: self.passes(task.get("poison", "none")) or 500)

        @domain.generate("cents")
        def draft(order: int) -> int:
            self.note("draft")
            self.passes("model")
            return 10

        domain.validate("cents", name="check")(lambda cents: self.passes("validator"))

        def find() -> str:
            if not self.calls("pay"):
                raise NotPerformed("no such payment")
            return "paid"

        def pay(cents: int) -> str:
            self.passes("before the call")
            if not (self.settle_by == "idempotent" and self.calls("pay")):
                self.note("pay")
            self.passes("after the call")
            return "paid"

        def credit(cents: int, transaction) -> str:
            transaction.execute("INSERT INTO credits VALUES (10)")
            self.passes("after the call")
            return "paid"

        terms = {"reconcile": {"reconcile": find}, "idempotent": {"idempotent": True}}.get(self.settle_by, {})
        effect = domain.effect("receipt", approval=Approval(role="finance"), retry=AT_ONCE, **terms)
        effect(credit if self.settle_by == "transaction" else pay)
        return domain

    def killed(self, point, call, *arguments, now=None, **options):
        """Make a call in a new process, and say whether it died at `point`."""
        process = PROCESSES.Process(target=self._victim, args=(point, now, call, arguments, options))
        process.start()
        process.join(PATIENCE * 2)
        status = process.exitcode
        process.kill()
        assert status in (0, -signal.SIGKILL)
        return status != 0

    def _victim(self, point, now, call, arguments, options):
        self.dies_at, clock = point, Clock()
        clock.now = now or clock.now
        rt = Runtime(self.domain(), store=self.store, clock=clock)
        rt._services.listeners.append(lambda case, events: [self.passes(event.kind) for event in events])
        if point == "the commit":
            rt.ledger.commit = lambda *_: self.passes(point)
        getattr(rt.graph if call == "invoke" else rt, call)(*arguments, **options)


@pytest.mark.parametrize("settle_by", [None, "idempotent", "reconcile"])
@pytest.mark.parametrize("point", ["before the call", "after the call", "effect_succeeded"])
def test_a_kill_around_the_effect_never_pays_twice_nor_asks_for_approval_again(world, tmp_path, point, settle_by):
    shop = Shop(world, tmp_path, settle_by)
    rt, case = shop.rt, shop.rt.start({}, by=ANN)
    assert shop.killed(point, "approve", case.pending.id, by=BO)
    rt.approve(case.pending.id, by=BO)
    assert shop.calls("pay") == (point != "before the call")
    after(world, rt, case, minutes=2)
    case = after(world, rt, case, minutes=5)
    in_doubt = point != "effect_succeeded"
    assert ("effect_unknown" in kinds(rt, case), bool(case.pending)) == (in_doubt, in_doubt and not settle_by)
    if case.pending:
        case = rt.resolve(case.pending.id, performed=shop.calls("pay") == 1, by=OPS, reason="From the bank's log")
    assert (case.status, shop.calls("pay"), shop.calls("draft")) == ("completed", 1, 1)
    assert kinds(rt, case).count("approved") == 1


@pytest.mark.parametrize("point", ["approved", "after the call", "effect_succeeded"])
def test_a_kill_around_a_transactional_effect_writes_one_row_and_leaves_no_doubt(world, tmp_path, point):
    shop = Shop(world, tmp_path, "transaction")
    with connect(world.store) as database:
        database.execute("CREATE TABLE credits (cents INTEGER)")
        case = shop.rt.start({}, by=ANN)
        assert shop.killed(point, "approve", case.pending.id, by=BO)
        # Workers skip a locked case, and the database needs a moment to notice that the lock's holder has died.
        database.execute("UPDATE firmloop_cases SET id = id")
        assert after(world, shop.rt, case, minutes=2).status == "completed"
        assert database.execute("SELECT * FROM credits").fetchall() == [(10,)]
    assert "effect_unknown" not in kinds(shop.rt, case)


@pytest.mark.parametrize("sent_again", [True, False])
def test_a_kill_just_after_start_leaves_one_visible_case_that_is_carried_on(world, tmp_path, sent_again):
    shop = Shop(world, tmp_path)
    assert shop.killed("started", "start", {}, by=ANN, case_id="c")
    case = shop.rt.start({}, by=ANN, case_id="c") if sent_again else shop.rt.get("c")
    assert after(world, shop.rt, case, minutes=2).pending.kind == "approval"
    assert ([each.id for each in shop.rt.cases()], kinds(shop.rt, case).count("started")) == (["c"], 1)


@pytest.mark.parametrize(("point", "drafts"), [("model", 2), ("validator", 1)])
def test_a_model_is_asked_again_only_if_its_answer_was_never_recorded(world, tmp_path, point, drafts):
    shop = Shop(world, tmp_path)
    assert shop.killed(point, "start", {}, by=ANN, case_id="c")
    case = after(world, shop.rt, shop.rt.get("c"), minutes=2)
    assert (case.pending.kind, shop.calls("draft"), case.used["model_calls"]) == ("approval", drafts, drafts)


def test_an_unauthorised_answer_killed_half_way_is_not_taken_for_the_next_persons(world, tmp_path):
    shop, thread = Shop(world, tmp_path), {"configurable": {"thread_id": "c"}}
    request = shop.rt.start({}, by=ANN, case_id="c").pending
    approve, reject = (Command(resume={"request": request.id, "action": action}) for action in ("approve", "reject"))
    assert shop.killed("the commit", "invoke", approve, thread, context={"actor": ANN}, durability="sync")
    assert shop.rt.graph.invoke(reject, thread, context={"actor": BO})["status"] == "rejected"
    assert (shop.calls("pay"), "approved" in kinds(shop.rt, shop.rt.get("c"))) == (0, False)


def test_a_case_that_keeps_killing_its_worker_fails_and_does_not_starve_the_rest(world, tmp_path):
    shop = Shop(world, tmp_path)
    assert shop.killed("lookup", "start", {"poison": "lookup"}, by=ANN, case_id="poison")
    for name in ("a", "b"):
        assert shop.killed("started", "start", {}, by=ANN, case_id=name)
    for round_ in range(1, 12):
        if not shop.killed("lookup", "tick", now=world.clock() + round_ * timedelta(minutes=2)):
            break
    assert [shop.rt.get(name).status for name in ("poison", "a", "b")] == ["failed", "waiting", "waiting"]
    assert "died" in shop.rt.get("poison").reason
