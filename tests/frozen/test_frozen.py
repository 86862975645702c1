"""A store that an earlier Firmloop wrote opens, verifies and resumes. If not, migrate it: never rewrite a dump."""

from datetime import timedelta

import pytest

from firmloop import Conflict, NotPerformed, Runtime
from firmloop.cases.effect_states import effect_state
from firmloop.cases.events import StoredEvent
from firmloop.cases.fold import apply_new
from firmloop.cases.sessions import CaseState
from firmloop.operations.export import verify_export
from tests.engine.test_other_threads import application
from tests.frozen.desk import ANN, BO, BOSS, CY, OPS, QUESTIONS, REFUSED, Claim, Desk
from tests.frozen.dumps import FORMATS, restore

format_1_only = pytest.mark.parametrize("folder", FORMATS[:1], ids=["format-1"])
ASKED = [f"question-{type_}" for type_ in QUESTIONS]
STANDING = {
    ("waiting", "approval"): ["approval", "escalated", "half-approved"],
    ("waiting", "interaction"): ["choice", "correction", *ASKED],
    ("waiting", "resolution"): ["resolution"],
    ("waiting", None): ["conversation", "effect-retry", "lookup-retry", "resend"],
    ("running", None): ["died-drafting", "died-paying"],
    ("cancelled", "approval"): ["compensation"],
    ("failed", None): ["failed"],
    ("completed", None): ["completed", "erased", "pruned"],
}


@pytest.fixture(params=FORMATS, ids=lambda folder: folder.name)
def folder(request):
    return request.param


@pytest.fixture
def thawed(folder, store, monkeypatch):
    restore(folder, "", store, monkeypatch)
    desk = Desk()
    desk.now += timedelta(days=2, seconds=1)
    with desk.runtime(store) as rt:
        yield desk, rt


def test_it_opens_verifies_and_replays(thawed, folder):
    _, rt = thawed
    found = {case.id: (case.status, case.pending and case.pending.kind) for case in rt.cases()}
    after_rejection = {"blocked": ("blocked" if folder == FORMATS[0] else "rejected", None)}
    assert found == after_rejection | {case_id: standing for standing, ids in STANDING.items() for case_id in ids}
    assert rt.get("approval").results["task"].value == Claim()
    assert {request.case_id for request in rt.inbox(CY)} == {"approval", "escalated", "half-approved", "compensation"}
    paused = rt.graph.get_state({"configurable": {"thread_id": "approval"}})
    assert paused.interrupts[0].value["id"] == rt.get("approval").pending.id

    verified, replayed = rt.verify(), rt.replay()
    assert (verified.findings, verified.cases, verified.erased, verified.pruned) == ([], len(found), 1, 1)
    assert (replayed.differences, replayed.touches, replayed.cases) == ([], [], len(found) - 2)


def test_every_case_resumes_and_pays_once_what_was_shown(thawed):
    desk, rt = thawed

    def pending(case_id):
        return rt.get(case_id).pending.id

    def claimed_key(case_id):
        return next(each.data["key"] for each in rt.events(case_id) if each.kind == "requested")

    keys = {case_id: claimed_key(case_id) for case_id in ("approval", "resend", "died-paying", "effect-retry")}
    rt.approve(pending("approval"), BO)
    rt.approve(pending("escalated"), BOSS)
    rt.approve(pending("half-approved"), CY)
    rt.approve(pending("compensation"), BO)
    rt.resolve(pending("resolution"), performed=True, by=OPS, reason="The bank has it", value="pay")
    assert rt.answer(pending("choice"), "by_sea", ANN).results["route"].value == "sea"
    assert rt.send("conversation", "second", ANN).reply == "first / second"
    rt.answer(pending("correction"), {"amount": "12.50", "proof": b"\x00\xff"}, ANN)
    for type_, answer in QUESTIONS.items():
        assert rt.answer(pending(f"question-{type_}"), answer, ANN).results["detail"].value == answer
    rt.retry("blocked", OPS)
    rt.retry("failed", ANN)
    desk.now += timedelta(hours=2)
    rt.tick()
    for request in rt.inbox(BO):
        rt.approve(request.id, BO)

    assert {case.id: case.status for case in rt.cases() if case.status != "completed"} == {"compensation": "cancelled"}
    drafted_now = [*ASKED, "lookup-retry", "failed", "died-drafting"]
    assert sorted(desk.drafted) == sorted(drafted_now)
    payments = [entry for entry in desk.done if entry[1] == "pay"]
    owed = [*drafted_now, *keys, "escalated", "half-approved", "correction", "blocked"]
    assert sorted(entry[:4] for entry in payments) == sorted((each, "pay", "12.50", b"\x00\xff") for each in owed)
    assert {entry[0]: entry[4] for entry in payments if entry[0] in keys} == keys
    assert [entry for entry in desk.done if entry[1] == "recall"] == [("compensation", "recall", "12.50")]
    for case_id in ("erased", "pruned"):
        with pytest.raises(Conflict):
            rt.start(Claim(), ANN, case_id=case_id, domain="payments")
    assert rt.verify().findings == []
    assert rt.replay().differences == []


def test_its_export_verifies(folder):
    report = verify_export(folder / "export.jsonl")
    assert (report.findings, report.cases, report.erased, report.pruned) == ([], 3, 1, 1)


def keys_sent(rt, case_id):
    return [event.data["key"] for event in rt.events(case_id) if event.kind == "effect_claimed"]


@format_1_only
def test_a_case_that_a_rejection_blocked_ends_when_it_is_next_run(thawed):
    _, rt = thawed
    assert (
        rt.start(rt.get("blocked").results["task"].value, ANN, case_id="blocked", domain="payments").status
        == "rejected"
    )
    assert "bo rejected it" in rt.retry("blocked", OPS).pending.warnings[0].message
    assert rt.verify().ok and rt.replay().ok


@format_1_only
def test_a_stored_key_is_kept_for_automatic_attempts_until_a_person_retries(thawed):
    desk, rt = thawed
    request = rt.get("approval").pending
    desk.troubles["approval", "pay"] = NotPerformed("busy")
    rt.approve(request.id, BO)
    desk.troubles["approval", "pay"], desk.now = REFUSED, desk.now + timedelta(hours=2)
    rt.tick()
    desk.troubles.clear()
    assert rt.retry("approval", ANN).status == "completed"
    first, second, renewed, _ = keys_sent(rt, "approval")
    assert (first, second, len(first), len(renewed)) == (request.key, request.key, 64, 40)


@format_1_only
def test_a_claim_with_no_terms_goes_to_a_person_if_the_domain_has_another_version(thawed, store):
    desk, _ = thawed
    domain = desk._payments("resent", idempotent=True)
    domain.version = "next"
    with Runtime(domain, store=store, clock=lambda: desk.now + timedelta(hours=2)) as rt:
        rt.tick()
        assert [rt.get(each).pending.kind for each in ("resend", "died-paying")] == ["resolution"] * 2
    assert desk.done == []


@format_1_only
def test_erasing_removes_the_checkpoints_of_format_1_and_no_others(thawed, store):
    _, rt = thawed
    thread = {"configurable": {"thread_id": "completed"}}
    with application(store) as app:
        released = {each.checkpoint["id"] for each in app.checkpointer.list(thread)}
        app.invoke({"messages": ["my own"]}, thread)
        own = {each.checkpoint["id"] for each in app.checkpointer.list(thread)} - released
        values = app.get_state(thread).values

        rt.erase("completed", by=OPS)
        assert len(released) == 2
        assert {each.checkpoint["id"] for each in app.checkpointer.list(thread)} == own
        assert app.get_state(thread).values == values


def stored_cases(rt):
    return {case.id: rt.ledger.events(case.id) for case in rt.cases() if case.id != "pruned"}


def test_the_class_of_each_event_holds_every_field_that_was_stored(thawed):
    rows = [row for rows in stored_cases(thawed[1]).values() for row in rows]
    assert len({row.kind for row in rows}) > 20
    for row in rows:
        written = StoredEvent.of(row.typed())
        # Format 1 stored a Decision as a label.
        assert (written.data | {"decided": None}, written.content) == (row.data | {"decided": None}, row.content)


def test_each_history_follows_the_states_of_an_effect(thawed):
    seen = set()
    for case_id, rows in stored_cases(thawed[1]).items():
        case = CaseState(case_id)
        for row in rows:
            apply_new(case, row.typed())
            seen.add(effect_state(case.workflow))
    assert seen >= {"offered", "approved", "claimed", "unknown", "awaiting_person"}


def test_its_cases_and_effects_can_be_found(thawed):
    _, rt = thawed
    assert {case.id for case in rt.cases(search="died", by=OPS)} == {"died-drafting", "died-paying"}
    assert rt.count_cases(domain=rt.get("approval").domain, search="ann") > 10
    assert rt.count_inbox(BO) == len(rt.inbox(BO)) > 0
    effects, events = rt.effects(search="completed", sort="oldest"), rt.events("completed")
    assert [each.tool for each in effects] == [each.data["tool"] for each in events if each.kind == "effect_succeeded"]
    approved = sorted(event.actor for event in events if event.kind == "approved")
    assert sorted(name for each in effects for name in each.approvers) == approved != [] and effects[0].arguments
