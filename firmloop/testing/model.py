"""A chat model that gives the replies that a test wrote for it."""

import json
import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, ToolCall
from langchain_core.messages.tool import tool_call_chunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import PrivateAttr
from pydantic_core import to_jsonable_python

from firmloop.cases.errors import NotPerformed

_COUNTING = threading.Lock()


class ScriptExhausted(NotPerformed):
    """The model was called more often than its script allows. The case fails at once, with this as its reason."""


def tool_call(name: str, /, **arguments: Any) -> ToolCall:
    """A reply that calls a tool. A list of them is one reply with several calls."""
    return ToolCall(name=name, args=to_jsonable_python(arguments), id=None, type="tool_call")


class ScriptedModel(BaseChatModel):
    """Gives its replies in turn, through LangChain's own parsing, callbacks and streaming.

    A reply is text, an `AIMessage`, a `tool_call`, an exception to raise, or a function from the prompt's messages to
    any reply. Anything else, such as a Pydantic model or a dict, is structured output. A word counts as one token.
    """

    model_name: str = "scripted"
    repeat: bool = False
    """Gives the last reply again and again, where otherwise `ScriptExhausted` is raised."""
    position: int = 0
    """How many replies have been used up. Lower it to have them given again."""
    _replies: Sequence[Any] = PrivateAttr()
    _prompts: list[list[BaseMessage]] = PrivateAttr(default_factory=list)

    def __init__(self, *replies: Any, **options: Any) -> None:
        super().__init__(**options)
        self._replies = replies

    @property
    def prompts(self) -> list[list[BaseMessage]]:
        """The messages of each call so far."""
        return self._prompts

    @property
    def calls(self) -> int:
        return len(self._prompts)

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(
        self, tools: Sequence[Any], *, tool_choice: Any = None, **options: Any
    ) -> Runnable[LanguageModelInput, AIMessage]:
        return self.bind(tools=[convert_to_openai_tool(tool) for tool in tools], tool_choice=tool_choice, **options)

    def _generate(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **options: Any
    ) -> ChatResult:
        return ChatResult(generations=[ChatGeneration(message=self._next(messages, options))])

    def _stream(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **options: Any
    ) -> Iterator[ChatGenerationChunk]:
        reply = self._next(messages, options)
        for word in re.findall(r"\S+\s*|\s+", reply.text):
            yield ChatGenerationChunk(message=AIMessageChunk(content=word))
        calls = [
            tool_call_chunk(name=call["name"], args=json.dumps(call["args"]), id=call["id"], index=index)
            for index, call in enumerate(reply.tool_calls)
        ]
        last = AIMessageChunk(
            content="",
            tool_call_chunks=calls,
            usage_metadata=reply.usage_metadata,
            response_metadata=reply.response_metadata,
        )
        yield ChatGenerationChunk(message=last)

    def _next(self, messages: list[BaseMessage], options: Mapping[str, Any]) -> AIMessage:
        with _COUNTING:
            self._prompts.append(messages)
            self.position += 1
            number, known = self.position, len(self._replies)
        if number > known and not (self.repeat and known):
            raise ScriptExhausted(f"The scripted model has no reply for call {number}: its script has {known}.", False)
        reply = self._replies[min(number, known) - 1]
        reply = reply(messages) if callable(reply) and not isinstance(reply, type) else reply
        if isinstance(reply, BaseException) or (isinstance(reply, type) and issubclass(reply, BaseException)):
            raise reply
        message = _message(reply, options).model_copy(deep=True)
        for index, call in enumerate(message.tool_calls):
            call["id"] = call["id"] or f"call_{number}_{index}"
        read = sum(len(each.text.split()) for each in messages)
        written = len(message.text.split()) + sum(len(json.dumps(call["args"]).split()) for call in message.tool_calls)
        counted: Any = {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
        message.usage_metadata = message.usage_metadata or counted
        message.response_metadata.setdefault("model_name", self.model_name)
        return message


def _message(reply: Any, options: Mapping[str, Any]) -> AIMessage:
    if isinstance(reply, AIMessage | str):
        return AIMessage(reply) if isinstance(reply, str) else reply
    calls = reply if isinstance(reply, list) and reply else [reply]
    if all(isinstance(call, dict) and call.get("type") == "tool_call" for call in calls):
        return AIMessage("", tool_calls=calls)
    data = to_jsonable_python(reply)
    names = [tool["function"]["name"] for tool in options.get("tools", ()) if "function" in tool]
    if type(reply).__name__ in names:
        return AIMessage("", tool_calls=[tool_call(type(reply).__name__, **data)])
    if len(names) == 1 and isinstance(data, dict):
        return AIMessage("", tool_calls=[tool_call(names[0], **data)])
    return AIMessage(json.dumps(data, ensure_ascii=False))
