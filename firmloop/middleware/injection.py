"""What a tool takes from its run. The run that resumes an agent may be anyone's, so the tool gets recorded values."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Annotated, Any

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, InjectedToolArg, InjectedToolCallId
from langgraph.prebuilt import InjectedState, InjectedStore, ToolRuntime
from pydantic import JsonValue, TypeAdapter, ValidationError, create_model

from firmloop.cases.errors import DomainError
from firmloop.middleware.gates import STORE, Call, Gate
from firmloop.tools.functions import without_none
from firmloop.tools.langchain import ToolSchema

Live = ToolRuntime[Any, Any]
_JSON: TypeAdapter[JsonValue] = TypeAdapter(JsonValue)


class Recorded(dict[str, Any]):
    """Stands for a context or a state, whose fields tools read as items or as attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"{name} was not recorded for this tool. Add it to the reads= of its Gate.")
        return self[name]


def schema_of(tool: BaseTool) -> ToolSchema:
    """A tool's schema, made to accept `Recorded` where it names the types of the agent's own context and state."""
    schema = ToolSchema(tool)
    if not isinstance(schema.form, dict) and (whole := _whole(schema) & schema.form.model_fields.keys()):
        fields: dict[str, Any] = dict.fromkeys(whole, (Annotated[Any, InjectedToolArg], ...))
        schema.form = create_model(schema.form.__name__, __base__=schema.form, **fields)
        schema.tool = tool.model_copy(update={"args_schema": schema.form})
    return schema


def _whole(schema: ToolSchema) -> set[str]:
    """The parameters that take the whole runtime or state."""
    markers = schema.injected.items()
    return {name for name, it in markers if it is ToolRuntime or (isinstance(it, InjectedState) and not it.field)}


def reads(schema: ToolSchema, gate: Gate) -> set[str]:
    """All that a tool reads from its run, refusing one for which that cannot be known."""
    found, tool = set(gate.reads or ()), schema.tool.name
    opaque = _whole(schema) | {name for name, hint in schema.hints.items() if without_none(hint) is RunnableConfig}
    for name, marker in schema.injected.items():
        if isinstance(marker, InjectedState) and marker.field:
            found.add(f"state.{marker.field}")
        elif isinstance(marker, InjectedStore):
            found.add(STORE)
        elif not isinstance(marker, InjectedToolCallId) and name not in (*opaque, "runtime"):
            raise DomainError(f"{tool} takes {name} as an InjectedToolArg, which cannot be told from the model's word.")
    if opaque and gate.reads is None:
        raise DomainError(
            f"{tool} takes {min(opaque)}, which could change what it does after approval. Say what it reads, "
            'as in Gate(..., reads=["context.user_id"]), or reads=[] for nothing but the tool call\'s id.'
        )
    return found


def record(schema: ToolSchema, gate: Gate, live: Live) -> dict[str, dict[str, Any]]:
    sources = {"context": live.context, "state": live.state, "config": live.config.get("configurable", {})}
    recorded: dict[str, dict[str, Any]] = {}
    for path in sorted(reads(schema, gate) - {STORE}):
        source, _, name = path.partition(".")
        holder, values = sources[source], recorded.setdefault(source, {})
        try:
            value = holder[name] if isinstance(holder, Mapping) else getattr(holder, name)
            values[name] = _JSON.validate_python(value, strict=True)
        except (KeyError, AttributeError):
            if source != "state":  # A field of the state is absent until it is first written.
                raise DomainError(f"{schema.tool.name} reads {path}, which this run does not have.") from None
        except ValidationError:
            raise DomainError(f"{schema.tool.name} reads {path}, which is not plain JSON data.") from None
    return recorded


def config_for(call: Call, live: Live | None) -> RunnableConfig:
    configurable = {"thread_id": call.thread, **deepcopy(call.runtime.get("config", {}))}
    return {"configurable": configurable, "callbacks": live.config.get("callbacks") if live else None}


def injected(schema: ToolSchema, gate: Gate, call: Call, live: Live | None) -> dict[str, Any]:
    state, context = (Recorded(deepcopy(call.runtime.get(source, {}))) for source in ("state", "context"))
    runtime: Live = ToolRuntime(
        state=state,
        context=context,
        config=config_for(call, live),
        stream_writer=live.stream_writer if live else lambda chunk: None,
        tool_call_id=call.id,
        store=live.store if live and STORE in reads(schema, gate) else None,
    )
    values: dict[str, Any] = {}
    for name, marker in schema.injected.items():
        if isinstance(marker, InjectedState) and marker.field:
            values |= {name: state[marker.field]} if marker.field in state else {}
        else:
            by_marker = {InjectedState: state, InjectedStore: runtime.store, InjectedToolCallId: call.id}
            values[name] = by_marker.get(type(marker), runtime)
    return values
