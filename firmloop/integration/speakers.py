"""Who has given a thread input. A graph's calls are made on their behalf, whoever resumes it."""

import threading
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakKeyDictionary

from langgraph.checkpoint.base import BaseCheckpointSaver

from firmloop.cases.errors import FirmloopError
from firmloop.cases.people import Actor
from firmloop.graph.users import actor_from_context

_MAX_THREADS = 10_000
_MAX_INPUTS = 100


@dataclass(frozen=True, slots=True)
class Speakers:
    requester: str
    """Who spoke last."""
    roles: list[str] = field(default_factory=list)
    """The requester's."""
    others: list[str] = field(default_factory=list)
    is_known: bool = True
    """False if nothing recorded who spoke, and `requester` is only whoever resumed the thread."""
    tenant: str | None = None

    @classmethod
    def of(cls, actor: Actor, *, is_known: bool = True) -> "Speakers":
        return cls(actor.name, sorted(actor.roles), [], is_known, actor.tenant)

    @property
    def actor(self) -> Actor:
        return Actor(self.requester, self.roles, tenant=self.tenant)

    @property
    def names(self) -> list[str]:
        return [self.requester, *self.others]

    def joined_by(self, names: Iterable[str]) -> "Speakers":
        return replace(self, others=sorted({*self.others, *names} - {self.requester}))


@dataclass(slots=True)
class _Input:
    speaker: Actor
    steps: range = range(0)
    """The graph's steps that followed from it in this process."""


class InputHistory:
    """One run's view of the inputs to its thread. A wrapped tool or a node is called too late to see them itself."""

    def __init__(self, inputs: list[_Input], own: _Input | None) -> None:
        self._inputs, self._current, self._is_placed = inputs, own, own is not None

    @property
    def names(self) -> list[str]:
        return [each.speaker.name for each in self._inputs]

    @property
    def speaker(self) -> Actor | None:
        """Who gave the input that this run goes on from."""
        return self._current.speaker if self._current else None

    def note_step(self, step: int) -> None:
        if not self._is_placed:
            # Input that another process took would have moved the thread on by two steps or more.
            reaching = (each for each in reversed(self._inputs) if each.steps.start <= step <= each.steps.stop)
            latest = self._inputs[-1]
            self._current, self._is_placed = next(reaching, None) if latest.steps else latest, True
        if current := self._current:
            steps = current.steps or range(step, step)
            current.steps = range(steps.start, max(steps.stop, step + 1))


_HISTORIES = WeakKeyDictionary[BaseCheckpointSaver[Any], OrderedDict[str, list[_Input]]]()
_LOCK = threading.Lock()


def input_history(checkpointer: object, context: Any, thread: str, *, has_input: bool) -> InputHistory | None:
    """Note the run that is starting. Only a graph that is called with an `actor` in its context is remembered."""
    if not isinstance(checkpointer, BaseCheckpointSaver):
        return None
    try:
        actor = actor_from_context(context) if has_input else None
    except FirmloopError:
        actor = None  # It is some other kind of actor.
    own = _Input(actor) if actor else None
    with _LOCK:
        threads = _HISTORIES.setdefault(checkpointer, OrderedDict())
        inputs = [*threads.pop(thread, ()), *([own] if own else ())][-_MAX_INPUTS:]
        if inputs:
            threads[thread] = inputs
        if len(threads) > _MAX_THREADS:
            threads.popitem(last=False)
    return InputHistory(inputs, own) if own or (inputs and not has_input) else None
