"""The claims run on the sample claims, its checker, and the file that it reads."""

import copy
from decimal import Decimal

import pytest

from benchmarks.chaos import claims_checker
from benchmarks.chaos.checker import judge
from benchmarks.chaos.journal import having
from examples.claims.records import SAMPLES, read_claims
from tests.test_chaos import run_script

LINE = '{"id": "C-1", "description": "Dents", "peril": "Hail", "loss_usd": 10.1}'


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    return run_script("benchmarks.claims_run", tmp_path_factory.mktemp("logs"), SAMPLES, "--kills=10")


def again(log, **changes):
    return lambda logs: logs[log].append({**logs[log][0], **changes})


def unsay(method, by):
    def change(logs):
        logs["clients"] = [line for line in logs["clients"] if not having([line], method=method, by=by)]

    return change


FORGERIES = [
    (again("handlers"), "One assignment for each accepted triage"),
    (unsay("approve", "otto"), "One assignment for each accepted triage"),
    (again("bank"), "Each payment approved and made once"),
    (unsay("approve", "cy"), "Each payment approved and made once"),
    (lambda logs: logs["terms"][0].update(daily_fees_usd=400), "The shared budget never overdrawn"),
    (again("supervisor", request_id="another"), "Every overdue claim escalated once"),
    (lambda logs: logs["supervisor"].clear(), "Every overdue claim escalated once"),
    (again("model", n=10**9, reason="A change of mind."), "No recorded answer asked for again"),
    (lambda logs: logs["endings"].pop(), "Every claim completed, with no answer lost"),
]


def test_the_sample_claims_survive_kills_and_forged_logs_would_not_pass(logs):
    assert len(having(logs["endings"], status="completed")) == 20 and len(logs["faults"]) == 10
    assert all(having(logs["clients"], event="acknowledged", method=method) for method in ("revise", "retry"))
    for forge, promise in FORGERIES:
        forged = copy.deepcopy(logs)
        forge(forged)
        assert judge(forged, claims_checker.PROMISES)[promise], promise


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "claims.jsonl"
    path.write_bytes(f"\ufeff{LINE}\r\n\r\n".encode())
    assert [(claim.id, claim.loss_usd) for claim in read_claims(path)] == [("C-1", Decimal("10.10"))]


@pytest.mark.parametrize(
    ("second", "complaint"),
    [
        (LINE, "line 2: the id 'C-1' is on an earlier line"),
        (LINE.replace("10.1", "-5"), "line 2: loss_usd"),
        (LINE.replace("10.1", '"1,234"'), "line 2: loss_usd"),
        (LINE.replace("10.1", "1.234"), "line 2: loss_usd"),
        (LINE[:-1], "line 2: Invalid JSON"),
    ],
)
def test_a_bad_line_is_named(tmp_path, second, complaint):
    path = tmp_path / "claims.jsonl"
    path.write_text(f"{LINE}\n{second}\n")
    with pytest.raises(ValueError, match=complaint):
        read_claims(path)
