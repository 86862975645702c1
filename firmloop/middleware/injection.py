"""What a tool takes from its run. The run that resumes an agent may be anyone's, so the tool gets recorded values."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, InjectedToolArg, InjectedToolCallId
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.prebuilt import InjectedState, InjectedStore, ToolRuntime
from langgraph.runtime import Runtime
from pydantic import JsonValue, TypeAdapter, ValidationError, create_model

from firmloop.cases.errors import DomainError
from firmloop.middleware.code_scan import CodeScan, scan
from firmloop.middleware.conversations import fields_of
from firmloop.middleware.gates import STORE, Call, Gate, Turn
from firmloop.tools.functions import without_none
from firmloop.tools.langchain import ToolSchema

_JSON: TypeAdapter[JsonValue] = TypeAdapter(JsonValue)
_RUNTIME_KEY = "__pregel_runtime"
_OF_THE_GRAPH = ("__pregel_", "checkpoint_", "thread_id", "graph_id", "assistant_id", "run_id")
"""How those keys of `configurable` start that say where a run is, and nothing about whose it is."""


@dataclass(frozen=True, slots=True)
class AgentRun:
    """The run in which a call has reached the gate."""

    runtime: Runtime[Any]
    config: RunnableConfig
    state: Any
    tools: list[BaseTool]
    is_async: bool = False
    is_requesters: bool = False


class Recorded(dict[str, Any]):
    """Stands for a context or a state, whose fields tools read as items or as attributes.

    Reading a field that the requester's run had, and that was not recorded, raises: it never passes for absent.
    """

    def __init__(self, values: Mapping[str, Any] = {}, unrecorded: Collection[str] = (), live: Any = None) -> None:
        super().__init__(values)
        self._unrecorded, self._live = unrecorded, fields_of(live)

    def __missing__(self, name: str) -> Any:
        if name in self._live and _is_resource(self._live[name]):
            return self._live[name]
        if name in self._unrecorded:
            raise DomainError(f"{name} was not recorded for this tool. Add it to the reads= of its Gate.")
        raise KeyError(name)

    def get(self, name: str, default: Any = None) -> Any:
        try:
            return self[name]
        except KeyError:
            return default

    def __getattr__(self, name: str) -> Any:
        with suppress(KeyError):
            if not name.startswith("_"):
                return self[name]
        raise AttributeError(f"{name} was not recorded for this tool. Add it to the reads= of its Gate.")


def _is_resource(value: Any) -> bool:
    """Whether no checkpoint can hold it, as with a shell's session. Then it is the process's, and no client's."""
    try:
        JsonPlusSerializer().dumps_typed(value)
    except TypeError:
        return True
    return False


def requesters_values(run: AgentRun, paths: Collection[str]) -> tuple[dict[str, Any], list[str]]:
    """Return those of these paths in the run's context and config that can be recorded, and all that they hold."""
    values = {}
    for path in paths:
        if path.startswith(("context.", "config.")):
            with suppress(DomainError):  # It is raised again if a tool that reads this path is called.
                values[path] = _read(run, path, "")
    return values, sorted(f"{source}.{name}" for source in ("context", "config") for name in _held(run, source))


def _held(run: AgentRun, source: str) -> dict[str, Any]:
    if source == "config":
        configurable = run.config.get("configurable", {})
        return {name: value for name, value in configurable.items() if not name.startswith(_OF_THE_GRAPH)}
    return fields_of(run.runtime.context if source == "context" else run.state)


def _read(run: AgentRun, path: str, tool: str) -> Any:
    source, _, name = path.partition(".")
    holder = {"context": run.runtime.context, "state": run.state, "config": run.config.get("configurable", {})}[source]
    try:
        return _JSON.validate_python(
            holder[name] if isinstance(holder, Mapping) else getattr(holder, name), strict=True
        )
    except (KeyError, AttributeError):
        raise DomainError(f"{tool} reads {path}, which the requester's run does not have.") from None
    except ValidationError:
        raise DomainError(f"{tool} reads {path}, which is not plain JSON data.") from None


class ToolInputs:
    """A tool with its Gate: what it reads from a run, how that is recorded, and how it is given back."""

    def __init__(self, tool: BaseTool, gate: Gate) -> None:
        self.schema, self._gate, self._name = ToolSchema(tool), gate, tool.name
        markers = self.schema.injected.items()
        self._whole = {
            name for name, it in markers if it is ToolRuntime or (isinstance(it, InjectedState) and not it.field)
        }
        self._is_given_runtime = "runtime" in self.schema.injected or ToolRuntime in self.schema.injected.values()
        self._takes_config = {name for name, hint in self.schema.hints.items() if without_none(hint) is RunnableConfig}
        self.reads = self._reads()
        form = self.schema.form
        if not isinstance(form, dict) and (typed := self._whole & form.model_fields.keys()):
            # They name the types of the agent's own context and state, and must accept `Recorded`.
            fields: dict[str, Any] = dict.fromkeys(typed, (Annotated[Any, InjectedToolArg], ...))
            self.schema.form = create_model(form.__name__, __base__=form, **fields)
            self.schema.tool = tool.model_copy(update={"args_schema": self.schema.form})

    @cached_property
    def _code(self) -> CodeScan:
        return scan(self.schema.tool)

    @property
    def needs_agent(self) -> bool:
        """Whether it can run only in the agent's own run, which has the store and the stream."""
        return STORE in self.reads or self._code.needs_graph(is_given_runtime=self._is_given_runtime)

    def _reads(self) -> set[str]:
        found, opaque = set(self._gate.reads or ()), self._whole | self._takes_config
        for name, marker in self.schema.injected.items():
            if isinstance(marker, InjectedState) and marker.field:
                found.add(f"state.{marker.field}")
            elif isinstance(marker, InjectedStore):
                found.add(STORE)
            elif not isinstance(marker, InjectedToolCallId) and name not in (*opaque, "runtime"):
                raise DomainError(
                    f"{self._name} takes {name} as an InjectedToolArg, whose value the model could supply."
                )
        if opaque and self._gate.reads is None:
            raise self._undeclared(f"takes {min(opaque)}")
        return found

    def _undeclared(self, how: str) -> DomainError:
        return DomainError(
            f"{self._name} {how}, which could change what it does after approval. Say what it reads, "
            'as in Gate(..., reads=["context.user_id"]), or reads=[] for nothing but the tool call\'s id.'
        )

    def record(self, run: AgentRun, turn: Turn) -> tuple[dict[str, dict[str, Any]], list[str]]:
        """Return the values that the tool reads, by source, and the paths of the others. Raises `DomainError`."""
        if STORE in self.reads and run.runtime.store is None:
            raise DomainError(f"{self._name} reads the store, and the agent has none. Compile it with store=.")
        recorded: dict[str, dict[str, Any]] = {}
        state = _held(run, "state")
        for path in sorted(self.reads - {STORE}):
            source, _, name = path.partition(".")
            values = recorded.setdefault(source, {})
            if source != "state":
                values[name] = self._requesters_value(run, turn, path)
            elif name in state:  # A field of the state is absent until it is first written.
                values[name] = _read(run, path, self._name)
        named = state.keys() & self._code.words if self._whole else ()
        resources = {name for name in named if _is_resource(state[name])}
        paths = {*turn.fields, *(f"state.{name}" for name in state.keys() - resources)}
        unrecorded = sorted(paths - self.reads - {"context.actor"})
        self._check_code(unrecorded)
        return recorded, unrecorded

    def _requesters_value(self, run: AgentRun, turn: Turn, path: str) -> Any:
        if not turn.speakers.is_known:
            raise DomainError(
                f"{self._name} reads {path}, and nothing recorded whose run that should come from. Send a new message. "
                "To record it, give the agent the gate as middleware, or start the graph with gate.begin_turn."
            )
        if path in turn.values:
            return turn.values[path]
        if not run.is_requesters:
            raise DomainError(
                f"{self._name} reads {path}, and that of {turn.speakers.requester} was not recorded. Resume as them."
            )
        return _read(run, path, self._name)

    def _check_code(self, unrecorded: list[str]) -> None:
        """Refuse now a tool that would find out only after approval that it lacks a value."""
        code = self._code
        has_runtime = bool(self._whole) or code.reads_context(is_given_runtime=self._is_given_runtime)
        has_config = has_runtime or bool(self._takes_config) or code.reads_config()
        for path in unrecorded:
            source, _, name = path.partition(".")
            if source == "state":
                is_read = has_runtime and name in code.of_state
            elif source == "context":
                is_read = has_runtime and {"context", name} <= code.words
            else:
                is_read = has_config and {"configurable", name} <= code.words
            # A server copies values between the context and the config, so the name may mean the one that is read.
            if is_read and not any(each.endswith(f".{name}") for each in self.reads):
                raise DomainError(f"{self._name} reads {path}. Add that to the reads= of its Gate, so it is recorded.")
        if has_runtime and self._gate.reads is None and any(path.startswith("context.") for path in unrecorded):
            raise self._undeclared("reads its run")

    def config(self, call: Call, run: AgentRun | None) -> RunnableConfig:
        """Return the config to call the tool with. `get_runtime()` and its kin read from it."""
        if run and run.is_requesters and self._gate.reads is None:
            return {**run.config}
        live = run.config.get("configurable", {}) if run else {}
        configurable = {name: value for name, value in live.items() if name.startswith(_OF_THE_GRAPH)}
        configurable |= {"thread_id": call.thread, **deepcopy(call.runtime.get("config", {}))}
        configurable[_RUNTIME_KEY] = self._runtime(call, run)
        if run is None:
            return {"configurable": configurable}
        # The metadata's other keys are copies of the caller's own.
        metadata = {name: it for name, it in run.config.get("metadata", {}).items() if name.startswith(("lang", "lc_"))}
        metadata["thread_id"] = call.thread
        return {"configurable": configurable, "metadata": metadata, "callbacks": run.config.get("callbacks")}

    def _runtime(self, call: Call, run: AgentRun | None) -> Runtime[Any]:
        context = _recorded(call, "context")
        if call.turn and "context.actor" in call.turn.fields:
            context.setdefault("actor", call.turn.speakers.actor)
        if run is None:
            return Runtime(context=context)
        server = run.runtime.server_info
        if server and not run.is_requesters:
            user: Any = Recorded({"identity": call.turn.speakers.requester} if call.turn else {})
            server = replace(server, user=user)
        return replace(run.runtime, context=context, server_info=server)

    def injected(self, call: Call, run: AgentRun | None, config: RunnableConfig) -> dict[str, Any]:
        """Return the arguments that a `ToolNode` would add to the model's."""
        state, runtime = _recorded(call, "state", run and run.state), config["configurable"][_RUNTIME_KEY]
        tool_runtime: ToolRuntime[Any, Any] = ToolRuntime(
            state=state,
            context=runtime.context,
            config=config,
            stream_writer=runtime.stream_writer,
            tool_call_id=call.id,
            store=runtime.store,
            tools=run.tools if run else [],
            execution_info=runtime.execution_info,
            server_info=runtime.server_info,
        )
        values: dict[str, Any] = {}
        for name, marker in self.schema.injected.items():
            if isinstance(marker, InjectedState) and marker.field:
                values |= {name: state[marker.field]} if marker.field in state else {}
            else:
                by_marker = {InjectedState: state, InjectedStore: runtime.store, InjectedToolCallId: call.id}
                values[name] = by_marker.get(type(marker), tool_runtime)
        return values


def _recorded(call: Call, source: str, live: Any = None) -> Recorded:
    unrecorded = [path.partition(".")[2] for path in call.unrecorded if path.startswith(f"{source}.")]
    return Recorded(deepcopy(call.runtime.get(source, {})), unrecorded, live)
