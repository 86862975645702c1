"""A LangChain or MCP tool: its arguments, its errors, and how it is seen as a function."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.tools import BaseTool, InjectedToolArg, InjectedToolCallId, StructuredTool, Tool, ToolException
from langchain_core.tools.base import get_all_basemodel_annotations
from langgraph.prebuilt import InjectedState, InjectedStore, ToolRuntime
from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from firmloop.cases.errors import DomainError, InvalidAnswer
from firmloop.cases.values import explain
from firmloop.tools.functions import ABSENT, Function, Parameter

_ONE_TEXT = {"type": "object", "minProperties": 1, "maxProperties": 1, "additionalProperties": {"type": "string"}}


class ToolSchema:
    """What a tool takes: arguments, which are JSON, and what an agent would inject beside them."""

    def __init__(self, tool: BaseTool) -> None:
        self.tool = tool
        schema: Any = _ONE_TEXT if isinstance(tool, Tool) and tool.args_schema is None else tool.args_schema
        self.form: Any = schema if isinstance(schema, dict) else tool.get_input_schema()
        self.hints: dict[str, Any] = {}
        with suppress(NameError):  # LangChain cannot resolve them either, and so injects nothing by them.
            self.hints = get_type_hints(_body(tool), include_extras=True)
        if isinstance(self.form, dict):
            from firmloop.tools.json_schemas import JsonSchema

            self._json_schema = JsonSchema(tool.name, self.form)
            self.hints = {
                name: hint for name, hint in self.hints.items() if name not in self.form.get("properties", ())
            }
        elif issubclass(self.form, BaseModel):
            self.hints |= get_all_basemodel_annotations(self.form)
        else:
            raise DomainError(f"The args_schema of {tool.name} must be a Pydantic 2 model or a JSON Schema.")
        self.injected = {name: marker for name, hint in self.hints.items() if (marker := _injection(hint))}
        """For each injected parameter, its marker: an `InjectedToolArg`, or the class `ToolRuntime`."""

    def settle(self, arguments: Mapping[str, Any], injected: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments as the tool will get them: valid, with every default, and unchanged by validating again."""
        given = {name: value for name, value in arguments.items() if name not in injected}
        if isinstance(self.form, dict):
            return self._json_schema.settle(to_jsonable_python(given))
        try:
            typed = self.form.model_validate({**given, **injected})
            settled: dict[str, Any] = typed.model_dump(mode="json", by_alias=True, round_trip=True, exclude={*injected})
            again = self.form.model_validate({**settled, **injected})
        except ValidationError as error:
            raise InvalidAnswer(explain(self.tool.name, error)) from None
        except ValueError as error:
            raise InvalidAnswer(f"The arguments of {self.tool.name} have no JSON form: {error}") from None
        # The tool validates whatever it is given, so these would not be the values that were shown.
        if drifting := [name for name, value in typed if name not in injected and getattr(again, name) != value]:
            raise InvalidAnswer(f"{self.tool.name}.{drifting[0]} changes when it is stored and validated again.")
        return settled


def _body(tool: BaseTool) -> Any:
    function = getattr(tool, "func", None) or getattr(tool, "coroutine", None) or type(tool)._run
    return getattr(function, "func", function)


def _injection(hint: Any) -> Any:
    kind = get_origin(hint) or hint
    if isinstance(kind, type) and issubclass(kind, ToolRuntime):
        return ToolRuntime
    for marker in get_args(hint)[1:]:
        if isinstance(marker, type) and issubclass(marker, InjectedToolArg):
            return marker()
        if isinstance(marker, InjectedToolArg):
            return marker
    return None


def is_async(tool: BaseTool) -> bool:
    if isinstance(tool, StructuredTool | Tool):
        return tool.coroutine is not None
    return type(tool)._arun is not BaseTool._arun


def succeeded(output: Any) -> Any:
    """A tool's output, unless it reports an error. That does not say that nothing happened, so it is raised."""
    if isinstance(output, ToolMessage) and output.status == "error":
        raise ToolException(output.text)
    return output


def describe_tool(tool: BaseTool, name: str | None) -> Function:
    schema, name = ToolSchema(tool), name or tool.name
    for parameter, marker in schema.injected.items():
        if marker is ToolRuntime or isinstance(marker, InjectedState | InjectedStore):
            raise DomainError(f"{name} takes {parameter} from an agent, and a Domain has none. Wrap it in a function.")
    if tool.handle_tool_error or tool.handle_validation_error:  # They would return an error's text as the value.
        tool = tool.model_copy(update={"handle_tool_error": False, "handle_validation_error": False})
    ids = {each: name for each, marker in schema.injected.items() if isinstance(marker, InjectedToolCallId)}
    as_message = bool(ids) or tool.response_format == "content_and_artifact"

    def settle(arguments: dict[str, Any]) -> dict[str, Any]:
        return schema.settle(arguments, ids)

    def tool_input(arguments: dict[str, Any]) -> Any:
        try:
            settled = settle(arguments)
        except InvalidAnswer as error:
            raise DomainError(f"The arguments of {name} are not usable: {error}") from None
        return ToolCall(name=tool.name, args=settled, id=name, type="tool_call") if as_message else settled

    def call(**arguments: Any) -> Any:
        return _value(tool.invoke(tool_input(arguments)))

    async def acall(**arguments: Any) -> Any:
        return _value(await tool.ainvoke(tool_input(arguments)))

    return Function(
        name=name,
        call=acall if is_async(tool) else call,
        parameters={each: parameter for each, parameter in _parameters(schema.form).items() if each not in ids},
        description=tool.description,
        is_async=is_async(tool),
        takes_any_name=isinstance(schema.form, dict),
        settle=settle,
    )


def _parameters(form: Any) -> dict[str, Parameter]:
    if isinstance(form, dict):
        return {name: Parameter() for name in form.get("required", ())}
    return {
        field.alias or name: Parameter(
            Annotated[field.annotation, *field.metadata] if field.metadata else field.annotation, _default(field)
        )
        for name, field in form.model_fields.items()
    }


def _default(field: FieldInfo) -> Any:
    """A default that differs each time, such as a new id, could never match its snapshot, so it must be given."""
    if field.is_required() or field.default_factory_takes_validated_data:
        return ABSENT
    default = field.get_default(call_default_factory=True)
    return default if default == field.get_default(call_default_factory=True) else ABSENT


def _value(output: Any) -> Any:
    """What a tool's output says, without the ids that are new in each message and would void every approval."""
    if not isinstance(succeeded(output), ToolMessage):
        return output
    if isinstance(output.artifact, dict) and "structured_content" in output.artifact:
        structured = output.artifact["structured_content"]
        with suppress(ValueError):
            if structured.keys() != {"result"} or json.loads(output.text) == structured:
                return structured
        return structured["result"]  # MCP servers wrap what is not an object.
    blocks = output.content_blocks
    if all(block["type"] == "text" for block in blocks):
        return "\n".join(str(block.get("text")) for block in blocks)
    return [{key: item for key, item in block.items() if key != "id"} for block in blocks]
