import threading
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

import pytest

from firmloop import InvalidAnswer, NotAuthorized, NotFound
from firmloop.ledger import histories
from firmloop.runtime.reader import Reader
from tests.operations.stores import faults, finished, rewrite, sql, waiting
from tests.support.refunds import ANN, OPS

EVENT, ROW = "UPDATE firmloop_events SET {} WHERE case_id = ? AND seq = 2", "UPDATE firmloop_cases SET {} WHERE id = ?"
TAMPERING = {
    EVENT.format("actor = 'eve'"): "chain",
    EVENT.format("at = at + 1"): "chain",
    EVENT.format("kind = 'approved'"): "chain",
    EVENT.format("decision = 9"): "chain",
    EVENT.format("data = '{}'"): "chain",
    EVENT.format("data = 'not json'"): "chain",
    EVENT.format("content = '[]'"): "chain",
    EVENT.format("hash = ''"): "chain",
    EVENT.format("seq = 99"): "chain",
    "DELETE FROM firmloop_events WHERE case_id = ? AND seq = 1": "chain",
    "DELETE FROM firmloop_events WHERE case_id = ?": "chain",
    "DELETE FROM firmloop_events WHERE case_id = ? AND kind = 'requested'": "state",
    "UPDATE firmloop_payloads SET body = substr(body, 2) WHERE case_id = ?": "payload",
    "DELETE FROM firmloop_payloads WHERE case_id = ?": "payload",
    ROW.format("salt = ''"): "payload",
    "UPDATE firmloop_states SET state = replace(state, 'finance', 'anybody') WHERE case_id = ?": "state",
    "UPDATE firmloop_states SET state = 'nonsense' WHERE case_id = ?": "state",
    ROW.format("status = 'completed'"): "index",
    ROW.format("domain = 'other'"): "index",
    ROW.format("seq = seq + 1"): "index",
    ROW.format("started_at = 0"): "index",
    ROW.format("changed_at = 0"): "index",
    ROW.format("overdue_at = NULL"): "index",
    ROW.format("due_at = NULL"): "index",
    "DELETE FROM firmloop_inbox WHERE case_id = ?": "index",
    "DELETE FROM firmloop_readers WHERE case_id = ?": "index",
    "UPDATE firmloop_inbox SET audience = 'user:eve' WHERE case_id = ?": "index",
    "DELETE FROM firmloop_cases WHERE id = ?": "missing",
}


def as_eve(events):
    return [replace(event, actor="eve") if event.kind == "approved" else event for event in events]


def test_each_change_to_a_row_is_found_in_its_own_case_and_no_other(world):
    rt = world.runtime()
    expected = {waiting(rt, f"case-{at:02}").id: fault for at, fault in enumerate(TAMPERING.values())}
    finished(rt, "sound")
    assert faults(rt.verify()) == []
    for case_id, statement in zip(expected, TAMPERING, strict=True):
        sql(rt, statement, case_id)

    assert faults(rt.verify()) == list(expected.items())
    assert faults(rt.verify(" sound ")) == []
    short = rt.verify(limit=2)
    assert (len(short.findings), short.faulty) == (2, len(TAMPERING))
    with pytest.raises(NotFound):
        rt.verify("sound", "unheard of")


def test_without_a_key_only_a_kept_head_shows_a_rewritten_chain(world):
    rt = world.runtime()
    head = finished(rt, "a").head
    rewrite(rt, "a", as_eve)
    assert faults(rt.verify()) == []
    assert faults(rt.verify(heads={"a": head})) == [("a", "head")]


def test_with_a_key_a_chain_cannot_be_rewritten_whole_or_in_part(world, keyed):
    rt = world.runtime()
    for case_id in ("part", "whole", "laundered"):
        finished(rt, case_id)
    rewrite(rt, "part", as_eve)
    for case_id in ("whole", "laundered"):
        rewrite(rt, case_id, lambda events: [replace(events[0], actor="eve"), *events[1:]])
    rt.revise("laundered", "refund", OPS, reason="The loop adds keyed events on top")
    assert faults(rt.verify()) == [("laundered", "unkeyed"), ("part", "chain"), ("whole", "unkeyed")]


def test_only_kept_heads_show_a_lost_ending_or_a_lost_case(world, keyed, tmp_path):
    rt = world.runtime()
    for case_id in ("cut", "gone", "grown"):
        finished(rt, case_id)
    with pytest.raises(NotAuthorized):
        rt.revise("cut", "refund", ANN, reason="An attempt that someone would like to hide")
    with (tmp_path / "heads").open("wb") as file:
        assert rt.write_heads(file) == 3
    rt.revise("grown", "refund", OPS, reason="Later events are no fault")
    rewrite(rt, "cut", lambda events: events[:-1])
    for table in ("events", "states", "payloads", "terms"):
        sql(rt, f"DELETE FROM firmloop_{table} WHERE case_id = 'gone'")
    sql(rt, "DELETE FROM firmloop_cases WHERE id = 'gone'")

    assert faults(rt.verify()) == []
    assert faults(rt.verify(heads=tmp_path / "heads")) == [("cut", "head"), ("gone", "missing")]


def test_a_key_that_is_missing_wrong_or_retired(world, keyed, monkeypatch):
    finished(world.runtime(), "a")
    monkeypatch.delenv("FIRMLOOP_AUDIT_KEY")
    with Reader(world.store) as reader, pytest.raises(InvalidAnswer, match="Set FIRMLOOP_AUDIT_KEY"):
        reader.verify()
    monkeypatch.setenv("FIRMLOOP_AUDIT_KEY", "another")
    rt = world.runtime()
    assert "the audit key is not the one" in rt.verify().findings[0].message

    rt.revise("a", "refund", OPS, reason="Under the new key")
    monkeypatch.setenv("FIRMLOOP_RETIRED_AUDIT_KEYS", "older still\ncorrect horse")
    assert faults(rt.verify()) == []


def test_heads_vouch_for_events_from_before_the_key(world, monkeypatch):
    heads = {"a": finished(world.runtime(), "a").head}
    monkeypatch.setenv("FIRMLOOP_AUDIT_KEY", "new")
    rt = world.runtime()
    assert faults(rt.verify()) == [("a", "unkeyed")]
    assert faults(rt.verify(heads=heads)) == []
    assert rt.prune(timedelta(0), OPS).kept == {"do not verify": 1}
    assert rt.prune(timedelta(0), OPS, heads=heads).pruned == 1
    assert faults(rt.verify()) == []


def test_an_erasure_or_a_pruning_cannot_be_forged_without_the_key(world, keyed, monkeypatch):
    rt = world.runtime()
    finished(rt, "erased"), finished(rt, "pruned")
    rt.erase("erased", by=OPS)
    rewrite(rt, "erased", lambda events: [*events[:-1], replace(events[-1], actor="eve")])
    assert rt.prune(timedelta(0), OPS).pruned == 1
    sql(rt, "UPDATE firmloop_events SET hash = substr(hash, 2) WHERE case_id = 'pruned'")
    assert faults(rt.verify()) == [("erased", "chain"), ("pruned", "chain")]


def test_long_cases_and_large_payloads_are_read_in_pieces(world, monkeypatch):
    rt = world.runtime()
    for case_id in "abc":
        finished(rt, case_id, message="x" * 50_000)
    whole = rt.verify()
    monkeypatch.setattr(histories, "_EVENTS_A_PAGE", 4)
    monkeypatch.setattr(histories, "_BYTES_A_PAGE", 1000)
    assert rt.verify() == whole
    assert (whole.ok, whole.events) == (True, sum(len(rt.events(each)) for each in "abc"))
    sql(rt, "UPDATE firmloop_payloads SET body = substr(body, 2) WHERE case_id = 'b' AND length(body) > 50000")
    assert faults(rt.verify()) == [("b", "payload")]


def test_work_that_goes_on_meanwhile_is_never_taken_for_tampering(world):
    rt, found = world.runtime(), []

    def work():
        for at in range(15):
            finished(rt, f"case-{at}")
            with suppress(NotFound):
                rt.erase(f"case-{at - 1}", by=OPS) if at % 2 else rt.prune(timedelta(0), OPS)

    (worker := threading.Thread(target=work)).start()
    while worker.is_alive():
        found += rt.verify().findings
    assert (found, rt.verify().cases) == ([], 15)
