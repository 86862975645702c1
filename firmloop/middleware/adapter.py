"""One gated tool as a domain: the model's arguments are checked, approved, and then given to the tool once."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any

from langchain_core.messages import ToolCall
from langchain_core.tools import BaseTool

from firmloop.cases.asking import Approval
from firmloop.cases.errors import DomainError, Invalid, InvalidAnswer, Problem
from firmloop.cases.sessions import Snapshot
from firmloop.loop.run import Run
from firmloop.loop.stops import Halt
from firmloop.middleware import injection, outputs
from firmloop.middleware.gates import STORE, Call, Gate
from firmloop.middleware.rules import ARGUMENTS, CHECKED, OUTPUT, RESERVED, over_results, taking
from firmloop.policy import closing, requests
from firmloop.policy.context import CaseContext, put_json, read_json
from firmloop.policy.decisions import Ask, Next, Wait
from firmloop.policy.freshness import Freshness
from firmloop.tools.adapter import Bound
from firmloop.tools.domain import Domain
from firmloop.tools.functions import ABSENT, describe
from firmloop.tools.langchain import ToolSchema, is_async
from firmloop.tools.registry import Registry

RUNTIME = "$runtime"
"""The argument under which approvers see what the tool reads from its run."""
_TAKE, _CHECK = "take_arguments", "check_schema"


@dataclass(slots=True)
class Lent:
    """An agent's tool, for one case during one run. It is not kept: the next run may bring another of that name."""

    case_id: str
    schema: ToolSchema
    live: injection.Live | None = None
    output: Any = None
    """What the tool returned, if it ran."""


_LENT = ContextVar[Lent | None]("firmloop_lent", default=None)


@contextmanager
def lending(lent: Lent | None) -> Iterator[None]:
    token = _LENT.set(lent)
    try:
        yield
    finally:
        _LENT.reset(token)


class AgentDomain(Registry):
    takes_tasks = False
    """A server starts no such case for a client, whose task could claim any context, or speak for the model."""


class GatedTool(AgentDomain):
    def __init__(self, name: str, gate: Gate, tool: BaseTool | None, domain: Callable[..., Domain]) -> None:
        self.name, self.gate = name, gate
        schema = tool and injection.schema_of(tool)
        # Only an agent's run has its store.
        self._declared = schema if schema and STORE not in injection.reads(schema, gate) else None
        super().__init__(self._declare(domain(task=Call, goal=OUTPUT)))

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
        return closing.close(context.case, [ARGUMENTS], "rejected" if version.feedback else "denied", reason, None)

    def bind(self, context: CaseContext, tool: str, given: Collection[str], supplied: Mapping[str, Any]) -> Bound:
        if tool in (_TAKE, _CHECK):
            self._lent(context.case.id)
        return super().bind(context, tool, given, supplied)

    def bind_effect(self, context: CaseContext, snapshot: Snapshot, *, reconcile: bool = False) -> Callable[..., Any]:
        bound: Any = super().bind_effect(context, snapshot, reconcile=reconcile)
        if reconcile or not isinstance(context, Run):  # A replay only asks whether the arguments can be read.
            return bound  # type: ignore[no-any-return]
        call, lent = Call(**read_json(context, context.case.domain.results["task"].value)), self._lent(snapshot.case)
        tool, config = lent.schema.tool, injection.config_for(call, lent.live)
        arguments = {name: value for name, value in bound.keywords.items() if name != RUNTIME}
        arguments |= injection.injected(lent.schema, self.gate, call, lent.live)
        tool_call = ToolCall(name=tool.name, args=arguments, id=call.id, type="tool_call")

        def keep(output: Any) -> Any:
            value = outputs.kept(output, call.id)
            lent.output = output
            return value

        async def arun() -> Any:
            return keep(await tool.ainvoke(tool_call, config))

        return partial(arun) if is_async(tool) else lambda: keep(tool.invoke(tool_call, config))

    def _lent(self, case_id: str) -> Lent:
        """The tool. A process that lacks it leaves the case waiting, before anything is claimed."""
        lent = _LENT.get()
        if lent and lent.case_id == case_id:
            return lent
        if self._declared is None:
            raise Halt(Wait(f"It goes on when the agent is resumed, since only the agent has {self.name}."))
        return Lent(case_id, self._declared)

    def _settled(self, call: Call, arguments: dict[str, Any], case_id: str) -> dict[str, Any]:
        lent = self._lent(case_id)
        given = {name: value for name, value in arguments.items() if name not in (RUNTIME, *lent.schema.injected)}
        injected = injection.injected(lent.schema, self.gate, call, lent.live)
        try:
            return lent.schema.settle(given, injected)
        except InvalidAnswer as error:
            raise Invalid(str(error)) from None

    def _declare(self, domain: Domain) -> Domain:
        gate = self.gate
        for name in gate.lookups.keys() & set(RESERVED):
            raise DomainError(f"A lookup of {self.name} cannot be named {name}: the middleware supplies that name.")

        @domain.generate(ARGUMENTS, name=_TAKE, retry=gate.retry)
        def take(task: Call, case_id: str) -> dict[str, Any]:
            # Recorded once, so that a default such as a new id stays what the approver saw.
            try:
                return self._settled(task, task.arguments, case_id)
            except Invalid:
                return task.arguments

        @domain.lookup(CHECKED, name=_CHECK, retry=gate.retry)
        def check(task: Call, arguments: dict[str, Any], case_id: str) -> dict[str, Any]:
            return self._settled(task, arguments, case_id)

        def rule(given: Any, but: str = "") -> Any:
            is_function = callable(given) or isinstance(given, BaseTool)
            return over_results(given, self.name, gate.lookups.keys() - {but}) if is_function else given

        for name, lookup in gate.lookups.items():
            domain.lookup(name, name=f"look_up_{name}", retry=gate.retry)(rule(lookup, but=name))
        domain.validate(ARGUMENTS, name="earlier_calls")(_earlier_calls)
        for number, validator in enumerate(gate.validators, 1):
            name = describe(validator).name.replace("<lambda>", f"validator_{number}")
            domain.validate(ARGUMENTS, name=name, retry=gate.retry)(rule(validator))
        terms: dict[str, Any] = {
            "arguments": lambda task, checked: {**checked, **({RUNTIME: task.runtime} if task.runtime else {})},
            # Naming every lookup here puts each in the snapshot, whether or not a rule reads it.
            "when": taking(lambda **lookups: True, dict.fromkeys(gate.lookups, ABSENT)),
            "approval": _with_a_person_in_doubt(rule(gate.approval), domain.operators),
            **{option: rule(getattr(gate, option)) for option in ("preview", "cost")},
            **{option: getattr(gate, option) for option in ("reconcile", "settle", "idempotent", "retry", "timeout")},
        }
        # Only its signature is used: `bind_effect` puts the tool in its place.
        domain.effect(OUTPUT, name=self.name, **terms)(lambda **arguments: None)
        return domain


def _earlier_calls(task: Call, checked: dict[str, Any]) -> list[Problem]:
    """A model that hears of an unknown outcome tends to try again."""
    return [
        Problem(f"The same call may have happened already, and case {case_id} must be settled first.", fix="deny")
        if task.arguments in earlier or checked in earlier
        else Problem(f"The outcome of an earlier call of {task.tool}, case {case_id}, was unknown.", fix="warn")
        for case_id, earlier in task.doubts.items()
    ]


def _with_a_person_in_doubt(approval: Any, operators: str) -> Callable[..., Any]:
    parameters = describe(approval).parameters if callable(approval) else {}
    if callable(approval) and describe(approval).is_async:
        return approval  # type: ignore[no-any-return]  # The domain refuses it.

    def rule(**values: Any) -> Any:
        found = approval(**values) if callable(approval) else approval
        skips_people = isinstance(found, Approval) and found.automatic_reason is not None
        return Approval(role=operators) if skips_people and values["task"].doubts else found

    return taking(rule, {"task": ABSENT, **{name: each.annotation for name, each in parameters.items()}})
