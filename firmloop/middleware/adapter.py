"""One gated tool as a domain: the model's arguments are checked, approved, and then given to the tool once."""

import json
import operator
import uuid
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from langchain_core.messages import ToolCall
from langchain_core.tools import BaseTool

from firmloop.cases.errors import DomainError, Invalid, InvalidAnswer
from firmloop.cases.exact_calls import in_order_of, sent_arguments
from firmloop.cases.request_types import RequestTiming
from firmloop.cases.state.requests import Snapshot
from firmloop.cases.time import span
from firmloop.integration.runs import GraphRun
from firmloop.loop.run import Run
from firmloop.loop.stops import Halt
from firmloop.middleware import outputs, repeats
from firmloop.middleware.gates import Call, Gate
from firmloop.middleware.injection import AgentRun, ToolInputs
from firmloop.middleware.records import calls_in
from firmloop.middleware.rules import ARGUMENTS, CHECKED, EQUAL_CALLS, OUTPUT, RESERVED, over_results, with_signature
from firmloop.policy import requests, versions
from firmloop.policy.context import CaseContext, put_json
from firmloop.policy.decisions import Ask, Fail, Next, Wait
from firmloop.policy.freshness import Freshness
from firmloop.tools.adapter import Bound
from firmloop.tools.domain import Domain
from firmloop.tools.functions import describe
from firmloop.tools.langchain import is_async
from firmloop.tools.registry import Registry
from firmloop.tools.signatures import ABSENT, Function

RUNTIME = "$runtime"
"""The argument under which approvers see what the tool reads from its run."""
_TAKE, _CHECK, _COMPARE = "take_arguments", "check_schema", "find_equal_calls"


@dataclass(slots=True)
class ToolInRun:
    """An agent's tool, for one case during one run. It is not kept: the next run may bring another of that name."""

    case_id: str | None = None
    inputs: ToolInputs | None = None
    run: AgentRun | None = None
    graph_run: GraphRun | None = None
    output: Any = None
    """What the tool returned, if it ran."""


_TOOL_IN_RUN = ContextVar[ToolInRun | None]("firmloop_tool_in_run", default=None)


@contextmanager
def providing(tool: ToolInRun) -> Iterator[None]:
    """Let the loop use an agent's tool within this block."""
    token = _TOOL_IN_RUN.set(tool)
    try:
        yield
    finally:
        _TOOL_IN_RUN.reset(token)


class AgentDomain(Registry):
    takes_tasks = False
    """A server starts no such case for a client, whose task could claim any context, or speak for the model."""


class ToolDomain(AgentDomain):
    """Its declarations come from the Gate alone, so they are the same in a process that lacks the tool."""

    def __init__(self, agent: str, name: str, gate: Gate, tool: BaseTool | None, domain: Domain) -> None:
        self._agent, self.name, self.gate = agent, name, gate
        self._last_inputs: tuple[tuple[object, ...], ToolInputs] | None = None
        self._declared = tool
        if tool:
            self.inputs_of(tool)  # It refuses a tool that cannot be gated.
        super().__init__(self._declare(domain))
        take = replace(self.plan.steps[_TAKE], safe_to_repeat=True)
        self.plan = replace(self.plan, steps={**self.plan.steps, _TAKE: take})

    def inputs_of(self, tool: BaseTool) -> ToolInputs:
        """Return what a tool takes. Its schema and code are read again only if it is not the tool of the last call."""
        parts = tool, tool.args_schema, getattr(tool, "func", None), getattr(tool, "coroutine", None)
        last = self._last_inputs
        if last is None or not all(map(operator.is_, last[0], parts)):
            last = self._last_inputs = parts, ToolInputs(tool, self.gate)
        return last[1]

    def decide(self, context: CaseContext) -> Next:
        decision = super().decide(context)
        if isinstance(decision, Ask) and decision.purpose == "correct":
            return self._hand_back(context) or decision
        return decision

    def _hand_back(self, context: CaseContext) -> Next | None:
        """What is wrong with the model's own arguments is for the model to mend, in a new call."""
        freshness, version = Freshness(self.plan, context), context.case.domain.results[ARGUMENTS]
        if version.writer is not None or "ask" in freshness.fixes(ARGUMENTS):
            return None
        problems = "; ".join(map(str, requests.problems_of(freshness, ARGUMENTS)))
        reason = put_json(context, f"Changes were asked for: {problems}" if version.feedback else problems)
        return versions.close(context.case, [ARGUMENTS], "rejected" if version.feedback else "denied", reason, None)

    def bind(self, context: CaseContext, tool: str, given: Collection[str], supplied: Mapping[str, Any]) -> Bound:
        bound: Callable[..., Any] = super().bind(context, tool, given, supplied)
        if not isinstance(context, Run):  # A replay only asks whether the inputs can be read.
            return bound
        if tool in (_TAKE, _CHECK):
            return partial(bound, at_hand=self._at_hand(context))
        if tool == _COMPARE:
            graph_run = (_TOOL_IN_RUN.get() or ToolInRun()).graph_run
            return partial(bound, calls=partial(calls_in, context.services.ledger, self._agent, graph_run))
        return bound

    def bind_effect(self, context: CaseContext, snapshot: Snapshot, *, reconcile: bool = False) -> Callable[..., Any]:
        bound: Any = super().bind_effect(context, snapshot, reconcile=reconcile)
        if reconcile or not isinstance(context, Run):
            return bound  # type: ignore[no-any-return]
        call: Call = self.decode("task", context.read(context.case.domain.results["task"].value))
        inputs, in_run = self._at_hand(context)
        tool, config = inputs.schema.tool, inputs.config(call, in_run.run)
        arguments = {name: value for name, value in sent_arguments(bound.keywords).items() if name != RUNTIME}
        arguments |= inputs.injected(call, in_run.run, config)
        tool_call = ToolCall(name=tool.name, args=arguments, id=call.id, type="tool_call")
        config["run_id"] = run_id = uuid.uuid4()
        if in_run.graph_run:
            in_run.graph_run.gated_calls.add(run_id)

        def keep(output: Any) -> Any:
            value = outputs.to_record(output, call.id)
            in_run.output = output
            return value

        async def arun() -> Any:
            return keep(await tool.ainvoke(tool_call, config))

        # A tool with both bodies runs the one that its agent would.
        is_sync_run = in_run.run is not None and not in_run.run.is_async and getattr(tool, "func", None)
        return partial(arun) if is_async(tool) and not is_sync_run else lambda: keep(tool.invoke(tool_call, config))

    def _at_hand(self, context: CaseContext) -> tuple[ToolInputs, ToolInRun]:
        """Return the tool. A process that lacks it leaves the case waiting, before anything is claimed."""
        in_run = _TOOL_IN_RUN.get()
        if in_run and in_run.inputs and in_run.case_id == context.case.id:
            return in_run.inputs, in_run
        if self._declared is None or (inputs := self.inputs_of(self._declared)).needs_agent:
            raise Halt(self._until_resumed(context))
        return inputs, ToolInRun()

    def _until_resumed(self, context: CaseContext) -> Wait | Fail:
        """Wait for the agent for as long as an approval lasts. Then block the case, so that operators hear of it."""
        workflow = context.case.workflow
        request = workflow.consent.request if workflow.consent else workflow.replaced
        until = (request and request.expires_at) or workflow.started_at + span(RequestTiming().expires)
        if context.now < until:
            return Wait(f"It goes on when the agent is resumed, since only the agent has {self.name}.", until)
        return Fail("stuck", f"Nobody resumed the agent in time, and only it has {self.name}.")

    def _declare(self, domain: Domain) -> Domain:
        gate = self.gate
        for name in gate.lookups.keys() & set(RESERVED):
            raise DomainError(f"A lookup of {self.name} cannot be named {name}: the middleware supplies that name.")
        domain.generate(ARGUMENTS, name=_TAKE, retry=gate.retry)(_take_arguments)
        domain.lookup(CHECKED, name=_CHECK, retry=gate.retry)(_check_schema)
        # A case of store format 1 has no turn, and must keep the snapshot that it was approved with.
        domain.lookup(EQUAL_CALLS, name=_COMPARE, retry=gate.retry, when=lambda task: task.turn)(repeats.equal_calls)

        def rule(given: Any, but: str = "") -> Any:
            is_function = callable(given) or isinstance(given, BaseTool)
            return over_results(given, self.name, gate.lookups.keys() - {but}) if is_function else given

        for name, lookup in gate.lookups.items():
            domain.lookup(name, name=f"look_up_{name}", retry=gate.retry)(rule(lookup, but=name))
        domain.validate(ARGUMENTS, name="earlier_calls")(repeats.problems)
        for number, validator in enumerate(gate.validators, 1):
            name = describe(validator).name.replace("<lambda>", f"validator_{number}")
            domain.validate(ARGUMENTS, name=name, retry=gate.retry)(rule(validator))
        terms: dict[str, Any] = {
            "arguments": lambda task, checked: {**checked, **({RUNTIME: task.runtime} if task.runtime else {})},
            # Naming every lookup here puts each in the snapshot, whether or not a rule reads it.
            "when": with_signature(lambda **lookups: True, dict.fromkeys(gate.lookups, ABSENT)),
            "approval": repeats.with_a_person_for_repeats(rule(gate.approval), domain.operators),
            **{option: rule(getattr(gate, option)) for option in ("preview", "cost")},
            **{option: getattr(gate, option) for option in ("reconcile", "settle", "idempotent", "retry", "timeout")},
            "refusals": gate.refusals,
        }
        # `bind_effect` puts the tool in its place.
        stand_in = Function(self.name, lambda **arguments: None, {}, takes_any_name=True, stored_arguments=dict)
        domain.effect(OUTPUT, **terms)(stand_in)
        return domain


def _take_arguments(task: Call, **bound: Any) -> dict[str, Any]:
    """Recorded once, so that a default such as a new id stays what the approver saw."""
    inputs, call, injected = _call_and_injected(task, task.arguments, *bound["at_hand"])
    try:
        return inputs.schema.with_changing_defaults(call, injected)
    except InvalidAnswer:
        return call


def _check_schema(task: Call, arguments: dict[str, Any], **bound: Any) -> dict[str, Any]:
    inputs, call, injected = _call_and_injected(task, arguments, *bound["at_hand"])
    try:
        return inputs.schema.stored_arguments(call, injected)
    except InvalidAnswer as error:
        raise Invalid(str(error)) from None


def _call_and_injected(
    task: Call, arguments: dict[str, Any], inputs: ToolInputs, in_run: ToolInRun
) -> tuple[ToolInputs, dict[str, Any], dict[str, Any]]:
    own = {name: value for name, value in arguments.items() if name not in (RUNTIME, *inputs.schema.injected)}
    injected = inputs.injected(task, in_run.run, inputs.config(task, in_run.run))
    return inputs, in_order_of(json.loads(task.key_order), own), injected
