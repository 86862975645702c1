"""A gated call, and a case in someone's own graph, belong to the tenant of whoever asked."""

from dataclasses import replace

import pytest
from langgraph.types import Command

from firmloop import Actor, NotAuthorized, NotFound
from tests.middleware.shop import ANN, BO, OPS, ROUTES, THREAD, approving, asked
from tests.middleware.test_node import Desk

ACME_ANN, ACME_BO = (replace(each, tenant="acme") for each in (ANN, BO))


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("other", ["globex", None])
def test_only_the_requesters_tenant_approves_a_gated_call(shop, route, other):
    request, stranger = shop.open_by(route).request(by=ACME_ANN), replace(BO, tenant=other)
    assert shop.gate.runtime.inbox(stranger) == []
    with pytest.raises(NotFound):
        shop.gate.runtime.approve(request["id"], by=stranger)
    with pytest.raises(NotFound):
        shop.resume(approving(request), by=stranger)
    assert shop.bank.entries == []
    shop.resume(approving(request), by=ACME_BO)
    assert len(shop.bank.entries) == 1
    assert (
        shop.gate.erase("t", by=replace(OPS, tenant=other)) == 0 < shop.gate.erase("t", by=replace(OPS, tenant="acme"))
    )


def test_another_tenants_message_withdraws_no_call_and_the_requesters_does(shop):
    request = shop.open().request(by=ACME_ANN)
    with pytest.raises(NotFound):
        shop.say("Never mind", by=replace(ANN, tenant="globex"))
    assert shop.gate.runtime.get(request["case_id"]).status == "waiting"
    shop.say("Never mind", by=ACME_ANN)
    assert shop.gate.runtime.get(request["case_id"]).status == "cancelled"


def test_a_node_gives_each_tenant_its_own_case_of_one_id(store):
    desk = Desk(store).build()
    with desk.runtime:
        (acme,) = asked(desk.start(ACME_ANN))
        (globex,) = asked(desk.start(replace(ANN, tenant="globex"), {"configurable": {"thread_id": "u"}}, cents=9))
        assert acme["case_id"] != globex["case_id"]
        with pytest.raises(NotFound):
            desk.graph.invoke(Command(resume=approving(acme)), THREAD, context={"actor": replace(BO, tenant="globex")})
        desk.runtime.approve(acme["id"], by=ACME_BO)
        assert desk.graph.invoke(None, THREAD)["refund"]["status"] == "completed" and desk.paid == [500]


@pytest.mark.parametrize("names", [lambda name: {}, lambda name: {"tool": "refund"}, lambda name: {"domain": name}])
def test_a_suspension_holds_a_gated_call_until_it_is_lifted(shop, names):
    request, runtime = shop.open().request(by=ACME_ANN), shop.gate.runtime
    named = names(request["domain"].removesuffix(".refund"))
    runtime.suspend(OPS, reason="Incident", **named)
    (held,) = asked(shop.resume(approving(request), by=ACME_BO))
    assert "suspended by op" in held["reason"] and shop.bank.entries == []
    runtime.unsuspend(OPS, **named)
    assert not asked(shop.resume(by=ACME_ANN)) and len(shop.bank.entries) == 1


def test_a_gate_takes_readers_and_can_forbid_bulk_approval(shop):
    request = shop.open(gate=shop.gated(readers="auditor", bulk_approval=False)).request()
    runtime = shop.gate.runtime
    assert runtime.get(request["case_id"], by=Actor("al", {"auditor"})).pending.id == request["id"]
    assert isinstance(runtime.approve_many([request["id"]], by=BO)[request["id"]], NotAuthorized)
