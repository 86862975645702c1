"""What the caller of a run resumed it with.

`interrupt()` cannot say: LangGraph stores a resume value, and after a failed run gives it to whoever calls next.
Only a callback sees the run's own input, so that is where answers are taken from.
"""

import re
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables.config import var_child_runnable_config
from langchain_core.tracers.context import register_configure_hook
from langgraph.types import Command

from firmloop.cases.errors import StaleRequest
from firmloop.policy.requests import case_of

CALL = "call-"
"""How the id of a gated call's case starts."""


@dataclass(slots=True)
class Resume:
    """It lasts for one run and is never stored, so an answer counts only in the run that carried it."""

    answers: list[Any] = field(default_factory=list)
    requester: str | None = None
    """Of the waiting call that this run came back to."""
    ran: bool = False


def current() -> Resume | None:
    """None in a run that was given new input."""
    callbacks = (var_child_runnable_config.get() or {}).get("callbacks")
    return _LISTENER.resumes.get(getattr(callbacks, "parent_run_id", None))


def answered_case(answer: Any) -> str | None:
    request = answer.get("request") if isinstance(answer, Mapping) else None
    return case_of(request.strip()) if isinstance(request, str) else None


def _answers(value: Any) -> list[Any]:
    by_interrupt = isinstance(value, dict) and value and all(re.fullmatch("[0-9a-f]{32}", str(key)) for key in value)
    return list(value.values()) if by_interrupt else [value]


class _Listener(BaseCallbackHandler):
    run_inline = raise_error = True
    ignore_llm = ignore_chat_model = ignore_retriever = ignore_retry = ignore_custom_event = True

    def __init__(self) -> None:
        self.resumes: dict[UUID | None, Resume] = {}
        """For each resumed run that is under way, and for each run within it."""

    def on_chain_start(self, serialized: Any, inputs: Any, *, run_id: UUID, **about: Any) -> None:
        if isinstance(inputs, Command) and inputs.resume is not None:
            self._inherit(run_id, about)
            self.resumes[run_id] = Resume(_answers(inputs.resume))
        elif "langgraph_node" in (about.get("metadata") or {}):
            self._inherit(run_id, about)
        elif inputs is None or isinstance(inputs, Command):
            self.resumes[run_id] = Resume()

    def on_tool_start(self, serialized: Any, input_str: str, *, run_id: UUID, **about: Any) -> None:
        self._inherit(run_id, about)

    def _inherit(self, run_id: UUID, about: dict[str, Any]) -> None:
        # A traced function in between takes the parent's place, and is not reported here.
        if self.resumes and (resume := self.resumes.get(about.get("parent_run_id")) or current()):
            self.resumes[run_id], resume.ran = resume, True

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **about: Any) -> None:
        resume = self.resumes.pop(run_id, None)
        for answer in resume.answers if resume and not resume.ran else ():
            if (answered_case(answer) or "").startswith(CALL):  # LangGraph would drop it without a word.
                raise StaleRequest(f"This thread has ended, and does not wait for request {answer['request']!r:.300}.")

    def on_tool_end(self, output: Any, *, run_id: UUID, **about: Any) -> None:
        self.resumes.pop(run_id, None)

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **about: Any) -> None:
        self.resumes.pop(run_id, None)

    on_tool_error = on_chain_error


_LISTENER = _Listener()
# A middleware cannot add a callback to its agent, or to a graph around that, so it listens to every run.
register_configure_hook(ContextVar[BaseCallbackHandler | None]("firmloop_resumes", default=_LISTENER), inheritable=True)
