"""Short forms of the chaos run, and proof that its checker can fail."""

import copy
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from benchmarks.chaos.checker import PROMISES, judge, recoveries
from benchmarks.chaos.clients import KINDS
from benchmarks.chaos.journal import having, read_logs
from tests.conftest import skipped_unless_installed
from tests.support.postgres import NotInstalled

ROOT = Path(__file__).parent.parent


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True, timeout=600)


def run_script(module, folder, *arguments):
    done = python("-m", module, "--logs", folder, *arguments)
    with skipped_unless_installed("This run starts servers of its own."):
        if "is not installed" in done.stderr:
            raise NotInstalled(done.stderr.splitlines()[-1])
    assert done.returncode == 0, done.stdout + done.stderr
    return read_logs(folder)


def forget(log, **fields):
    def change(logs):
        logs[log] = [line for line in logs[log] if not having([line], **fields)]

    return change


def ask_again(logs):
    logs["model"].append({**logs["model"][0], "decided_at": logs["endings"][-1]["at"]})


def lose_an_approval(logs):
    ending = having(logs["endings"], status="completed")[0]
    ending["trail"] = [event for event in ending["trail"] if event["kind"] != "approved"]


FORGERIES = [
    (lambda logs: logs["receivers"].append(logs["receivers"][0]), "No effect doubled"),
    (lambda logs: logs["receivers"][0].update(cents=-1), "No effect unapproved"),
    (lambda logs: logs["receivers"][0].update(n=0), "No effect unapproved"),
    (forget("clients", by="cy"), "No effect unapproved"),
    (lambda logs: having(logs["clients"], event="refused")[0].update(event="acknowledged"), "No effect unapproved"),
    (lambda logs: logs["receivers"].pop(), "No acknowledged answer lost"),
    (lose_an_approval, "No acknowledged answer lost"),
    (ask_again, "No recorded answer asked for again"),
    (lambda logs: logs["endings"][0].update(status="running"), "Every case ends or waits for a named person"),
    (forget("inboxes"), "Every case ends or waits for a named person"),
    (lambda logs: logs["receivers"][0].update(case="nobody's"), "Only started cases appear"),
]


@pytest.mark.parametrize(("store", "restarts"), [("postgres", 1), ("pgbouncer", 1), ("sqlite", 0)])
def test_the_promises_hold_under_kills_freezes_and_restarts(tmp_path, store, restarts):
    faults = ["--kills=10", "--freezes=2", f"--restarts={restarts}"]
    times = ["--lease=0.5", "--settle=4"]
    logs = run_script("benchmarks.chaos", tmp_path, f"--store={store}", "--cases=60", "--workers=3", *faults, *times)

    assert Counter(line["kind"] for line in logs["faults"]) == Counter(kill=10, freeze=2, restart=restarts)
    kinds = {line["case"]: line["task"]["kind"] for line in having(logs["clients"], method="start")}
    assert {kinds[line["case"]] for line in logs["receivers"]} == set(KINDS)
    assert recoveries(logs)["recovered"] and recoveries(logs)["effect_unknown"]
    for forge, promise in FORGERIES:
        forged = copy.deepcopy(logs)
        forge(forged)
        assert judge(forged, PROMISES)[promise], promise


def test_the_checkers_import_nothing_of_the_product():
    program = "import sys, benchmarks.chaos.claims_checker; print(*sys.modules)"
    modules = python("-c", program).stdout.split()
    assert "benchmarks.chaos.checker" in modules
    assert not [name for name in modules if name.startswith(("firmloop", "examples"))]
