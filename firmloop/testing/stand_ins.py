"""What `explore` puts in place of other cases: it takes one case at a time, and leaves many half done."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from firmloop.cases.sessions import Status
from firmloop.cases.state.requests import AsOf
from firmloop.cases.values import Limits, as_json, encode
from firmloop.cases.views import Child
from firmloop.policy.context import CaseContext
from firmloop.policy.plan import Plan, Step
from firmloop.testing.samples import invented
from firmloop.tools.adapter import Adapter
from firmloop.tools.domain import Domain
from firmloop.tools.registry import Registry


def alone(plan: Plan) -> Plan:
    """Return the plan with a generator for each list of children, and with no `exclusive=` key to hold."""
    return replace(plan, steps={name: _alone(step) for name, step in plan.steps.items()})


def _alone(step: Step) -> Step:
    if step.children:
        return replace(step, kind="generate", children=None)
    if (effect := step.effect) is None:
        return step

    def check_only(context: CaseContext, given: Collection[str], as_of: AsOf) -> None:
        effect.exclusive(context, given, as_of)

    return replace(step, effect=replace(effect, exclusive=check_only))


def sample_children(parent: Adapter, domain: str) -> list[dict[str, Child]]:
    """Make up how children may end: one with all its Results, one in each other way with only its task, and none."""
    given = getattr(parent, "child_domains", ())
    plans = [Registry(each).plan if isinstance(each, Domain) else each.plan for each in given]
    schemas, limits = next((plan.schemas for plan in plans if plan.name == domain), {}), Limits()
    results: dict[str, Any] = {
        name: as_json(encode(name, value, schema, limits.result_bytes, limits.depth))
        for name, schema in schemas.items()
        for value in invented(schema)[:1]
    }
    task = {name: value for name, value in results.items() if name == "task"}
    endings = [Child("sample", status, "sample", task) for status in (Status.REJECTED, Status.CANCELLED)]
    return [*({"sample": child} for child in (Child("sample", Status.COMPLETED, None, results), *endings)), {}]
