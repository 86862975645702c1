"""The command as people run it: each call a new process."""

import json
import os
import signal
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta

import pytest

from firmloop import Actor, Runtime
from firmloop.cli.domains import load
from tests.cli.customers import RENAME

FIRMLOOP = [sys.executable, "-m", "firmloop"]
posix = pytest.mark.skipif(os.name != "posix", reason="It needs signals or a pseudo-terminal.")


def firmloop(*arguments):
    ran = subprocess.run([*FIRMLOOP, *arguments], capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=120)
    assert (ran.returncode, ran.stderr) == (0, "")
    return json.loads(ran.stdout) if "--json" in arguments else ran.stdout


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_change_is_blocked_when_a_row_moves_and_then_applied_once(store, customers):
    ann = ("--store", store, "--as", "ann")
    sql = RENAME.replace(" WHERE", ", Visits = Visits + 1 WHERE")
    case = firmloop("start", "datafix", *ann, "--json", "--task", json.dumps({"sql": sql}))
    assert len(case["pending"]["preview"]["rows"]) == 2

    customers.run("UPDATE Customer SET Country = 'USA' WHERE Country = 'Chile'")
    blocked = firmloop("approve", case["pending"]["id"], *ann, "--json")
    assert (blocked["status"], customers.countries) == ("waiting", ["USA"] * 3)
    assert blocked["reason"].startswith("policy_blocked")
    assert len(blocked["pending"]["preview"]["rows"]) == 3

    for _ in range(2):
        assert firmloop("approve", blocked["pending"]["id"], *ann, "--json")["status"] == "completed"
    assert customers.run("SELECT Country, Visits FROM Customer") == [("United States", 1)] * 3
    audit = firmloop("audit", case["id"], *ann)
    assert (audit.count("policy_blocked"), audit.count("effect_succeeded")) == (1, 1)


def test_help_and_reading_do_not_import_langgraph(cli, customers, store):
    cli("start", "datafix", "--sql", RENAME, "--case-id", "c", "--store", store)
    script = """
import sys
from firmloop.cli.app import build_app
for words in (["--help"], ["inbox"], ["cases"], ["show", "c"], ["audit", "c"], ["judgements", "c"]):
    assert not build_app()([*words, *(sys.argv[1:] if words != ["--help"] else ())], standalone_mode=False)
sys.exit(", ".join(name for name in sys.modules if name.startswith(("langgraph", "langchain"))) or 0)
"""
    ran = subprocess.run([sys.executable, "-c", script, "--store", store], capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")


SLOW = """
import pathlib, subprocess, sys, time
from datetime import timedelta
from firmloop import Approval, Domain, NotPerformed, Retry

slow = Domain("slow", task=dict, goal="done")

@slow.effect("done", approval=Approval.automatic("A test."), retry=Retry(2, timedelta(hours=1)))
def work(task: dict) -> str:
    if not pathlib.Path("open").exists():
        raise NotPerformed("Closed.")
    subprocess.run([sys.executable, "-c", "print('from a child process')"])
    pathlib.Path("began").touch()
    while not pathlib.Path("finish").exists():
        time.sleep(0.02)
    return "done"
"""


@posix
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_worker_that_is_told_to_stop_first_finishes_its_effect(cli, tmp_path, stop):
    (tmp_path / "slowly.py").write_text(SLOW)
    with Runtime(load("slowly:slow"), clock=lambda: datetime.now(UTC) - timedelta(hours=2)) as runtime:
        runtime.start({}, Actor("ann"), case_id="c")
    (tmp_path / "open").touch()
    command = [*FIRMLOOP, "worker", "--domain", "slowly:slow", "--lease", "30s", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as worker:
        try:
            wait_for(lambda: (tmp_path / "began").exists() or worker.poll() is not None)
            worker.send_signal(stop)
            (tmp_path / "finish").touch()
            out, err = worker.communicate(timeout=60)
        finally:
            worker.kill()
    assert (worker.returncode, json.loads(out)) == (0, {"ran": 1, "domains": ["slow"]})
    assert "from a child process" in err
    assert cli("show", "c", "--json").json["status"] == "completed"


@posix
def test_at_a_terminal_keys_pressed_before_the_diff_is_drawn_approve_nothing(cli, customers):
    import pty

    ours, theirs = pty.openpty()
    os.set_blocking(ours, False)
    screen = bytearray()

    def prompted():
        try:
            screen.extend(os.read(ours, 65536))
        except BlockingIOError:
            return False
        return b"Enter for later" in screen

    command = [*FIRMLOOP, "start", "datafix", "--sql", RENAME]
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as process:
        try:
            os.write(ours, b"a\n")
            wait_for(prompted)
            os.write(ours, b"\n")
            assert process.wait(60) == 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    assert b'\x1b[32m"United States"' in screen
    assert customers.countries == ["USA", "USA", "Chile"]


PLAIN = """
from firmloop import Approval, Domain

plain = Domain("plain", task=int, goal="done")

@plain.generate("double")
def draft(task: int) -> int:
    return 2 * task

@plain.effect("done", approval=Approval(role="editor"))
def work(double: int) -> bool:
    return True
"""
LISTING_MODULES = """
import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
from firmloop.cli import main
main()
"""
NEVER_NEEDED = (
    *("langchain", "langgraph", "langsmith", "openai", "rich", "rapidfuzz", "fastapi", "opentelemetry.sdk"),
    *("firmloop.server", "firmloop.graph", "firmloop.domains", "firmloop.testing", "firmloop.cli.commands.queries"),
)


def test_starting_and_approving_import_only_what_they_need(cli, store, tmp_path):
    (tmp_path / "plain.py").write_text(PLAIN)
    unwanted = (*NEVER_NEEDED, "psycopg" if store.startswith("sqlite") else "firmloop.ledger.sqlite")

    def run(*words):
        command = [sys.executable, "-c", LISTING_MODULES, *words, "--json", "--store", store, "--domain", "plain.py"]
        ran = subprocess.run(command, capture_output=True, text=True, check=True)
        assert "firmloop.runtime.runtime" in ran.stderr
        assert [name for name in ran.stderr.split() if name.startswith(unwanted)] == []
        return json.loads(ran.stdout)

    request = run("start", "plain", "--task", "1", "--as", "ann")["pending"]["id"]
    assert run("approve", request, "--as", "bo", "--role", "editor")["status"] == "completed"


LATE_MODEL = """
import sys
from firmloop import Domain

late = Domain("late", task=int, goal="text")

@late.generate("text")
def draft(task: int) -> str:
    assert "langchain_core" not in sys.modules
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage

    used = {"input_tokens": 3, "output_tokens": 4, "total_tokens": 7}
    return GenericFakeChatModel(messages=iter([AIMessage("hi", usage_metadata=used)])).invoke("Greet").text
"""


def test_tokens_are_counted_for_a_tool_that_is_the_first_to_import_langchain(cli, tmp_path):
    (tmp_path / "late.py").write_text(LATE_MODEL)
    command = [sys.executable, "-m", "firmloop", "start", "late.py", "--task", "1", "--json"]
    case = json.loads(subprocess.check_output(command))
    assert (case["status"], case["used"]["tokens"]) == ("completed", "7")


def test_a_datafix_case_can_be_answered_while_other_domains_are_named(cli, customers, world):
    request = cli("start", "datafix", "--sql", RENAME, "--as", "ann", "--json").request
    assert cli("approve", request, "--as", "ann", "--domain", "shop:refunds", "--json").json["status"] == "completed"
