"""Tenants share a store and its code, and nothing else. `readers=` see a whole domain, and change nothing."""

import io
import json
import uuid
from dataclasses import replace
from datetime import timedelta

import pytest
from langgraph.types import Command

from firmloop import Actor, Budget, Conflict, InvalidAnswer, NotAuthorized, NotFound, SharedBudget
from firmloop.cases.tenants import scoped_id
from firmloop.runtime.reader import Reader
from tests.engine.helpers import AUTOMATIC, one_driver, sqlite_only, started
from tests.support.refunds import ANN, BO, OPS, Ticket, kinds

AUDITOR = Actor("al", roles={"auditor"})


def of(tenant, actor):
    return replace(actor, tenant=tenant)


def ids(found):
    return [getattr(each, "case_id", None) or each.id for each in found]


def exported(rt, *case_ids, **options):
    rt.export(file := io.BytesIO(), *case_ids, **options)
    return {line["case"] for line in map(json.loads, file.getvalue().splitlines()) if "case" in line}


@pytest.mark.parametrize("case_id", [None, "ticket-7"])
@pytest.mark.parametrize(("owner", "other"), [("acme", "globex"), ("acme", None), (None, "acme")])
def test_to_anyone_else_a_case_does_not_exist(world, owner, other, case_id):
    rt = world.runtime(world.domain(domain={"readers": "auditor"}))
    case = rt.start(Ticket(), by=of(owner, ANN), case_id=case_id)
    stranger, trail = Actor("ann", {"finance", "operator", "auditor"}, tenant=other), kinds(rt, case)
    calls = [
        lambda: rt.approve(case.pending.id, by=stranger),
        lambda: rt.edit(case.id, "refund", {"cents": 1}, by=stranger),
        lambda: rt.send(case.id, "Hello", by=stranger),
        lambda: rt.cancel(case.id, by=stranger),
        lambda: rt.get(case.id, by=stranger),
        lambda: rt.events(case.id, by=stranger),
        lambda: rt.artifacts(case.id, by=stranger),
        lambda: rt.erase(case.id, by=stranger),
        lambda: exported(rt, case.id, by=stranger),
    ]
    for call in calls:
        with pytest.raises(NotFound, match="There is no case"):
            call()
    assert rt.inbox(stranger) == rt.cases(by=stranger) == [] and exported(rt, by=stranger) == set()
    assert kinds(rt, case) == trail and case.tenant == owner

    assert ids(rt.inbox(of(owner, BO))) == ids(rt.cases(by=of(owner, OPS))) == [case.id]
    assert rt.approve(case.pending.id, by=of(owner, BO)).status == "completed"
    assert world.payments == [10] and rt.verify()


@sqlite_only
@one_driver
@pytest.mark.parametrize("case_id", ["ticket-7", scoped_id("ticket-7", "globex")])
def test_a_case_that_does_not_exist_is_named_as_the_caller_named_it(world, case_id):
    rt, olga = world.runtime(), of("acme", OPS)
    calls = [
        lambda: rt.send(case_id, "Hello", by=olga),
        lambda: rt.approve(f"{case_id}:2-abcdef", by=olga),
        lambda: rt.get(case_id, by=olga),
        lambda: rt.erase(case_id, by=olga),
        lambda: rt.verify(case_id, tenant="acme"),
        lambda: exported(rt, case_id, by=olga),
    ]
    for call in calls:
        with pytest.raises(NotFound, match=f"^There is no case '{case_id}'"):
            call()
    shown = rt.graph.invoke({}, {"configurable": {"thread_id": case_id}}, context={"actor": olga})
    assert f"There is no case '{case_id}'" in shown["refused"]
    with pytest.raises(Conflict, match=f"can start {case_id}/~a.b:"):
        rt.start(Ticket(), by=olga, case_id=f"{case_id}/~a.b")


def test_tenants_that_pass_one_id_get_a_case_and_a_key_each(world):
    rt, tenants = world.runtime(), ["acme", "globex", None]
    cases = [rt.start(Ticket(), by=of(tenant, ANN), case_id="ticket-7") for tenant in tenants]
    assert len(set(ids(cases))) == len({case.pending.key for case in cases}) == 3 and cases[2].id == "ticket-7"
    for tenant, case in zip(tenants, cases, strict=True):
        for name in ("ticket-7", case.id):
            assert rt.start(Ticket(), by=of(tenant, ANN), case_id=name).id == case.id
            assert rt.get(name, by=of(tenant, ANN)).id == case.id
    assert rt.cancel("ticket-7", by=of(" ACME ", ANN)).id == cases[0].id
    assert [rt.get(case.id).status for case in cases] == ["cancelled", "waiting", "waiting"]


@sqlite_only
def test_nobody_can_take_a_tenants_id_before_or_after_it_is_used(world):
    rt = world.runtime()
    made, named = (rt.start(Ticket(), by=of("acme", ANN), case_id=each) for each in (None, "ticket-7"))
    assert rt.start(Ticket(), by=of("acme", ANN), case_id=uuid.UUID(made.id)).id == made.id
    for case_id in (made.id, named.id, named.id.replace("ticket-7", "ticket-8")):
        with pytest.raises(NotFound):
            rt.start(Ticket(), by=ANN, case_id=case_id)
        assert rt.start(Ticket(), by=of("globex", ANN), case_id=case_id).id != case_id
    assert rt.start(Ticket(), by=of("acme", ANN), case_id="ticket-8").status == "waiting"
    with pytest.raises(InvalidAnswer, match=r"(238|256) characters"):
        rt.start(Ticket(), by=of("acme", ANN), case_id="x" * 239)


@pytest.mark.parametrize("tenant", ["", " ", 7, "a\nb"])
def test_a_tenant_that_is_no_name_is_not_taken_for_none(tenant):
    with pytest.raises(NotAuthorized, match="A tenant must be"):
        Actor("ann", tenant=tenant)


@one_driver
def test_tenants_that_pass_one_thread_id_share_no_checkpoint(world):
    rt, thread = world.runtime(), {"configurable": {"thread_id": "t"}}

    def invoke(given, actor):
        return rt.graph.invoke(given, thread, context={"actor": actor})

    acme = invoke({"task": {"message": "secret"}}, of("acme", ANN))["__interrupt__"][0].value
    answer = Command(resume={"action": "approve", "request": acme["id"]})
    assert "secret" not in str(invoke(answer, {"name": "bo", "roles": ["finance"], "tenant": "globex"}))
    assert "secret" not in str(invoke({"task": {}}, of("globex", ANN)))
    assert "secret" not in str(list(rt.graph.get_state_history(thread))) and not world.payments
    assert invoke(answer, of("acme", BO))["status"] == "completed"


def test_each_tenant_has_a_shared_budget_to_itself(world):
    budget = Budget(shared=[SharedBudget("refunds", spend=1)])
    world.drafts = [10]
    rt = world.runtime(world.domain(approval=AUTOMATIC, cost=1, domain={"budget": budget}))
    statuses = [rt.start(Ticket(), by=of(tenant, ANN)).status for tenant in ("acme", "acme", "globex", None, None)]
    assert statuses == ["completed", "blocked", "completed", "completed", "blocked"]


@one_driver
def test_operations_keep_to_a_tenant(world):
    rt = world.runtime(world.domain(approval=AUTOMATIC))
    world.drafts = [10]
    acme, globex, plain = (rt.start(Ticket(), by=of(each, ANN), case_id="c") for each in ("acme", "globex", None))
    assert exported(rt, tenant="Acme") == exported(rt, "c", by=of("acme", OPS)) == {acme.id}
    assert rt.verify(tenant="acme").cases == rt.replay(tenant="acme").cases == 1
    assert rt.write_heads(io.BytesIO(), tenant="acme") == 1 and rt.verify().cases == 3
    with pytest.raises(NotAuthorized, match="all tenants share it"):
        rt.rollback(of("acme", OPS))

    assert rt.erase("c", by=of("globex", OPS)) == rt.prune(timedelta(0), of("acme", OPS)).pruned == 1
    assert [rt.get(case.id).erased for case in (acme, globex, plain)] == [True, True, False]
    assert ids(rt.cases(by=of("acme", OPS))) == [acme.id] and ids(rt.cases(by=OPS)) == [plain.id]
    assert rt.prune(timedelta(0), OPS).pruned == 1 and rt.verify()


def test_a_reader_sees_cases_from_before_the_role_existed_and_changes_none(world):
    before, case = started(world)
    with pytest.raises(NotAuthorized):
        before.get(case.id, by=AUDITOR)

    rt = world.runtime(world.domain(domain={"readers": "Auditor"}))
    assert rt.get(case.id, by=AUDITOR).pending and rt.events(case.id, by=AUDITOR)
    assert exported(rt, by=AUDITOR) == {case.id} and rt.inbox(AUDITOR) == []
    for call in (
        lambda: rt.approve(case.pending.id, by=AUDITOR),
        lambda: rt.edit(case.id, "refund", {"cents": 1}, by=AUDITOR),
        lambda: rt.send(case.id, "Hello", by=AUDITOR),
        lambda: rt.cancel(case.id, by=AUDITOR),
        lambda: rt.erase(case.id, by=AUDITOR),
    ):
        with pytest.raises(NotAuthorized):
            call()


@one_driver
def test_without_the_domain_readers_are_those_of_its_newest_code(world):
    _, case = started(world, domain={"readers": "auditor"})
    with Reader(world.store) as reader:
        assert reader.get(case.id, by=AUDITOR).id == case.id
        started(world, domain={"version": 2})
        with pytest.raises(NotAuthorized):
            reader.get(case.id, by=AUDITOR)
