"""Finding, deciding and stopping many cases from the command line."""

import logging

import pytest

from firmloop import Approval
from firmloop.loop import refusals

BO, OPS = ("--as", "bo", "--role", "finance"), ("--as", "olga", "--role", "operator")


@pytest.fixture
def requests(world):
    described = {"title": lambda task: f"Order {task.order_id}", "labels": lambda refund: {"cents": refund.cents}}
    world.options, world.drafts = {"domain": described, "cost": lambda refund: refund.cents}, [10, 300]
    return [world.start(case).request for case in "ab"]


def test_lists_are_filtered_sorted_and_counted(cli, requests):
    assert [each["id"] for each in cli("inbox", *BO, "--sort", "cost", "--json").json] == requests[::-1]
    assert "Order 7" in cli("inbox", *BO).out and "Order 7" in cli("cases", "--search", "ord", "--since", "1h").out
    assert cli("cases", "--label", "cents=300", "--count").out == "1\n"
    assert cli("cases", "--until", "2020-01-01", "--json").json == []
    for request in requests:
        cli("approve", request, *BO)
    assert [each["case_id"] for each in cli("effects", "--min-cost", "100", "--json").json] == ["b"]
    assert "--after b:" in cli("effects", "--limit", "1", "--approved-by", "bo").err
    assert len(cli("effects", "--csv").out.splitlines()) == 3
    assert "NAME=VALUE" in cli("cases", "--label", "cents").refusal
    assert "2030-01-31" in cli("cases", "--since", "last month").refusal


def test_a_tenant_is_named_by_an_option(cli, world):
    case = world.start("c", "--tenant", "acme")
    assert "no case" in cli("approve", case.request, *BO, "--tenant", "globex").refusal
    assert "--tenant acme" in cli("show", "c", "--tenant", "acme").out
    assert cli("approve", case.request, *BO, "--tenant", "acme", "--json").json["status"] == "completed"
    assert case.json["id"] not in cli("export", "--tenant", "globex").out


def test_a_tenant_alone_reads_all_of_that_tenants_cases_and_no_others(cli, world, monkeypatch):
    monkeypatch.delenv("FIRMLOOP_ACTOR")
    world.drafts = [10, 20]
    acme = world.start("c", "--as", "kim", "--tenant", "acme")
    world.start("d", "--as", "kim", "--tenant", "globex")
    cli("approve", acme.request, *BO, "--tenant", "acme")
    assert [each["id"] for each in cli("cases", "--tenant", "acme", "--json").json] == [acme.json["id"]]
    assert len(cli("effects", "--csv", "--tenant", "acme").out.splitlines()) == 2
    assert "approved" in cli("audit", "c", "--tenant", "acme").out
    assert "no case" in cli("show", acme.json["id"], "--tenant", "globex").refusal
    assert cli("cases", "--count", "--tenant", "acme", "--as", "eve").out == "0\n"


def test_requests_are_approved_together_and_held_by_a_suspension(cli, world, requests):
    assert "no effect 'pya'" in cli("suspend", "--reason", "Incident", "--tool", "pya", *OPS).refusal
    cli("suspend", "--reason", "Incident", "--domain", "refunds", *OPS)
    assert "olga suspended all effects of refunds" in cli("suspensions").out
    ran = cli("approve-many", "-", *BO, "--json", stdin="\r\n".join([*requests, "", "x:1-0"]))
    assert (ran.code, [each.get("error") or each["status"] for each in ran.json.values()]) == (
        4,
        ["waiting", "waiting", "NotFound"],
    )
    shown = cli("show", "a").out
    assert "suspended by olga" in shown and "firmloop unsuspend" in shown and "Next:" not in shown
    assert "Lifted by olga" in cli("unsuspend", "--domain", "refunds", *OPS).out and world.payments == [10, 300]


def test_people_comment_reassign_and_retract(cli, world):
    world.options = {"approval": Approval(role="finance", quorum=2)}
    request = world.start().request
    cli("comment", "c", "Please hurry")
    cli("approve", request, *BO)
    assert cli("retract", request, *BO, "--json").json["pending"]["approvers"] == []
    assert "not known to be" in cli("reassign", request, "--to", "cy", *BO).refusal
    assert (
        cli("reassign", request, "--to", "cy", "--to-role", "finance", *BO, "--json").json["pending"]["assignee"]
        == "cy"
    )
    assert "Please hurry" in cli("audit", "c").out and "rejected" in cli("reject-many", request, *BO).out


def test_a_command_does_not_repeat_its_result_as_a_log_line_but_still_shows_a_fault(cli, world, monkeypatch):
    world.options = {"domain": {"title": lambda task: 1 / 0}}
    monkeypatch.setattr(refusals, "MAX_FOR_A_STRANGER", 0)
    with monkeypatch.context() as patch:
        patch.setattr(logging.root, "handlers", [])  # As in a shell, where no test runner collects the log.
        assert "The title= of refunds" in world.start().err
        assert cli("suspend", "--reason", "Incident", *OPS).err == cli("unsuspend", *OPS).err == ""
        assert "may not suspend" in cli("suspend", "--reason", "Incident").refusal
        assert "eve" in cli("cancel", "c", "--as", "eve").refusal
