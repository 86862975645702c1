"""Short forms of the chaos run, and proof that its checker can fail."""

import copy
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from benchmarks.chaos.checker import judge, recoveries
from benchmarks.chaos.journal import having, read_logs
from benchmarks.chaos.promises import PROMISES
from benchmarks.chaos.releases import KINDS, RELEASES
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


def accept_the_requesters_approval(logs):
    having(logs["clients"], event="refused", by="ann", method="approve")[0].update(event="acknowledged")


def after_a_rollback(logs):
    """The first call that was acknowledged by the release that was rolled back to."""
    since = having(logs["deploys"], step="is newest")[-1]["at"]
    calls = [line for line in having(logs["clients"], event="acknowledged", release=2) if line["sent_at"] > since]
    return next(call for call in calls if call["case"].startswith("case-"))


def older_code_accepts_a_call(logs):
    taken = after_a_rollback(logs)
    logs["clients"].append({**taken, "release": 3, "sent_at": taken["at"] + 1, "at": taken["at"] + 2})


def older_code_asks_the_model(logs):
    taken = after_a_rollback(logs)
    logs["model"].append({"case": taken["case"], "release": 3, "decided_at": taken["at"] + 1, "at": taken["at"] + 2})


def a_refused_call_runs_a_tool(logs):
    refused = having(logs["clients"], event="refused")[0]
    logs["tools"].append({"case": refused["case"], "call": refused["call"], "tool": "lookup"})


def a_refused_call_changes_a_case(logs):
    logs["deploys"].clear()
    having(logs["clients"], event="compared")[0]["after"]["status"] = "cancelled"


def a_case_stalls(logs):
    logs["clients"].append({"case": "case-0", "n": 10**9, "event": "stalled", "status": "running"})


def a_second_order_overtakes_a_payment(logs):
    first = having(logs["orders"], event="accepted")[0]
    logs["orders"].insert(0, first)


def a_purchase_has_twice(kind):
    return lambda logs: logs["endings"][-1]["trail"].append({"kind": kind, "by": None})


def a_purchase_is_due_later(logs):
    having(logs["clients"], domain="batches")[0]["task"]["due"] += 10**6


IN_DUE_COURSE = "No purchase before its roles, its signal and its due date"
COUNTED_ONCE = "Each signal, confirmation and child counted once"
FORGERIES = [
    (lambda logs: logs["receivers"].append(logs["receivers"][0]), "No effect doubled"),
    (lambda logs: logs["receivers"][0].update(cents=-1), "No effect unapproved"),
    (lambda logs: logs["receivers"][0].update(n=0), "No effect unapproved"),
    (forget("clients", by="cy"), "No effect unapproved"),
    (accept_the_requesters_approval, "No effect unapproved"),
    (lambda logs: logs["receivers"].pop(), "No acknowledged answer lost"),
    (lose_an_approval, "No acknowledged answer lost"),
    (ask_again, "No recorded answer asked for again"),
    (older_code_accepts_a_call, "Older code never overrules newer code"),
    (older_code_asks_the_model, "Older code never overrules newer code"),
    (lambda logs: logs["endings"][0].update(status="running"), "Nothing waits unseen"),
    (forget("inboxes"), "Nothing waits unseen"),
    (a_case_stalls, "Nothing waits unseen"),
    (forget("clients", roles=["legal"]), IN_DUE_COURSE),
    (forget("clients", method="signal"), IN_DUE_COURSE),
    (a_purchase_is_due_later, IN_DUE_COURSE),
    (a_second_order_overtakes_a_payment, "One case at a time for each exclusive key"),
    (lambda logs: logs["orders"].append(having(logs["orders"], event="paid")[0]), COUNTED_ONCE),
    (lambda logs: having(logs["endings"], case="batch-0")[0]["results"]["summary"].popitem(), COUNTED_ONCE),
    (a_purchase_has_twice("signalled"), COUNTED_ONCE),
    (a_purchase_has_twice("confirmed"), COUNTED_ONCE),
    (a_refused_call_runs_a_tool, "A refused call changes nothing"),
    (a_refused_call_changes_a_case, "A refused call changes nothing"),
    (lambda logs: logs["receivers"][0].update(case="nobody's"), "Only started cases appear"),
]
SHORT = ["--workers=3", "--lease=0.5", "--settle=2"]


@pytest.mark.parametrize(
    ("store", "on_database"),
    [("postgres", {"restart": 1, "failover": 1}), ("pgbouncer", {"restart": 1}), ("sqlite", {})],
)
def test_the_promises_hold_under_every_kind_of_fault(tmp_path, store, on_database):
    faults = Counter(kill=8, freeze=2, hang=4, **on_database)
    counts = [f"--{kind}s={count}" for kind, count in faults.items()]
    logs = run_script("benchmarks.chaos", tmp_path, f"--store={store}", "--cases=80", *counts, *SHORT)

    assert Counter(line["kind"] for line in logs["faults"]) == faults
    kinds = {line["case"]: line["task"]["kind"] for line in having(logs["clients"], domain="payments")}
    assert {kinds[line["case"]] for line in logs["receivers"]} == set(KINDS)
    assert {line["release"] for line in logs["clients"] if "release" in line} == set(RELEASES)
    assert recoveries(logs)["recovered"] and recoveries(logs)["effect_unknown"] and logs["woken"]
    for forge, promise in FORGERIES:
        forged = copy.deepcopy(logs)
        forge(forged)
        assert judge(forged, PROMISES)[promise], promise


def test_workers_with_broken_safeguards_are_caught(tmp_path):
    no_faults = ["--kills=0", "--freezes=0", "--hangs=0"]
    arguments = ["--logs", tmp_path, "--store=sqlite", "--cases=160", *no_faults, *SHORT]
    program = "from benchmarks.chaos.__main__ import main; raise SystemExit(main('tests.support.broken_chaos_worker'))"
    done = python("-c", program, *arguments)

    assert done.returncode == 1, done.stdout + done.stderr
    for promise in ("Older code never overrules newer code", "Nothing waits unseen", "A refused call changes nothing"):
        assert f"FAILED {promise}" in done.stdout, done.stdout + done.stderr


def test_the_checkers_import_nothing_of_the_product():
    checkers = "benchmarks.chaos.claims_checker, benchmarks.chaos.promises, benchmarks.expenses.checker"
    program = f"import sys, {checkers}; print(*sys.modules)"
    modules = python("-c", program).stdout.split()
    assert "benchmarks.chaos.checker" in modules
    assert not [name for name in modules if name.startswith(("firmloop", "examples"))]
