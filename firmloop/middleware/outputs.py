"""What a tool returned, as the ledger keeps it and as the agent gets it back."""

import base64
import json
from typing import Any

from langchain_core.messages import ToolMessage, convert_to_messages
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.types import Command
from pydantic_core import to_json, to_jsonable_python

from firmloop.tools.langchain import succeeded

_MESSAGE, _COMMANDS = "$message", "$commands"
_SERDE = JsonPlusSerializer(allowed_msgpack_modules=None)


def plain(value: Any) -> Any:
    return to_jsonable_python(value, fallback=str, bytes_mode="base64", inf_nan_mode="strings")


def replies(output: Any, call_id: str) -> list[ToolMessage]:
    """The messages in a tool's output that answer its call."""
    if isinstance(output, list):
        return [message for each in output for message in replies(each, call_id)]
    if isinstance(output, Command) and isinstance(output.update, dict):
        if isinstance(messages := output.update.get("messages"), list):
            output.update["messages"] = convert_to_messages(messages)
        return replies(output.update.get("messages"), call_id)
    return [output] if isinstance(output, ToolMessage) and output.tool_call_id == call_id else []


def to_record(output: Any, call_id: str) -> Any:
    contents = [succeeded(message).content for message in replies(output, call_id)]
    if not isinstance(output, ToolMessage):
        try:
            kind, data = _SERDE.dumps_typed(output)
        except TypeError:
            return plain(contents)  # It did run, though its update cannot be made again.
        return {_COMMANDS: [kind, base64.b64encode(data).decode()], "content": plain(contents)}
    if output.artifact is None and isinstance(output.content, str):
        return output.content
    return {_MESSAGE: plain({"content": output.content, "artifact": output.artifact})}


def from_record(value: Any, tool: str, call_id: str) -> Any:
    """The output from its record, which may also be any value that `reconcile` or an operator gave."""
    if isinstance(value, dict) and _COMMANDS in value:
        kind, data = value[_COMMANDS]
        return _SERDE.loads_typed((kind, base64.b64decode(data)))
    if isinstance(value, dict) and _MESSAGE in value:
        return ToolMessage(**value[_MESSAGE], name=tool, tool_call_id=call_id)
    text = f"{tool} ran. Its output was not recorded." if value is None else value
    return ToolMessage(text if isinstance(text, str) else to_json(text).decode(), name=tool, tool_call_id=call_id)


def as_text(value: Any) -> str:
    return json.dumps(value, default=plain)
