"""The way into the graph. What a caller brings goes to the ledger before any node runs, and never to LangGraph.

LangGraph stores inputs and resume values, and replays them after a failure, under whoever calls next. It also drops
a resume that no interrupt is waiting for.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import aclosing, suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any, Self, cast

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.constants import START
from langgraph.errors import GraphDrained
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime, get_runtime
from langgraph.types import Command, Interrupt, PregelTask, StateSnapshot, StateUpdate
from pydantic import TypeAdapter

from firmloop.cases.commands import ACT_SCHEMA
from firmloop.cases.errors import FirmloopError, InvalidAnswer, NotAuthorized, NotFound, StoreError
from firmloop.cases.hashing import digest
from firmloop.cases.people import Actor, checked_name
from firmloop.cases.sessions import Status
from firmloop.cases.tenants import scoped_id
from firmloop.cases.time import span
from firmloop.graph.display import Display
from firmloop.graph.inputs import commands_in, jump_targets
from firmloop.graph.nodes import GRAPH_RUN, GraphRun
from firmloop.graph.state import Input
from firmloop.graph.users import actor_from_context, actor_of
from firmloop.ledger.checkpoints import Checkpointer
from firmloop.loop import intake, refusals
from firmloop.loop.run import Reloaded, Run
from firmloop.loop.services import Services
from firmloop.nodes.policy import END, resting_node
from firmloop.nodes.wiring import PAUSE_NODES, POLICY, TOOL_NODES
from firmloop.policy import gate

Identify = Callable[[Run, Mapping[str, Any], Any], Actor | None]
"""Says who brings a run's commands, from the run's `configurable` and its `context`. It may refuse them."""
BREAKPOINT_TIME = timedelta(hours=1)
"""How long workers leave a case that stands at a breakpoint to whoever is debugging it."""
_CHECKPOINTER = "__pregel_checkpointer"  # How a server passes its own.
_SUPERSTEPS = 2**31  # The case's Budget is what bounds a run.


def actor_in_context() -> Actor | None:
    """Who the context of the current node names."""
    runtime: Runtime[Any] = get_runtime()
    return None if runtime.server_info else actor_from_context(runtime.context)


def identify_by_context(run: Run, configurable: Mapping[str, Any], context: Any) -> Actor | None:
    # On a server, context is whatever the client sent.
    on_server = any(configurable.get(name) is not None for name in ("assistant_id", "graph_id", "langgraph_auth_user"))
    return None if on_server else actor_from_context(context)


class CaseGraph(CompiledStateGraph[Any, Any, Any, Any]):
    services: Services
    identify: Identify
    on_server: bool

    @classmethod
    def around(
        cls, compiled: CompiledStateGraph[Any, Any, Any, Any], services: Services, identify: Identify, on_server: bool
    ) -> Self:
        graph = cls(**{name: value for name, value in vars(compiled).items() if not name.startswith("__")})
        graph.services, graph.identify, graph.on_server = services, identify, on_server
        return graph

    def copy(self, update: dict[str, Any] | None = None) -> Self:
        graph = super().copy(update)
        graph.services, graph.identify, graph.on_server = self.services, self.identify, self.on_server
        return graph

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Iterator[Any]:
        graph_run, config = self._new_run(input, config, options.get("context"))
        with self.services.observer.run(graph_run.run):
            thread = super().get_state(config) if self._may_continue(input, config) else None
            input = self._open(graph_run, input, config, options, thread)
            try:
                yield from super().stream(input, config, **options)
                if input is None and not graph_run.has_begun:  # Another run has finished the thread meanwhile.
                    yield from super().stream(graph_run.display.where_it_stands(), config, **options)
            except (GeneratorExit, GraphDrained):
                self._close(graph_run, at_breakpoint=False)
                raise
            else:
                self._close(graph_run, at_breakpoint=not graph_run.has_paused)
            finally:
                self._delete_if_erased(graph_run)

    async def astream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> AsyncIterator[Any]:
        (graph_run, config), in_thread = (
            self._new_run(input, config, options.get("context")),
            self.services.caller.in_thread,
        )
        graph_run.run.is_async = True
        with self.services.observer.run(graph_run.run):
            thread = await super().aget_state(config) if self._may_continue(input, config) else None
            input = await in_thread(self._open, graph_run, input, config, options, thread)
            stream: Any = super().astream
            try:
                async with aclosing(stream(input, config, **options)) as chunks:
                    async for chunk in chunks:
                        yield chunk
                if input is None and not graph_run.has_begun:
                    shown = await in_thread(graph_run.display.where_it_stands)
                    async with aclosing(stream(shown, config, **options)) as chunks:
                        async for chunk in chunks:
                            yield chunk
            except GraphDrained:
                await in_thread(self._close, graph_run, False)
                raise
            else:
                await in_thread(self._close, graph_run, not graph_run.has_paused)
            finally:
                await asyncio.shield(in_thread(self._delete_if_erased, graph_run))

    def get_input_jsonschema(self, config: RunnableConfig | None = None) -> dict[str, Any]:
        return TypeAdapter(Input).json_schema()

    def get_state(self, config: RunnableConfig, *, subgraphs: bool = False) -> StateSnapshot:
        return self._as_in_ledger(super().get_state(config, subgraphs=subgraphs), config)

    async def aget_state(self, config: RunnableConfig, *, subgraphs: bool = False) -> StateSnapshot:
        thread = await super().aget_state(config, subgraphs=subgraphs)
        return await self.services.caller.in_thread(self._as_in_ledger, thread, config)

    def bulk_update_state(self, config: RunnableConfig, supersteps: Sequence[Sequence[StateUpdate]]) -> RunnableConfig:
        return super().bulk_update_state(config, _as_input(supersteps))

    async def abulk_update_state(
        self, config: RunnableConfig, supersteps: Sequence[Sequence[StateUpdate]]
    ) -> RunnableConfig:
        return await super().abulk_update_state(config, _as_input(supersteps))

    def _new_run(self, given: Any, config: RunnableConfig | None, context: Any) -> tuple[GraphRun, RunnableConfig]:
        configurable = self._configurable(config)
        if configurable.get("thread_id") is None:
            raise InvalidAnswer("The case's id is the thread's: pass config={'configurable': {'thread_id': ...}}.")
        if configurable.get("checkpoint_ns"):
            raise InvalidAnswer("A case cannot be a subgraph, which gets no answers. Use rt.node, or the Runtime.")
        case_id = checked_name("A thread id", str(configurable["thread_id"]))
        if tenant := self._tenant(configurable, context):
            case_id = scoped_id(case_id, tenant)
            if not self.on_server:  # Two tenants may pass one id. A server has kept the thread to one of them.
                configurable["thread_id"] = case_id
                config = cast(RunnableConfig, {key: item for key, item in (config or {}).items() if key != "thread_id"})
        run = Run(self.services, case_id, [] if jump_targets(given) else commands_in(given))
        graph_run = GraphRun(run)
        configurable[GRAPH_RUN] = graph_run
        return graph_run, {**(config or {}), "configurable": configurable, "recursion_limit": _SUPERSTEPS}

    def _tenant(self, configurable: Mapping[str, Any], context: Any) -> str | None:
        with suppress(FirmloopError):  # `identify` refuses such an actor.
            actor = actor_of(configurable.get("langgraph_auth_user")) if self.on_server else actor_from_context(context)
            return actor.tenant if actor else None
        return None

    def _configurable(self, config: RunnableConfig | None) -> dict[str, Any]:
        """As LangGraph merges it: from `with_config`, from this call and, if they name no thread, from the caller's."""
        merged: dict[str, Any] = {}
        configs: list[Mapping[str, Any]] = [self.config or {}, config or {}]
        for each in configs:
            merged |= each.get("configurable") or {}
            merged |= {"thread_id": each["thread_id"]} if "thread_id" in each else {}
        inherited = {} if "thread_id" in merged else (var_child_runnable_config.get() or {}).get("configurable", {})
        return inherited | merged

    def _may_continue(self, given: Any, config: RunnableConfig) -> bool:
        """Whether the run goes on from where its thread stands, if that is a breakpoint or an interrupt."""
        has_checkpoints = self.checkpointer or config["configurable"].get(_CHECKPOINTER)
        return bool(has_checkpoints) and (given is None or (isinstance(given, Command) and given.resume is not None))

    def _open(
        self,
        graph_run: GraphRun,
        given: Any,
        config: RunnableConfig,
        options: dict[str, Any],
        thread: StateSnapshot | None,
    ) -> Any:
        """Commit what the caller brought. Returns the input for LangGraph, which only shows the case."""
        run, continues = graph_run.run, bool(thread and thread.next)
        try:
            run.actor = self.identify(run, config["configurable"], options.get("context"))
        except StoreError:
            raise
        except FirmloopError as error:
            run.refusal = error
            return graph_run.display.where_it_stands()
        # A server queues a run that was cut short again, with the same id and input.
        run_id = config["configurable"].get("run_id") or (config.get("metadata") or {}).get("run_id")
        if self.on_server and run.actor and run_id:
            run.call_id = digest([str(run_id), run.actor.key, ascii(run.commands)])
        graph_run.is_open = intake.open_run(run, from_breakpoint=continues)
        if not run.case.seq and isinstance(run.refusal, NotFound) and self.services.ledger.load(run.case_id):
            raise run.refusal  # It is another tenant's, and LangGraph would show its thread.
        graph_run.had_content = not run.case.workflow.erased
        if graph_run.is_open and graph_run.display.is_hidden and not run.commands:
            run.load()
            run.refusal = NotAuthorized("This case is not yours to see.")
        if graph_run.is_open and "execute" in jump_targets(given):
            _audit_jump(run)
        with suppress(Reloaded):
            run.commit_held()
        if run.refusal and not run.has_committed and not self.on_server:
            # Like the audit, the thread must not grow for as long as someone keeps making refused calls.
            config["configurable"][_CHECKPOINTER], options["durability"] = None, None
            return graph_run.display.where_it_stands()
        if thread is not None and not (run.commands or run.refusal):
            graph_run.is_state_current = thread.values.get("seq") == run.case.seq
        if jump_targets(given):
            return Command(goto=given.goto)
        # A thread that goes on replays what its step has written so far, which could hide this refusal.
        return None if continues and not run.refusal else graph_run.display.where_it_stands()

    def _close(self, graph_run: GraphRun, at_breakpoint: bool) -> None:
        """Commit what is staged, however the run stopped."""
        run, ledger = graph_run.run, self.services.ledger
        with suppress(Reloaded):
            run.commit()
        workflow = run.case.workflow
        if at_breakpoint and run.refusal is None and workflow.status == Status.RUNNING and not workflow.lease:
            ledger.reset_timer(run.case, run.now + span(BREAKPOINT_TIME))

    def _delete_if_erased(self, graph_run: GraphRun) -> None:
        # A run that began on an erased case shows no content, and its thread may stay.
        if graph_run.had_content and isinstance(self.checkpointer, Checkpointer):
            self.checkpointer.delete_if_erased(graph_run.run.case_id)

    def _as_in_ledger(self, thread: StateSnapshot, config: RunnableConfig) -> StateSnapshot:
        """The thread's state, with what its case has done without it. A server runs its threads instead."""
        configurable = self._configurable(config)
        if self.on_server or configurable.get("checkpoint_id"):
            return thread
        run = Run(self.services, str(configurable["thread_id"]).strip())
        run.load()
        if not run.case.seq:
            return thread
        display, node = Display(run), resting_node(run.case)
        at_breakpoint = thread.next and not thread.interrupts and run.case.workflow.status == Status.RUNNING
        was_edited = (thread.metadata or {}).get("source") == "update"
        if at_breakpoint or (thread.values.get("seq") == run.case.seq and not was_edited):
            return thread._replace(values={**thread.values, **display.case()})
        tasks: tuple[PregelTask, ...] = ()
        if node != END:
            task_id = digest([run.case_id, run.case.seq])
            interrupt = Interrupt(display.at_pause(node), task_id, response_schema=ACT_SCHEMA)
            tasks = (PregelTask(task_id, node, (node,), interrupts=(interrupt,)),)
        return thread._replace(
            values={**display.case(), "refused": None},
            next=tuple(task.name for task in tasks),
            tasks=tasks,
            interrupts=tuple(each for task in tasks for each in task.interrupts),
        )


def _as_input(supersteps: Sequence[Sequence[StateUpdate]]) -> list[list[StateUpdate]]:
    """Make an edit of the state lead to `policy`. Nodes route as they run, so an edit in their name would end there."""
    own = (None, POLICY, *TOOL_NODES, *PAUSE_NODES)
    return [[each._replace(as_node=START) if each.as_node in own else each for each in step] for step in supersteps]


def _audit_jump(run: Run) -> None:
    """Record an attempt to start at the effect, unless that is where the case stands."""

    def record(run: Run) -> None:
        if not (run.case.workflow.consent or run.case.workflow.claim):
            event = gate.blocked(run, "execute", "jump", "a client went straight to it, without a Decision.")
            refusals.audit(run, replace(event, aside=True, actor=run.actor.name if run.actor else None))

    run.hold(record)
