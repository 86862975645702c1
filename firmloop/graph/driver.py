"""Taking a run through the graph for `Runtime`, with the pause's checkpoint in the ledger's own last commit."""

import asyncio
import contextvars
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    empty_checkpoint,
)

from firmloop.graph.entry import CaseGraph
from firmloop.graph.node import POLICY, RUN
from firmloop.ledger.checkpoints import Checkpointer, Pause
from firmloop.loop.run import Reloaded, Run
from firmloop.policy import schedule


class Driver:
    def __init__(self, graph: CaseGraph, checkpointer: Checkpointer) -> None:
        self.services = graph.services
        self._checkpointer, self._graph = checkpointer, graph.copy({"checkpointer": _Collector(checkpointer)})

    def drive(self, run: Run) -> Run:
        with run.services.observer.run(run):
            while True:
                try:
                    _apart().run(deque, self._graph.stream(run, _config(run), stream_mode=()), 0)
                except Exception:
                    if run.paused:  # LangGraph failed on its way out, and an effect's answer may be waiting.
                        self._finish(run)
                    raise
                if self._finish(run):
                    return run

    async def adrive(self, run: Run) -> Run:
        async def through() -> None:
            async for _ in self._graph.astream(run, _config(run), stream_mode=()):
                pass

        with run.services.observer.run(run):
            while True:
                await asyncio.create_task(through(), context=_apart())
                if await run.services.caller.in_thread(self._finish, run):
                    return run

    def on_running_loop(self) -> Callable[[Run], Run]:
        """A `drive` for other threads that keeps to this event loop, to which the tools' async clients are bound."""
        event_loop = asyncio.get_running_loop()
        return lambda run: asyncio.run_coroutine_threadsafe(self.adrive(run), event_loop).result()

    def _finish(self, run: Run) -> bool:
        """Whether the run is over. It is not if its last commit lost a race."""
        pause, run.pause, run.paused, case = run.pause, Pause(), False, run.case
        moved_on = run.has_news and not case.workflow.erased
        try:
            run.commit(self._checkpointer.statements(run.case_id, pause) if moved_on else ())
        except Reloaded:
            run.hand_to(POLICY)
            return False
        if run.picked_up and case.seq and not run.has_news:
            due_at = schedule.next_timer(case, run.services.lease)
            run.services.ledger.reset_timer(case, due_at and max(due_at, run.leased_until, run.now + 1))
        return True


def _config(run: Run) -> RunnableConfig:
    run.defers = True
    return {"configurable": {"thread_id": run.case_id}}


def _apart() -> contextvars.Context:
    """A context in which a call made from inside another graph's node is not taken for its subgraph."""
    context = contextvars.copy_context()
    context.run(var_child_runnable_config.set, None)
    return context


class _Collector(BaseCheckpointSaver[str]):
    """Starts each run from a blank checkpoint, since no node reads state, and hands the last one to the run."""

    def __init__(self, checkpointer: Checkpointer) -> None:
        super().__init__(serde=checkpointer.serde)
        self._checkpointer = checkpointer

    def get_next_version(self, current: str | None, channel: None) -> str:
        return self._checkpointer.get_next_version(current, channel)

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple:
        blank = empty_checkpoint()
        # With no version at all, LangGraph would take the thread for new, and spend a superstep on its input.
        blank["channel_versions"]["status"] = self.get_next_version(None, None)
        return CheckpointTuple(config, blank, {"step": -1}, None, [])

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        pause = config["configurable"][RUN].pause
        pause.checkpoint, pause.metadata = checkpoint, metadata
        return config

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        config["configurable"][RUN].pause.writes += [(task_id, task_path, *write) for write in writes]

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple:
        return self.get_tuple(config)

    async def aput(self, config: RunnableConfig, *arguments: Any, **options: Any) -> RunnableConfig:
        return self.put(config, *arguments, **options)

    async def aput_writes(self, config: RunnableConfig, *arguments: Any, **options: Any) -> None:
        self.put_writes(config, *arguments, **options)
