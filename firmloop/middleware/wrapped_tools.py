"""A tool that is gated itself, wherever it is called."""

from typing import Any, NoReturn

from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langchain_core.runnables import RunnableConfig, ensure_config
from langchain_core.tools import BaseTool, StructuredTool, Tool, ToolException
from langgraph.prebuilt import ToolRuntime
from langgraph.types import Command
from pydantic import Field

from firmloop.cases.errors import DomainError
from firmloop.integration.identity import thread_id
from firmloop.middleware import conversations
from firmloop.middleware.gatekeeper import Gatekeeper
from firmloop.middleware.threads import Thread
from firmloop.middleware.tool_calls import GatedCall

_ONE_TEXT = {"type": "object", "properties": {"__arg1": {"type": "string"}}, "required": ["__arg1"]}
"""What LangChain tells a model of a tool that has no schema."""


def _takes_runtime(*arguments: Any, firmloop_runtime: ToolRuntime = None, **options: Any) -> NoReturn:  # type: ignore[assignment]
    """A `ToolNode` reads this signature, and so hands the wrapped tool its runtime."""
    raise DomainError("A gated tool's function cannot be called by itself. Call the tool's invoke() in a graph.")


class WrappedTool(StructuredTool):
    """To a model it looks like the tool that it holds."""

    tool: BaseTool = Field(exclude=True)
    keeper: Gatekeeper = Field(exclude=True, repr=False)

    @classmethod
    def around(cls, tool: BaseTool, keeper: Gatekeeper) -> "WrappedTool":
        is_simple = isinstance(tool, Tool) and tool.args_schema is None
        kept = {name: getattr(tool, name) for name in ("name", "description", "return_direct", "tags", "extras")}
        schema = _ONE_TEXT if is_simple else tool.args_schema or tool.get_input_schema()
        return cls(**kept, metadata=tool.metadata, args_schema=schema, func=_takes_runtime, tool=tool, keeper=keeper)

    def run(self, tool_input: Any, *arguments: Any, **options: Any) -> Any:
        call, runtime, call_id = self._gated_call(tool_input, options)
        return self._returned(call.run(), runtime, call_id)

    async def arun(self, tool_input: Any, *arguments: Any, **options: Any) -> Any:
        call, runtime, call_id = self._gated_call(tool_input, options)
        return self._returned(await call.arun(), runtime, call_id)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        # `StructuredTool` would use a thread, and a tool that is bound to the agent's event loop would not work.
        return await BaseTool.ainvoke(self, input, config, **options)

    def _gated_call(
        self, given: Any, options: dict[str, Any]
    ) -> tuple[GatedCall, ToolRuntime[Any, Any] | None, str | None]:
        current = ensure_config()
        thread_id(current.get("configurable", {}).get("__pregel_runtime"))
        config = options.get("config") or current
        config = config if "__pregel_runtime" in config.get("configurable", {}) else current
        given = {next(iter(self.args), "__arg1"): given} if isinstance(given, str) else given
        runtime = next((value for value in given.values() if isinstance(value, ToolRuntime)), None)
        injected = {"firmloop_runtime", *self.keeper.tools[self.name].inputs_of(self.tool).schema.injected}
        arguments = {name: value for name, value in given.items() if name not in injected}
        asked = ToolCall(name=self.name, args=arguments, id=options.get("tool_call_id"))
        thread = Thread(self.keeper, runtime.state if runtime else None, config)
        return GatedCall(thread, self.tool, asked, runtime.tools if runtime else ()), runtime, asked["id"]

    def _returned(self, output: Any, runtime: ToolRuntime[Any, Any] | None, call_id: str | None) -> Any:
        if not isinstance(output, ToolMessage):
            return output
        if call_id is None:  # Code made the call, and must not take an error's text for the tool's value.
            if output.status == "error":
                raise ToolException(output.text)
            return output.content
        if output.status == "error" and runtime and _would_end_agent(runtime):
            return Command(update={"messages": [output]}, goto="model")
        return output


def _would_end_agent(runtime: ToolRuntime[Any, Any]) -> bool:
    """Whether `create_agent` would end on these calls, as it does for `return_direct` and for structured output."""
    if runtime.config.get("metadata", {}).get("ls_integration") not in ("langchain_create_agent", "deepagents"):
        return False
    messages = conversations.messages_in(runtime.state)
    at = conversations.last_answer(messages)
    if at is None or not isinstance(answer := messages[at], AIMessage):
        return False
    direct = {tool.name: tool.return_direct for tool in runtime.tools}
    has_output = conversations.fields_of(runtime.state).get("structured_response") is not None
    return has_output or all(direct.get(call["name"], True) for call in answer.tool_calls)
