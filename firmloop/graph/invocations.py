"""One call of the graph. What its caller brings goes to the ledger, and never to LangGraph.

LangGraph stores inputs and resume values, and replays them after a failure, under whoever calls next. It also drops
a resume that no interrupt is waiting for.
"""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.pregel import Pregel
from langgraph.types import Command, StateSnapshot

from firmloop.cases.errors import FirmloopError, InvalidAnswer, NotAuthorized, NotFound, StoreError
from firmloop.cases.hashing import digest
from firmloop.cases.people import Actor, checked_name
from firmloop.cases.time import span
from firmloop.graph import configs
from firmloop.graph.inputs import commands_in, jump_targets
from firmloop.graph.nodes import GRAPH_RUN, GraphRun
from firmloop.graph.users import actor_from_context
from firmloop.ledger.checkpoints import RUN_BUFFER, Checkpointer, RunBuffer
from firmloop.loop import intake, refusals
from firmloop.loop.run import Reloaded, Run
from firmloop.loop.services import Services
from firmloop.policy import gate

BREAKPOINT_TIME = timedelta(hours=1)
"""How long workers leave a case that stands at a breakpoint to whoever is debugging it."""
RETURNS_AT_END = "_returns_at_end"
"""An option that `invoke` passes on to `stream`: its caller is shown nothing before the run has stopped."""
_SUPERSTEPS = 2**31  # The case's Budget is what bounds a run.


def _identify_by_context(configurable: Mapping[str, Any], context: Any) -> Actor | None:
    # On a server, context is whatever the client sent.
    return None if configs.is_from_server(configurable) else actor_from_context(context)


@dataclass(frozen=True, slots=True)
class Host:
    """Where a graph runs: in the caller's own program, or on a server. Either function may refuse a call."""

    services: Services
    identify: Callable[[Mapping[str, Any], Any], Actor | None] = _identify_by_context
    """Says who is calling, from the call's `configurable` and its `context`."""
    admit: Callable[[Run], None] = lambda run: None
    """Checks that the run's actor may bring its commands."""
    is_server: bool = False


class Invocation:
    """Makes the `Run` of a call, and the config, options and inputs with which LangGraph drives it."""

    def __init__(
        self,
        graph: Pregel[Any, Any, Any, Any],
        host: Host,
        given: Any,
        config: RunnableConfig | None,
        options: dict[str, Any],
    ) -> None:
        self._graph, self._host, self._given = graph, host, given
        self._returns_at_end = options.pop(RETURNS_AT_END, False)
        self._is_opened = self._has_ended = self._had_content = False
        self._opening = threading.Lock()
        self._configurable = configurable = configs.merged_configurable(graph.config, config)
        self.run = run = self._new_run(options.get("context"))
        # Two tenants may pass one id. A server has kept the thread to one of them.
        if run.actor and run.actor.tenant and not host.is_server:
            configurable["thread_id"] = run.case_id
            config = cast(RunnableConfig, {key: item for key, item in (config or {}).items() if key != "thread_id"})
        configurable[GRAPH_RUN] = self._graph_run = GraphRun(run)
        configurable[RUN_BUFFER] = self._buffer = RunBuffer()
        self.config: RunnableConfig = {**(config or {}), "configurable": configurable, "recursion_limit": _SUPERSTEPS}
        self.options = options

    def _new_run(self, context: Any) -> Run:
        configurable, actor, refusal = self._configurable, None, None
        if configurable.get("thread_id") is None:
            raise InvalidAnswer("The case's id is the thread's: pass config={'configurable': {'thread_id': ...}}.")
        if configurable.get("checkpoint_ns"):
            raise InvalidAnswer("A case cannot be a subgraph, which gets no answers. Use rt.node, or the Runtime.")
        case_id = checked_name("A thread id", str(configurable["thread_id"]))
        commands = [] if jump_targets(self._given) else commands_in(self._given)
        try:
            actor = self._host.identify(configurable, context)
        except FirmloopError as error:
            refusal = error
        run = Run(self._host.services, case_id, commands, actor)
        run.refusal = refusal
        return run

    @property
    def _checkpointer(self) -> object:
        return self._configurable.get(configs.CHECKPOINTER, self._graph.checkpointer)

    @property
    def may_continue(self) -> bool:
        """Whether the run goes on from where its thread stands, if that is a breakpoint or an interrupt."""
        given = self._given
        is_resume = isinstance(given, Command) and given.resume is not None
        return bool(self._checkpointer) and (given is None or is_resume)

    def inputs(self, thread: StateSnapshot | None) -> Iterator[list[Any]]:
        """Take in what the caller brought, and yield the input for each run of LangGraph, in a list as it may be None.

        It only shows the case. `thread` is its state, if the run `may_continue`.
        """
        with self._opening:
            first = self._open(thread)
            self._is_opened = True
        yield [first]
        if first is None and not self._graph_run.has_begun:  # Another run has finished the thread meanwhile.
            yield [self._graph_run.display.where_it_stands()]
        self._has_ended = True

    def _open(self, thread: StateSnapshot | None) -> Any:
        run, graph_run, continues = self.run, self._graph_run, bool(thread and thread.next)
        if self._is_admitted():
            self._take_in(from_breakpoint=continues)
        # A caller who is shown a step may never come back for the next. Any other is sure to reach `close`.
        is_unwatched = self._returns_at_end and self.options.get("durability") == "exit"
        graph_run.commits_each_step = not is_unwatched
        self._buffer.holds_writes = is_unwatched and isinstance(self._checkpointer, Checkpointer)
        if run.refusal or graph_run.commits_each_step:
            with suppress(Reloaded):
                run.commit_held()
        if run.refusal and not run.has_committed and not self._host.is_server:
            # Like the audit, the thread must not grow for as long as someone keeps making refused calls.
            self._configurable[configs.CHECKPOINTER], self.options["durability"] = None, None
            return graph_run.display.where_it_stands()
        if thread is not None and not (run.commands or run.refusal):
            graph_run.is_state_current = thread.values.get("seq") == run.case.seq
        if graph_run.is_open and jump_targets(self._given):
            return Command(goto=self._given.goto)
        # A thread that goes on replays what its step has written so far, which could hide this refusal.
        return None if continues and not run.refusal else graph_run.display.where_it_stands()

    def _is_admitted(self) -> bool:
        if self.run.refusal is None:
            try:
                self._host.admit(self.run)
            except StoreError:
                raise
            except FirmloopError as error:
                self.run.refusal = error
        return self.run.refusal is None

    def _take_in(self, *, from_breakpoint: bool) -> None:
        run, graph_run = self.run, self._graph_run
        # A server queues a run that was cut short again, with the same id and input.
        if self._host.is_server and run.actor and (run_id := configs.run_id(self.config)):
            run.call_id = digest([str(run_id), run.actor.key, ascii(run.commands)])
        graph_run.is_open = intake.open_run(run, from_breakpoint=from_breakpoint)
        if not run.case.seq and isinstance(run.refusal, NotFound) and run.services.ledger.load(run.case_id):
            raise run.refusal  # It is another tenant's, and LangGraph would show its thread.
        self._had_content = not run.case.workflow.erased
        if run.case.seq and not run.committed_seq:
            self._buffer.read.setdefault(None, None)  # A case that is only now starting has no thread.
        if graph_run.is_open and graph_run.display.is_hidden and not run.commands:
            run.load()
            run.refusal = NotAuthorized("This case is not yours to see.")
        if graph_run.is_open and "execute" in jump_targets(self._given):
            _audit_jump(run)

    def close(self) -> None:
        """Commit what is staged, however the run stopped."""
        run, graph_run, checkpointer = self.run, self._graph_run, self._checkpointer
        with self._opening:  # An async caller may be cancelled while that is under way in a thread.
            if not self._is_opened:
                return
        try:
            if graph_run.stop_between_nodes():
                with suppress(Reloaded):
                    run.commit()
            at_breakpoint = self._has_ended and not graph_run.has_paused and run.refusal is None
            if at_breakpoint and run.case.workflow.is_running_without_lease:
                run.services.ledger.reset_timer(run.case, run.now + span(BREAKPOINT_TIME))
        finally:
            if isinstance(checkpointer, Checkpointer):
                checkpointer.flush(self._buffer)
                if self._had_content:  # A run that began on an erased case shows no content, and its thread may stay.
                    checkpointer.delete_if_erased(run.case_id)


def _audit_jump(run: Run) -> None:
    """Record an attempt to start at the effect, unless that is where the case stands."""

    def record(run: Run) -> None:
        if not (run.case.workflow.consent or run.case.workflow.claim):
            event = gate.blocked(run, "execute", "jump", "a client went straight to it, without a Decision.")
            refusals.audit(run, replace(event, aside=True, actor=run.actor.name if run.actor else None))

    run.hold(record)
