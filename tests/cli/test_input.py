import json
import socket
import sqlite3
import sys
from contextlib import closing

import pytest

from tests.cli.customers import RENAME

ECHO = "tests.cli.survey:previewing"
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16"]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_task_reads_the_same_from_a_file_or_stdin_however_it_was_saved(cli, tmp_path, encoding):
    saved = '{\r\n  "city": "São Paulo 東京"\r\n}\r\n'.encode(encoding)
    (tmp_path / "my task.json").write_bytes(saved)
    for source in ("my task.json", "-"):
        case = cli("start", ECHO, "--file", source, "--json", stdin=saved).json
        assert case["results"]["task"]["value"] == {"city": "São Paulo 東京"}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_sql_is_taken_from_a_sql_file_or_stdin(cli, customers, tmp_path, encoding):
    saved = "-- Fix\r\nUPDATE Customer\r\nSET Country = 'Perú\r\nSur' WHERE Id = 3;\r\n".encode(encoding)
    (tmp_path / "FIX.SQL").write_bytes(saved)
    for source in (("--file", "FIX.SQL"), ("--sql", "-")):
        (row,) = cli("start", "datafix", *source, "--json", stdin=saved).json["pending"]["preview"]["rows"]
        assert row["after"]["Country"] == "Perú\nSur"


def test_failed_sql_is_corrected_from_a_sql_file(cli, customers, tmp_path):
    (tmp_path / "fix.sql").write_text(RENAME, encoding="utf-16")
    request = cli("start", "datafix", "--sql", "DELETE FROM Nowhere", "--json").request
    cli("approve", cli("answer", request, "--file", "fix.sql", "--json").request)
    assert customers.countries == ["United States", "United States", "Chile"]


def test_a_decimal_keeps_every_digit_or_is_refused(cli):
    task = '{"amount": 12345678901234567.891}'
    case = cli("start", "tests.cli.survey:payments", "--task", task, "--json").json
    assert case["pending"]["arguments"] == {"task": {"amount": "12345678901234567.891"}}
    assert "task.amount" in cli("start", ECHO, "--task", task).refusal
    assert cli("start", ECHO, "--task", '{"a": 0.1}', "--json").json["results"]["task"]["value"] == {"a": 0.1}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"a": 1,\n "b"}', "line 2, column 5"),
        (b"", "empty"),
        (b'{"a": {"b": 1, "b": 2}}', "'b' appears more than once"),
        (b'{"a": NaN}', "NaN"),
        (b'{"a": 1e999}', "out of range"),
        (b'{"a": 1e-99999999999999999999}', "out of range"),
        (b'{"a": "\\ud800"}', "cannot be stored"),
        (b'{"a": "caf\xe9"}', "Save it as UTF-8"),
        (b"[1]", "valid dictionary"),
        pytest.param(b"[" * 100_000, "nested", id="deep"),
        pytest.param(b'{"a": "%s"}' % (b"x" * 2**20), "1,048,576", id="large"),
        pytest.param(b" " * 5 * 2**20, "1,048,576", id="huge"),
    ],
)
def test_a_bad_task_is_refused_and_starts_nothing(cli, content, cause):
    assert cause in cli("start", ECHO, "--file", "-", "--json", stdin=content).refusal
    assert cli("cases", "--json").json == []


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("start datafix --file missing.json", "missing.json cannot be read"),
        ("start datafix --task {}", 'either "sql" or "instruction"'),
        ("start nothing --task {}", "module:attribute"),
        ("start nowhere:domain --task {}", "No module named 'nowhere'"),
        ("start json:missing --task {}", "no attribute 'missing'"),
        ("start os:sep --task {}", "not a Domain"),
        ("show nothing", "no case 'nothing'"),
        ("audit nothing", "no case 'nothing'"),
        ("approve nothing", "no request 'nothing'"),
        ("answer nothing:3-abc yes", "no case 'nothing'"),
        ("answer nothing yes", "no request 'nothing'"),
        ("cases --status open", "waiting"),
        ("cases --older-than 5", "such as 30s"),
        ("cases --before nothing", "cannot go on from 'nothing'"),
        ("retry c --spend 1,5", "plain number"),
        ("retry c --spend nan", "plain number"),
        ("retry c --steps -1", "not negative"),
        ("tick --lease 0s", "positive"),
        ("inbox --store firmloop.db", "sqlite:///"),
        ("inbox --store sqlite:///.", "store"),
    ],
)
def test_a_slip_gets_one_message(cli, command, cause):
    assert cause in cli(*command.split()).refusal


@pytest.mark.parametrize("ways", [(), ("--task", "{}", "--sql", "x")])
def test_a_task_is_given_in_exactly_one_way(cli, ways):
    ran = cli("start", "datafix", *ways)
    assert ran.code == 2
    assert "exactly one" in ran.err


def test_an_unreachable_store_is_named_without_its_password(cli):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        message = cli("inbox", "--store", f"postgresql://ann:secret@127.0.0.1:{unused.getsockname()[1]}/db").refusal
    assert "127.0.0.1" in message
    assert "secret" not in message


def test_a_missing_database_or_model_says_what_to_set(cli, customers, monkeypatch):
    no_model = cli("start", "datafix", "--instruction", "Rename the USA")
    monkeypatch.setenv("FIRMLOOP_DATAFIX_DB", "gone.db")
    no_file = cli("start", "datafix", "--sql", RENAME)
    assert (no_model.code, no_model.out, no_file.code, no_file.out) == (3, "", 3, "")
    assert "FIRMLOOP_MODEL" in no_model.err
    assert "gone.db" in no_file.err


def test_a_locked_database_fails_the_case_and_loses_nothing(cli, customers, monkeypatch):
    monkeypatch.setenv("FIRMLOOP_DATAFIX_SECONDS", "0.1")
    with closing(sqlite3.connect(customers.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        ran = cli("start", "datafix", "--sql", RENAME, "--case-id", "c")
    assert ran.code == 3
    assert "locked" in ran.err
    monkeypatch.delenv("FIRMLOOP_DATAFIX_SECONDS")
    assert cli("retry", "c", "--json").json["pending"]["kind"] == "approval"


def test_a_domain_is_found_in_the_current_folder_and_one_that_raises_is_named(cli, tmp_path):
    (tmp_path / "here.py").write_text("from tests.cli.survey import previewing as make\n")
    (tmp_path / "broken.py").write_text("raise KeyError('API_KEY')\n")
    assert "--domain here:make" in cli("start", "here:make", "--task", "{}").out
    assert "KeyError: 'API_KEY'" in cli("start", "broken:domain", "--task", "{}").refusal


def test_code_that_only_the_store_names_is_not_imported(cli, tmp_path):
    (tmp_path / "previewing.py").write_text("open('imported', 'w').close()\n")
    request = cli("start", ECHO, "--task", json.dumps({}), "--case-id", "c", "--json").request
    assert "--domain" in cli("approve", request).refusal
    assert cli("show", request).code == cli("tick").code == 0
    assert not (tmp_path / "imported").exists()
    assert "a case's id" in cli("approve", "c", "--domain", ECHO).refusal


NOTES = """
from firmloop import Approval, Domain
notes = Domain("notes", task=str, goal="posted")
notes.effect("posted", approval=Approval(role="editor"), name="post")(lambda task: task)
"""


@pytest.fixture
def notes(cli, tmp_path):
    """A domain's file, in a folder with a space in its name, which imports its neighbour."""
    (folder := tmp_path / "my project").mkdir()
    (folder / "neighbour.py").touch()
    (folder / "notes.py").write_text(f"import neighbour{NOTES}")
    yield folder / "notes.py"
    for name in ("notes", "neighbour"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("spec", ["my project/notes.py", ".\\my project\\notes.py:notes", "{}", "{}:notes"])
def test_a_domain_is_named_by_its_file(cli, notes, spec):
    spec, bo = spec.format(notes), ("--as", "bo", "--role", "admin, editor", "--json")
    request = cli("start", spec, "--task", "Hello, all", "--json").request
    assert [each["id"] for each in cli("inbox", "--domain", spec, *bo).json] == [request]
    assert cli("approve", request, "--domain", spec, *bo).json["results"]["posted"]["value"] == "Hello, all"


def test_a_file_that_gives_no_domain_says_why(cli, notes, monkeypatch):
    monkeypatch.chdir(notes.parent)
    (notes.parent / "json.py").write_text(NOTES)
    causes = {"notes": "such as notes.py", "neighbour.py": "no Domain", "json.py": "Rename", "gone.py": "No such file"}
    for spec, cause in causes.items():
        assert cause in cli("start", spec, "--task", "Hello").refusal


def test_a_files_name_is_not_taken_for_its_content(cli, customers, notes, tmp_path):
    (tmp_path / "task.json").write_text('"Hello"')
    (tmp_path / "fix.sql").write_text(RENAME)
    assert "--file" in cli("start", notes, "--task", "task.json").refusal
    assert "--file" in cli("start", "datafix", "--sql", "fix.sql").refusal
    assert cli("cases", "--json").json == []


def test_sql_that_notepad_saved_as_txt_is_sql(cli, customers, tmp_path):
    (tmp_path / "fix.sql.txt").write_text(RENAME, encoding="utf-8-sig")
    assert cli("start", "datafix", "--file", "fix.sql.txt", "--json").json["pending"]["preview"]["changed"] == 2


def test_a_shared_option_before_the_command_is_told_its_place(cli):
    ran = cli("--as", "bo", "inbox")
    assert ran.code == 2
    assert "after the command" in " ".join(ran.err.replace("│", "").split())
