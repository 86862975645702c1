"""datafix as a user runs it. The user's database is believed over the case."""

import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from firmloop import Actor, FirmloopError, InteractionType, NotAuthorized, Runtime
from firmloop.domains.datafix import datafix, operations
from firmloop.domains.datafix.errors import CommitInDoubt, Unavailable
from firmloop.domains.datafix.isolation import run_isolated
from tests.datafix.database import Database, numbers

ANN, DBA = Actor("ann"), Actor("bo", roles={"dba"})
RENAME = "UPDATE customer SET country = 'United States' WHERE country = 'USA'"
CREDIT = "UPDATE customer SET credit = credit + 10 WHERE id = 1"
COUNTRIES = "SELECT country FROM customer"
INSTRUCTION = {"instruction": "Spell out the USA."}


@pytest.fixture
def rt(store):
    with Runtime(datafix, store=store) as runtime:
        yield runtime


@pytest.fixture
def local_store(tmp_path):
    return f"sqlite:///{tmp_path / 'firmloop.db'}"


@pytest.fixture
def local(local_store):
    with Runtime(datafix, store=local_store) as runtime:
        yield runtime


@pytest.fixture
def drafting(local_store, openai_server):
    with Runtime(datafix, store=local_store, model=openai_server.model()) as runtime:
        yield runtime


def kinds(rt, case):
    return [event.kind for event in rt.events(case.id)]


def later(**span):
    return lambda: datetime.now(UTC) + timedelta(**span)


def test_a_row_that_changes_meanwhile_needs_a_new_approval_which_applies_once(shop, rt):
    case = rt.start({"sql": RENAME}, by=ANN)
    assert case.pending.type == InteractionType.REVIEW_DIFF
    assert (case.pending.preview["statement"], len(case.pending.preview["rows"])) == (RENAME, 2)

    shop.run("UPDATE customer SET country = 'USA' WHERE id = 3")
    case = rt.approve(case.pending.id, by=ANN)
    assert (case.status, len(case.pending.preview["rows"])) == ("waiting", 3)
    assert "policy_blocked" in kinds(rt, case)
    assert shop.column(COUNTRIES) == ["USA"] * 3

    assert rt.approve(case.pending.id, by=ANN).results["receipt"].value.changed == 3
    assert shop.column(COUNTRIES) == ["United States"] * 3
    shop.run("UPDATE customer SET country = 'USA'")
    assert rt.approve(case.pending.id, by=ANN).status == "completed"
    assert shop.column(COUNTRIES) == ["USA"] * 3


def test_a_write_between_the_gate_and_the_transaction_is_caught(shop, local, monkeypatch):
    case = local.start({"sql": CREDIT}, by=ANN)

    def after_another_write(function, *arguments):
        if function is operations.commit_if_same:
            shop.run("UPDATE customer SET credit = 5")
        return run_isolated(function, *arguments)

    monkeypatch.setattr("firmloop.domains.datafix.domain.run_isolated", after_another_write)
    case = local.approve(case.pending.id, by=ANN)
    assert case.pending.preview["rows"][0]["after"]["credit"] == 15
    assert shop.column("SELECT credit FROM customer") == [5, 5, 5]


def test_a_child_that_dies_is_in_doubt_only_once_it_may_commit():
    with pytest.raises(Unavailable, match="status 3"):
        run_isolated(os._exit, 3)
    with pytest.raises(CommitInDoubt, match="status 3"):
        run_isolated(exec, "import os, firmloop.domains.datafix.isolation as i; i.ask_to_commit(); os._exit(3)", {})


def test_writes_to_other_rows_do_not_void_an_approval(shop, local):
    case = local.start({"sql": RENAME}, by=ANN)
    shop.run("UPDATE customer SET name = 'Di' WHERE id = 3; CREATE TABLE other (v)")
    assert local.approve(case.pending.id, by=ANN).status == "completed"


def test_an_approval_is_for_one_file(shop, local, monkeypatch, tmp_path):
    case = local.start({"sql": RENAME}, by=ANN)
    twin = Database(shutil.copy(shop.path, tmp_path / "production.db"))
    monkeypatch.setenv("FIRMLOOP_DATAFIX_DB", str(twin.path))
    case = local.approve(case.pending.id, by=ANN)
    assert case.pending.preview["database"] == str(twin.path)
    assert twin.column(COUNTRIES) == shop.column(COUNTRIES) == ["USA", "USA", "Chile"]


def test_the_requester_confirms_100_rows_and_a_dba_more(shop, local):
    def insert(count):
        return local.start({"sql": f"{numbers(count)} INSERT INTO invoice (total) SELECT i FROM n"}, by=ANN)

    assert local.approve(insert(100).pending.id, by=ANN).status == "completed"
    case = insert(101)
    with pytest.raises(NotAuthorized):
        local.approve(case.pending.id, by=Actor("ann", roles={"dba"}))
    local.approve(case.pending.id, by=DBA)
    assert shop.column("SELECT count(*) FROM invoice") == [202]


def test_values_that_json_lacks_survive_the_store(db, rt):
    db.run("CREATE TABLE t (a, b, c, d, e); INSERT INTO t VALUES (x'00', 9e999, CAST(x'e9' AS TEXT), char(0), 1)")
    case = rt.start({"sql": "UPDATE t SET c = 'é', e = 9223372036854775807"}, by=ANN)
    assert rt.approve(case.pending.id, by=ANN).status == "completed"
    assert db.column("SELECT c || e FROM t") == ["é9223372036854775807"]


@pytest.mark.parametrize("correction", [RENAME, {"sql": RENAME}])
def test_a_person_corrects_sql_even_when_there_is_a_model(shop, drafting, openai_server, correction):
    case = drafting.start({"sql": RENAME.replace("SET country", "SET contry")}, by=ANN)
    assert case.pending.type == InteractionType.FORM
    assert "no such column: contry" in str(case.pending)
    case = drafting.answer(case.pending.id, correction, by=ANN)
    drafting.approve(case.pending.id, by=ANN)
    assert shop.column(COUNTRIES) == ["United States", "United States", "Chile"]
    assert openai_server.requests == []


def test_a_trigger_that_reads_the_clock_is_corrected_by_giving_the_time(shop, local):
    shop.run("CREATE TRIGGER stamp AFTER UPDATE ON customer BEGIN UPDATE invoice SET total = date(); END")
    case = local.start({"sql": CREDIT}, by=ANN)
    assert "trigger stamp reads the current time" in str(case.pending)
    case = local.answer(case.pending.id, {"sql": CREDIT, "now": "2030-01-31T09:00:00Z"}, by=ANN)
    local.approve(case.pending.id, by=ANN)
    assert shop.column("SELECT total FROM invoice") == ["2030-01-31"]


@pytest.mark.parametrize(
    ("task", "cause"),
    [
        ({}, "either"),
        ({"sql": " "}, "not empty"),
        ({"sql": RENAME, **INSTRUCTION}, "either"),
        ({"sql": RENAME, "database": "other.db"}, "database"),
    ],
)
def test_a_wrong_task_is_refused(shop, local, task, cause):
    with pytest.raises(FirmloopError, match=cause):
        local.start(task, by=ANN)


@pytest.mark.parametrize("task", [{"sql": RENAME}, INSTRUCTION])
def test_a_missing_database_fails_the_case_before_any_model_call(db, drafting, openai_server, task):
    case = drafting.start(task, by=ANN)
    assert case.status == "failed"
    assert "no such file" in case.reason
    assert (db.files(), openai_server.requests) == ({}, [])


def test_a_locked_database_is_named_and_the_approval_is_kept(shop, local, local_store, monkeypatch):
    monkeypatch.setenv("FIRMLOOP_DATAFIX_SECONDS", "0.2")
    case = local.start({"sql": CREDIT}, by=ANN)
    with shop.connect() as other:
        other.execute("BEGIN IMMEDIATE")
        case = local.approve(case.pending.id, by=ANN)
    assert "locked by another program" in case.reason
    with Runtime(datafix, store=local_store, clock=later(minutes=2)) as worker:
        worker.tick()
    assert shop.column("SELECT credit FROM customer") == [10, 0, 0]


def test_an_instruction_without_a_model_says_what_to_set(shop, local):
    case = local.start(INSTRUCTION, by=ANN)
    assert case.status == "failed"
    assert "FIRMLOOP_MODEL" in case.reason


def test_a_model_drafts_from_the_schema_and_repairs_from_the_problem(shop, store, openai_server, monkeypatch):
    for name, value in openai_server.environment.items():
        monkeypatch.setenv(name, value)
    openai_server.script({"sql": "UPDATE customers SET country = 'US'"}, {"sql": f"```sql\n{RENAME}\n```"})
    with Runtime(datafix, store=store) as rt:
        case = rt.start(INSTRUCTION, by=ANN)
        assert case.pending.preview["statement"] == RENAME
        rt.approve(case.pending.id, by=ANN)
    draft, repair = (str(request["messages"]) for request in openai_server.requests)
    assert "CREATE TABLE customer" in draft
    assert "Spell out the USA." in draft
    assert "no such table: customers" in repair
    assert "Ada" not in draft + repair
    assert shop.column(COUNTRIES) == ["United States", "United States", "Chile"]


def test_a_reviewers_reason_reaches_the_model(shop, drafting, openai_server):
    openai_server.script({"sql": RENAME}, {"sql": f"{RENAME} AND id = 1"})
    case = drafting.start(INSTRUCTION, by=ANN)
    case = drafting.request_changes(case.pending.id, by=ANN, reason="Only the first customer.")
    assert "Only the first customer." in str(openai_server.requests[-1])
    assert case.pending.preview["changed"] == 1


def test_a_model_that_keeps_failing_hands_over_to_a_person(shop, drafting, openai_server):
    openai_server.respond = lambda request: {"sql": "DROP TABLE invoice"}
    case = drafting.start(INSTRUCTION, by=ANN)
    assert (case.pending.type, len(openai_server.requests)) == (InteractionType.FORM, 3)
    assert shop.column("SELECT count(*) FROM invoice") == [1]


DYING_APPROVER = """
import os, signal, sys
from firmloop import Actor, Runtime
from firmloop.domains.datafix import datafix, isolation

store, request, moment = sys.argv[1:]
send = isolation._send

def send_and_die(pipe, value):
    if value != isolation._READY or moment == "after":
        send(pipe, value)
    if value == isolation._READY:
        os.kill(os.getpid(), signal.SIGKILL)

isolation._send = send_and_die
Runtime(datafix, store=store).approve(request, by=Actor("ann"))
"""


def killed_at_commit(store, moment):
    with Runtime(datafix, store=store) as rt:
        case = rt.start({"sql": CREDIT}, by=ANN)
    assert subprocess.run([sys.executable, "-c", DYING_APPROVER, store, case.pending.id, moment]).returncode == -9
    return case


def recovered(store, case):
    for minutes in (2, 10, 20):
        with Runtime(datafix, store=store, clock=later(minutes=minutes)) as rt:
            rt.tick()
            case, seen = rt.get(case.id), kinds(rt, case)
    assert "effect_unknown" in seen
    return case


@pytest.mark.parametrize(("moment", "credit"), [("before", 0), ("after", 10)])
def test_a_process_killed_at_the_commit_leads_to_exactly_one_change(shop, store, moment, credit):
    case = killed_at_commit(store, moment)
    shop.run("BEGIN IMMEDIATE; ROLLBACK")  # Waits for the child, which holds the lock until it ends.
    assert shop.column("SELECT sum(credit) FROM customer") == [credit]
    assert recovered(store, case).status == "completed"
    assert shop.column("SELECT credit FROM customer") == [10, 0, 0]
    assert list(shop.files()) == [shop.path.name]


@pytest.mark.parametrize("trouble", ["undone", "locked"])
def test_a_crash_that_the_rows_cannot_settle_goes_to_a_person(shop, local_store, monkeypatch, trouble):
    case = killed_at_commit(local_store, "after")
    monkeypatch.setenv("FIRMLOOP_DATAFIX_SECONDS", "0.2")
    with shop.connect() as other:
        other.execute("UPDATE customer SET credit = 0" if trouble == "undone" else "BEGIN IMMEDIATE")
        request = recovered(local_store, case).pending
    assert request.kind == "resolution"
    with Runtime(datafix, store=local_store, clock=later(minutes=30)) as rt:
        case = rt.resolve(request.id, performed=True, by=Actor("op", roles={"operator"}), reason="Seen in a backup.")
    assert case.status == "completed"
    assert shop.column("SELECT sum(credit) FROM customer") == [0 if trouble == "undone" else 10]
