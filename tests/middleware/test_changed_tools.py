"""A tool that changes while its call waits."""

import pytest

from tests.middleware.shop import BO, refund_tool


@pytest.mark.parametrize("is_declared", [False, True])
def test_a_replaced_schema_with_a_new_default_is_shown_again(shop, is_declared):
    class InDollars(shop.refund.args_schema):
        currency: str = "USD"

    request = shop.open(gate=shop.gated(tools=[shop.refund] if is_declared else None)).request()
    shop.refund.args_schema = InDollars
    shop.gate.runtime.approve(request["id"], by=BO)
    shop.resume()
    assert shop.bank.entries == []
    assert [each.arguments["currency"] for each in shop.gate.runtime.inbox(BO)] == ["USD"]


@pytest.mark.parametrize("version", [1, 2])
def test_new_code_runs_under_the_old_approval_unless_the_version_is_new(shop, version):
    request = shop.open().request()
    shop.gated(tools=[refund_tool(shop.bank)], version=version).runtime.approve(request["id"], by=BO)
    assert (len(shop.bank.entries), shop.gate.runtime.count_inbox(BO)) == ((1, 0) if version == 1 else (0, 1))
