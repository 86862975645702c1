"""The Loop knows a domain only through the `Adapter` protocol, and keeps its promises whatever the Adapter says."""

import json
from dataclasses import fields, replace
from datetime import UTC, datetime

import pytest

from examples.instalments import Instalments
from firmloop import Approval, Budget, DomainError, Problem
from firmloop.adapters import (
    CHOOSER,
    Adapter,
    Ask,
    CallTool,
    Complete,
    Effect,
    Fail,
    Plan,
    Reads,
    Registry,
    RequestApproval,
    Step,
    Wait,
    deny,
    encode_arguments,
    needs_correction,
    needs_making,
    result_value,
    result_version,
)
from firmloop.cases.events import Kind
from firmloop.cases.events.base import EVENT_CLASSES
from tests.engine.helpers import AUTOMATIC, after, opened, recorded, sqlite_only
from tests.support.refunds import ANN, BO, OPS, kinds

pytestmark = sqlite_only


class Counter(Adapter):
    """It has no `Domain` behind it, and decides as the test says."""

    plan = None

    def __init__(self, decide, **budget):
        steps = [Step("count", "generate", "total", Reads(optional=("total",))), Step("read", "lookup", "same")]
        self.plan, self.decide, self.calls = Plan.of_steps("counter", steps, budget=Budget(**budget)), decide, 0

    def bind(self, context, tool, given, supplied):
        def call():
            self.calls += 1
            return self.calls if tool == "count" else "same"

        return call

    def bind_effect(self, context, snapshot, *, reconcile=False):
        raise NotImplementedError


class Overruled(Registry):
    """The Adapter of a domain, with another say in each Decision."""

    def __init__(self, domain, overrule):
        super().__init__(domain)
        self.overrule = overrule

    def decide(self, context):
        return self.overrule(context, super().decide(context))


def instead_of_approval(world, other, **declared):
    def overrule(context, decision):
        return other if decision == RequestApproval("pay") else decision

    return opened(world, Overruled(world.domain(**declared), overrule))


class Bank:
    def __init__(self):
        self.account, self.payments = "DE89", {}

    def account_of(self, vendor):
        return self.account

    def pay(self, account, cents, key):
        return json.dumps(self.payments.setdefault(key, [account, cents]))


def invoiced(world, cents=1000):
    rt = world.runtime(Instalments(bank := Bank()))
    return rt, rt.start({"vendor": "acme", "cents": cents}, by=ANN), bank


def test_an_adapter_written_by_hand_drives_a_case(world):
    adapter = Counter(
        lambda context: Complete() if result_value(context, "total") == 3 else CallTool("count", "generate")
    )
    _, case = opened(world, adapter)
    assert (case.status, case.results["total"].value, case.used["model_calls"]) == ("completed", 3, 3)


@pytest.mark.parametrize(("cents", "shares"), [(1000, [500, 500]), (1001, [501, 500])])
def test_a_rule_of_its_own_passes_the_gate_with_a_key_for_each_run(world, cents, shares):
    rt, case, bank = invoiced(world, cents)
    assert rt.approve(case.pending.id, by=BO).pending is None
    case = rt.approve(after(world, rt, case, days=30).pending.id, by=BO)
    assert (case.status, [share for _, share in bank.payments.values()]) == ("completed", shares)
    assert rt.replay().ok and rt.verify().ok


def test_the_gate_reads_again_what_its_effect_rests_on(world):
    rt, case, bank = invoiced(world)
    bank.account = "XX00"
    case = rt.approve(case.pending.id, by=BO)
    assert (bank.payments, case.pending.arguments["account"]) == ({}, "XX00")


def test_it_cannot_ask_again_for_what_was_rejected(world):
    rt, case, bank = invoiced(world)
    case = rt.reject(case.pending.id, by=BO, reason="No such order")
    assert (case.status, case.pending, bank.payments) == ("rejected", None, {})
    assert "No such order" in rt.retry(case.id, by=OPS).pending.warnings[0].message


def test_a_subclass_of_a_domains_adapter_may_run_its_effect_twice(world):
    def twice(context, decision):
        return RequestApproval("pay") if decision == Complete() and result_version(context, "receipt") < 2 else decision

    rt, case = opened(world, Overruled(world.domain(), twice))
    case = rt.approve(rt.approve(case.pending.id, by=BO).pending.id, by=BO)
    assert (case.status, world.payments, len(set(world.keys))) == ("completed", [10, 10], 2)


@pytest.mark.parametrize("instead", [Complete(), Complete(allowed=("pay", "complete"))])
def test_the_gate_asks_the_adapter_whether_it_still_wants_the_effect(world, instead):
    def not_after_an_hour(context, decision):
        return instead if context.now > context.case.workflow.started_at + 3600 * 10**6 else decision

    rt, case = opened(world, Overruled(world.domain(), not_after_an_hour))
    world.clock.advance(hours=2)
    rt.approve(case.pending.id, by=BO)
    assert (world.keys, len(recorded(rt, case, "policy_blocked"))) == ([], 1)


def test_an_adapter_may_hold_an_approved_effect_until_a_time_of_its_own(world):
    def not_in_the_first_hour(context, decision):
        opens = context.case.workflow.started_at + 3600 * 10**6
        is_early = decision == CallTool("pay", "effect") and context.now < opens
        return Wait("The bank is closed.", opens) if is_early else decision

    rt, case = opened(world, Overruled(world.domain(approval=AUTOMATIC), not_in_the_first_hour))
    assert (case.reason, world.payments) == ("The bank is closed.", [])
    assert (after(world, rt, case, hours=1).status, world.payments) == ("completed", [10])


@pytest.mark.parametrize(
    ("decision", "budget"),
    [
        (CallTool("count", "generate"), {"model_calls": 2}),
        (CallTool("count", "generate"), {"steps": 2}),
        (CallTool("read", "lookup"), {"steps": 2}),
    ],
)
def test_an_adapter_that_never_stops_is_held_to_its_budget(world, decision, budget):
    _, case = opened(world, adapter := Counter(lambda context: decision, **budget))
    assert (case.status, adapter.calls, "budget" in case.reason) == ("blocked", 2, True)


@pytest.mark.parametrize(
    "decision",
    [
        CallTool("pay", "effect"),
        CallTool("pay", "resend"),
        CallTool("pay", "generate"),
        CallTool("pay", "recheck"),
        CallTool("unheard_of", "lookup"),
        CallTool(CHOOSER, "choose", ("unheard_of",)),
        CallTool(CHOOSER, "choose", ("pay", "draft")),
        RequestApproval("draft"),
        Ask("resolve", "pay"),
        Ask("correct", "order"),
        Ask("ask", "pay"),
        Wait(until=1_800_000_000),
        Wait(until=2e15 + 0.5),
        Wait(until=10**30),
        Wait(until=datetime(2100, 1, 1, tzinfo=UTC)),
        Wait(reason=3),
        Fail("stuck", None),
        [],
        None,
        "pay",
    ],
    ids=repr,
)
def test_a_decision_that_is_not_allowed_blocks_the_case(world, decision):
    rt, case = instead_of_approval(world, decision)
    assert (case.status, world.keys, rt.inbox(BO)) == ("blocked", [], [])
    assert kinds(rt, case)[-2:] == ["policy_blocked", "blocked"]


@pytest.mark.parametrize("kind", [kind for kind in Kind if kind not in (Kind.ACCEPTED, Kind.CLOSED)])
def test_an_adapter_records_no_event_but_about_its_own_results(world, kind):
    event = EVENT_CLASSES[kind](**{**{each.name: "pay" for each in fields(EVENT_CLASSES[kind])}, "actor": "bo"})
    rt, case = instead_of_approval(world, [event])
    assert (case.status, world.keys, rt.verify().ok) == ("blocked", [], True)
    assert kinds(rt, case)[-3:] == ["accepted", "policy_blocked", "blocked"]


@pytest.mark.parametrize("change", [{"actor": "bo"}, {"tokens": -9}, {"fate": "done"}], ids=str)
def test_closing_a_result_carries_nothing_else(world, change):
    def overrule(context, decision):
        if decision != RequestApproval("pay"):
            return decision
        (closed,) = deny(context, "refund", "Too odd.")
        return [replace(closed, **change)]

    rt, case = opened(world, Overruled(world.domain(), overrule))
    assert "closed" not in kinds(rt, case) and "policy_blocked" in case.reason


def test_an_adapter_may_deny_its_own_result(world):
    def overrule(context, decision):
        return deny(context, "refund", "Too odd.") if decision == RequestApproval("pay") else decision

    _, case = opened(world, Overruled(world.domain(), overrule))
    assert (case.results["refund"].fate, "Too odd." in case.reason) == ("denied", True)


def test_an_effect_is_not_offered_on_a_result_that_is_not_valid(world):
    world.drafts = [999]
    adapter = Overruled(
        world.domain(approval=AUTOMATIC),
        lambda context, decision: RequestApproval("pay") if context.case.version("refund") else decision,
    )
    rt, case = opened(world, adapter)
    assert (case.status, world.keys) == ("blocked", [])
    assert kinds(rt, case)[-3:] == ["validated", "policy_blocked", "blocked"]


def test_a_wait_that_keeps_moving_cannot_spin_a_worker(world):
    rt, case = opened(world, Counter(lambda context: Wait(until=context.now + 1)))
    world.clock.advance(microseconds=2)
    assert rt.tick() == 0
    assert kinds(rt, after(world, rt, case, seconds=1)).count("waiting") == 2


class Payer(Counter):
    """Pays a drafted amount, which is valid up to 100."""

    def __init__(self, amounts, reads=("amount",), **terms):
        terms = {
            "arguments": lambda context, *_: encode_arguments(amount=result_value(context, "amount")),
            "approval": lambda *_: Approval(role="finance"),
            **terms,
        }
        steps = [
            Step("draft", "generate", "amount"),
            Step("check", "validate", "amount", Reads(("amount",))),
            Step("pay", "effect", "receipt", Reads(reads), effect=Effect(**terms)),
        ]
        self.plan, self.amounts = Plan.of_steps("payer", steps), iter(amounts)

    def decide(self, context):
        if needs_making(self.plan, context, "amount"):
            return CallTool("draft", "generate")
        return Ask("correct", "amount") if needs_correction(self.plan, context, "amount") else RequestApproval("pay")

    def bind(self, context, tool, given, supplied):
        if tool == "draft":
            return lambda: next(self.amounts)
        return lambda: [Problem("Too much.")] if result_value(context, "amount") > 100 else []


@pytest.mark.parametrize("declared", [{}, {"reads": (), "inputs": ("amount",)}])
def test_an_effects_inputs_are_validated_wherever_they_are_named(world, declared):
    _, case = opened(world, Payer([5000], **declared))
    assert [problem.message for problem in case.pending.problems] == ["Too much."]


def test_an_effect_cannot_read_a_result_that_it_does_not_name(world):
    _, case = opened(world, Payer([5000], reads=("task",)))
    assert (case.status, case.pending, "read amount" in case.reason) == ("blocked", None, True)


def test_an_adapter_can_tell_that_a_result_is_to_be_made_again(world):
    rt, case = opened(world, Payer([5, 7]))
    assert rt.revise(case.id, "amount", by=OPS, reason="More").pending.arguments == {"amount": 7}


@pytest.mark.parametrize(
    ("part", "answer"), [("cost", -10), ("cost", float("nan")), ("approval", None), ("arguments", {"amount": 5})]
)
def test_terms_of_no_use_block_the_case(world, part, answer):
    _, case = opened(world, Payer([5], **{part: lambda *_: answer}))
    assert (case.status, f"The {part}= of pay" in case.reason) == ("blocked", True)


def test_an_adapter_that_raises_blocks_its_case(world):
    _, case = opened(world, Counter(lambda context: 1 / 0))
    assert (case.status, "ZeroDivisionError" in case.reason) == ("blocked", True)


def test_anything_else_is_refused(world):
    with pytest.raises(DomainError, match="refunds"):
        world.runtime("refunds")
