"""A Result of many small parts is shown whole, and safely."""

import json
import sys
import unicodedata
from types import SimpleNamespace

from firmloop import Approval, Domain
from firmloop.cli import diffs
from firmloop.presentation.formatting import escaped_json, visible


def test_each_of_many_records_is_shown_on_a_line_of_its_own(cli, monkeypatch):
    domain = Domain("stock", task=int, goal="done")

    @domain.generate("records")
    def list_records(task: int) -> list[dict]:
        return [{"id": number, "note": "a\nb\x1b[2J\u202e"} for number in range(task)]

    @domain.effect("done", approval=Approval(role="editor"))
    def publish(records) -> bool:
        return True

    monkeypatch.setitem(sys.modules, "stock", SimpleNamespace(domain=domain))
    lines = cli("start", "stock:domain", "--task", "3000").out.splitlines()
    assert [line for line in lines if '"note"' in line] == [
        f'    [{number}]: {{"id": {number}, "note": "a\\nb\\u001b[2J\\u202e"}}' for number in range(3000)
    ]


def test_many_records_are_not_styled_one_by_one():
    assert len(diffs.fields({"records": [{"id": number} for number in range(3000)]})) == 2


def test_no_invisible_character_passes_for_plain_text():
    hidden = [
        each
        for each in map(chr, range(0x110000))
        if unicodedata.category(each) in ("Cc", "Cf", "Cs", "Zl", "Zp") and each not in "\n\t"
    ]
    for each in [*hidden, "\u3164", "\u2800", "\U000e0100"]:
        assert each not in visible(f"é{each}")
        assert each not in (shown := escaped_json([f"é{each}"]))
        assert json.loads(shown) == [f"é{each}"]


def test_a_deep_value_is_not_blown_up_by_its_indents():
    value = [json.loads("[" * 60 + "]" * 60)] * 5000
    assert escaped_json(value) == json.dumps(value, separators=(",", ":"))
