"""An Adapter that keeps a domain's Policy, and puts sample values in place of all that would reach the world."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.tracers.context import register_configure_hook

from firmloop.cases.errors import DomainError, FirmloopError
from firmloop.cases.state.requests import Snapshot
from firmloop.cases.values import Limits, decode, encode
from firmloop.policy.context import CaseContext
from firmloop.policy.decisions import CallTool, Next
from firmloop.policy.plan import Step
from firmloop.testing import stand_ins
from firmloop.testing.samples import invented
from firmloop.tools.adapter import Adapter, Bound
from firmloop.tools.domain import suggestion

Choose = Callable[[str, Sequence[Any]], Any]
MESSAGES = "conversation"


class Unexplored(BaseException):
    """The path cannot go on from here. It is no failure of the tool, so the loop must not record it as one."""


class _NoModels(BaseCallbackHandler):
    """Stops a LangChain model that a validator or a rule came by in its own way."""

    raise_error = run_inline = True

    def on_chat_model_start(self, *arguments: Any, **options: Any) -> None:
        if not _HANDED_OVER.get():
            raise Unexplored("A validator, question or rule called a model of its own, and the call was stopped.")

    on_llm_start = on_chat_model_start


GUARD: ContextVar[_NoModels | None] = ContextVar("firmloop_no_models", default=None)
NO_MODELS = _NoModels()
_HANDED_OVER = ContextVar("firmloop_handed_over", default=False)
register_configure_hook(GUARD, inheritable=True)


class StubAdapter:
    def __init__(self, real: Adapter, samples: Mapping[str, Sequence[Any]], run: Collection[str]) -> None:
        self._real, self._run, self.plan = real, run, stand_ins.alone(real.plan)
        self.children = {step.result: step.children.domain for step in real.plan.of("children") if step.children}
        """The domain of the children that make each such Result."""
        self.choose: Choose = lambda label, options: options[0]
        self.read: dict[Any, Any] = {}
        """What each lookup found on this path. The world holds still, or no effect would pass the gate."""
        self.reached: set[str] = set()
        self.invented: set[str] = set()
        self.assumed: set[str] = set()
        steps = real.plan.steps
        for name in run:
            if name not in steps:
                raise DomainError(f"There is no tool {name!r:.80} to run.{suggestion(name, list(steps))}")
            if steps[name].children:
                raise DomainError(f"explore starts no children, so it cannot run {name}. Give samples of its Result.")
        self._samples = {name.strip(): self._checked(name.strip(), values) for name, values in samples.items()}

    def _checked(self, name: str, values: Sequence[Any]) -> list[Any]:
        plan, limits = self.plan, Limits()
        producers = [step.name for step in plan.steps.values() if step.kind not in ("validate", "say")]
        known = [*plan.schemas, *producers, MESSAGES]
        if name not in known:
            raise DomainError(f"There is no Result or tool {name!r:.80} to take samples.{suggestion(name, known)}")
        if not isinstance(values, list | tuple) or not values:
            raise DomainError(f"The samples of {name} must be a list with at least one value.")
        schema = plan.schemas.get(name if name in plan.schemas or name == MESSAGES else plan.steps[name].result)

        def typed(value: Any) -> Any:
            if schema is None or value is None or isinstance(value, Exception):
                return value
            return decode(name, encode(name, value, schema, limits.result_bytes, limits.depth), schema)

        try:
            return list(map(typed, values))
        except FirmloopError as error:
            raise DomainError(f"A sample does not fit: {error}") from None

    def samples(self, result: str, tool: str = "") -> list[Any]:
        if given := self._samples.get(tool) or self._samples.get(result):
            return given
        self.invented.add(result)
        if result in self.children:
            return stand_ins.sample_children(self._real, self.children[result])
        made = ["sample"] if result == MESSAGES else invented(self.plan.schemas[result])
        if not made:
            raise Unexplored(f"No value of {result} could be made up from its type. Give samples of it.")
        return made

    def decide(self, context: CaseContext) -> Next:
        decision = self._real.decide(context)
        if isinstance(decision, CallTool) and decision.mode == "children":
            return replace(decision, mode="generate")
        return decision

    def encode(self, tool: str, value: Any, limits: Limits) -> bytes:
        return self._real.encode(tool, value, limits)

    def decode(self, result: str, body: bytes) -> Any:
        return self._real.decode(result, body)

    def bind(self, context: CaseContext, tool: str, given: Collection[str], supplied: Mapping[str, Any]) -> Bound:
        step = self.plan.steps[tool]
        self.reached.add(tool)
        if tool in self._run:
            return partial(_unguarded, self._real.bind(context, tool, given, supplied))
        if step.kind == "ask" or (step.kind == "validate" and not step.asks_model):
            return self._real.bind(context, tool, given, supplied)
        if step.kind == "validate":
            self.assumed.add(tool)
            return list
        if step.kind == "say":
            return lambda: "sample"
        inputs = tuple(each.value for name in given if name != step.result and (each := context.case.version(name)))
        return partial(self._stub_value, step, (tool, inputs) if step.kind == "lookup" else None)

    def bind_effect(self, context: CaseContext, snapshot: Snapshot, *, reconcile: bool = False) -> Callable[..., Any]:
        self.reached.add(snapshot.tool)
        if snapshot.tool in self._run:
            return partial(_unguarded, self._real.bind_effect(context, snapshot, reconcile=reconcile))
        return lambda transaction=None: self._stub_value(self.plan.steps[snapshot.tool], None)

    def _stub_value(self, step: Step, lookup: Any) -> Any:
        if lookup in self.read:
            value = self.read[lookup]
        else:
            nothing = [None] if step.kind == "generate" and step.may_return_none else []
            value = self.choose(f"{step.name} gives", [*self.samples(step.result, step.name), *nothing])
        if lookup is not None:
            self.read[lookup] = value
        if isinstance(value, Exception):
            raise value
        return value


def _unguarded(function: Callable[..., Any], **arguments: Any) -> Any:
    token = _HANDED_OVER.set(True)
    try:
        value = function(**arguments)
    finally:
        _HANDED_OVER.reset(token)
    return _awaited_unguarded(value) if hasattr(value, "__await__") else value


async def _awaited_unguarded(value: Any) -> Any:
    _HANDED_OVER.set(True)
    return await value
