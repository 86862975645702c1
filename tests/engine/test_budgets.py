"""Budgets are checked before each call, survive restarts, and are raised only by operators."""

from datetime import timedelta
from decimal import Decimal
from functools import partial

import pytest

from firmloop import Budget, Changed, Domain, NotAuthorized, NotPerformed, SharedBudget, StaleRequest
from tests.engine.helpers import AT_ONCE, AUTOMATIC, after, in_turn, opened, recorded, sqlite_only, started, together
from tests.support.openai_server import Reply
from tests.support.refunds import ANN, BO, OPS, Ticket


def within(**limits):
    return {"domain": {"budget": Budget(**limits)}}


def team(**limits):
    return within(shared=[SharedBudget("team", **limits)])


@sqlite_only
@pytest.mark.parametrize(("budget", "named", "calls"), [(Budget(), "model_calls", 50), (Budget(steps=7), "steps", 7)])
def test_a_domain_that_would_never_stop_is_stopped(world, budget, named, calls):
    domain = Domain("endless", goal=lambda: False, budget=budget)
    domain.generate("count", repeat=True)(lambda count=0: count + 1)
    _, case = opened(world, domain)
    assert (case.status, case.results["count"].value) == ("blocked", calls)
    assert named in case.reason


def test_a_budget_survives_a_restart_and_an_operator_raises_it_with_a_reason(world):
    _, case = started(world, **within(model_calls=1))
    rt = world.runtime(world.domain(**within(model_calls=1)))
    assert (rt.request_changes(case.pending.id, by=BO, reason="More").status, world.repaired) == ("blocked", [])
    assert rt.retry(case.id, by=OPS).status == "blocked"
    with pytest.raises(NotAuthorized):
        rt.retry(case.id, by=ANN, budget=Budget(model_calls=2))
    case = rt.retry(case.id, by=OPS, budget=Budget(model_calls=2), reason="A hard case")
    assert (case.status, case.used["model_calls"]) == ("waiting", 2)
    assert recorded(rt, case, "retried")[-1].data["reason"] == "A hard case"


@sqlite_only
def test_raising_one_limit_leaves_the_others_alone(world):
    rt, case = started(world, cost=5, **within(model_calls=1, spend=1))
    case = rt.retry(case.id, by=OPS, budget=Budget(spend=5))
    assert (rt.request_changes(case.pending.id, by=BO, reason="More").status, world.repaired) == ("blocked", [])


@sqlite_only
def test_tokens_are_counted_however_a_tool_came_by_its_model(world, openai_server):
    openai_server.respond = lambda request: Reply("ok", prompt_tokens=30, completion_tokens=10)
    domain, own = Domain("wordy", goal=lambda: False, budget=Budget(tokens=100)), openai_server.model()

    @domain.generate("text", repeat=True)
    async def write(model, text: str = "") -> str:
        return text + model.invoke("One").text + (await own.ainvoke("Two")).text

    _, case = opened(world, domain, model=openai_server.model())
    assert (case.status, case.used["tokens"], len(openai_server.requests)) == ("blocked", 160, 4)
    assert "tokens" in case.reason


@sqlite_only
def test_an_effect_that_cannot_be_afforded_is_not_offered(world):
    rt, case = started(world, cost=lambda refund: refund.cents, **within(spend=9))
    assert (case.status, recorded(rt, case, "requested")) == ("blocked", [])
    case = rt.retry(case.id, by=OPS, budget=Budget(spend=10))
    assert (case.pending.cost, rt.approve(case.pending.id, by=BO).used["spend"]) == (10, 10)


@pytest.mark.parametrize(
    ("outcome", "reserved"), [(None, 10), (OSError(), 10), (NotPerformed("no", retry=False), 0), (Changed(), 0)]
)
def test_a_cost_is_released_only_if_the_effect_was_not_performed(world, outcome, reserved):
    world.drafts, world.on_pay = [10], in_turn(outcome)
    rt, case = started(world, cost=10, **team(spend=10))
    assert rt.approve(case.pending.id, by=BO).used["spend"] == reserved
    assert rt.start(Ticket(), by=ANN).status == ("blocked" if reserved else "waiting")


@sqlite_only
def test_an_unknown_outcome_is_settled_whatever_the_budget(world):
    world.on_pay = in_turn(OSError())
    budget = within(steps=4, spend=10, deadline=timedelta(seconds=1))
    rt, case = started(world, cost=10, idempotent=True, **budget)
    rt.approve(case.pending.id, by=BO)
    assert (after(world, rt, case, hours=1).status, world.payments) == ("completed", [10])


@pytest.mark.parametrize("worker", [True, False])
def test_a_deadline_closes_the_request_with_or_without_a_worker(world, worker):
    rt, case = started(world, **within(deadline=timedelta(days=1)))
    world.clock.advance(days=1)
    if worker:
        assert "deadline" in after(world, rt, case).reason
    with pytest.raises(StaleRequest):
        rt.approve(case.pending.id, by=BO)
    assert (rt.get(case.id).status, world.keys) == ("blocked" if worker else "waiting", [])
    case = rt.retry(case.id, by=OPS, budget=Budget(deadline=timedelta(days=2)))
    assert rt.approve(case.pending.id, by=BO).status == "completed"


def test_cases_approved_at_once_never_overdraw_a_shared_budget(world):
    world.drafts, domain = [10], world.domain(cost=Decimal("0.1"), **team(spend=0.3))
    runtimes = [world.runtime(domain), world.runtime(domain)]
    cases = [runtimes[0].start(Ticket(), by=ANN) for _ in range(8)]
    ended = together(*(partial(rt.approve, case.pending.id, BO) for rt, case in zip(runtimes * 4, cases, strict=True)))
    assert sorted(case.status for case in ended) == ["blocked"] * 5 + ["completed"] * 3
    assert len(world.payments) == 3
    assert all("team" in case.reason for case in ended if case.status == "blocked")


def test_cases_started_at_once_never_overdraw_shared_model_calls(world):
    drafts = []
    world.drafts, world.on_draft = [10], lambda: drafts.append(1)
    rt = world.runtime(world.domain(**team(model_calls=3)))
    cases = together(*[partial(rt.start, Ticket(), ANN)] * 8)
    assert (sorted(rt.get(case.id).status for case in cases), len(drafts)) == (["blocked"] * 5 + ["waiting"] * 3, 3)


def test_a_shared_budget_starts_afresh_each_period(world):
    world.drafts = [10]
    rt, _ = started(world, approval=AUTOMATIC, cost=10, **team(spend=10, per=timedelta(days=1)))
    second = rt.start(Ticket(), by=ANN)
    assert second.status == "blocked"
    world.clock.advance(days=1)
    assert (rt.retry(second.id, by=OPS).status, world.payments) == ("completed", [10, 10])


def test_a_shared_budget_can_be_spent_to_its_last_fraction(world):
    _, case = started(world, approval=AUTOMATIC, cost=10 / 3, **team(spend=10 / 3))
    assert case.status == "completed"


@sqlite_only
def test_a_failed_attempt_is_charged(world):
    world.drafts, world.on_draft = [10], in_turn(ValueError("garbled"))
    _, case = started(world, generate={"retry": AT_ONCE})
    assert case.used["model_calls"] == 2
