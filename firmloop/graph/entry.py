"""The way into the graph. What a caller brings is carried beside the state, for one run only.

LangGraph stores inputs and resume values, and replays them after a failure, under whoever calls next. It also drops
a resume that no interrupt is waiting for. So neither is handed to it: each call starts at the policy node.
"""

import re
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import AbstractContextManager, aclosing, nullcontext, suppress
from typing import Any, Self

from langchain_core.messages import convert_to_messages
from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime, get_runtime
from langgraph.types import Command

from firmloop.cases import commands
from firmloop.cases.errors import InvalidAnswer, LimitExceeded
from firmloop.cases.people import Actor, checked_name
from firmloop.graph.node import POLICY, RUN
from firmloop.ledger.checkpoints import Checkpointer
from firmloop.loop.run import Reloaded, Run
from firmloop.loop.services import Services

Identify = Callable[[], Actor | None]
"""Says who is calling. It runs inside a node."""
_INTERRUPT_ID = re.compile("[0-9a-f]{32}")
_SUPERSTEPS = 2**31  # The case's Budget is what bounds a run.
_MOST_NEW_MESSAGES = 1000  # They go in one commit, and a statement takes only so many parameters.


def actor_in_context() -> Actor | None:
    runtime: Runtime[Any] = get_runtime()
    context = None if runtime.server_info else runtime.context  # On a server, it is whatever the client sent.
    actor = context.get("actor") if isinstance(context, Mapping) else getattr(context, "actor", None)
    if isinstance(actor, Mapping):
        return Actor(actor.get("name", ""), actor.get("roles", ()))
    return actor if isinstance(actor, Actor) else None


class CaseGraph(CompiledStateGraph[Any, Any, Any, Any]):
    services: Services
    identify: Identify
    guarded: bool

    @classmethod
    def around(
        cls, compiled: CompiledStateGraph[Any, Any, Any, Any], services: Services, identify: Identify, guarded: bool
    ) -> Self:
        graph = cls(**{name: value for name, value in vars(compiled).items() if not name.startswith("__")})
        graph.services, graph.identify, graph.guarded = services, identify, guarded
        return graph

    def copy(self, update: dict[str, Any] | None = None) -> Self:
        graph = super().copy(update)
        graph.services, graph.identify, graph.guarded = self.services, self.identify, self.guarded
        return graph

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Iterator[Any]:
        run, input, config = self._carry(input, config, options)
        try:
            with _observed(run):
                yield from super().stream(input, config, **options)
        except GeneratorExit:
            _keep_what_was_brought(run)
            raise
        if not run.defers:
            self._tidy(run)

    async def astream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> AsyncIterator[Any]:
        run, input, config = self._carry(input, config, options)
        chunks: Any = super().astream(input, config, **options)
        try:
            with _observed(run):
                async with aclosing(chunks):
                    async for chunk in chunks:
                        yield chunk
        except GeneratorExit:
            await self.services.caller.in_thread(_keep_what_was_brought, run)
            raise
        if not run.defers:
            await self.services.caller.in_thread(self._tidy, run)

    def _tidy(self, run: Run) -> None:
        _keep_what_was_brought(run)
        work = run.case.workflow
        # An ended case may have been erased just before this run's checkpoint put its Results back.
        if (work.completed or work.cancelled) and not work.erased and isinstance(self.checkpointer, Checkpointer):
            stored = self.services.ledger.load(run.case_id)
            if stored and stored.case.workflow.erased:
                self.checkpointer.delete_thread(run.case_id)

    def _carry(
        self, given: Any, config: RunnableConfig | None, options: dict[str, Any]
    ) -> tuple[Run, Any, RunnableConfig]:
        configurable = {**(self.config or {}).get("configurable", {}), **(config or {}).get("configurable", {})}
        jumps = isinstance(given, Command) and given.resume is None and bool(given.goto)
        if isinstance(given, Run):
            run = given
        else:
            # LangGraph also takes it at the top of the config.
            if (thread_id := configurable.get("thread_id", dict(config or {}).get("thread_id"))) is None:
                raise InvalidAnswer("The case's id is the thread's: pass config={'configurable': {'thread_id': ...}}.")
            if configurable.get("checkpoint_ns"):
                raise InvalidAnswer("A case cannot be a subgraph, which gets no answers. Call the Runtime from a node.")
            case_id = checked_name("A thread id", str(thread_id))
            run = Run(self.services, case_id, [] if jumps else _commands(given))
            run.identify, run.guarded = self.identify, self.guarded
        # The ledger has every step, so a checkpoint is needed only where the graph pauses.
        options["durability"] = options.get("durability") or "exit"
        carried: RunnableConfig = {**(config or {}), "configurable": {**configurable, RUN: run}}
        carried["recursion_limit"] = _SUPERSTEPS
        if jumps:
            return run, Command(goto=given.goto), carried
        return run, Command(goto=POLICY) if run.defers else {}, carried


def _observed(run: Run) -> AbstractContextManager[None]:
    return nullcontext() if run.defers else run.services.observer.run(run)  # The driver observes its own.


def _keep_what_was_brought(run: Run) -> None:
    """A caller that stops at a breakpoint, or stops reading a stream, may have seen its answer go in."""
    with suppress(Reloaded):
        run.commit_held()


def _commands(given: Any) -> list[commands.Command]:
    if isinstance(given, Command):
        answer = given.resume
        if answer is None and given.update:
            return _commands(given.update) if isinstance(given.update, Mapping) else []
        if isinstance(answer, dict) and len(answer) == 1 and _INTERRUPT_ID.fullmatch(str(next(iter(answer)))):
            (answer,) = answer.values()
        return [commands.RawCommand(answer)]
    if not isinstance(given, Mapping):
        return [] if given is None else [commands.RawCommand(given)]
    acts = _messages(given["messages"]) if given.get("messages") else []
    task, domain = given.get("task"), given.get("domain") or None
    starts = task is not None or bool(acts)
    if given.get("answer") is not None:
        acts.append(commands.RawCommand(given["answer"]))
    # Forms send every field each time, so a task beside an answer or a message is no attempt to start again.
    start = commands.Start({} if task is None else task, domain and str(domain), unless_started=bool(acts))
    return [start, *acts] if starts else acts


def _messages(given: Any) -> list[commands.Command]:
    """The user's messages since the last reply: a client may send the whole conversation each time."""
    try:
        messages = convert_to_messages(given if isinstance(given, list) else [given])
    except (ValueError, TypeError, NotImplementedError):
        return [commands.RawCommand({"action": "send"})]
    new: list[commands.Command] = []
    for message in reversed(messages):
        if message.type != "human" or (message.id or "").startswith("said-"):
            break
        new.append(commands.Act("send", text=str(message.text), key=message.id))
    if len(new) > _MOST_NEW_MESSAGES:
        raise LimitExceeded(f"One call may bring at most {_MOST_NEW_MESSAGES:,} new messages.")
    return new[::-1]
