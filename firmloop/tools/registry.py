"""The Tool Registry: a `Domain` turned into an Adapter."""

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from datetime import timedelta
from functools import partial, reduce
from operator import or_
from types import NoneType
from typing import Any

from firmloop.cases.budgets import Retry
from firmloop.cases.errors import DomainError, FirmloopError, InvalidAnswer, NotPerformed
from firmloop.cases.exact_calls import EXACT_CALL
from firmloop.cases.pending import Pending
from firmloop.cases.people import normalize_name, role_names
from firmloop.cases.state.requests import AsOf, Snapshot
from firmloop.cases.values import ANY, Limits, as_json, decode, encode, write
from firmloop.cases.views import Child
from firmloop.policy import default
from firmloop.policy.context import CaseContext, read_json
from firmloop.policy.decisions import Next
from firmloop.policy.effect_terms import Effect
from firmloop.policy.plan import PRODUCERS, Briefing, Children, Condition, Description, Plan, Reads, Step
from firmloop.tools import bytecode, checks, digests, loaded_code
from firmloop.tools.adapter import Bound
from firmloop.tools.arguments import Arguments
from firmloop.tools.domain import Declaration, Domain, suggestion
from firmloop.tools.functions import allows_none, describe, schema_of, without, without_none
from firmloop.tools.inputs import FOR_ANYTHING, FOR_EFFECTS, FOR_JUDGEMENTS, Inputs
from firmloop.tools.refusals import checked_refusals
from firmloop.tools.signatures import ABSENT, Function

Rule = Callable[[CaseContext, Collection[str], AsOf | None], Any]
_SUPPLIED = {
    "lookup": FOR_ANYTHING,
    "ask": FOR_ANYTHING,
    "children": FOR_ANYTHING,
    "validate": FOR_ANYTHING | {"model"},
    "effect": FOR_ANYTHING | FOR_EFFECTS,
    **dict.fromkeys(("generate", "repair", "say"), FOR_ANYTHING | FOR_JUDGEMENTS),
}
_RULES = ("when", "approval", "cost", "preview", "arguments", "ignore", "not_before", "exclusive")
_CLOCKS = {"now", "today", "utcnow", "time"}
_NO_MODEL = (
    "it needs a chat model, and none is configured. Set FIRMLOOP_MODEL and OPENAI_API_KEY "
    "(and OPENAI_BASE_URL for another provider), or pass model= to the Runtime."
)


class Registry:
    def __init__(self, domain: Domain) -> None:
        tools = [(each, describe(each.function, each.options.get("name"))) for each in domain.declarations]
        checks.declarations(tools, domain.signals)
        self._declarations, self.child_domains = domain.declarations, domain.child_domains
        types = _types(domain, tools)
        self._schemas = {name: schema_of(each, "task=" if name == "task" else name) for name, each in types.items()}
        checks.action_fields(domain, types)
        self._arguments: dict[str, Arguments] = {}
        self._reconcilers: dict[str, Function] = {}
        self._ignored: dict[str, list[list[str]]] = {}
        steps = {function.name: self._step(declared, function) for declared, function in tools}
        goal = self._goal(domain.goal)
        operators = normalize_name(domain.operators)
        plan = Plan(
            domain.name,
            domain.version,
            operators,
            domain.budget,
            goal,
            steps,
            self._schemas,
            domain.starters,
            readers=domain.readers,
            title=self._description(domain.title, "title="),
            labels=self._description(domain.labels, "labels="),
            bulk_approval=domain.bulk_approval,
            signals={name: terms for name, (_, terms) in domain.signals.items()},
            answers_messages=any(step.kind == "say" for step in steps.values()),
            fallback_reply=domain.fallback_reply,
            yeses=domain.yeses,
            briefing=self._briefing(domain),
        )
        checks.wiring(plan)
        rules = [
            domain.goal,
            domain.title,
            domain.labels,
            *(each.options.get(rule) for each in domain.declarations for rule in _RULES),
        ]
        validators = [each.function for each in domain.declarations if each.kind == "validate"]
        self.plan = replace(plan, digest=digests.of_plan(plan, rules, validators, list(types.values())))
        functions = [*rules, *(each.function for each in domain.declarations)]
        is_replaced = loaded_code.last_written(functions) > domain.declared_at
        self.age = timedelta(seconds=time.time() - domain.declared_at if is_replaced else 0)
        """How long ago the code was loaded, if its files have been replaced since. It must not pass for the newer."""

    def decide(self, context: CaseContext) -> Next:
        if late := self._declarations[len(self.plan.steps) :]:  # Going on without it could skip a validator.
            raise DomainError(f"{late[0].kind}({late[0].result!r}) was declared after this Runtime was built.")
        return default.decide(self.plan, context)

    def bind(self, context: CaseContext, tool: str, given: Collection[str], supplied: Mapping[str, Any]) -> Bound:
        arguments = self._arguments[tool]
        if arguments.needs_model() and supplied.get("model") is None:
            raise NotPerformed(_NO_MODEL, retry=False)
        return partial(arguments.function.call, **arguments.values(context, given, supplied))

    def bind_effect(self, context: CaseContext, snapshot: Snapshot, *, reconcile: bool = False) -> Callable[..., Any]:
        arguments, key = self._arguments[snapshot.tool], read_json(context, snapshot.key)
        values = arguments.stored({name: context.read(ref) for name, ref in snapshot.arguments.items()}, key)
        if not reconcile:
            return partial(arguments.function.call, **values)
        function, values = self._reconcilers[snapshot.tool], {"key": key, "case_id": snapshot.case, **values}
        wanted = {
            name: value
            for name, value in values.items()
            if name != EXACT_CALL and (function.takes_any_name or name in function.parameters)
        }
        return partial(function.call, **wanted)

    def encode(self, tool: str, value: Any, limits: Limits) -> bytes:
        result = self.plan.steps[tool].result
        schema = self._schemas.get(result) or schema_of(str, tool)
        body = encode(result.lstrip("~"), value, schema, limits.result_bytes, limits.depth)
        if paths := self._ignored.get(tool):
            body = write(reduce(_dropped, paths, as_json(body)))
            try:
                decode(result, body, schema)
            except InvalidAnswer as error:
                raise DomainError(f"A field that {tool} drops with ignore= needs a default. {error}") from None
        return body

    def decode(self, result: str, body: bytes) -> Any:
        try:
            return decode(result, body, self._schemas.get(result, ANY))
        except FirmloopError:
            return as_json(body)  # The domain has changed since; the case must still be readable.

    def _step(self, declared: Declaration, function: Function) -> Step:
        options, name = declared.options, function.name
        maker = describe(options["arguments"], f"The arguments= of {name}") if "arguments" in options else None
        arguments = self._arguments[name] = Arguments(function, maker, self._schemas, _SUPPLIED[declared.kind])
        reads, effect = arguments.reads, None
        if declared.kind in ("validate", "repair"):
            reads = Reads((declared.result,)) | reads
        elif declared.kind == "effect":
            effect, reads = self._effect(options, arguments)
        ignored = options.get("ignore", ())
        self._ignored[name] = [path.split(".") for path in ([ignored] if isinstance(ignored, str) else ignored)]
        returns = function.resolve(function.returns) if declared.kind in ("generate", "effect", "validate") else ABSENT
        # A validator that says it returns a list, and forgets to, must not pass everything.
        unsaid = declared.kind == "validate" and returns in (ABSENT, Any)
        repeat = options.get("repeat", False) or options.get("on_request", False)
        return Step(
            name=name,
            kind=declared.kind,
            result=declared.result,
            reads=reads,
            description=options.get("description") or function.description,
            when=self._condition(options["when"], f"The when= of {name}") if "when" in options else None,
            retry=options.get("retry", Retry()),
            timeout=options.get("timeout"),
            repeat=repeat,
            on_request=options.get("on_request", False),
            once=options.get("once", False),
            may_return_none=repeat or unsaid or allows_none(returns),
            attempts=options.get("attempts", 3),
            editors=tuple(role_names(f"The editors= of {name}", options.get("editors"))),
            reconsider=options.get("reconsider"),
            effect=effect,
            children=_children(options) if declared.kind == "children" else None,
            copies=None if maker else bytecode.copied_path(declared.function, "task"),
        )

    def _rule(self, given: Any, name: str) -> tuple[Reads, Rule]:
        if not callable(given):
            return Reads(), lambda context, names, as_of: given
        function = describe(given, name)
        if function.is_async:
            raise DomainError(f"{name} must be a pure function, so it cannot be async.")
        inputs = Inputs(function, self._schemas, FOR_ANYTHING)
        return inputs.reads, inputs.evaluate

    def _condition(self, given: Any, name: str) -> Condition:
        reads, rule = self._rule(given, name)

        def holds(context: CaseContext, names: Collection[str]) -> bool:
            found = rule(context, names, None)
            try:
                return bool(found)
            except Exception as error:
                raise DomainError(f"{name} gave neither a yes nor a no: {error}") from None

        names = set(getattr(getattr(given, "__code__", None), "co_names", ()))
        return Condition(reads, holds, reads_clock="now" in reads.supplied or bool(names & _CLOCKS))

    def _description(self, given: Any, name: str) -> Description | None:
        if given is None:
            return None
        reads, rule = self._rule(given, name)
        return Description(reads, lambda context, names: rule(context, names, None))

    def _briefing(self, domain: Domain) -> Briefing:
        if domain.chooser_view is None:
            return Briefing(domain.chooser_instructions)
        reads, view = self._rule(domain.chooser_view, "The chooser's view=")
        return Briefing(domain.chooser_instructions, reads, lambda context, names: view(context, names, None))

    def _goal(self, goal: Any) -> Condition:
        if callable(goal):
            return self._condition(goal, "The goal")
        if goal not in self._schemas:
            raise DomainError(f"The goal {goal!r} is produced by no tool.{suggestion(str(goal), list(self._schemas))}")
        return Condition(Reads((goal,)), lambda context, names: True)

    def _effect(self, options: dict[str, Any], arguments: Arguments) -> tuple[Effect, Reads]:
        name, per, idempotent = arguments.function.name, options.get("per"), options.get("idempotent")
        reads_approval, approval = self._rule(options["approval"], f"The approval= of {name}")
        reads_cost, cost = self._rule(options.get("cost", 0), f"The cost= of {name}")
        reads_preview, preview = self._rule(options.get("preview"), f"The preview= of {name}")
        reads_time, not_before = self._rule(options.get("not_before"), f"The not_before= of {name}")
        reads_key, exclusive = self._rule(options.get("exclusive"), f"The exclusive= of {name}")
        waits_for = options.get("waits_for", ())
        if "reconcile" in options:
            self._reconcilers[name] = describe(options["reconcile"], f"The reconcile= of {name}")
            checks.reconciler(self._reconcilers[name], arguments.function)

        dated = arguments.reads.supplied & {"now", "conversation", "outcomes"}
        direct = arguments.reads | Reads((per,) if per else ())
        effect = Effect(
            inputs=direct.results,
            arguments=arguments.written,
            approval=approval,
            cost=cost,
            preview=preview,
            per=per,
            reconciles="reconcile" in options,
            settle=options.get("settle", timedelta(minutes=5)),
            idempotent=timedelta(hours=24) if idempotent is True else idempotent or None,
            transactional="transaction" in direct.supplied,
            compensates=options.get("compensates"),
            waits_for=(waits_for,) if isinstance(waits_for, str) else tuple(dict.fromkeys(waits_for)),
            not_before=not_before,
            exclusive=exclusive,
            refusals=checked_refusals(f"The refusals= of {name}", options.get("refusals", ())),
            dated_arguments=None if dated and "arguments" in options else dated,
            hands_over=options.get("hands_over", False),
            confirmed_by=next(iter(role_names(f"The confirmed_by= of {name}", options.get("confirmed_by"))), None),
        )
        return effect.checked(name), direct | reads_approval | reads_cost | reads_preview | reads_time | reads_key


def _children(options: dict[str, Any]) -> Children:
    of = options["of"]
    name = of.strip() if isinstance(of, str) else of.name if isinstance(of, Domain) else of.plan.name
    return Children(name, options.get("concurrency", 10))


def _types(domain: Domain, tools: list[tuple[Declaration, Function]]) -> dict[str, Any]:
    """Each Result's type: what its producers say that they return, else what its first reader takes."""
    returned: dict[str, list[Any]] = {}
    for declared, function in tools:
        if declared.kind == "children":
            returned[declared.result] = [dict[str, Child]]
        elif declared.kind in PRODUCERS:
            annotation = ABSENT if declared.kind == "ask" else function.resolve(function.returns)
            annotation = without_none(annotation) if declared.kind == "generate" else without(Pending, annotation)
            found = returned.setdefault(declared.result, [])
            found += [annotation] if annotation not in (ABSENT, Any, object, *found) else []
    types = {"task": domain.task}
    for name, (annotation, _) in domain.signals.items():
        returned[name] = [] if annotation is Any else [annotation]
    for name, annotations in returned.items():
        if annotations in ([], [dict]):
            annotations = _taken_as(name, tools)[:1] or annotations
        types[name] = reduce(or_, annotations) if annotations else Any
    return types


def _taken_as(name: str, tools: list[tuple[Declaration, Function]]) -> list[Any]:
    found = []
    for declared, function in tools:
        if (parameter := function.parameters.get(name)) and "arguments" not in declared.options:
            annotation = function.resolve(parameter.annotation)
            found.append(without_none(annotation) if parameter.default is None else annotation)
    return [each for each in found if each not in (ABSENT, Any, object, NoneType)]


def _dropped(value: Any, path: list[str]) -> Any:
    if isinstance(value, list):
        return [_dropped(item, path) for item in value]
    if not isinstance(value, dict) or path[0] not in value:
        return value
    rest = {key: item for key, item in value.items() if key != path[0]}
    return {**rest, path[0]: _dropped(value[path[0]], path[1:])} if path[1:] else rest
