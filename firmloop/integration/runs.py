"""The run of a user's graph that the current code is part of, and what its caller brought.

`interrupt()` cannot say what that was: LangGraph stores a resume value, and after a failed run gives it to whoever
calls next. Only a callback sees a run's own input, and neither a middleware nor a tool can add one to its graph. So
the first gate registers one with LangChain. It also tells each gate of the runs of its graphs, which may never come to
the gate. In a graph with no gate it only watches.
"""

import asyncio
import hashlib
import logging
import re
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Protocol
from uuid import UUID
from weakref import WeakKeyDictionary, WeakSet

from langchain_core.callbacks import BaseCallbackHandler, CallbackManager
from langchain_core.runnables.config import var_child_runnable_config
from langchain_core.tracers.context import register_configure_hook
from langgraph.runtime import Runtime
from langgraph.types import Command, Send

from firmloop.cases.errors import DomainError, FirmloopError, NotAuthorized, StaleRequest
from firmloop.cases.people import Actor
from firmloop.cases.sessions import CaseState
from firmloop.integration import chat_format
from firmloop.integration.graph_search import held_by
from firmloop.integration.run_starts import RunStart, starting_run
from firmloop.integration.speakers import InputHistory, Speakers, input_history
from firmloop.policy.requests import case_of

_INTERRUPT_ID = re.compile("[0-9a-f]{32}")


@dataclass(slots=True)
class GraphRun:
    """One call of a graph, with its subgraphs. It is never stored, so its answers count for no other caller."""

    thread: str | None = None
    has_input: bool = False
    """False if it resumes or replays its thread."""
    has_update: bool = False
    """It resumes its thread, and its `Command` writes to the state."""
    names_checkpoint: bool = False
    answers: dict[str | None, Any] = field(default_factory=dict)
    """By the id of the interrupt that each is for. The key is None if the caller named no interrupt."""
    inputs: InputHistory | None = None
    """Who has given this thread input, as far as this process has seen."""
    told: list["CaseOwner"] = field(default_factory=list)
    """The gates and nodes that are told of each run of this graph, and so know who has spoken in its threads."""
    first_step: int | None = None
    withdrawn: dict[str, list[str]] = field(default_factory=dict)
    """By the name of each gate, the cases that it withdrew when it was told of this run's input."""
    speakers: Speakers | None = None
    """Set by the first step that knows on whose behalf the run works."""
    turns: dict[str, Any] = field(default_factory=dict)
    """What each gate, by its name, knows of the turn that is under way."""
    calls_read: dict[str, Any] = field(default_factory=dict)
    """The gated calls that the run has read from the ledger, for each gate and thread."""
    cases: set[str] = field(default_factory=set)
    """Those that the run has come to."""
    made_by_code: dict[str, list[str]] = field(default_factory=dict)
    """For each attempt at a task, the cases of the calls that its code has made."""
    gated_tools: set[tuple[str, str]] = field(default_factory=set)
    """Each name that only a gate may run, with the namespace of the agent that it is gated in."""
    gated_calls: set[UUID] = field(default_factory=set)
    """The run ids under which a gate runs its tools."""
    at_gate: dict[str, list[asyncio.Event]] = field(default_factory=dict)
    """For each async task, by its namespace: an event for each of its calls, set when that has left the gate."""
    has_steps: bool = False
    lock: threading.RLock = field(default_factory=threading.RLock)

    def caller_speaks(self, waiting: Callable[[], Iterable[CaseState]] = list) -> bool:
        """Whether the caller gives the graph input, an update, or a reply to a question of its own.

        A yes or a no is a review and does not count. Nor does an answer to one of the thread's `waiting` cases.
        """
        if self.has_input or self.has_update:
            return True
        replies = {
            key
            for key, each in self.answers.items()
            if not (answered_case(each) or isinstance(each, bool) or chat_format.is_verdict(each))
        }
        for case in waiting() if replies else ():
            request = case.workflow.request
            replies -= {None, interrupt_id_of(request.id if request else case.id)}
        return bool(replies)


class CaseOwner(Protocol):
    @property
    def identify(self) -> Callable[[Runtime[Any]], Actor]: ...

    def note_run(self, run: GraphRun, start: RunStart, caller: Actor) -> None:
        """Record what the caller brings to a graph that holds this owner. No step has run yet."""

    def has_case(self, thread: str, case_id: str) -> bool:
        """Whether it opened this case in this thread."""


def watch_runs(owner: CaseOwner) -> None:
    """Keep track of runs for as long as `owner` lives."""
    _listener().owners.add(owner)


def current_run() -> GraphRun:
    return _listener().enclosing(None) or GraphRun()


def is_known_case(thread: str, case_id: str) -> bool:
    """Whether any gate or node of this process has the case in this thread."""
    return any(owner.has_case(thread, case_id) for owner in list(_listener().owners))


def interrupt_id_of(request_id: str) -> str:
    return hashlib.sha256(request_id.encode()).hexdigest()[:32]


def answered_case(answer: Any) -> str | None:
    request = answer.get("request") if isinstance(answer, Mapping) else None
    return case_of(request.strip()) if isinstance(request, str) else None


def _new_run(given: Any, metadata: Mapping[str, Any], start: RunStart | None) -> GraphRun:
    run = GraphRun(metadata.get("thread_id"), has_input=given is not None and not isinstance(given, Command))
    run.names_checkpoint = bool(metadata.get("checkpoint_id"))
    if isinstance(given, Command):
        # A `Send` carries its node's input.
        targets = given.goto if isinstance(given.goto, list | tuple) else [given.goto]
        run.has_update = bool(given.update) or any(isinstance(each, Send) for each in targets)
    if start:
        run.inputs = input_history(start.graph.checkpointer, start.context, str(run.thread), has_input=run.has_input)
    if isinstance(given, Command) and (resume := given.resume) is not None:
        is_keyed = isinstance(resume, dict) and resume and all(_INTERRUPT_ID.fullmatch(str(key)) for key in resume)
        run.answers = {str(key): each for key, each in resume.items()} if is_keyed else {None: resume}
    return run


class _Listener(BaseCallbackHandler):
    run_inline = raise_error = True
    ignore_llm = ignore_chat_model = ignore_retriever = ignore_retry = ignore_custom_event = True

    def __init__(self) -> None:
        self.owners = WeakSet[CaseOwner]()
        self.starting: dict[UUID, tuple[GraphRun, RunStart]] = {}
        """The runs that their graph's owners have yet to be told of."""
        self._runs: dict[UUID | None, GraphRun] = {}
        """By the id of each chain and tool that is under way in them."""

    def enclosing(self, parent_id: UUID | None) -> GraphRun | None:
        # A traced function in between takes the parent's place, and is not reported here.
        callbacks = (var_child_runnable_config.get() or {}).get("callbacks")
        return self._runs.get(parent_id) or self._runs.get(getattr(callbacks, "parent_run_id", None))

    def on_chain_start(self, serialized: Any, inputs: Any, *, run_id: UUID, **about: Any) -> None:
        if not self.owners:
            return
        metadata, outer = about.get("metadata") or {}, self.enclosing(about.get("parent_run_id"))
        is_own_call = "langgraph_node" not in metadata or (outer and outer.thread != metadata.get("thread_id"))
        if is_own_call or (isinstance(inputs, Command) and inputs.resume is not None):
            start = starting_run() if metadata.get("thread_id") else None
            self._runs[run_id] = run = _new_run(inputs, metadata, start)
            if start:
                self.starting[run_id] = run, start
            run.gated_tools = {(name, "") for name, _ in outer.gated_tools} if outer else set()
        elif outer:
            self._runs[run_id] = outer
            if "|" not in metadata.get("langgraph_checkpoint_ns", ""):
                step = metadata.get("langgraph_step", 0)
                outer.first_step = step if outer.first_step is None else outer.first_step
                if outer.inputs:
                    outer.inputs.note_step(step)
        if outer:
            outer.has_steps = True

    def on_tool_start(self, serialized: Any, input_str: str, *, run_id: UUID, **about: Any) -> None:
        if (run := self.enclosing(about.get("parent_run_id"))) is None:
            return
        name, config = (serialized or {}).get("name"), var_child_runnable_config.get() or {}
        namespace = config.get("configurable", {}).get("checkpoint_ns") or ""
        is_gated = any(name == tool and namespace.startswith(agent) for tool, agent in list(run.gated_tools))
        if is_gated and run_id not in run.gated_calls:
            raise DomainError(
                f"{name} did not run: it is gated, and a subagent, tool or middleware bypassed the gate. "
                f"If the tool is yours, give that one gate.wrap([{name}]). If it is built in, as deepagents' file "
                'tools are, add "middleware": [gate] to each subagent, and declare general-purpose to give it that too.'
            )
        self._runs[run_id] = run

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **about: Any) -> None:
        run = self._runs.pop(run_id, None)
        if run is None or run.has_steps or run.thread is None:
            return
        for answer in run.answers.values():  # LangGraph would drop them without a word.
            case_id = answered_case(answer)
            if case_id and is_known_case(str(run.thread), case_id):
                raise StaleRequest(f"This thread has ended, and does not wait for request {answer['request']!r:.300}.")

    def on_tool_end(self, output: Any, *, run_id: UUID, **about: Any) -> None:
        self._runs.pop(run_id, None)

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **about: Any) -> None:
        self.starting.pop(run_id, None)
        self._runs.pop(run_id, None)

    on_tool_error = on_chain_error


class _Announcer(BaseCallbackHandler):
    """Tells owners of a run. They write to their stores, so unlike the listener it stays off the event loop."""

    raise_error = True
    ignore_llm = ignore_chat_model = ignore_retriever = ignore_retry = ignore_custom_event = ignore_agent = True

    def __init__(self, listener: _Listener) -> None:
        self._listener = listener
        self._held = WeakKeyDictionary[object, WeakSet[CaseOwner]]()

    @property
    def ignore_chain(self) -> bool:
        return not self._listener.starting

    def on_chain_start(self, serialized: Any, inputs: Any, *, run_id: UUID, **about: Any) -> None:
        if (starting := self._listener.starting.pop(run_id, None)) is None:
            return
        run, start = starting
        try:
            for owner in self._owners_in(start.graph):
                self._tell(owner, run, start)
        except BaseException as error:  # LangChain reports no end of a run that failed to start.
            self._listener.on_chain_error(error, run_id=run_id)
            raise

    def _owners_in(self, graph: object) -> list[CaseOwner]:
        key = getattr(graph, "builder", graph)  # A server copies its graph for each run.
        if key not in self._held:
            self._held[key] = WeakSet(held_by(graph, list(self._listener.owners)))
        return list(self._held[key])

    def _tell(self, owner: CaseOwner, run: GraphRun, start: RunStart) -> None:
        try:
            caller = start.caller(owner.identify)
        except NotAuthorized:
            pass  # The program itself is calling.
        except Exception:
            return  # A user's `identify` may need more of the run. The owner then knows that it was not told.
        else:
            owner.note_run(run, start, caller)
        run.told.append(owner)


def _unless_refusal(record: logging.LogRecord) -> bool:
    """LangChain logs what a callback raises as its fault. Ours raise to refuse, and the caller gets that error."""
    handler = record.args[0] if isinstance(record.args, tuple) and record.args else None
    return not (handler in (_Listener.__name__, _Announcer.__name__) and isinstance(sys.exception(), FirmloopError))


@cache
def _listener() -> _Listener:
    listener = _Listener()
    logging.getLogger(CallbackManager.__module__).addFilter(_unless_refusal)
    for name, handler in (("firmloop_runs", listener), ("firmloop_run_starts", _Announcer(listener))):
        register_configure_hook(ContextVar[BaseCallbackHandler | None](name, default=handler), True)
    return listener
