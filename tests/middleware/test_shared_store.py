"""A gate in a store that holds other agents' and domains' cases too."""

import pytest

from firmloop import Actor, Domain, Runtime
from tests.middleware.shop import BO, FINANCE


@pytest.mark.parametrize("tenant", [None, "acme"])
@pytest.mark.parametrize("sort", ["urgent", "cost", "oldest"])
def test_a_gates_inbox_lists_only_what_it_can_answer(each_shop, tenant, sort):
    shop, payouts = each_shop, Domain("payouts", goal="receipt")
    ann, bo = Actor("ann", tenant=tenant), Actor("bo", BO.roles, tenant=tenant)

    @payouts.effect("receipt", approval=FINANCE)
    def pay(task: dict) -> str:
        return "paid"

    with Runtime(payouts, store=shop.store) as rt:
        payout = rt.start({}, by=ann).pending
        shop.open(gate=shop.gated(name="agent2")).request(by=ann)
        request, runtime = shop.open().request(by=ann), shop.gate.runtime
        assert [each.id for each in runtime.inbox(bo, 1, sort=sort)] == [request["id"]]
        assert (runtime.count_inbox(bo), rt.count_inbox(bo)) == (1, 3)
        assert [each.id for each in runtime.inbox(bo, domain="payouts")] == [payout.id]
