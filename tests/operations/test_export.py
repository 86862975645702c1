import json
from datetime import timedelta

import pytest

from firmloop import InvalidAnswer, StoreError
from firmloop.operations.export import verify_export
from tests.operations.stores import exported, faults, finished, sql, waiting
from tests.support.refunds import OPS

MESSAGE = "Blåbær \0 \u2028 \x85 \r\n 🫐"


@pytest.fixture
def rt(world, keyed):
    rt = world.runtime()
    finished(rt, "pruned")
    rt.prune(timedelta(0), OPS)
    rt.erase(finished(rt, "erased").id, by=OPS)
    finished(rt, "done", message=MESSAGE), waiting(rt, "waiting")
    return rt


@pytest.fixture
def check(tmp_path):
    def check(lines, **options):
        (tmp_path / "export").write_text("".join(json.dumps(line) + "\n" for line in lines))
        return verify_export(tmp_path / "export", **options)

    return check


def test_an_export_holds_the_content_and_verifies_as_the_store_does(rt, check, tmp_path):
    with (tmp_path / "whole").open("wb") as file:
        done = rt.export(file)
    assert verify_export(tmp_path / "whole") == check(exported(rt)) == rt.verify()
    assert (done.cases, done.events) == (4, rt.verify().events)
    payloads = [json.loads(line["json"]) for line in exported(rt, "done") if line["type"] == "payload"]
    assert {"order_id": "7", "message": MESSAGE} in payloads
    assert check(exported(rt, domain="other")).cases == 0


def test_an_export_without_content_has_no_payload_or_salt_and_says_so(rt, check):
    lines = exported(rt, content=False)
    assert not [line for line in lines if line["type"] == "payload" or line.get("salt")]
    assert (check(lines).ok, check(lines).content, check(lines).cases) == (True, False, 4)


def test_no_line_can_be_dropped_and_no_field_changed(rt, check):
    lines = exported(rt, "done", "erased", "pruned")
    assert check(lines).ok
    for at, line in enumerate(lines[1:], 1):
        assert not check(lines[:at] + lines[at + 1 :]).ok, line
        assert not check(lines[:at]).ok, line
        for field in [*line, "added"]:
            assert not check([*lines[:at], {**line, field: "0"}, *lines[at + 1 :]]).ok, (line, field)
    assert faults(check([line for line in lines if line.get("case") != "done"])) == [("", "export")]
    assert faults(check(lines + lines[1:])) == [("", "export")]
    assert not check([{**lines[0], "content": False}, *lines[1:]]).ok


def test_a_seal_made_without_the_key_is_refused(rt, check):
    rt.ledger.audit_key = None
    assert "not keyed" in check(exported(rt, "done")).findings[0].message


def test_heads_are_checked_against_an_export(rt, check):
    heads = {"done": rt.get("done").head, "erased": "0" * 64, "waiting": rt.get("waiting").head}
    assert faults(check(exported(rt, "done", "erased"), heads=heads)) == [("erased", "head"), ("waiting", "missing")]


def test_a_malformed_row_stops_an_export_by_name(rt):
    sql(rt, "UPDATE firmloop_events SET data = '{' WHERE case_id = 'done'")
    with pytest.raises(StoreError, match="Case done has a malformed row"):
        exported(rt)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"", "not an export"),
        (b'{"type":"export","format":7}', "has format 7"),
        (b'{"type":"export","format":1}\n{"type":"case","case":"a"}\n{"type":', "Line 3"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_file_that_is_no_export_gets_one_clear_error(tmp_path, text, cause):
    (tmp_path / "file").write_bytes(text)
    with pytest.raises(InvalidAnswer, match=cause):
        verify_export(tmp_path / "file")
