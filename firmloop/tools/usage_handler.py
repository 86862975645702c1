"""The LangChain callback handler that fills in a `Usage`."""

from contextlib import suppress
from types import ModuleType
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage
from langchain_core.outputs import LLMResult

from firmloop.cases.errors import NotPerformed
from firmloop.cases.values import storable
from firmloop.tools.usage import METER, Usage


class UsageHandler(BaseCallbackHandler):
    """Hears of every LangChain model call made while its `Usage` is `METER`, however the tool came by the model."""

    run_inline = True
    ignore_chain = True

    def __init__(self, usage: Usage) -> None:
        self._usage = usage
        self._asked: dict[UUID, tuple[object, list[tuple[object, NotPerformed]]]] = {}
        """Each call's prompt, and the unfinished answers to that same prompt before it."""
        self._streamed: set[UUID] = set()

    def on_chat_model_start(self, serialized: dict[str, Any], messages: list[list[BaseMessage]], **kwargs: Any) -> None:
        asked = [[(each.type, each.content) for each in prompt] for prompt in messages]
        self._asked[kwargs["run_id"]] = asked, [each for each in self._usage.unfinished_answers if each[0] == asked]
        for prompt in messages:
            self._usage.prompts.append(
                [{"role": each.type, "content": storable(each.text, 1 << 20)} for each in prompt]
            )
        self._usage.model = (kwargs.get("metadata") or {}).get("ls_model_name") or (serialized or {}).get("name")

    def on_llm_new_token(self, token: Any, **kwargs: Any) -> None:
        self._streamed.add(kwargs["run_id"])

    def on_llm_end(self, response: LLMResult, **kwargs: Any) -> None:
        for choices in response.generations:
            # Each choice carries the usage of the whole request.
            if message := getattr(choices[0], "message", None) if choices else None:
                self._usage.token_counts.append((getattr(message, "usage_metadata", None) or {}).get("total_tokens", 0))
                self._usage.model = message.response_metadata.get("model_name") or self._usage.model
                asked, earlier = self._asked.pop(kwargs["run_id"], (None, []))
                if error := _unfinished(message, streamed=kwargs["run_id"] in self._streamed):
                    self._usage.unfinished_answers.append((asked, error))
                else:  # Calls that ran side by side, as in a batch, do not make up for each other.
                    self._usage.unfinished_answers = [
                        each for each in self._usage.unfinished_answers if each not in earlier
                    ]

    def on_llm_error(self, error: BaseException, **kwargs: Any) -> None:
        # Output that was cut off is paid for, and the OpenAI client reports it only on its exception.
        usage = getattr(getattr(error, "completion", None), "usage", None)
        if usage is not None:
            self._usage.token_counts.append(usage.total_tokens)
            return
        # So is output that broke the schema, whose exception carries the HTTP response.
        with suppress(Exception):
            self._usage.token_counts.append(int(error.response.json()["usage"]["total_tokens"]))  # type: ignore[attr-defined]


def _unfinished(message: BaseMessage, *, streamed: bool) -> NotPerformed | None:
    """Providers answer these with HTTP 200, and mark them only in the message."""
    metadata = message.response_metadata
    fields = ("normalized_finish_reason", "finish_reason", "stop_reason", "stopReason", "done_reason")
    reasons = {str(metadata.get(name)).lower() for name in fields}
    if "refusal" in reasons or message.additional_kwargs.get("refusal"):
        return NotPerformed("the model refused to answer", retry=False)
    if reasons & {"content_filter", "content_filtered", "guardrail_intervened", "safety"}:
        return NotPerformed("the provider's content filter stopped the model's answer", retry=False)
    if reasons & {"length", "max_tokens", "model_context_window_exceeded"}:
        return NotPerformed("the model's answer was cut off at its token limit")
    if reasons & {"error", "incomplete"}:
        return NotPerformed("the provider did not finish the model's answer")
    # These providers end every stream with a reason or a status. Other models may never give one.
    has_ended = reasons != {"none"} or metadata.get("status") == "completed"
    if streamed and not has_ended and metadata.get("model_provider") in ("openai", "anthropic"):
        return NotPerformed("the model's answer was cut off: its stream ended early")
    return None


class _CurrentHandler:
    """Reads like a context variable that holds the handler of `METER`. LangChain asks it whenever a run begins."""

    def get(self) -> object:
        if (usage := METER.get()) is None:
            return None
        if not usage.handlers:
            usage.handlers.append(UsageHandler(usage))
        return usage.handlers[0]


def register(tracers_context: ModuleType) -> None:
    tracers_context.register_configure_hook(_CurrentHandler(), inheritable=True)
