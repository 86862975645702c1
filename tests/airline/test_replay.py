"""The replay script, on a few made-up calls against the sample data."""

import json
import shutil

import pytest

from benchmarks.airline_replay import main
from examples.airline.store import SAMPLE


def cancel(reservation_id):
    return {"name": "cancel_reservation", "arguments": {"reservation_id": reservation_id}}


def bags(total, paid):
    counts = {"total_baggages": total, "nonfree_baggages": paid}
    arguments = {"reservation_id": "ANN001", "payment_id": "credit_card_11", **counts}
    return {"name": "update_reservation_baggages", "arguments": arguments}


def certificate(amount):
    return {"name": "send_certificate", "arguments": {"user_id": "cy", "amount": amount}}


def task(total_expected):
    record = json.loads(SAMPLE.read_bytes())["reservations"]["ANN001"] | {"total_baggages": total_expected}
    return {
        "id": "1",
        "user_id": "ann",
        "writes": [bags(3, 0)],
        "expected_changes": {"reservations": {"ANN001": record}},
    }


def proposal(label, call, user="ann", after=()):
    origin = {"run": "made-up/1", "authenticated_user": user, "upstream_accepted": True}
    return {**call, **origin, "class": label, "calls_before": [each | {"ok": True} for each in after]}


@pytest.fixture
def replay(tmp_path, capsys):
    def replay(tasks, proposals):
        shutil.copy(SAMPLE, tmp_path / "db.json")
        for name, rows in (("tasks", tasks), ("proposals", proposals)):
            (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
        code = main([str(tmp_path), "--verbose"])
        return code, " ".join(capsys.readouterr().out.split())

    return replay


def test_the_replay_counts_what_became_of_each_call(replay):
    proposals = [
        proposal("correct", certificate(100), user="cy"),
        proposal("ids_or_amounts", certificate(900), user="cy"),
        proposal("ids_or_amounts", bags(6, 0)),
        proposal("policy_rule", bags(2, 0), after=[cancel("ANN001")]),
        proposal("legal_but_unwanted", cancel("ANN002")),
    ]
    code, report = replay([task(3)], proposals)
    assert code == 0
    assert "went through: 1 of 1 Tasks that ended in their expected records: 1 of 1" in report
    assert "correct accepted 1 0 0 ids_or_amounts accepted 0 2 0 legal_but_unwanted accepted 1 0 0" in report
    assert "(policy_rule): stopped. Reservation ANN001 is already cancelled." in report


def test_the_replay_fails_on_a_wrong_record_a_wrong_block_and_a_wrong_write(replay):
    code, report = replay([task(4)], [proposal("correct", cancel("ANN001")), proposal("policy_rule", cancel("ANN002"))])
    assert (code, report.count("FAILED")) == (1, 3)
