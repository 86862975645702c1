"""A LangChain tool, seen as a function."""

from typing import Annotated, Any

from langchain_core.tools import BaseTool

from firmloop.tools.functions import ABSENT, Function, Parameter


def describe_tool(tool: BaseTool, name: str | None) -> Function:
    schema: Any = tool.tool_call_schema
    if isinstance(schema, dict):
        required = schema.get("required", ())
        properties = schema.get("properties", {}).items()
        parameters = {
            each: Parameter(Any, form.get("default", ABSENT))
            for each, form in properties
            if each in required or "default" in form
        }
    else:
        parameters = {
            each: Parameter(
                Annotated[field.annotation, *field.metadata] if field.metadata else field.annotation,
                ABSENT if field.is_required() else field.get_default(call_default_factory=True),
            )
            for each, field in schema.model_fields.items()
        }

    def call(**arguments: Any) -> Any:
        return tool.invoke(arguments)

    async def acall(**arguments: Any) -> Any:
        return await tool.ainvoke(arguments)

    is_async = getattr(tool, "coroutine", None) is not None
    return Function(
        name=name or tool.name,
        call=acall if is_async else call,
        parameters=parameters,
        description=tool.description,
        is_async=is_async,
        takes_any_name=isinstance(schema, dict),
    )
