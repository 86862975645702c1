"""A file that holds a batch and its children's domain."""

import shlex
import sys

import pytest

BATCH = """
from firmloop import Approval, Domain, NotPerformed

payout = Domain("payouts", task=int, goal="receipt")
batch = Domain("batches", task=int, goal="paid")

@payout.effect("receipt", approval=Approval(role="finance"))
def pay(task: int) -> str:
    raise NotPerformed("The account is closed.", retry=False)

@batch.children("paid", of=payout)
def split(task: int) -> dict[str, int]:
    return {"first": task}
"""


@pytest.fixture(autouse=True)
def batch_file(cli, tmp_path):
    (tmp_path / "month_end.py").write_text(BATCH)
    yield
    sys.modules.pop("month_end", None)


@pytest.mark.parametrize("command", [["check"], ["start", "--task", "5"], ["cases", "--domain"]])
def test_a_file_of_several_domains_is_refused_with_words_that_work(cli, command):
    refusal = cli(*command, "month_end.py").refusal
    assert "month_end.py:payout or month_end.py:batch" in refusal
    assert cli(*command, "month_end.py:payout").code == 0


def test_check_takes_the_name_of_a_loaded_domain(cli):
    assert cli("check", "payouts", "--domain", "month_end.py").out.startswith("payouts: tried")


def test_a_waiting_parent_says_how_to_list_its_children(cli):
    started = cli("start", "batches", "--domain", "month_end.py", "--task", "5", "--case-id", "may 1")
    listing = shlex.split(started.out.partition("Its children: firmloop ")[2])
    assert [each["id"] for each in cli(*listing, "--json").json] == ["may 1/~paid.first"]


def test_a_parent_leads_to_the_child_that_holds_it_open(cli):
    domain = "--domain", "month_end.py"
    cli("start", "batches", *domain, "--task", "5", "--case-id", "may")
    cli("tick", *domain)
    cli("approve", cli("show", "may/~paid.first", "--json").request, *domain, "--as", "bo", "--role", "finance")
    shown = cli("show", "may").out
    assert "held open by 1 failed" in shown and "firmloop worker" not in shown
    listing = shlex.split(shown.partition("Its failed children: firmloop ")[2])
    assert [each["status"] for each in cli(*listing, "--json").json] == ["failed"]
