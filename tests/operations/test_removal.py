import hashlib
import random
import re
import sqlite3
import threading
from contextlib import closing, suppress
from datetime import timedelta

import pytest
from langgraph.types import Command

from firmloop import Actor, Approval, Conflict, FirmloopError, InvalidAnswer, NotAuthorized, NotFound, StoreError
from firmloop.cases.hashing import reference
from firmloop.ledger import database
from firmloop.operations import removal
from tests.operations.stores import copy, everything, exported, faults, finished, sql, waiting
from tests.support.refunds import ANN, BO, OPS, Refund, Ticket, World, kinds

SECRET = "Zuzanna Quill, 14 Harbour Row"
MONTH = timedelta(days=30)


def through_the_graph(rt, case_id, message):
    """Unlike a Runtime's calls, this leaves Results in checkpoints."""
    config = {"configurable": {"thread_id": case_id}}
    request = rt.graph.invoke({"task": {"message": message}}, config, context={"actor": ANN})["__interrupt__"][0].value
    rt.graph.invoke(Command(resume={"request": request["id"], "action": "approve"}), config, context={"actor": BO})
    assert rt.graph.get_state(config).values["results"]["task"]["message"] == message
    return config


def test_a_thousand_cases_are_pruned_and_one_is_erased_while_another_waits(world, keyed):
    bulk = world.runtime(world.domain(approval=Approval.automatic("small")))
    for at in range(10):
        waiting(bulk, f"old-{at}", message=f"old secret {at}")
    copy(bulk, "old-0", 990)
    rt = world.runtime(world.domain(approval=Approval(role="finance", expires=3 * MONTH)))
    request = waiting(rt, "waits").pending
    rt.graph.invoke({}, {"configurable": {"thread_id": "waits"}})
    world.clock.advance(days=31)
    config = through_the_graph(rt, "customer", SECRET)
    assert SECRET.encode() in everything(rt)

    assert rt.prune(MONTH, OPS).pruned == 1000
    assert rt.erase("customer", by=OPS, reason="request 41") == 1

    assert SECRET.encode() not in (left := everything(rt))
    assert b"old secret" not in left
    assert list(rt.graph.get_state_history(config)) == []
    assert [each.config["configurable"]["thread_id"] for each in rt.graph.checkpointer.list(None, limit=1)] == ["waits"]
    assert sql(rt, "SELECT count(*) FROM firmloop_events WHERE case_id LIKE 'old-%'") == [(1000,)]
    with pytest.raises(Conflict):
        waiting(bulk, "old-7", message="old secret 7")
    assert rt.approve(request.id, BO).status == "completed"
    assert len(world.payments) == len(set(world.keys)) == 12
    report = rt.verify()
    assert (report.findings, report.cases, report.pruned, report.erased) == ([], 1002, 1000, 1)
    assert rt.prune(MONTH, OPS).pruned == 0


@pytest.mark.parametrize("cancelled", [False, True])
@pytest.mark.parametrize("pruned", [False, True])
def test_what_is_left_reads_cleanly_and_refuses_every_act(world, pruned, cancelled):
    rt = world.runtime()
    request = waiting(rt, "a", message=SECRET).pending
    status = (rt.cancel("a", ANN, reason=SECRET) if cancelled else rt.approve(request.id, BO, reason=SECRET)).status
    rt.prune(timedelta(0), OPS) if pruned else rt.erase("a", by=OPS)
    acts = [
        lambda: waiting(rt, "a", message=SECRET),
        lambda: rt.approve(request.id, BO, reason=SECRET),
        lambda: rt.reject(request.id, BO, reason=SECRET),
        lambda: rt.request_changes(request.id, BO, reason=SECRET),
        lambda: rt.answer(request.id, SECRET, BO),
        lambda: rt.resolve(request.id, performed=False, by=OPS, reason=SECRET),
        lambda: rt.edit("a", "refund", Refund(cents=1), OPS, reason=SECRET),
        lambda: rt.revise("a", "refund", OPS, reason=SECRET),
        lambda: rt.send("a", SECRET, OPS),
        lambda: rt.retry("a", OPS),
        lambda: rt.cancel("a", OPS, reason=SECRET),
    ]
    for act in acts:
        with pytest.raises(FirmloopError):
            act()
    out = rt.graph.invoke({"task": {"message": SECRET}}, {"configurable": {"thread_id": "a"}}, context={"actor": ANN})
    world.clock.advance(days=99)

    assert (out["refused"].partition(":")[0], rt.tick()) == ("Conflict", 0)
    (case,) = rt.cases(by=OPS)
    assert case == rt.get("a")
    assert (case.status, case.pending, case.reason, case.erased) == (status, None, None, True)
    assert all(result.value is None for result in case.results.values())
    assert [artifact.value for artifact in rt.artifacts("a")] == ([] if pruned else [None])
    assert [(event.actor, event.data["roles"]) for event in rt.events("a") if event.kind == "erased"] == [
        ("olga", ["operator"])
    ]
    assert (len(world.payments), world.drafted) == (not cancelled, 1)
    assert SECRET.encode() not in everything(rt)
    assert faults(rt.verify()) == []
    assert rt.replay().erased == 1


def test_a_short_value_cannot_be_guessed_from_what_remains(world):
    rt = world.runtime()
    case = finished(rt, "a")
    ((salt,),), body = sql(rt, "SELECT salt FROM firmloop_cases"), case.results["refund"].stored
    assert reference(salt, body).encode() in everything(rt)
    rt.erase("a", by=OPS)
    left = everything(rt) + repr(exported(rt)).encode()
    for clue in (salt, world.keys[0], reference("", body), hashlib.sha256(body).hexdigest()[:16], body.decode()):
        assert clue.encode() not in left


def test_no_stale_copy_stays_in_the_pages_of_a_busy_sqlite_file(tmp_path):
    with closing(World(f"sqlite:///{tmp_path / 'store.db'}")) as world:
        rt, chance = world.runtime(), random.Random(1)
        ids = copy(rt, finished(rt, "template").id, 600)
        with rt.ledger.database.transaction() as connection:  # Rows of many sizes, so that pages split and merge.
            for at, each in enumerate(chance.choices(ids, k=15_000)):
                row = [each, str(at), f"<{each}>".encode() * chance.randrange(1, 40)]
                connection.execute("INSERT INTO firmloop_payloads VALUES (?, ?, ?)", row)
        rt.erase(*ids[100:], by=OPS)
        assert set(re.findall("<(old-.{8})>", everything(rt).decode("latin-1"))) == set(ids[:100])


def test_a_reader_that_pins_old_pages_is_reported_and_erasing_again_ends_the_job(tmp_path, monkeypatch):
    with closing(World(f"sqlite:///{tmp_path / 'store.db'}")) as world:
        rt = world.runtime()
        finished(rt, "a", message=SECRET)
        monkeypatch.setattr(database, "RETRY_SECONDS", 0)
        sql(rt, "PRAGMA busy_timeout = 10")
        with closing(sqlite3.connect(tmp_path / "store.db")) as reader:
            reader.execute("BEGIN").execute("SELECT * FROM firmloop_payloads").fetchall()
            with pytest.raises(StoreError, match="keeps old copies"):
                rt.erase("a", by=OPS)
        assert rt.erase("a", by=OPS) == 0
        assert SECRET.encode() not in everything(rt)


def test_a_refused_erasure_says_what_to_do_and_deletes_nothing(world):
    rt = world.runtime()
    finished(rt, "done", message=SECRET), waiting(rt, "waits")
    world.on_pay = lambda: 1 / 0
    rt.cancel(finished(rt, "doubtful").id, ANN)
    for case_ids, by, error, advice in [
        (["done"], ANN, NotAuthorized, "needs the role 'operator'"),
        (["done"], "olga", NotAuthorized, "with an Actor"),
        (["done", "waits"], OPS, Conflict, "Cancel it first"),
        (["done", "doubtful"], OPS, Conflict, "Settle that"),
        (["done", "typo"], OPS, NotFound, "typo"),
        ([], OPS, InvalidAnswer, "Name the cases"),
    ]:
        with pytest.raises(error, match=advice):
            rt.erase(*case_ids, by=by)
    assert rt.get("done").results["task"].value.message == SECRET
    rt.cancel("waits", OPS)
    assert [rt.erase("waits", "done", by=OPS), rt.erase("done", by=OPS), kinds(rt, rt.get("done")).count("erased")] == [
        2,
        0,
        1,
    ]


def test_a_keyed_case_is_not_erased_without_the_key(world, keyed, monkeypatch):
    finished(world.runtime(), "a")
    monkeypatch.delenv("FIRMLOOP_AUDIT_KEY")
    with pytest.raises(StoreError, match="FIRMLOOP_AUDIT_KEY"):
        world.runtime().erase("a", by=OPS)


@pytest.mark.parametrize("pruning", [False, True])
def test_a_case_that_is_reopened_at_the_last_moment_keeps_its_content(world, monkeypatch, pruning):
    rt, remove = world.runtime(), removal.commit_removals
    world.drafts = [10, 20]
    finished(rt, "a", message=SECRET), finished(rt, "b")

    def reopen_first(*arguments, **options):
        monkeypatch.setattr(removal, "commit_removals", remove)
        rt.revise("a", "refund", OPS, reason="Reopened")
        return remove(*arguments, **options)

    monkeypatch.setattr(removal, "commit_removals", reopen_first)
    if pruning:
        done = rt.prune(timedelta(0), OPS)
        assert (done.pruned, done.kept) == (1, {"changed meanwhile": 1})
    else:
        with pytest.raises(Conflict):
            rt.erase("a", by=OPS)
    assert rt.get("a").results["task"].value.message == SECRET
    assert faults(rt.verify()) == []


def test_a_writer_that_races_with_an_erasure_leaves_nothing_behind(world):
    rt, ids = world.runtime(), [f"case-{at}" for at in range(6)]
    for case_id in ids:
        finished(rt, case_id, message=SECRET)

    def pester(case_id):
        for _ in range(5):  # Each refusal is recorded, with a reason that quotes the name.
            with suppress(FirmloopError):
                rt.edit(case_id, "task", Ticket(), Actor("eve"))

    writers = [threading.Thread(target=pester, args=[case_id]) for case_id in ids]
    for writer, case_id in zip(writers, ids, strict=True):
        writer.start()
        rt.erase(case_id, by=OPS)
        writer.join()
    assert sql(rt, "SELECT count(*) FROM firmloop_payloads") == [(0,)]
    assert (faults(rt.verify()), rt.verify().erased) == ([], 6)


def test_pruning_keeps_each_case_that_is_young_owes_something_or_is_evidence(world):
    domain = world.domain(approval=Approval(role="finance", expires=3 * MONTH))

    @domain.effect("recalled", approval=Approval(role="finance", expires=3 * MONTH), compensates="receipt")
    def recall(receipt: str) -> None: ...

    rt = world.runtime(domain)
    finished(rt, "old"), finished(rt, "tampered"), rt.cancel(finished(rt, "compensating").id, ANN)
    late = waiting(rt, "ended-late").pending
    sql(rt, "INSERT INTO firmloop_subscriptions VALUES ('completed', 'mail')")
    finished(rt, "unsent")
    sql(rt, "DELETE FROM firmloop_subscriptions")
    sql(rt, "UPDATE firmloop_events SET actor = 'eve' WHERE case_id = 'tampered' AND kind = 'approved'")
    world.clock.advance(days=31)
    rt.approve(late.id, BO)
    with pytest.raises(NotAuthorized):
        rt.prune(MONTH, BO)
    with pytest.raises(InvalidAnswer):
        rt.prune(30, OPS)
    assert rt.prune(MONTH, OPS, domain="other").pruned == 0

    expected = {
        "have an outcome, a compensation or child cases to finish": 1,
        "do not verify": 1,
        "have notifications to deliver": 1,
    }
    rehearsed = rt.prune(MONTH, OPS, dry_run=True)
    assert (rehearsed.pruned, rehearsed.kept, rehearsed.events) == (1, expected, len(rt.events("old")))
    assert rt.prune(MONTH, OPS) == rehearsed
    assert [case.id for case in rt.cases() if not case.results] == ["old"]
    rt.erase("unsent", by=OPS)
    assert sql(rt, "SELECT * FROM firmloop_outbox") == []


def test_a_rejected_case_is_erased_and_pruned_like_any_that_has_ended(world):
    rt = world.runtime()
    for case_id in "ab":
        assert rt.reject(waiting(rt, case_id, message=SECRET).pending.id, BO).status == "rejected"
    assert (rt.erase("a", by=OPS), rt.verify().ok, rt.prune(timedelta(0), OPS).pruned) == (1, True, 2)
    assert (rt.get("b").status, rt.verify().ok, SECRET.encode() in everything(rt)) == ("rejected", True, False)


def test_pruning_counts_the_blocked_cases_that_it_keeps(world):
    rt = world.runtime()
    waiting(rt, "a")
    world.clock.advance(days=400)
    rt.tick()
    assert rt.get("a").status == "blocked"
    assert rt.prune(timedelta(0), OPS).kept == {"are blocked, and must be cancelled first": 1}
