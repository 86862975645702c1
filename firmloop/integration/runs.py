"""The run of a user's graph that the current code is part of, and what its caller brought.

`interrupt()` cannot say what that was: LangGraph stores a resume value, and after a failed run gives it to whoever
calls next. Only a callback sees a run's own input, and neither a middleware nor a tool can add one to its graph. So
the first gate registers one with LangChain. In a graph with no gate it only watches.
"""

import asyncio
import re
import threading
from collections import Counter
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Protocol
from uuid import UUID
from weakref import WeakSet

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables.config import var_child_runnable_config
from langchain_core.tracers.context import register_configure_hook
from langgraph.types import Command

from firmloop.cases.errors import DomainError, StaleRequest
from firmloop.integration.speakers import InputHistory, Speakers, input_history
from firmloop.policy.requests import case_of

_INTERRUPT_ID = re.compile("[0-9a-f]{32}")


@dataclass(slots=True)
class GraphRun:
    """One call of a graph, with its subgraphs. It is never stored, so its answers count for no other caller."""

    thread: str | None = None
    has_input: bool = False
    """False if it resumes or replays its thread."""
    adds_messages: bool = False
    """It resumes its thread, and its `Command` adds to the conversation."""
    names_checkpoint: bool = False
    answers: dict[str | None, Any] = field(default_factory=dict)
    """By the id of the interrupt that each is for. The key is None if the caller named no interrupt."""
    inputs: InputHistory | None = None
    """Who has given this thread input, as far as this process has seen."""
    speakers: Speakers | None = None
    """Set by the first step that knows on whose behalf the run works."""
    turns: dict[str, Any] = field(default_factory=dict)
    """What each gate, by its name, knows of the turn that is under way."""
    cases: set[str] = field(default_factory=set)
    """Those that the run has come to."""
    counts: Counter[str] = field(default_factory=Counter)
    """How often code has made each call that has no id."""
    gated_tools: set[tuple[str, str]] = field(default_factory=set)
    """Each name that only a gate may run, with the namespace of the agent that it is gated in."""
    gated_calls: set[UUID] = field(default_factory=set)
    """The run ids under which a gate runs its tools."""
    at_gate: dict[str, list[asyncio.Event]] = field(default_factory=dict)
    """For each async task, by its namespace: an event for each of its calls, set when that has left the gate."""
    has_steps: bool = False
    lock: threading.RLock = field(default_factory=threading.RLock)


class CaseOwner(Protocol):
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


def answered_case(answer: Any) -> str | None:
    request = answer.get("request") if isinstance(answer, Mapping) else None
    return case_of(request.strip()) if isinstance(request, str) else None


def _new_run(given: Any, metadata: Mapping[str, Any]) -> GraphRun:
    run = GraphRun(metadata.get("thread_id"), has_input=given is not None and not isinstance(given, Command))
    run.names_checkpoint = bool(metadata.get("checkpoint_id"))
    run.adds_messages = isinstance(given, Command) and isinstance(given.update, Mapping) and "messages" in given.update
    run.inputs = input_history(str(run.thread), has_input=run.has_input) if run.thread else None
    if isinstance(given, Command) and (resume := given.resume) is not None:
        is_keyed = isinstance(resume, dict) and resume and all(_INTERRUPT_ID.fullmatch(str(key)) for key in resume)
        run.answers = {str(key): each for key, each in resume.items()} if is_keyed else {None: resume}
    return run


class _Listener(BaseCallbackHandler):
    run_inline = raise_error = True
    ignore_llm = ignore_chat_model = ignore_retriever = ignore_retry = ignore_custom_event = True

    def __init__(self) -> None:
        self.owners = WeakSet[CaseOwner]()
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
            self._runs[run_id] = run = _new_run(inputs, metadata)
            run.gated_tools = {(name, "") for name, _ in outer.gated_tools} if outer else set()
        elif outer:
            self._runs[run_id] = outer
            if outer.inputs and "|" not in metadata.get("langgraph_checkpoint_ns", ""):
                outer.inputs.note_step(metadata.get("langgraph_step", 0))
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
                f"{name} did not run: it is gated, and a subagent, tool or middleware called it past the gate. "
                f"Give that one the tool from gate.wrap([{name}])."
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
        self._runs.pop(run_id, None)

    on_tool_error = on_chain_error


@cache
def _listener() -> _Listener:
    listener = _Listener()
    register_configure_hook(ContextVar[BaseCallbackHandler | None]("firmloop_runs", default=listener), True)
    return listener
