"""A digest of a domain's declarations, which changes with its rules even if nobody changes `version=`.

It must be equal in every process that runs the same code, so it holds no address, time or bytecode.
"""

import dataclasses
import inspect
from collections.abc import Iterable
from datetime import timedelta
from decimal import Decimal
from functools import lru_cache, partial
from types import CodeType, FunctionType
from typing import Any

from pydantic.errors import PydanticUserError

from firmloop.cases.budgets import Budget, Retry, SharedBudget
from firmloop.cases.hashing import digest
from firmloop.cases.request_types import Approval, Escalation
from firmloop.cases.values import Schema
from firmloop.policy.plan import Plan, Step
from firmloop.tools.adapter import Adapter

_TERMS = (Approval, Escalation, Budget, SharedBudget, Retry)


def of_adapter(adapter: Adapter) -> str:
    """The id of a version of a domain's code."""
    plan = adapter.plan
    rules = [
        rule for step in plan.steps.values() if (it := step.effect) for rule in (it.arguments, it.approval, it.cost)
    ]
    own_rule = _Describer(with_text=True).value(adapter.decide)
    return digest([plan.version, plan.digest or of_plan(plan, rules), own_rule])[:12]


def of_plan(plan: Plan, rules: Iterable[Any], validators: Iterable[Any] = ()) -> str:
    """Digest the tools with their inputs and options, the types of the Results, and the text of these functions."""
    steps = [_of_step(step) for step in plan.steps.values()]
    schemas = {name: _of_schema(schema) for name, schema in plan.schemas.items()}
    # A validator may hold an address or a credential, which differs between processes with the same code.
    functions = [_Describer(with_text=True).value(list(rules)), _Describer(with_text=False).value(list(validators))]
    return digest(
        [plan.operators, plan.readers, _Describer(with_text=True).value(plan.budget), steps, schemas, functions]
    )


def _of_step(step: Step) -> Any:
    reads = [step.reads.needs, step.reads.optional, sorted(step.reads.supplied), step.watches]
    options: list[object] = [step.retry, step.timeout, step.repeat, step.attempts, step.editors, step.reconsider]
    if effect := step.effect:
        options += [effect.per, effect.reconciles, effect.settle, effect.idempotent, effect.compensates]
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


class _Describer:
    """Describes functions by their source, with the constants and the helper functions that they name."""

    def __init__(self, *, with_text: bool) -> None:
        self._constants = (int, float, Decimal, timedelta, *([str] if with_text else []))
        self._seen: set[FunctionType] = set()

    def value(self, value: Any) -> Any:
        if isinstance(value, self._constants):
            return repr(value)
        if isinstance(value, _TERMS):
            return [self.value(getattr(value, each.name)) for each in dataclasses.fields(value)]
        if isinstance(value, list | tuple):
            return [self.value(item) for item in value]
        if isinstance(value, frozenset):
            return sorted((self.value(item) for item in value), key=repr)
        if isinstance(value, partial):
            return [self.value(value.func), self.value(value.args), self.value([*value.keywords.values()])]
        function = value.__func__ if inspect.ismethod(value) else value
        return self._function(function) if isinstance(function, FunctionType) else None

    def _function(self, function: FunctionType) -> Any:
        if function in self._seen:
            return None
        self._seen.add(function)
        captured = [_content(cell) for cell in function.__closure__ or ()]
        named = [(name, function.__globals__.get(name)) for name in _global_names(function.__code__)]
        used = [
            value
            for name, value in named
            if name.isupper() or (isinstance(value, FunctionType) and value.__module__ == function.__module__)
        ]
        # A list is data that the program may change as it runs.
        fixed = [each for each in (*captured, *used, *(function.__defaults__ or ())) if not isinstance(each, list)]
        return [_source(function.__code__), self.value(fixed)]


def _content(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # The variable has no value yet.
        return None


def _global_names(code: CodeType) -> list[str]:
    inner = (name for each in code.co_consts if isinstance(each, CodeType) for name in _global_names(each))
    return sorted({*code.co_names, *inner})


@lru_cache(maxsize=1024)
def _source(code: CodeType) -> str:
    try:
        return "".join(inspect.getsource(code).split())
    except OSError:  # It was typed at a prompt.
        return ""
