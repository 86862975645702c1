"""The hooks by which an agent's tool calls come to the gate."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Self

from langchain.agents.middleware.types import AgentMiddleware, ExtendedModelResponse, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool, ToolException, tool
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.runtime import Runtime as AgentRuntime
from langgraph.runtime import get_runtime
from langgraph.types import Command

from firmloop.cases.asking import Approval
from firmloop.cases.budgets import Budget
from firmloop.cases.errors import DomainError
from firmloop.cases.people import Actor, checked_name
from firmloop.cases.sessions import Status
from firmloop.integration.runs import watch_runs
from firmloop.ledger.agents import shared_secret
from firmloop.middleware import identity
from firmloop.middleware.adapter import AgentDomain, GatedTool, lending
from firmloop.middleware.gates import Gate
from firmloop.middleware.state import REQUESTER, TURN, GatedState
from firmloop.middleware.threads import Thread, call_prefix, cases_of
from firmloop.middleware.visits import Visit
from firmloop.runtime.runtime import Runtime
from firmloop.tools.adapter import Adapter
from firmloop.tools.domain import Domain, suggestion

Output = ToolMessage | Command[Any]


class FirmloopMiddleware(AgentMiddleware[GatedState, Any, Any]):
    """Makes each call of a gated tool a case. It runs the tool itself, so nothing stands between gate and tool."""

    state_schema = GatedState

    def __init__(
        self,
        gates: Mapping[str, Approval | Callable[..., Approval] | Gate],
        *,
        store: str | None = None,
        tools: Sequence[BaseTool | Callable[..., Any]] | None = None,
        identify: identity.Identify = identity.caller,
        name: str = "agent",
        version: str | int = "1",
        budget: Budget = Budget(),  # noqa: B008
        operators: str = "operator",
        **options: Any,
    ) -> None:
        """
        Args:
            gates: By tool name. Other tools are left alone.
            tools: The agent's tools. With them, whichever process takes an approval runs the tool at once.
                Without them, the approval is recorded and the tool runs when the agent is resumed.
            identify: Says who is calling, from LangGraph's `Runtime`. By default the server's user, else the
                context's `actor`.
            name: Tells agents that share a store apart. A tool's domain is `NAME.TOOL`.
            version: As for `Domain`, like `budget` (for each call) and `operators`.
            options: Those of `Runtime`, such as `clock` and `lease`.
        """
        if not isinstance(gates, Mapping) or not gates:
            raise DomainError(f'Name the tools to gate, as in {{"refund": Approval()}}, not {gates!r:.80}.')
        self._name, self._identify = checked_name("name=", name, DomainError), identify
        made = [
            each if isinstance(each, BaseTool) else tool(each) for each in tools or () if not isinstance(each, dict)
        ]
        self._declared = {each.name: each for each in made}
        self._gated: dict[str, GatedTool] = {}
        for key, gate in gates.items():
            gated = checked_name("A tool's name", key, DomainError)
            domain = partial(Domain, f"{self._name}.{gated}", version=version, budget=budget, operators=operators)
            gate = gate if isinstance(gate, Gate) else Gate(gate)
            self._gated[gated] = GatedTool(gated, gate, self._declared.get(gated), domain)
        if tools is not None:
            self._check_names([])
        answers = AgentDomain(Domain(self._name, goal="task", operators=operators))
        self.domains: tuple[Adapter, ...] = (*self._gated.values(), answers)
        """For a `Runtime`, `firmloop --domain` or a server in another process."""
        self._open = partial(Runtime, *self.domains, store=store, **options)
        self._runtime: Runtime | None = None
        self._opening = threading.Lock()
        watch_runs(self)

    def has_case(self, thread: str, case_id: str) -> bool:
        """Whether a case is that of a call in this thread."""
        return case_id.startswith(call_prefix(self._name, thread))

    @cached_property
    def _secret(self) -> str:
        return shared_secret(self.runtime.ledger, "requester seal")

    @property
    def runtime(self) -> Runtime:
        """For the inbox, answers and the audit. The store is opened on first use, not by importing the agent."""
        with self._opening:
            self._runtime = self._runtime or self._open()
            return self._runtime

    def erase(self, thread_id: str, *, by: Actor, reason: str | None = None) -> int:
        """Erase all of a thread's cases: a call's arguments are also in the model's answer, and may be in later calls.

        Calls that were turned down or failed are cancelled first. One that still waits is a `Conflict`.
        """
        cases = list(cases_of(self.runtime, self._name, str(thread_id)))
        for case in cases:
            if case.workflow.status in (Status.BLOCKED, Status.FAILED):
                self.runtime.cancel(case.id, by, reason="Its thread is being erased.")
        return self.runtime.erase(*(case.id for case in cases), by=by, reason=reason) if cases else 0

    def close(self) -> None:
        with self._opening:
            if self._runtime is not None:
                self._runtime.close()
            self._runtime = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def before_agent(self, state: GatedState, runtime: AgentRuntime[Any]) -> dict[str, Any]:
        return {REQUESTER: self._thread(state).seal()}

    async def abefore_agent(self, state: GatedState, runtime: AgentRuntime[Any]) -> dict[str, Any]:
        return await asyncio.to_thread(self.before_agent, state, runtime)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ExtendedModelResponse[Any]:
        return _counted(request, self._recall(request) or self._record(request, handler(request)))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ExtendedModelResponse[Any]:
        recalled = await asyncio.to_thread(self._recall, request)
        return _counted(request, recalled or await asyncio.to_thread(self._record, request, await handler(request)))

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Output]) -> Any:
        if (visit := self._visit(request)) is None:
            return handler(self._without_gated_tools(request))
        for run in visit.runs():
            with lending(visit.lent):
                self.runtime.loop.drive(run)
        return visit.outcome()

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Output]]
    ) -> Any:
        if (visit := await asyncio.to_thread(self._visit, request)) is None:
            return await handler(self._without_gated_tools(request))
        runs = visit.runs()
        while run := await asyncio.to_thread(next, runs, None):
            with lending(visit.lent):
                await self.runtime.loop.adrive(run)
        return await asyncio.to_thread(visit.outcome)

    def _thread(self, state: Any) -> Thread:
        return Thread(self.runtime, self._name, self._identify, get_runtime(), state, self._secret)

    def _recall(self, request: ModelRequest[Any]) -> ModelResponse[Any] | None:
        recorded = self._thread(request.state).recall(request.messages)
        return ModelResponse(recorded) if recorded else None

    def _record(self, request: ModelRequest[Any], response: ModelResponse[Any]) -> ModelResponse[Any]:
        called = {call["name"] for each in response.result if isinstance(each, AIMessage) for call in each.tool_calls}
        if called.isdisjoint(self._gated):
            return response
        return replace(response, result=self._thread(request.state).record(request.messages, response.result))

    def _visit(self, request: ToolCallRequest) -> Visit | None:
        name = request.tool.name if request.tool else request.tool_call["name"]
        self._check_names([each.name for each in (*request.runtime.tools, request.tool) if each])
        return Visit(self._thread(request.state), self._gated[name], request) if name in self._gated else None

    def _check_names(self, present: list[str]) -> None:
        """A misspelt gate would leave its tool unguarded, so no tool runs until each gate has one."""
        known = [*present, *self._declared]
        for name in self._gated.keys() - known:
            hint = suggestion(name, known) if known else ""
            raise DomainError(f"The gate for {name!r} names no tool of the agent.{hint}")

    def _without_gated_tools(self, request: ToolCallRequest) -> ToolCallRequest:
        """Later middleware, and tools, find other tools here, and could turn this call into a gated one."""
        tools = [_stand_in(each) if each.name in self._gated else each for each in request.runtime.tools]
        return replace(request, runtime=replace(request.runtime, tools=tools))


def _counted(request: ModelRequest[Any], response: ModelResponse[Any]) -> ExtendedModelResponse[Any]:
    state: Mapping[str, Any] = request.state
    return ExtendedModelResponse(response, Command(update={TURN: state.get(TURN, 0) + 1}))


def _stand_in(gated: BaseTool) -> BaseTool:
    def refuse(**arguments: Any) -> None:
        raise ToolException(f"{gated.name} did not run. It needs approval, so it must be called directly.")

    return StructuredTool(
        name=gated.name,
        description=gated.description,
        args_schema=gated.tool_call_schema,
        func=refuse,
        handle_tool_error=True,
        extras=gated.extras,
        metadata=gated.metadata,
    )
