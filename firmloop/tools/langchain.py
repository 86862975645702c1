"""A LangChain or MCP tool: its arguments, its errors, and how it is seen as a function."""

import json
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.tools import BaseTool, InjectedToolArg, InjectedToolCallId, StructuredTool, Tool, ToolException
from langchain_core.tools.base import get_all_basemodel_annotations
from langgraph.prebuilt import InjectedState, InjectedStore, ToolRuntime
from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from firmloop.cases.errors import DomainError, InvalidAnswer
from firmloop.cases.exact_calls import EXACT_CALL, sent_arguments, with_exact_call
from firmloop.cases.values import explain
from firmloop.tools.signatures import ABSENT, Function, Parameter
from firmloop.tools.validated_arguments import ValidatedArguments, with_changing_defaults

_ONE_TEXT = {"type": "object", "minProperties": 1, "maxProperties": 1, "additionalProperties": {"type": "string"}}


class ToolSchema:
    """What a tool takes: arguments, which are JSON, and what an agent would inject beside them."""

    def __init__(self, tool: BaseTool) -> None:
        self.tool = tool
        schema: Any = _ONE_TEXT if isinstance(tool, Tool) and tool.args_schema is None else tool.args_schema
        self.form: Any = schema if isinstance(schema, dict) else tool.get_input_schema()
        self.hints: dict[str, Any] = {}
        with suppress(NameError):  # LangChain cannot resolve them either, and so injects nothing by them.
            self.hints = get_type_hints(body_of(tool), include_extras=True)
        if isinstance(self.form, dict):
            from firmloop.tools.json_schemas import JsonSchema

            self._json_schema = JsonSchema(tool.name, self.form)
            self.hints = {
                name: hint for name, hint in self.hints.items() if name not in (self.form.get("properties") or ())
            }
        elif issubclass(self.form, BaseModel):
            # What the function takes as injected stays so, whatever the model says of it.
            injected = {name: hint for name, hint in self.hints.items() if _injection(hint)}
            self.hints |= get_all_basemodel_annotations(self.form) | injected
            if self.hints.get("runtime") is Any:  # A `ToolNode` goes by this name alone.
                self.hints["runtime"] = ToolRuntime
        else:
            raise DomainError(f"The args_schema of {tool.name} must be a Pydantic 2 model or a JSON Schema.")
        self.injected = {name: marker for name, hint in self.hints.items() if (marker := _injection(hint))}
        """For each injected parameter, its marker: an `InjectedToolArg`, or the class `ToolRuntime`."""

    def stored_arguments(self, call: Mapping[str, Any], injected: Mapping[str, Any]) -> dict[str, Any]:
        """Check a call, and return what people are shown of it, with the call itself. Raises `InvalidAnswer`."""
        if EXACT_CALL in call:
            raise InvalidAnswer(f"{self.tool.name} cannot take an argument named {EXACT_CALL}.")
        if isinstance(self.form, dict):
            self._json_schema.check(dict(call))
            return with_exact_call(dict(call), call, [])
        validated = self.validated(call, injected)
        for name, again in self.validated(call, injected).shown.items():
            if validated.shown.get(name) != again:  # The tool would not get the value that was shown.
                raise InvalidAnswer(f"{self.tool.name}.{name} changes each time that it is validated.")
        if self.tool.args_schema is None:  # LangChain then hands the call on as it is.
            return with_exact_call({**validated.shown, **call}, call, validated.defaults)
        return with_exact_call(validated.shown, call, validated.defaults)

    def with_changing_defaults(self, call: Mapping[str, Any], injected: Mapping[str, Any]) -> dict[str, Any]:
        """Return the call with any default that is new each time, such as an id, so that it stays what was shown."""
        if isinstance(self.form, dict):
            return dict(call)
        first, second = (self.validated(call, injected).shown for _ in range(2))
        completed: dict[str, Any] = with_changing_defaults(dict(call), first, second)
        return completed

    def validated(self, call: Mapping[str, Any], injected: Mapping[str, Any]) -> ValidatedArguments:
        try:
            # A copy, since a validator may change what it is given.
            model = self.form.model_validate({**deepcopy(dict(call)), **injected})
        except ValidationError as error:
            raise InvalidAnswer(explain(self.tool.name, error)) from None
        # LangChain makes these two fields of *args and **kwargs, and passes on neither unless it is given.
        return ValidatedArguments(model, call, {*injected, *({"args", "kwargs"} - call.keys())})


def body_of(tool: BaseTool) -> Any:
    """Return the function that does a tool's work."""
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

    def stored_arguments(arguments: dict[str, Any]) -> dict[str, Any]:
        given = {each: value for each, value in arguments.items() if each not in ids}
        stored = schema.stored_arguments(_as_json(given, name), ids)
        if not isinstance(schema.form, dict) and tool.args_schema is not None:
            for each, value in schema.validated(given, ids).shown.items():
                if stored.get(each) != value:
                    raise InvalidAnswer(f"{name}.{each} changes when it is stored and validated again.")
        return stored

    def tool_input(arguments: dict[str, Any]) -> Any:
        try:
            # An effect brings the call that was approved.
            sent = sent_arguments(arguments if EXACT_CALL in arguments else stored_arguments(arguments))
        except InvalidAnswer as error:
            raise DomainError(f"The arguments of {name} are not usable: {error}") from None
        return ToolCall(name=tool.name, args=sent, id=name, type="tool_call") if as_message else sent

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
        stored_arguments=stored_arguments,
    )


def _as_json(value: Any, tool: str) -> Any:
    """Write a value as a model would, leaving out the fields of a Pydantic model that were never set."""
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", by_alias=True, exclude_unset=True, round_trip=True)
    if isinstance(value, dict):
        return _jsonable({key: _as_json(item, tool) for key, item in value.items()}, tool)
    if isinstance(value, set | frozenset):  # Their order differs between processes.
        return sorted((_as_json(item, tool) for item in value), key=json.dumps)
    return [_as_json(item, tool) for item in value] if isinstance(value, list | tuple) else _jsonable(value, tool)


def _jsonable(value: Any, tool: str) -> Any:
    try:
        return to_jsonable_python(value)
    except ValueError as error:
        raise InvalidAnswer(f"The arguments of {tool} have no JSON form: {error}") from None


def _parameters(form: Any) -> dict[str, Parameter]:
    if isinstance(form, dict):
        required = form.get("required")
        return {name: Parameter() for name in required} if isinstance(required, list) else {}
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
