"""Two versions of a domain's code on one store: the older never overrules the newer."""

import subprocess
import sys
from typing import Any

import pytest
from pydantic import BaseModel, model_validator

from firmloop import Approval, Domain, Interaction, NotAuthorized, OutdatedCode, Problem
from tests.engine.helpers import AUTOMATIC, EVE, Stall, after, in_turn, one_driver, recorded, sqlite_only
from tests.support.refunds import ANN, BO, CY, OPS, kinds

STRICTER = Approval(role="finance", quorum=2)


def versions(world, old=None, new=None):
    """Two Runtimes, deployed in this order."""
    world.drafts = [10]
    return [world.runtime(world.domain(**declared)) for declared in (old or {}, new or {"approval": STRICTER})]


def by_threshold(world, limit):
    return world.domain(approval=lambda refund: AUTOMATIC if refund.cents < limit else STRICTER)


def test_older_code_refuses_every_call_on_a_newer_case_and_records_nothing(world):
    old, new = versions(world, {"approval": AUTOMATIC})
    case = new.start({}, by=ANN)
    for call in (lambda: old.reject(case.pending.id, by=BO), lambda: old.cancel(case.id, by=EVE)):
        with pytest.raises(OutdatedCode, match="firmloop rollback refunds --to"):
            call()
    assert (new.get(case.id).head, world.keys) == (case.head, [])
    assert new.reject(case.pending.id, by=BO).status == "rejected"


def test_an_older_worker_leaves_a_newer_cases_timer_to_a_newer_one(world):
    old, new = versions(world, {"approval": AUTOMATIC})
    world.on_lookup = in_turn(ConnectionError("down"))
    case = new.start({}, by=ANN)
    assert after(world, old, case, seconds=2).head == case.head
    assert (after(world, new, case).pending.quorum, world.keys) == (2, [])


@sqlite_only
def test_a_changed_constant_in_a_rule_is_newer_code_with_no_change_of_version(world):
    old, same, new = (world.runtime(by_threshold(world, limit)) for limit in (100, 100, 5))
    case = new.start({}, by=ANN)
    with pytest.raises(OutdatedCode):
        old.approve(case.pending.id, by=BO)
    world.drafts = [200]
    assert old.approve(same.start({}, by=ANN).pending.id, by=BO).pending.approvers == ["bo"]


def test_the_same_code_has_the_same_id_in_any_process(tmp_path):
    code = (
        "from firmloop.tools import digests, registry; from firmloop.domains.datafix import datafix;"
        "from examples.airline import domain, store; from examples.instalments import Instalments;"
        "adapters = [registry.Registry(each) for each in (datafix, domain.build(store.Airline.open()))];"
        "print([digests.of_adapter(each) for each in (*adapters, Instalments(object()))])"
    )
    first, second = (subprocess.check_output([sys.executable, "-c", code]) for _ in range(2))
    assert first == second and len(set(first.split())) == 3


@sqlite_only
@pytest.mark.parametrize(
    ("first", "second", "second_is_newer"), [("9", "10", True), ("1.10", "1.9", False), ("blue", "2", True)]
)
def test_numeric_versions_outrank_the_order_of_deploying(world, first, second, second_is_newer):
    one, other = versions(world, {"domain": {"version": first}}, {"domain": {"version": second}})
    newer, older = (other, one) if second_is_newer else (one, other)
    with pytest.raises(OutdatedCode):
        older.cancel(newer.start({}, by=ANN).id, by=ANN)
    assert newer.cancel(older.start({}, by=ANN).id, by=ANN).status == "cancelled"


@sqlite_only
def test_a_replay_registers_nothing(world):
    running, candidate = versions(world)
    running.start({}, by=ANN)
    assert not candidate.replay().ok
    hotfix = world.runtime(world.domain(approval=Approval(role="treasury")))
    case = hotfix.start({}, by=ANN)
    assert world.runtime(world.domain(approval=STRICTER)).cancel(case.id, by=ANN).status == "cancelled"


def test_a_rollback_lets_the_earlier_code_take_over(world):
    old, new = versions(world, {"domain": {"version": 1}}, {"domain": {"version": 2}, "approval": STRICTER})
    case = new.start({}, by=ANN)
    with pytest.raises(NotAuthorized):
        old.rollback(by=BO)
    old.rollback(by=OPS)
    case = after(world, old, case)
    with pytest.raises(OutdatedCode):
        new.approve(case.pending.id, by=BO)
    assert old.approve(case.pending.id, by=BO).status == "completed"


def test_older_code_records_the_answer_of_its_own_call_and_then_stops(world):
    old, new = versions(world)
    case, world.on_pay = old.start({}, by=ANN), Stall()
    with world.on_pay.during(lambda: old.approve(case.pending.id, by=BO)):
        new.send(case.id, "Any news?", by=ANN)
    assert kinds(old, case)[-2:] == ["effect_succeeded", "closed"]
    assert (after(world, new, case, minutes=2).status, world.payments) == ("completed", [10])


def test_workers_replace_a_request_that_no_longer_holds(world):
    old, new = versions(world)
    case = old.start({}, by=ANN)
    world.on_lookup = world.on_draft = lambda: pytest.fail("A deploy reads nothing, and asks no model.")
    replaced = after(world, new, case)
    assert (replaced.pending.id != case.pending.id, replaced.pending.quorum) == (True, 2)
    assert "rule changed" in recorded(new, case, "withdrawn")[0].data["reason"]
    assert (new.tick(), new.verify().ok, new.replay().touched) == (0, True, 0)


def test_a_request_that_still_holds_keeps_its_id_and_its_votes(world):
    old, new = versions(world, {"approval": STRICTER}, {"approval": STRICTER, "idempotent": True})
    case = old.approve(old.start({}, by=ANN).pending.id, by=BO)
    assert after(world, new, case).pending == case.pending
    assert kinds(new, case)[-2:] == ["code_changed", "rechecked"]
    assert new.approve(case.pending.id, by=CY).status == "completed"
    assert new.replay().ok


@sqlite_only
def test_a_request_is_withdrawn_when_a_validator_now_denies_its_proposal(world):
    def payments(most):
        domain = Domain("payments", goal="paid")
        domain.generate("cents")(lambda: 50)
        domain.validate("cents")(lambda cents: [Problem("too much", fix="deny")] if cents > most else [])
        domain.effect("paid", approval=Approval(role="finance"))(lambda cents: None)
        return world.runtime(domain)

    case = payments(100).start({}, by=ANN)
    case = after(world, payments(10), case)
    assert (case.status, case.pending, case.results["cents"].fate) == ("blocked", None, "denied")


@sqlite_only
@pytest.mark.parametrize(
    ("changed", "is_replaced"),
    [({}, False), ({"options": ["red", "green"]}, True), ({"role": "buyer"}, True)],
    ids=["same", "options", "people"],
)
def test_a_question_is_replaced_only_if_it_would_now_be_another(world, changed, is_replaced):
    def survey(version, **asked):
        domain = Domain("survey", goal="colour", version=version)
        domain.ask("colour")(lambda: Interaction("CHOICE", "Which?", **{"options": ["red"], **asked}))
        return world.runtime(domain)

    case = survey(1).start({}, by=ANN)
    assert (after(world, survey(2, **changed), case).pending.id != case.pending.id) == is_replaced


@sqlite_only
@one_driver
def test_a_stored_task_is_upgraded_by_its_new_type(world):
    class Old(BaseModel):
        dollars: int

    class New(BaseModel):
        cents: int

        @model_validator(mode="before")
        @classmethod
        def upgrade(cls, stored: Any) -> Any:
            return {"cents": stored["dollars"] * 100} if "dollars" in stored else stored

    def payments(task):
        domain = Domain("payments", task=task, goal="paid")
        domain.effect("paid", approval=Approval(role="finance"))(lambda task: world.payments.append(task))
        return world.runtime(domain)

    case = payments(Old).start({"dollars": 5}, by=ANN)
    case = after(world, new := payments(New), case)
    assert case.pending.arguments == {"task": {"cents": 500}}
    assert (new.approve(case.pending.id, by=BO).status, world.payments) == ("completed", [New(cents=500)])


@sqlite_only
def test_replay_judges_a_validator_as_the_loop_does(world):
    def payments(verdict):
        def check(task) -> list[Problem]:
            return verdict

        domain = Domain("payments", goal="paid")
        domain.validate("task")(check)
        domain.effect("paid", approval=Approval(role="finance"))(lambda task: None)
        return domain

    (rt := world.runtime(payments([]))).start({}, by=ANN)
    report = rt.replay(domains=[payments(None)])
    assert "must return a list" in report.differences[0].today and "must return a list" in report.touches[0].message


@sqlite_only
@pytest.mark.parametrize(("rule", "runs_unasked"), [(AUTOMATIC, True), (STRICTER, False)])
def test_replay_says_when_a_waiting_effect_would_run_unasked(world, rule, runs_unasked):
    old, new = versions(world, new={"approval": rule})
    case = old.start({}, by=ANN)
    (touch,) = new.replay().touches
    assert ("would run with nobody's approval" in touch.message) == runs_unasked
    assert (after(world, new, case).status == "completed") == runs_unasked
