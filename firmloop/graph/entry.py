"""The compiled graph, with the methods of LangGraph's that must go through the ledger."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import aclosing
from typing import Any, Self

from langchain_core.runnables import RunnableConfig
from langgraph.constants import START
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import StateSnapshot, StateUpdate
from pydantic import TypeAdapter

from firmloop.graph.configs import merged_configurable
from firmloop.graph.invocations import RETURNS_AT_END, Host, Invocation
from firmloop.graph.snapshots import as_in_ledger
from firmloop.graph.state import Input
from firmloop.loop.run import Run
from firmloop.nodes.wiring import PAUSE_NODES, POLICY, TOOL_NODES


class CaseGraph(CompiledStateGraph[Any, Any, Any, Any]):
    host: Host

    @classmethod
    def around(cls, compiled: CompiledStateGraph[Any, Any, Any, Any], host: Host) -> Self:
        graph = cls(**{name: value for name, value in vars(compiled).items() if not name.startswith("__")})
        graph.host = host
        return graph

    def copy(self, update: dict[str, Any] | None = None) -> Self:
        graph = super().copy(update)
        graph.host = self.host
        return graph

    def invoke(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        options[RETURNS_AT_END] = True
        return super().invoke(input, config, **options)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        options[RETURNS_AT_END] = True
        return await super().ainvoke(input, config, **options)

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Iterator[Any]:
        call = Invocation(self, self.host, input, config, options)
        with self.host.services.observer.run(call.run):
            inputs = call.inputs(super().get_state(call.config) if call.may_continue else None)
            try:
                for (given,) in inputs:
                    yield from super().stream(given, call.config, **call.options)
            finally:
                call.close()

    async def astream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> AsyncIterator[Any]:
        in_thread = self.host.services.caller.in_thread
        call = await in_thread(Invocation, self, self.host, input, config, options)
        call.run.is_async = True
        stream: Any = super().astream
        with self.host.services.observer.run(call.run):
            inputs = call.inputs(await super().aget_state(call.config) if call.may_continue else None)
            try:
                while given := await in_thread(next, inputs, None):
                    async with aclosing(stream(*given, call.config, **call.options)) as chunks:
                        async for chunk in chunks:
                            yield chunk
            finally:
                await asyncio.shield(in_thread(call.close))

    def get_input_jsonschema(self, config: RunnableConfig | None = None) -> dict[str, Any]:
        return TypeAdapter(Input).json_schema()

    def get_state(self, config: RunnableConfig, *, subgraphs: bool = False) -> StateSnapshot:
        return self._up_to_date(super().get_state(config, subgraphs=subgraphs), config)

    async def aget_state(self, config: RunnableConfig, *, subgraphs: bool = False) -> StateSnapshot:
        thread = await super().aget_state(config, subgraphs=subgraphs)
        return await self.host.services.caller.in_thread(self._up_to_date, thread, config)

    def bulk_update_state(self, config: RunnableConfig, supersteps: Sequence[Sequence[StateUpdate]]) -> RunnableConfig:
        return super().bulk_update_state(config, _as_input(supersteps))

    async def abulk_update_state(
        self, config: RunnableConfig, supersteps: Sequence[Sequence[StateUpdate]]
    ) -> RunnableConfig:
        return await super().abulk_update_state(config, _as_input(supersteps))

    def _up_to_date(self, thread: StateSnapshot, config: RunnableConfig) -> StateSnapshot:
        """Add what the case has done without its thread. A server runs its threads instead."""
        configurable = merged_configurable(self.config, config)
        if self.host.is_server or configurable.get("checkpoint_id"):
            return thread
        return as_in_ledger(thread, Run(self.host.services, str(configurable["thread_id"]).strip()))


def _as_input(supersteps: Sequence[Sequence[StateUpdate]]) -> list[list[StateUpdate]]:
    """Make an edit of the state lead to `policy`. Nodes route as they run, so an edit in their name would end there."""
    own = (None, POLICY, *TOOL_NODES, *PAUSE_NODES)
    return [[each._replace(as_node=START) if each.as_node in own else each for each in step] for step in supersteps]
