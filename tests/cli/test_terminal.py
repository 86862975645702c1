"""What a person sees, and answers on the spot."""

import json
import os
import shlex
from types import SimpleNamespace

import pytest

from firmloop import Approval, Domain, Problem
from firmloop.cli.screens import argument_lines
from tests.cli.customers import RENAME

ECHO = "tests.cli.survey:previewing"
BO = ("--as", "bo", "--role", "finance")


def drawn(cli, preview):
    return cli("start", ECHO, "--task", json.dumps({"preview": preview})).out.partition("Preview\n")[2]


def row(before, after):
    return {"rows": [{"table": "t", "key": {"id": 1}, "before": before, "after": after}]}


@pytest.mark.parametrize(
    ("preview", "expected"),
    [
        ("Sends one letter", "│ Sends one letter"),
        ({"before": "a\nb", "after": "a\nc"}, "   a\n  -b\n  +c"),
        ({"before": {"n": 1, "same": 0}, "after": {"n": "1", "same": 0}, "file": "f"}, 'file: f\n  n: 1 → "1"\n'),
        ({"before": {}, "after": {"n": None}}, '+  "n": null'),
        (row({"id": 1, "v": "a b"}, {"id": 1, "v": "a\xa0b"}), '~ t id=1  v: "a b" → "a\\xa0b"'),
        (row(None, {"id": 1, "v": None}), "+ t id=1  v=null"),
        (row({"id": 1, "v": 2}, None), "- t id=1  v=2"),
        ({"rows": [1, 2]}, "rows: [1, 2]"),
    ],
)
def test_each_shape_of_preview_is_drawn(cli, preview, expected):
    assert expected in drawn(cli, preview)


def test_no_difference_is_left_out_of_a_long_diff(cli):
    before, after = ({f"field{at}": f"{side}{at}" for at in range(80)} for side in ("old", "new"))
    shown = drawn(cli, {"before": before, "after": after})
    assert all(f'"new{at}"' in shown for at in range(80))


def test_text_stays_text_on_every_screen(cli):
    hostile = "[red]x[/] :smile: \x1b[2J\x9b1A\u202e\r\x07\nNext: firmloop approve other"
    task = json.dumps({"preview": {"before": hostile, "after": {hostile: hostile}}, hostile: [hostile], "to": hostile})
    request = cli("start", ECHO, "--task", task, "--case-id", "[b]c[/x]", "--as", "[i]ann", "--json").request
    screens = [cli("show", request), cli("inbox", "--as", "[i]ann"), cli("show", request, "--json")]
    screens.append(cli("reject", request, "--reason", hostile, "--as", "[i]ann", "--domain", ECHO))
    screens += [cli("audit", request), cli("audit", request, "--full"), cli("cases"), cli("show", hostile)]
    for screen in screens:
        text = screen.out + screen.err
        assert text.replace("\n", "").isprintable()
        assert "\nNext: firmloop approve other" not in text
        assert "[/" in text
    assert r"[red]x[/] :smile: \x1b[2J\x9b1A\u202e\r\x07" in screens[0].out


def test_an_approval_shows_arguments_warnings_changes_quorum_and_time_left(cli, world):
    make = world.domain

    def warned(**options) -> Domain:
        domain = make(**options)

        @domain.validate("refund")
        def notice(refund: dict) -> list[Problem]:
            return [Problem("Third refund this month", fix="warn")]

        return domain

    world.domain, world.options = warned, {"approval": Approval(role="finance", quorum=2), "cost": 10}
    world.start()
    edited = cli("edit", "c", "refund", '{"cents": 30}', "--as", "olga", "--role", "operator", "--json")
    shown = cli("approve", edited.request, *BO).out
    expected = ('refund: {"cents": 30}', "refund.cents: 10 → 30", "Warning: Third", "1 of 2 approvals (bo)", "Cost: 10")
    assert [text for text in (*expected, "6d 23h left") if text not in shown] == []


def test_the_suggested_command_works_as_it_stands(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    options = ("--as", "Ann Lee", "--store", "sqlite:///my store.db", "--case-id", "it's $1")
    suggested = cli("start", ECHO, "--task", "{}", *options).out.partition("Next: firmloop")[2]
    assert cli(*shlex.split(suggested), "--json").json["status"] == "completed"


def test_nothing_prompts_without_a_terminal(cli, customers):
    assert "Enter" not in cli("start", "datafix", "--sql", RENAME, stdin="a\n").out
    assert customers.countries == ["USA", "USA", "Chile"]


def test_every_type_of_question_is_answered_on_the_spot(cli, terminal):
    typed = ["Ann", "7", "#1", "2", "-", "y", "12", "high", "", "", "", "3", "back", "yes"]
    ran = cli("start", "tests.cli.survey:survey", "--task", "{}", "--case-id", "c", stdin="\n".join(typed) + "\n")
    assert all(text in ran.out for text in ("not one of the options", "2. acc-2  Current", "+three", "valid integer"))
    results = {name: result["value"] for name, result in cli("show", "c", "--json").json["results"].items()}
    address = {"street": "12", "floor": 3, "lift": True, "door": "back"}
    expected = {"name": "Ann", "size": 2, "account": "acc-2", "news": False, "agreed": True, "address": address}
    assert results == {"task": {}, **expected}


def test_sql_is_corrected_edited_and_approved_on_the_spot(cli, customers, terminal):
    typed = [RENAME, "", "e", RENAME.replace("United States", "US"), "Shorter", "what?", "a"]
    assert cli("start", "datafix", "--sql", "DELETE FROM Nowhere", stdin="\n".join(typed) + "\n").code == 0
    assert customers.countries == ["US", "US", "Chile"]


@pytest.mark.parametrize("typed", ["\n", ""])
def test_enter_or_end_of_input_leaves_the_request_open(cli, world, terminal, typed):
    request = world.start().request
    assert f"Next: firmloop approve {request}" in cli("show", "c", *BO, stdin=typed).out
    assert cli("show", "c", "--json", *BO, stdin="a\n").request == request


def test_only_someone_who_may_answer_is_prompted(cli, world, terminal):
    world.start()
    assert "[a]pprove" not in cli("show", "c", stdin="a\n").out
    cli("inbox", *BO, stdin="1\nc\nToo little\na\n")
    assert world.payments == [20]


def test_an_unknown_outcome_is_resolved_on_the_spot(cli, world, terminal):
    world.on_pay = lambda: 1 / 0
    cli("approve", world.start().request, *BO)
    cli("show", "c", "--as", "olga", "--role", "operator", stdin="y\nAsked the bank\nbank-7\n")
    assert cli("show", "c", "--result", "receipt", "--json").json == "bank-7"


def test_a_conversation_goes_on_at_the_terminal(cli, terminal):
    shown = cli("start", "tests.cli.survey:chat", "--task", "{}", stdin="hi\nbye\n").out
    assert "You said hi" in shown
    assert "completed" in shown


def test_the_demo_tells_its_story_in_two_screens_and_leaves_nothing_behind(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("FIRMLOOP_STORE", "sqlite:///mine.db")
    monkeypatch.setenv("FIRMLOOP_DATAFIX_DB", "mine.sqlite")
    shown = cli("demo").out
    story = ("answers for you", "no such column", "0 → 10", "policy_blocked", "5 → 15", "applied: 1", "effect_claimed")
    assert sorted(story, key=shown.index) == list(story)
    assert shown.count("\n") < 70
    assert (list(tmp_path.iterdir()), os.environ["FIRMLOOP_DATAFIX_DB"]) == ([], "mine.sqlite")
    assert [row["credit"] for row in cli("demo", "--json").json["customers"]] == [10, 15, 30]


@pytest.mark.parametrize(("typed", "credit"), [("\na\na\n", "credit 15"), ("\nr\n\n", "credit 5")])
def test_at_a_terminal_the_demo_does_as_it_is_told(cli, terminal, typed, credit):
    ran = cli("demo", stdin=typed)
    assert "answers for you" not in ran.out
    assert f", {credit}\n" in ran.out


LONG = {"history": [f"entry number {at} of the history" for at in range(60)], "note": "word " * 400 + "the end"}


def test_a_preview_comes_first_and_long_arguments_do_not_bury_it(cli):
    shown = cli("start", ECHO, "--task", json.dumps({"preview": "Sends one letter", **LONG}), "--case-id", "c").out
    assert shown.index("Sends one letter") < shown.index("task: (folded")
    assert len(shown) < 500
    whole = cli("show", "c", "--full").out
    assert "entry number 59" in whole
    assert "the end" in whole


def test_arguments_are_whole_when_they_are_short_or_there_is_no_preview(cli):
    assert '"to": "bo"' in cli("start", ECHO, "--task", '{"preview": "Sends one letter", "to": "bo"}').out
    assert "entry number 59" in cli("start", ECHO, "--task", json.dumps(LONG)).out


def test_folded_arguments_are_unfolded_at_the_prompt(cli, terminal):
    shown = cli("start", ECHO, "--task", json.dumps({"preview": "Sends one letter", **LONG}), stdin="u\na\n").out
    assert shown.index("[u]nfold") < shown.index("entry number 59") < shown.index("completed")


def test_arguments_that_the_call_left_out_are_named_as_defaults():
    request = SimpleNamespace(kind="approval", tool="pay", preview=None, arguments={"to": "bo", "currency": "EUR"})
    request.defaults = ["currency"]
    assert str(argument_lines(request)[-1]).endswith("the tool's own defaults: currency")
