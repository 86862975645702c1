"""Reading a conversation from a graph's state, in whatever shape the graph keeps it."""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage


def fields_of(holder: Any) -> dict[str, Any]:
    """Return the fields of a state or a context, which may be a mapping, a list of messages or any object."""
    if isinstance(holder, Mapping):
        return dict(holder)
    if isinstance(holder, list):
        return {"messages": holder}
    names = getattr(holder, "_fields", None) or getattr(holder, "__dict__", None) or getattr(holder, "__slots__", ())
    return {name: getattr(holder, name) for name in names if not name.startswith("_") and hasattr(holder, name)}


def messages_in(state: Any) -> list[BaseMessage]:
    """Return the field `messages` or, in a state with none, the first list of messages."""
    fields = fields_of(state)
    for value in [fields["messages"]] if "messages" in fields else fields.values():
        if isinstance(value, list) and (found := [each for each in value if isinstance(each, BaseMessage)]):
            return found
    return []


def last_answer(messages: Sequence[BaseMessage]) -> int | None:
    """Return the place of the model's last message."""
    return next((at for at in reversed(range(len(messages))) if isinstance(messages[at], AIMessage)), None)


def up_to_last_input(messages: Sequence[BaseMessage]) -> Sequence[BaseMessage]:
    ends = (at + 1 for at in reversed(range(len(messages))) if isinstance(messages[at], HumanMessage))
    return messages[: next(ends, 0)]


def without_ids(messages: Sequence[BaseMessage]) -> list[Any]:
    """Return what was said. Ids are made anew for whatever was not yet checkpointed, and in each replay."""
    return [
        [(call["name"], call["args"]) for call in each.tool_calls] or each.text
        if isinstance(each, AIMessage)
        else [each.type, [{**block, "id": None} for block in _blocks(each)]]
        for each in messages
    ]


def _blocks(message: BaseMessage) -> Sequence[Mapping[str, Any]]:
    # `content_blocks` tries each provider's format, even on plain text.
    is_text = isinstance(message.content, str) and message.content
    return [{"type": "text", "text": message.content}] if is_text else message.content_blocks
