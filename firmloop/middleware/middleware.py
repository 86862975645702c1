"""The gate for an agent's tools: as middleware of `create_agent`, and around the tools themselves."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import Any, NamedTuple, Self

from langchain.agents.middleware.types import (
    AgentMiddleware,
    ExtendedModelResponse,
    ModelRequest,
    ModelResponse,
    hook_config,
)
from langchain_core.messages import AIMessage, RemoveMessage, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool, ToolException, tool
from langgraph.graph.message import REMOVE_ALL_MESSAGES
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.runtime import Runtime as AgentRuntime
from langgraph.types import Command

from firmloop.cases.budgets import Budget
from firmloop.cases.errors import DomainError
from firmloop.cases.people import Actor, checked_actor, checked_name
from firmloop.cases.request_types import Approval
from firmloop.cases.sessions import Status
from firmloop.integration import identity
from firmloop.integration.runs import watch_runs
from firmloop.ledger.agents import forget_speakers
from firmloop.middleware import conversations, model_answers, replies
from firmloop.middleware.adapter import AgentDomain, ToolDomain
from firmloop.middleware.gatekeeper import Gatekeeper, GateRuntime
from firmloop.middleware.gates import Call, Gate
from firmloop.middleware.missing_replies import with_lost_calls, with_replies
from firmloop.middleware.records import ANSWER, CALL, cases_under, id_prefix
from firmloop.middleware.rules import OUTPUT
from firmloop.middleware.state import MODEL_CALLS, SENT_BACK, GatedState
from firmloop.middleware.threads import Thread
from firmloop.middleware.tool_calls import OUTERMOST_CALL, GatedCall
from firmloop.middleware.wrapped_tools import WrappedTool
from firmloop.runtime.runtime import Runtime
from firmloop.tools.adapter import Adapter
from firmloop.tools.domain import Domain, suggestion

Output = ToolMessage | Command[Any]
_LIKELY_MISSPELT = 0.8


class _ModelCall(NamedTuple):
    thread: Thread
    request: ModelRequest[Any]
    case_id: str
    recalled: ModelResponse[Any] | None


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
        readers: str | Collection[str] | None = None,
        bulk_approval: bool = True,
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
            version: As for `Domain`, like `budget` (for each call), `operators`, `readers` and `bulk_approval`.
            options: Those of `Runtime`, such as `clock` and `lease`.
        """
        if not isinstance(gates, Mapping) or not gates:
            raise DomainError(f'Name the tools to gate, as in {{"refund": Approval()}}, not {gates!r:.80}.')
        name = checked_name("name=", name, DomainError)
        declared = {each.name: _unwrapped(each) for each in map(_as_tool, tools or ()) if isinstance(each, BaseTool)}
        domains: dict[str, ToolDomain] = {}
        for key, gate in gates.items():
            gated = checked_name("A tool's name", key, DomainError)
            terms: dict[str, Any] = {"version": version, "budget": budget, "operators": operators}
            domain = Domain(
                f"{name}.{gated}", task=Call, goal=OUTPUT, readers=readers, bulk_approval=bulk_approval, **terms
            )
            gate = gate if isinstance(gate, Gate) else Gate(gate)
            domains[gated] = ToolDomain(name, gated, gate, declared.get(gated), domain)
        self.domains: tuple[Adapter, ...] = (
            *domains.values(),
            AgentDomain(Domain(name, goal="task", operators=operators, readers=readers)),
        )
        """For a `Runtime`, `firmloop --domain` or a server in another process."""
        self._keeper = Gatekeeper(name, domains, identify, partial(GateRuntime, *self.domains, store=store, **options))
        self._seen_tools, self._operators = set(declared), operators
        if tools is not None:
            self._check_names([])
        watch_runs(self._keeper)

    @property
    def runtime(self) -> Runtime:
        """For the inbox, answers and the audit. The store is opened on first use, not by importing the agent."""
        return self._keeper.runtime

    def wrap(self, tools: Sequence[Any]) -> list[Any]:
        """Return the tools, with each gated one replaced by a tool that is gated wherever it is called.

        The others come back as they were, and no tool is changed.
        """
        if not isinstance(tools, Sequence) or isinstance(tools, str):
            raise DomainError(f"wrap takes a list of tools, as in gate.wrap([refund]), not {tools!r:.80}.")
        names = [getattr(each, "name", None) or getattr(each, "__name__", "") for each in tools]
        others = {name.casefold(): name for name in names if name not in self._keeper.tools}
        # Another call may wrap the rest of the gated tools, so only a near miss is taken for a slip.
        for missing in self._keeper.tools.keys() - {*names, *self._seen_tools}:
            for close in get_close_matches(missing.casefold(), others, 1, _LIKELY_MISSPELT):
                raise DomainError(
                    f"The gate for {missing!r} names none of these tools. Did you mean {others[close]}? "
                    f"If not, wrap {missing} first."
                )
        self._seen_tools.update(names)
        gated = self._keeper.tools
        return [self._wrap(each) if name in gated else each for name, each in zip(names, tools, strict=True)]

    def _wrap(self, given: Any) -> WrappedTool:
        inner = self._own(_as_tool(given))
        self._keeper.tools[inner.name].inputs_of(inner)  # It refuses a tool that cannot be gated.
        return given if isinstance(given, WrappedTool) else WrappedTool.around(inner, self._keeper)

    def _own(self, given: BaseTool) -> BaseTool:
        if isinstance(given, WrappedTool) and given.keeper.name != self._keeper.name:
            raise DomainError(f"{given.name} is behind the gate {given.keeper.name!r} already. Gate it only once.")
        return _unwrapped(given)

    def begin_turn(self, state: Any) -> Any:
        """Record who is speaking, withdraw the calls that wait, and add the tool messages that are missing.

        As middleware the gate does this by itself. In a graph of your own, make it the first node, and let the state
        extend `GatedState`.
        """
        thread = Thread(self._keeper, state)
        update = thread.seal(thread.begin_turn())
        completed = with_replies(thread, with_lost_calls(thread))
        if completed.has_changed:
            update["messages"] = [RemoveMessage(REMOVE_ALL_MESSAGES), *completed.messages]
        return [Command(update=each) for each in (*completed.updates, update)] if completed.updates else update

    def erase(self, thread_id: str, *, by: Actor, reason: str | None = None) -> int:
        """Erase all of a thread's cases: a call's arguments are also in the model's answer, and may be in later calls.

        Calls that are blocked or failed are cancelled first. One that still waits is a `Conflict`.
        """
        name, ledger = self._keeper.name, self.runtime.ledger
        prefixes = [id_prefix(kind, name, str(thread_id)) for kind in (CALL, ANSWER)]
        cases = [case for prefix in prefixes for case in cases_under(ledger, prefix, name)]
        cases = [case for case in cases if case.workflow.tenant == checked_actor(by).tenant]
        for case in cases:
            if case.workflow.status in (Status.BLOCKED, Status.FAILED):
                self.runtime.cancel(case.id, by, reason="Its thread is being erased.")
        erased = self.runtime.erase(*(case.id for case in cases), by=by, reason=reason) if cases else 0
        if by.holds(self._operators):
            forget_speakers(ledger, by.tenant, str(thread_id))
        return erased

    def close(self) -> None:
        self._keeper.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    # The hooks of `create_agent`

    def before_agent(self, state: GatedState, runtime: AgentRuntime[Any]) -> Any:
        self._thread(state)
        return self.begin_turn(state)

    async def abefore_agent(self, state: GatedState, runtime: AgentRuntime[Any]) -> Any:
        return await asyncio.to_thread(self.before_agent, state, runtime)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ExtendedModelResponse[Any]:
        call = self._before_model(request)
        return self._after_model(call, call.recalled or handler(call.request))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ExtendedModelResponse[Any]:
        call = await asyncio.to_thread(self._before_model, request)
        return await asyncio.to_thread(self._after_model, call, call.recalled or await handler(call.request))

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Output]) -> Any:
        thread, call = self._gated_call(request)
        if call is not None:
            return call.run()
        with _within(thread, request):
            return handler(self._without_gated_tools(request))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Output]]
    ) -> Any:
        thread, call = await asyncio.to_thread(self._gated_call, request)
        if call is not None:
            return await call.arun()
        with _within(thread, request):
            return await handler(self._without_gated_tools(request))

    @hook_config(can_jump_to=["model"])
    def after_agent(self, state: GatedState, runtime: AgentRuntime[Any]) -> dict[str, Any] | None:
        """`return_direct` and structured output end an agent after its tools, even if a gated one did not run."""
        thread = self._thread(state)
        at = conversations.last_answer(thread.messages) or 0
        errors = (each for each in thread.messages[at:] if isinstance(each, ToolMessage) and each.status == "error")
        # Only once, so that other middleware can still end the agent.
        if any(each.name in self._keeper.tools for each in errors) and state.get(SENT_BACK) != thread.model_calls:
            return {"jump_to": "model", SENT_BACK: thread.model_calls}
        return None

    @hook_config(can_jump_to=["model"])
    async def aafter_agent(self, state: GatedState, runtime: AgentRuntime[Any]) -> dict[str, Any] | None:
        return self.after_agent(state, runtime)

    def _thread(self, state: Any, config: Any = None) -> Thread:
        thread = Thread(self._keeper, state, config)
        thread.guard()
        return thread

    def _before_model(self, request: ModelRequest[Any]) -> _ModelCall:
        thread = self._thread(request.state)
        # A `Command` or `update_state` can bring the agent here with no `before_agent`.
        completed = with_replies(thread, request.messages, only_missing=True)
        if completed.has_changed:
            request = request.override(messages=completed.messages)  # type: ignore[arg-type]
        case_id = model_answers.case_id_for(thread, request.messages)
        return _ModelCall(thread, request, case_id, model_answers.recall(thread, request, case_id))

    def _after_model(self, call: _ModelCall, response: ModelResponse[Any]) -> ExtendedModelResponse[Any]:
        if call.recalled is None:
            response = model_answers.record(call.thread, call.request, call.case_id, response)
        return ExtendedModelResponse(response, Command(update={MODEL_CALLS: call.thread.model_calls + 1}))

    def _gated_call(self, request: ToolCallRequest) -> tuple[Thread, GatedCall | None]:
        self._check_names([each.name for each in (*request.runtime.tools, request.tool) if each])
        thread = self._thread(request.state, request.runtime.config)
        if request.tool is None or request.tool.name not in self._keeper.tools:
            thread.sealed_turn()  # So that a subagent, which has a state of its own, knows whose errand it is on.
            return thread, None
        tools = self._without_gated_tools(request).runtime.tools
        return thread, GatedCall(thread, self._own(request.tool), request.tool_call, tools)

    def _check_names(self, present: list[str]) -> None:
        """A misspelt gate would leave its tool unguarded, so no tool runs until each gate has one."""
        known = [*present, *sorted(self._seen_tools)]
        for name in self._keeper.tools.keys() - known:
            hint = suggestion(name, known) if known else ""
            raise DomainError(f"The gate for {name!r} names no tool of the agent.{hint}")

    def _without_gated_tools(self, request: ToolCallRequest) -> ToolCallRequest:
        """Later middleware, and tools, find other tools here, and could turn this call into a gated one."""
        tools = [
            _stand_in(each) if each.name in self._keeper.tools and not isinstance(each, WrappedTool) else each
            for each in request.runtime.tools
        ]
        return replace(request, runtime=replace(request.runtime, tools=tools))


def _as_tool(given: Any) -> Any:
    return given if isinstance(given, BaseTool | dict) else tool(given)


def _unwrapped(given: BaseTool) -> BaseTool:
    return given.tool if isinstance(given, WrappedTool) else given


@contextmanager
def _within(thread: Thread, request: ToolCallRequest) -> Iterator[None]:
    """Let the gated calls that are made inside an ungated one be traced to it."""
    at = conversations.last_answer(thread.messages)
    message = thread.messages[at] if at is not None else None
    own = thread.case_id_of(message, request.tool_call["id"]) if isinstance(message, AIMessage) else None
    token = OUTERMOST_CALL.set(OUTERMOST_CALL.get() or own)
    try:
        yield
    finally:
        OUTERMOST_CALL.reset(token)


class _StandIn(StructuredTool):
    """Takes a gated tool's place, and only says that it needs approval."""

    def run(self, *arguments: Any, tool_call_id: str | None = None, **options: Any) -> Any:
        text = f"{self.name} did not run. It needs approval, so it must be called directly."
        if tool_call_id is None:
            raise ToolException(text)
        return replies.error({"name": self.name, "args": {}, "id": tool_call_id}, text)


def _stand_in(gated: BaseTool) -> BaseTool:
    kept = {name: getattr(gated, name) for name in ("name", "description", "extras", "metadata")}
    return _StandIn(**kept, args_schema=gated.tool_call_schema)
