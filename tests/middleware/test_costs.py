"""What a gated call reads and writes, counted."""

import pytest
from langchain_core.messages import HumanMessage, SystemMessage, ToolMessage

from firmloop.ledger import states
from firmloop.middleware import conversations, injection
from tests.middleware.shop import approving, refund_tool, refunding
from tests.support.counting import counted


def test_a_gated_call_takes_six_commits_and_no_model_call_of_its_budget(each_shop, monkeypatch):
    shop = each_shop.open()
    commits = counted(monkeypatch, shop.gate.runtime.ledger, "commit")
    request = shop.request()
    assert len(commits) == 3  # The model's answer, the call, and its Request.
    shop.resume(approving(request))
    assert (len(commits), len(shop.bank.entries)) == (6, 1)
    assert "tool_called" not in shop.kinds(request)


def test_a_run_reads_each_earlier_call_once(each_shop, monkeypatch):
    shop = each_shop.open(*(reply for cents in range(1, 5) for reply in (refunding(cents), "Done.")))
    for _ in range(3):
        shop.resume(approving(first := shop.request()))
    loads = counted(monkeypatch, states, "current")
    shop.request()
    assert [row[0] for _, rows in loads for row in rows].count(first["case_id"]) == 1


def test_a_tools_code_is_read_again_only_if_it_is_replaced(shop, monkeypatch):
    scans = counted(monkeypatch, injection, "scan")
    shop.open(*map(refunding, (1, 2, 3)))
    shop.request(), shop.request()
    assert len(scans) == 1
    shop.refund.func = refund_tool(shop.bank).func
    shop.request()
    assert len(scans) == 2


@pytest.mark.parametrize("text", ["", " ", "Refund order 7"])
def test_plain_text_is_digested_as_its_content_blocks(text):
    messages = [HumanMessage(text), SystemMessage(text), ToolMessage(text, tool_call_id="1", artifact=[1])]
    blocks = [[each.type, [{**block, "id": None} for block in each.content_blocks]] for each in messages]
    assert conversations.without_ids(messages) == blocks
