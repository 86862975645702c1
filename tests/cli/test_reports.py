"""`signal` and `confirm`, and what the command line says that a case waits for."""

from pathlib import Path

DOMAIN = """
from firmloop import Approval, Domain, Pending

orders = Domain("orders", goal="receipt")
orders.signal("goods", int, role="warehouse")

@orders.effect("receipt", approval=Approval(role="finance"), waits_for="goods", confirmed_by="bank")
def pay() -> str | Pending:
    return Pending("ref-1")
"""


def test_each_command_says_what_the_case_waits_for_next(cli, monkeypatch):
    Path("reported_orders.py").write_text(DOMAIN)
    monkeypatch.setenv("FIRMLOOP_DOMAINS", "reported_orders.py")
    assert (
        "it waits for: the signal goods" in cli("start", "orders", "--task", "{}", "--case-id", "a", "--as", "ann").out
    )
    request = cli("show", "a", "--json").request
    assert "firmloop signal a goods VALUE" in cli("approve", request, "--as", "bo", "--role", "finance").out
    dock, bank = ("--as", "dock", "--role", "warehouse"), ("--as", "bank", "--role", "bank")
    assert "goods" in cli("signal", "a", "goods", "many", *dock).refusal
    assert "firmloop confirm REFERENCE" in cli("signal", "a", "goods", "3", "--key", "d1", *dock).out
    assert "try again" in cli("confirm", "ref-2", "--performed", *bank).refusal
    case = cli("confirm", "ref-1", "--performed", "--value", "receipt-1", "--json", *bank).json
    assert (case["status"], case["results"]["receipt"]["value"]) == ("completed", "receipt-1")
