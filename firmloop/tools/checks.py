"""Mistakes in a domain, found before any case runs."""

from collections.abc import Callable, Collection
from datetime import timedelta
from graphlib import CycleError, TopologicalSorter
from typing import Any

from firmloop.cases.budgets import Retry, amount
from firmloop.cases.errors import DomainError
from firmloop.cases.request_types import Approval
from firmloop.cases.time import check_duration
from firmloop.policy.effect_terms import check_exclusive, check_not_before
from firmloop.policy.plan import CHOOSER, COMPLETE, PRODUCERS, Plan, Step
from firmloop.tools.adapter import Adapter
from firmloop.tools.domain import Declaration, Domain
from firmloop.tools.functions import may_be_pending
from firmloop.tools.inputs import SUPPLIED
from firmloop.tools.signatures import ABSENT, Function

_FORMS: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "approval": ("an Approval or a function", lambda it: isinstance(it, Approval) or callable(it)),
    "retry": ("a Retry", lambda it: isinstance(it, Retry)),
    **dict.fromkeys(("repeat", "on_request", "once", "hands_over"), ("True or False", lambda it: isinstance(it, bool))),
    "attempts": ("a whole number", lambda it: type(it) is int and it >= 0),
    "idempotent": ("True, False or a timedelta", lambda it: isinstance(it, bool | timedelta)),
    "waits_for": ("the name of a signal, or a list of them", lambda it: isinstance(it, str | list | tuple)),
    **dict.fromkeys(
        ("name", "per", "compensates", "confirmed_by"), ("a name", lambda it: isinstance(it, str) and bool(it))
    ),
    **dict.fromkeys(("when", "arguments", "preview", "reconcile"), ("a function", callable)),
}


def declarations(tools: list[tuple[Declaration, Function]], signals: Collection[str]) -> None:
    names: set[str] = set()
    kinds: dict[str, str] = dict.fromkeys(signals, "signal")
    for name in kinds.keys() & {*SUPPLIED, "task"}:
        raise DomainError(f"A signal cannot be named {name}: Firmloop supplies that name.")
    for declared, function in tools:
        name, result = function.name, declared.result
        if name in names or name in (CHOOSER, COMPLETE):
            raise DomainError(f"The tool name {name} is taken. Rename the function, or pass name=.")
        names.add(name)
        _options(name, declared)
        if declared.kind in PRODUCERS:
            if result in SUPPLIED or result == "task":
                raise DomainError(f"{name} cannot produce {result}: Firmloop supplies that name.")
            kind = "generate" if declared.kind == "ask" else declared.kind
            if kinds.setdefault(result, kind) != kind:
                raise DomainError(f"{result} is produced by tools of two kinds: {kinds[result]} and {kind}.")
        if declared.kind == "effect" and "confirmed_by" not in declared.options and may_be_pending(function):
            raise DomainError(
                f"{name} may return Pending, so it needs confirmed_by=: the role that reports its outcome."
            )
        if "transaction" in function.parameters and function.is_async:
            raise DomainError(f"{name} runs in the ledger's transaction, so it cannot be async.")
    for declared, function in tools:
        if declared.kind == "validate" and declared.result not in (*kinds, "task"):
            raise DomainError(f"{function.name} validates {declared.result}, which no tool produces.")
        for what, judged in (
            ("repairs", declared.kind == "repair" and declared.result),
            ("runs per", declared.options.get("per")),
        ):
            if judged and kinds.get(judged) != "generate":
                raise DomainError(f"{function.name} {what} {judged}, which is not a generated or answered Result.")
        if (undone := declared.options.get("compensates")) and kinds.get(undone) != "effect":
            raise DomainError(f"{function.name} compensates {undone}, which is not the Result of an effect.")


def _options(name: str, declared: Declaration) -> None:
    if declared.kind == "effect" and "approval" not in declared.options:
        raise DomainError(f'The effect {name} needs approval=. To skip people, say why: Approval.automatic("...").')
    if declared.kind == "children" and not isinstance(declared.options.get("of"), Domain | Adapter | str):
        raise DomainError(f"{name} needs of=: the Domain of its children.")
    if declared.options.get("hands_over"):
        for option in declared.options.keys() & {"waits_for", "not_before", "exclusive", "compensates"}:
            raise DomainError(f"{name} hands over, which must not be kept waiting, so it cannot have {option}=.")
    for option, value in declared.options.items():
        if option in ("timeout", "reconsider", "settle"):
            check_duration(f"{name}: {option}", value, zero=option == "settle")
        elif option == "cost" and not callable(value):
            amount(f"The cost= of {name}", value)
        elif option == "not_before" and not callable(value):
            check_not_before(f"The not_before= of {name}", value)
        elif option == "exclusive" and not callable(value):
            check_exclusive(f"The exclusive= of {name}", value)
        elif option in _FORMS and not _FORMS[option][1](value):
            raise DomainError(f"The {option}= of {name} must be {_FORMS[option][0]}, not {value!r:.80}.")


def action_fields(domain: Domain, results: Collection[str]) -> None:
    """Refuse a name that could mean a Result, such as a verified customer, and would get what the model drafted."""
    for action in domain.actions:
        for name in sorted(action.fields_read & {*results, "requester", "case_id"}):
            raise DomainError(
                f"A function of {action.name} takes {name}, which is both a field of its draft and an input that code "
                "supplies. Drop the field from the schema, or rename it."
            )


def reconciler(reconcile: Function, effect: Function) -> None:
    for name, parameter in reconcile.parameters.items():
        known = name in (*effect.parameters, "key", "case_id") or effect.takes_any_name
        if not known and parameter.default is ABSENT:
            raise DomainError(f"{reconcile.name} takes {name}, which is not an argument of the effect, key or case_id.")


def wiring(plan: Plan) -> None:
    """Every Result must be within reach of the task."""
    reached = {"task", *plan.signals}
    while more := {step.result for step in _producers(plan) if _needs(plan, step) <= reached} - reached:
        reached |= more
    if unreached := plan.schemas.keys() - reached:
        graph = {step.result: _needs(plan, step) & unreached for step in _producers(plan) if step.result in unreached}
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            raise DomainError(f"These Results need each other in a cycle: {' -> '.join(error.args[1])}.") from None
    undone = [step.effect.compensates for step in plan.of("effect") if step.effect and step.effect.compensates]
    for name in undone:
        if undone.count(name) > 1:
            raise DomainError(f"{name} has more than one compensation.")


def _producers(plan: Plan) -> list[Step]:
    return [step for step in plan.steps.values() if step.kind in PRODUCERS]


def _needs(plan: Plan, step: Step) -> set[str]:
    """What must exist before a tool's Result can be used: its inputs, and what its validators wait for."""
    needs = {*step.reads.needs, *(step.when.reads.needs if step.when else ())}
    for validator in plan.of("validate", step.result):
        for name in plan.through_lookups(validator.reads.needs):
            needs |= {name} if name != step.result and not plan.of("lookup", name) else set()
    return needs
