"""What one needs to write an Adapter by hand."""

from typing import Any

from firmloop.cases.projections import arguments_view
from firmloop.cases.state.requests import Snapshot
from firmloop.cases.values import write
from firmloop.policy import versions
from firmloop.policy.context import CaseContext, put_json, read_json
from firmloop.policy.decisions import Ask, CallTool, Complete, Decision, Fail, Next, RequestApproval, Wait
from firmloop.policy.effect_terms import Effect
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import CHOOSER, COMPLETE, Children, Plan, Reads, Signal, Step
from firmloop.tools.adapter import Adapter, Bound
from firmloop.tools.registry import Registry

__all__ = [
    "CHOOSER",
    "COMPLETE",
    "Adapter",
    "Ask",
    "Bound",
    "CallTool",
    "CaseContext",
    "Children",
    "Complete",
    "Decision",
    "Effect",
    "Fail",
    "Next",
    "Plan",
    "Reads",
    "Registry",
    "RequestApproval",
    "Signal",
    "Snapshot",
    "Step",
    "Wait",
    "approved_arguments",
    "deny",
    "encode_arguments",
    "idempotency_key",
    "needs_correction",
    "needs_making",
    "result_value",
    "result_version",
]


def result_value(context: CaseContext, name: str) -> Any:
    """The current value of a Result, as JSON. None if there is no such Result yet."""
    version = context.case.version(name)
    return version and read_json(context, version.value)


def result_version(context: CaseContext, name: str) -> int:
    """How many versions a Result has had. For an effect's Result, that is how often the effect has run."""
    return context.case.next_number(name) - 1


def needs_correction(plan: Plan, context: CaseContext, name: str) -> bool:
    """Whether a Result is current, and its validators found a problem or someone asked for changes."""
    freshness = Freshness(plan, context)
    version = context.case.version(name)
    return version is not None and freshness.is_current(name) and bool(version.feedback or freshness.has_problems(name))


def needs_making(plan: Plan, context: CaseContext, name: str) -> bool:
    """Whether a Result is missing, closed or out of date, or someone asked to have it revised."""
    return not Freshness(plan, context).is_current(name)


def encode_arguments(**arguments: Any) -> dict[str, bytes]:
    """Write an effect's arguments as they are shown, approved and stored."""
    return {name: write(value, name) for name, value in arguments.items()}


def approved_arguments(context: CaseContext, snapshot: Snapshot) -> dict[str, Any]:
    return arguments_view(snapshot.arguments, context.read)


def idempotency_key(context: CaseContext, snapshot: Snapshot) -> str:
    return str(read_json(context, snapshot.key))


def deny(context: CaseContext, name: str, reason: str) -> Next:
    """Close the open version of a Result, so that no tool receives it. Return this from `decide`."""
    closed = versions.close(context.case, [name], "denied", put_json(context, reason), None)
    return closed or Fail("stuck", f"{name} has no open version to deny: {reason}")
