"""Replay foretells what a deploy does, and the deploy then does it."""

from datetime import timedelta

import pytest
from pydantic import BaseModel

from firmloop import Approval, Budget, Domain, Interaction, NotFound, NotPerformed, Problem, StoreError
from firmloop.runtime.reader import Reader
from tests.operations.stores import exported, finished, sql, waiting
from tests.support.refunds import ANN, BO, OPS, Order, Refund, Ticket


class Amount(BaseModel):
    amount_cents: int


def second_version(world, *, effect="pay", generator="draft", refund_type=Refund, version=1):
    domain = Domain("refunds", task=Ticket, goal="receipt", version=version)

    @domain.lookup("order")
    def fetch_order(task: Ticket) -> Order:
        return Order(id=task.order_id, paid_cents=world.paid_cents)

    @domain.generate("refund", name=generator)
    def draft(task: Ticket, order: Order) -> refund_type:
        world.drafted += 1
        return refund_type(cents=30, amount_cents=30)

    @domain.validate("refund")
    def check(refund: refund_type, order: Order) -> list[Problem]:
        return []

    @domain.effect("receipt", name=effect, approval=Approval(role="finance"))
    def pay(refund: refund_type, order: Order, key: str) -> str:
        world.payments.append(refund.model_dump())
        return "receipt"

    return domain


def foretold(rt, domain):
    report = rt.replay(domains=[domain])
    assert report.ok == (not report.differences and not report.touches)
    return {each.case_id: (each.recorded, each.today) for each in report.differences}, {
        each.case_id: each.message for each in report.touches
    }


def test_an_unchanged_domain_replays_the_same_and_nothing_is_called_or_written(world):
    world.drafts = [999, 10]
    rt = world.runtime(world.domain(domain={"budget": Budget(deadline=timedelta(days=30))}))
    finished(rt, "repaired"), waiting(rt, "expired")
    world.clock.advance(days=8)
    rt.tick()
    rt.edit(waiting(rt, "edited").id, "refund", Refund(cents=5), OPS)
    rt.request_changes(waiting(rt, "sent-back").pending.id, BO, reason="Less")
    rt.revise(finished(rt, "revised").id, "refund", OPS, reason="Again")
    request, world.paid_cents = waiting(rt, "changed").pending, 400
    rt.approve(request.id, BO)
    world.on_pay = lambda: (_ for _ in ()).throw(NotPerformed("busy"))
    finished(rt, "retrying")
    world.on_pay = lambda: 1 / 0
    finished(rt, "unknown")
    world.on_lookup = lambda: (world.clock.advance(days=31), 1 / 0)
    waiting(rt, "overdue-in-mid-call")

    calls = []
    world.on_pay = world.on_draft = world.on_lookup = lambda: calls.append(1)
    before, report = exported(rt), rt.replay()
    assert (report.differences, report.touches, report.cases) == ([], [], 9)
    assert report.decisions == sum("decided" in line.get("data", ()) for line in before)
    assert (calls, exported(rt)) == ([], before)


def test_the_first_decision_that_would_differ_is_named(world):
    world.drafts = [999, 10]
    rt = world.runtime()
    finished(rt, "repaired"), finished(rt, "plain")
    (difference,) = rt.replay(domains=[second_version(world)]).differences
    assert (difference.case_id, rt.events("repaired")[difference.seq - 1].kind) == ("repaired", "validated")
    assert difference.recorded == "call check, which finds a problem (repair)"
    assert difference.today == "call check, which finds no problem"

    approving = "request approval of pay"
    for domain, expected in [
        (world.domain(when=lambda refund: refund.cents > 15), (approving, "stop (stuck)")),
        (world.domain(approval=Approval.automatic("small")), (approving, f"{approving}, with another approval rule")),
        (world.domain(cost=5), (approving, f"{approving}, with another cost")),
        (world.domain(cost=5, domain={"budget": Budget(spend=1)}), (approving, "stop (budget)")),
        (world.domain(domain={"budget": Budget(steps=1)}), ("call draft", "stop (budget)")),
        (second_version(world, generator="compose"), ("call draft", "call compose")),
    ]:
        assert foretold(rt, domain)[0]["plain"] == expected


@pytest.mark.parametrize(
    ("changes", "warning", "status", "cause"),
    [
        ({"generator": "compose"}, None, "completed", None),
        ({"version": 2}, "policy version changed", "waiting", "policy version"),
        ({"effect": "transfer"}, "no longer has this effect", "waiting", "no longer has this effect"),
        ({"refund_type": Amount}, "refund.amount_cents: Field required", "stopped", "amount_cents"),
        (
            {"effect": "transfer", "refund_type": Amount, "version": 2},
            "refund.amount_cents: Field required",
            "stopped",
            "amount_cents",
        ),
    ],
)
def test_an_approval_after_a_deploy_goes_on_asks_again_or_stops_with_the_cause(world, changes, warning, status, cause):
    old, domain = world.runtime(), second_version(world, **changes)
    request = waiting(old, "a").pending
    touches = old.replay(domains=[domain], waiting=True).touches
    assert [warning in each.message for each in touches] == ([True] if warning else [])

    rt = world.runtime(domain)
    case = rt.approve(request.id, BO)
    assert case.status in (("blocked", "failed") if status == "stopped" else (status,))
    assert world.drafted == 1
    if cause is not None:
        assert cause in case.reason + str(case.pending and case.pending.changes)
        assert world.payments == []
    if status == "stopped":
        case = rt.revise("a", "refund", OPS, reason="The field was renamed")
    if case.pending:
        case = rt.approve(case.pending.id, BO)
    assert (case.status, world.payments) == (
        "completed",
        [{"amount_cents": 30} if status == "stopped" else {"cents": 10}],
    )
    assert rt.verify().ok


def test_an_approval_that_would_not_hold_is_foretold_and_then_does_not(world):
    added, stricter = world.domain(), world.domain()

    @added.validate("refund")
    def fraud_check(refund: Refund) -> list[Problem]:
        return [Problem("suspicious", fix="deny")]

    async def check(refund: Refund, order: Order) -> list[Problem]:
        return [Problem("too much", fix="ask")]

    stricter.declarations = [each for each in stricter.declarations if each.kind != "validate"]
    stricter.validate("refund")(check)
    world.drafts, old = [10], world.runtime()
    for domain, warning in [
        (added, "fraud_check has not checked it before"),
        (stricter, "check now finds a problem (ask)"),
        (world.domain(approval=Approval(role="treasury")), "the rule changed"),
        (world.domain(when=lambda refund: False), "no longer allowed"),
        (world.domain(when=lambda refund: 1 / 0), "raised ZeroDivisionError"),
    ]:
        case = old.start(Ticket(), ANN)
        assert warning in foretold(old, domain)[1][case.id]
        world.runtime(domain).approve(case.pending.id, BO)
        assert world.payments == []


def test_questions_doubts_and_stopped_cases_that_a_deploy_would_touch(world):
    def asking(name):
        domain = Domain("survey", task=Ticket, goal="colour")
        domain.ask("colour", name=name)(lambda task: Interaction("TEXT", "Which colour?"))
        return domain

    survey = world.runtime(asking("ask_colour"))
    waiting(survey, "question")
    assert "replaced: the domain no longer has ask_colour" in foretold(survey, asking("ask_hue"))[1]["question"]

    world.drafts, world.on_pay = [10], lambda: 1 / 0
    finished(rt := world.runtime(), "unknown")
    waiting(world.runtime(world.domain(when=lambda refund: False)), "blocked")
    touches = foretold(rt, second_version(world, effect="transfer"))[1]
    assert "a person would have to resolve" in touches["unknown"]
    assert touches["blocked"] == "It is blocked, but its next Decision would be: request approval of transfer."
    assert rt.replay().unloaded == {"survey": 1}


def test_replay_does_not_pass_by_replaying_nothing(world):
    finished(rt := world.runtime(), "a")
    other = Domain("other", goal=lambda: True)
    with Reader(world.store) as reader, pytest.raises(NotFound, match="The cases are of refunds"):
        reader.replay(domains=[other])
    sql(rt, "UPDATE firmloop_events SET data = '{}' WHERE seq = 1")
    with pytest.raises(StoreError, match="case a are damaged"):
        rt.replay()
