"""The Loop knows a domain only through the `Adapter` protocol."""

import json

import pytest

from firmloop import Budget, DomainError
from firmloop.cases.values import ANY, write
from firmloop.policy.decisions import CallTool, Complete, Fail, RequestApproval, Wait
from firmloop.policy.plan import Condition, Plan, Reads, Step
from firmloop.tools.registry import Registry
from tests.engine.helpers import AUTOMATIC, after, opened, sqlite_only
from tests.support.refunds import BO

pytestmark = sqlite_only


class Countdown:
    """An Adapter with no `Domain` behind it, and a Policy of its own."""

    steps = {"count": Step("count", "generate", "left", Reads(optional=("left",)))}  # noqa: RUF012
    goal = Condition(Reads(), lambda context, given: False)
    plan = Plan("countdown", "1", "operator", Budget(), goal, steps, {"task": ANY, "left": ANY})

    def left(self, context):
        version = context.case.version("left")
        return self.decode("left", context.read(version.value)) if version else 3

    def decide(self, context):
        return CallTool("count", "generate") if self.left(context) else Complete()

    def bind(self, context, tool, given, supplied):
        left = self.left(context)
        return lambda: left - 1

    def bind_effect(self, context, snapshot, *, reconcile=False):
        raise NotImplementedError

    def encode(self, tool, value, limits):
        return write(value)

    def decode(self, result, body):
        return json.loads(body)


class Overruled:
    """The Adapter of a domain, with another say in each Decision."""

    def __init__(self, domain, overrule):
        registry = Registry(domain)
        self.decide = lambda context: overrule(context, registry.decide(context))
        for name in ("plan", "bind", "bind_effect", "encode", "decode"):
            setattr(self, name, getattr(registry, name))


def test_an_adapter_written_by_hand_drives_a_case(world):
    _, case = opened(world, Countdown())
    assert (case.status, case.results["left"].value, case.used["model_calls"]) == ("completed", 0, 3)


def test_an_adapter_may_hold_a_case_until_a_time_of_its_own(world):
    def not_in_the_first_hour(context, decision):
        opens = context.case.workflow.started_at + 3600 * 10**6
        return (
            Wait("The bank is closed.", opens)
            if decision == CallTool("pay", "effect") and context.now < opens
            else decision
        )

    rt, case = opened(world, Overruled(world.domain(approval=AUTOMATIC), not_in_the_first_hour))
    assert (case.reason, world.payments) == ("The bank is closed.", [])
    assert (after(world, rt, case, hours=1).status, world.payments) == ("completed", [10])


def test_an_adapter_cannot_run_an_effect_without_its_approval(world):
    tries = []

    def skip_approval(context, decision):
        if decision != RequestApproval("pay"):
            return decision
        tries.append(1)
        return CallTool("pay", "effect") if len(tries) < 3 else Fail("rule", "Gave up.")

    rt, case = opened(world, Overruled(world.domain(), skip_approval))
    assert (case.status, world.keys, rt.inbox(BO)) == ("blocked", [], [])


def test_anything_else_is_refused(world):
    with pytest.raises(DomainError, match="refunds"):
        world.runtime("refunds")
