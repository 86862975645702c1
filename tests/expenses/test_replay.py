"""The replay on a few made-up submissions, its checker, and the file that it reads."""

import copy
import gzip
import json
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.chaos.checker import judge
from benchmarks.chaos.journal import having
from benchmarks.expenses.checker import PROMISES, figures
from benchmarks.expenses.submissions import read_submissions
from tests.test_chaos import forget, run_script

YES = [["approved", "administration"], ["approved", "supervisor"]]
RELEASED, CONFIRMED, WITHDRAWN = ["payment_requested"], ["payment_confirmed"], ["withdrawn"]
COURSES = [
    *[("paid", [*YES, RELEASED, CONFIRMED])] * 11,
    ("paid", [YES[0], *YES, RELEASED, CONFIRMED]),
    ("rejected", [YES[0], ["rejected", "supervisor"]]),
    ("withdrawn", [*YES, WITHDRAWN]),
    ("irregular", [*YES, RELEASED, WITHDRAWN]),
    ("irregular", [RELEASED, CONFIRMED]),
]


def line(number, outcome, events):
    times = [(datetime(2030, 1, 1, tzinfo=UTC) + timedelta(days=40 * step)).isoformat() for step in range(9)]
    route = [event[1] for event in events if event[1:]] or ["supervisor"]
    timed = [[time, *event] for time, event in zip(times[1:], events, strict=False)]
    fields = {"id": f"E{number}", "amount": "10.25", "submitted": times[0], "route": route}
    return json.dumps({**fields, "events": timed, "outcome": outcome})


def at_the_bank(case="E0", **changes):
    return lambda logs: logs["bank"].append({**having(logs["bank"], case="E0")[0], "case": case, **changes})


def swap_the_route(logs):
    logs["submissions"][0]["route"].reverse()


PAID_ONCE, AFTER_ITS_ROUTE, UNPAID, ENDS = PROMISES
FORGERIES = [
    (at_the_bank(), PAID_ONCE),
    (at_the_bank(event="paid"), PAID_ONCE),
    (forget("bank", case="E0", event="paid"), PAID_ONCE),
    (lambda logs: logs["submissions"][0].update(amount="10.26"), PAID_ONCE),
    (forget("clients", case="E0", roles=["supervisor"]), AFTER_ITS_ROUTE),
    (forget("clients", case="E0", method="signal"), AFTER_ITS_ROUTE),
    (swap_the_route, AFTER_ITS_ROUTE),
    (at_the_bank("E15", n=10**9), AFTER_ITS_ROUTE),
    (at_the_bank("E12"), UNPAID),
    (at_the_bank("E13"), UNPAID),
    (forget("endings", case="E0"), ENDS),
    (lambda logs: having(logs["endings"], case="E14")[0].update(status="completed"), ENDS),
]


def test_made_up_submissions_survive_kills_and_disorder_and_forged_logs_would_not_pass(tmp_path):
    path = tmp_path / "submissions.jsonl"
    path.write_text("\n".join(line(number, *course) for number, course in enumerate(COURSES)))
    logs = run_script("benchmarks.expenses", tmp_path / "logs", path, "--kills=6", "--disorder=0.5")

    assert (figures(logs)["Paid in all"], len(figures(logs)["Early or twice"])) == ("123.00", 4)
    for forge, promise in FORGERIES:
        forged = copy.deepcopy(logs)
        forge(forged)
        assert judge(forged, PROMISES)[promise], promise


def test_a_gzipped_file_from_windows_reads_the_same(tmp_path):
    (tmp_path / "a.jsonl").write_text(text := line(1, *COURSES[0]))
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(f"\ufeff{text}\r\n\r\n".encode()))
    assert read_submissions(tmp_path / "a.jsonl.gz") == read_submissions(tmp_path / "a.jsonl") != []


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("E2", "E1", "line 2: the id 'E1' is on an earlier line"),
        ("10.25", "1,025", "line 2: amount"),
        ("+00:00", "", "line 2: submitted"),
        ("payment_requested", "released", "line 2: events: 2: kind"),
    ],
)
def test_a_bad_line_is_named(tmp_path, old, new, complaint):
    (path := tmp_path / "a.jsonl").write_text(f"{line(1, *COURSES[0])}\n{line(2, *COURSES[0]).replace(old, new)}")
    with pytest.raises(ValueError, match=complaint):
        read_submissions(path)
