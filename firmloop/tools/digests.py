"""A digest of a domain's declarations, which changes with its rules even if nobody changes `version=`.

It must be equal in every process that runs the same code.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from pydantic.errors import PydanticUserError

from firmloop.cases.hashing import digest
from firmloop.cases.values import Schema
from firmloop.policy.plan import Plan, Step
from firmloop.tools.adapter import Adapter
from firmloop.tools.loaded_code import describe


def of_adapter(adapter: Adapter) -> str:
    """The id of a version of a domain's code."""
    plan = adapter.plan
    rules = [
        rule
        for step in plan.steps.values()
        if (it := step.effect)
        for rule in (it.arguments, it.approval, it.cost, it.not_before, it.exclusive)
    ]
    # A `Domain` is decided by Firmloop's own rule, which is no part of the domain's code.
    is_default = getattr(adapter.decide, "__module__", None) == "firmloop.tools.registry"
    own_rule = None if is_default else describe([adapter.decide])
    return digest([plan.version, plan.digest or of_plan(plan, rules), own_rule])[:12]


def of_plan(plan: Plan, rules: Iterable[Any], validators: Iterable[Any] = (), types: Sequence[Any] = ()) -> str:
    """Digest the tools with their inputs and options, the types of the Results, and these functions.

    `types` are those of the Results, whose methods the functions may call.
    """
    steps = [_of_step(step) for step in plan.steps.values()]
    schemas = {name: _of_schema(schema) for name, schema in plan.schemas.items()}
    # A validator may hold an address or a credential, which differs between processes with the same code.
    functions = [describe(rules, types), describe(validators, types, with_text=False)]
    return digest(
        [
            plan.operators,
            plan.readers,
            plan.bulk_approval,
            describe([plan.budget]),
            steps,
            schemas,
            functions,
            repr(plan.signals),
        ]
    )


def _of_step(step: Step) -> Any:
    reads = [step.reads.needs, step.reads.optional, sorted(step.reads.supplied), step.watches]
    options: list[object] = [step.retry, step.timeout, step.repeat, step.attempts, step.editors, step.reconsider]
    options += [step.children] if step.children else []
    options += [step.on_request, step.once]
    if effect := step.effect:
        options += [effect.hands_over, [each.__qualname__ for each in effect.refusals]]
        options += [effect.per, effect.reconciles, effect.settle, effect.idempotent, effect.compensates]
        options += [effect.waits_for, effect.confirmed_by]
    return [step.name, step.kind, step.result, reads, repr(options)]


def _of_schema(schema: Schema) -> str:
    try:
        return _of_schema_once(schema)
    except PydanticUserError:
        return ""  # A type that JSON Schema cannot describe.


@lru_cache(maxsize=1024)
def _of_schema_once(schema: Schema) -> str:
    # Defaults are left out, since one may be the time or a new id.
    return repr(_without_defaults(schema.json_schema()))


def _without_defaults(part: Any) -> Any:
    if isinstance(part, dict):
        return {key: _without_defaults(item) for key, item in part.items() if key != "default"}
    return [_without_defaults(item) for item in part] if isinstance(part, list) else part
