"""A case inside a node of a user's graph: taking in the run's answers, and pausing the graph while the case waits."""

import asyncio
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, Protocol, TypeVar

from langgraph.config import get_config
from langgraph.errors import GraphInterrupt
from langgraph.runtime import get_runtime
from langgraph.types import Interrupt

from firmloop.cases.commands import ANSWERS, Command, RawCommand, Start
from firmloop.cases.errors import FirmloopError, InvalidAnswer, StaleRequest
from firmloop.cases.events import Kind
from firmloop.cases.events.requests import Requested
from firmloop.cases.exact_calls import without_untouched_defaults
from firmloop.cases.people import Actor
from firmloop.cases.sessions import CaseState, Status
from firmloop.cases.views import Request, to_json
from firmloop.graph.display import portable
from firmloop.graph.users import actor_of
from firmloop.integration import chat_format
from firmloop.integration.identity import Identify, thread_id
from firmloop.integration.runs import CaseOwner, answered_case, current_run, interrupt_id_of, is_known_case
from firmloop.integration.speakers import Speakers
from firmloop.ledger.agents import note_paused_thread
from firmloop.loop.run import Run
from firmloop.loop.services import Services

T = TypeVar("T")
Steps = Generator[Run, None, T]
"""Yields each run that it needs taken through the loop, so that one body serves sync and async callers."""


class Loop(Protocol):
    def drive(self, run: Run) -> object: ...

    async def adrive(self, run: Run) -> object: ...


@dataclass(frozen=True, slots=True)
class _Done:
    value: Any


def _advance(steps: Steps[Any]) -> Run | _Done:
    try:
        return next(steps)
    except StopIteration as stop:
        return _Done(stop.value)


def run_steps(loop: Callable[[], Loop], steps: Steps[Any]) -> Any:
    while isinstance(step := _advance(steps), Run):
        loop().drive(step)
    return step.value


async def arun_steps(loop: Callable[[], Loop], steps: Steps[Any]) -> Any:
    info, left = get_runtime().execution_info, asyncio.Event()
    in_same_task = current_run().at_gate.setdefault(info.checkpoint_ns if info else "", [])
    in_same_task.append(left)
    try:
        while isinstance(step := await asyncio.to_thread(_advance, steps), Run):
            await loop().adrive(step)
        return step.value
    except GraphInterrupt:
        # A `ToolNode` ends at its first interrupt, which would cut off a call beside this one in mid-flight.
        left.set()
        for other in in_same_task:
            await other.wait()
        raise
    finally:
        left.set()


def is_under_way(case: CaseState) -> bool:
    """Whether it goes on with no operator's retry: it is running, or waits for an answer or a time."""
    return case.workflow.status in (Status.RUNNING, Status.WAITING)


def start_for(speakers: Speakers, task: Any, domain: str) -> Start:
    """Return the command that opens a case, unless another run has, on behalf of those who gave the graph input."""
    others, is_unknown = tuple(speakers.others), not speakers.is_known
    return Start(task, domain, unless_started=True, excluded=others, requester_unknown=is_unknown)


@dataclass(frozen=True, slots=True)
class OtherCases:
    """Those of the same thread."""

    under_way: Sequence[str]
    rivals: Sequence[str] | None
    """Those that an answer could be meant for if it names nothing. None if it could be for another kind of question."""


class CaseInGraph:
    """One arrival of a node or a tool at its case. Any number of them, in any run, come to the same case."""

    def __init__(
        self,
        services: Services,
        owner: CaseOwner,
        identify: Identify,
        case_id: str,
        *,
        editable: str | None = None,
        takes_other_acts: bool = False,
    ) -> None:
        """
        Args:
            editable: The Result that an edit changes if it names none.
            takes_other_acts: Also take the acts that answer no Request, such as `send` and `retry`.
        """
        self._takes_other_acts = takes_other_acts
        self._services, self._owner, self._identify, self._editable = services, owner, identify, editable
        self._runtime, self._graph_run = get_runtime(), current_run()
        self._graph_run.cases.add(case_id)
        self.case_id, self.thread = case_id, thread_id(self._runtime)
        self.run: Run | None = None
        """The latest."""
        self.refusal: FirmloopError | None = None
        """Of an answer to this case. The graph pauses to say so, even if the case has ended."""
        self._misdirected: FirmloopError | None = None

    def next_run(self, commands: Sequence[Command] = (), actor: Actor | None = None, *, new: bool = False) -> Run:
        self.run = Run(self._services, self.case_id, commands, actor, new=new)
        return self.run

    def take_answers(self, others: OtherCases) -> Steps[None]:
        """Record this run's answers to the case, or else just bring the case up to date."""
        self._hide_stored_answer()
        for interrupt_id, given in self._graph_run.answers.items():
            try:
                act = yield from self._own_act(interrupt_id, given, others)
            except (InvalidAnswer, StaleRequest) as error:
                self._misdirected = error
                continue
            if act is not None:
                if interrupt_id is None:
                    _stored_answer(consume=True)
                yield (run := self.next_run([RawCommand(self._completed(act))], self._identify(self._runtime)))
                self.refusal = self.refusal or run.refusal
        if self.run is None:
            yield self.next_run()

    def _own_act(self, interrupt_id: str | None, given: Any, others: OtherCases) -> Steps[dict[str, Any] | None]:
        about = answered_case(given)
        if about is None and chat_format.is_decision(given):
            return self._decision(interrupt_id, given, others)
        if about is None:
            if interrupt_id not in (None, *map(interrupt_id_of, [self.case_id, *self._requests(self.case_id)])):
                return None
            if self._takes_other_acts and isinstance(given, Mapping) and given.get("action") not in (None, *ANSWERS):
                return dict(given)
            raise InvalidAnswer('An answer names its request, as in {"request": "...", "action": "approve"}.')
        if about != self.case_id:
            yield from self._refuse_if_late(given, about)
            return None
        if chat_format.is_decision(given):
            return self._as_act(given, given["request"])
        return dict(given)

    def _completed(self, act: dict[str, Any]) -> dict[str, Any]:
        """An edit starts from the arguments that were shown, and must not turn their defaults into values."""
        if self._editable is None or act.get("action") != "edit":
            return act
        if (request := self._open_request()) and request.defaults:
            act = {**act, "value": without_untouched_defaults(act.get("value"), request.arguments, request.defaults)}
        return {"result": self._editable, **act}

    def _open_request(self) -> Request | None:
        (run := Run(self._services, self.case_id)).load()
        return run.pending() if run.case.workflow.request else None

    def _decision(
        self, interrupt_id: str | None, given: Mapping[str, Any], others: OtherCases
    ) -> dict[str, Any] | None:
        """A chat front end's answer names no Request, so it counts only where it can be meant for just one."""
        asked = self._requests(self.case_id)
        if interrupt_id is not None:
            tied = [request for request in asked if interrupt_id_of(request) == interrupt_id]
        else:
            is_alone = others.rivals is not None and not any(map(self._requests, others.rivals))
            tied = asked if len(asked) == 1 and is_alone else []
        if tied:
            return self._as_act(given, tied[0])
        beside = (request for case_id in others.under_way for request in self._requests(case_id))
        if interrupt_id is not None and (
            len(self._graph_run.answers) > 1 or interrupt_id in map(interrupt_id_of, beside)
        ):
            return None  # It is for another of the run's interrupts.
        raise InvalidAnswer(
            "This answer cannot be tied to the request that is open. Send it under the id of that interrupt, "
            f"or answer in the inbox: {chat_format.inbox_link(self.case_id)}"
        )

    def _as_act(self, given: Mapping[str, Any], request_id: str) -> dict[str, Any]:
        request = self._open_request()
        return chat_format.as_act(given, request_id, (request and request.tool) or "", self._editable)

    def _requests(self, case_id: str) -> list[str]:
        events = (row.typed() for row in self._services.ledger.events(case_id, [Kind.REQUESTED]))
        return [event.request.id for event in events if isinstance(event, Requested)]

    def _refuse_if_late(self, given: Any, about: str) -> Steps[None]:
        """A case that has ended is not come to again, so it cannot refuse its own answers."""
        stale = StaleRequest(f"The agent is not waiting for request {given['request']!r:.300}.")
        if not self._owner.has_case(self.thread, about):
            if not is_known_case(self.thread, about):
                raise stale
            return
        stored = self._services.ledger.load(about)
        if about not in self._graph_run.cases and not (stored and is_under_way(stored.case)):
            yield (run := Run(self._services, about, [RawCommand(dict(given))], self._identify(self._runtime)))
            self._misdirected = run.refusal or stale

    def _hide_stored_answer(self) -> None:
        """LangGraph would hand an answer to this case to the next `interrupt()`, as the answer to that."""
        if answered_case(_stored_answer(consume=False)) == self.case_id:
            _stored_answer(consume=True)

    @property
    def is_outermost(self) -> bool:
        """Whether it is in no subgraph. One of those can move on while the thread's checkpoint stays the same."""
        return "|" not in (self._runtime.execution_info.checkpoint_ns if self._runtime.execution_info else "")

    @property
    def server_user(self) -> Actor | None:
        """The caller, if Firmloop's `auth` let them in."""
        return actor_of(self._runtime.server_info.user) if self._runtime.server_info else None

    def note_thread(self) -> None:
        """Record that this thread has the case, so that a server can resume it."""
        owner = self.server_user
        note_paused_thread(self._services.ledger, self.case_id, self.thread, owner.key if owner else None)

    def pause(self, **also_shown: Any) -> NoReturn:
        assert self.run is not None
        case = self.run.view()
        error = self.refusal or self._misdirected
        refused = f"{type(error).__name__}: {error}" if error else None
        waiting: dict[str, Any] = {"kind": "wait", "case_id": case.id, "status": case.status, "wake_at": case.wake_at}
        waiting |= {"waiting_for": case.waiting_for} if case.waiting_for else {}
        shown = {
            **to_json(case.pending or waiting),
            "reason": case.reason,
            "seq": self.run.case.seq,
            **also_shown,
            "refused": refused,
        }
        if case.pending and case.pending.kind == "approval":
            shown |= chat_format.card(case.pending, refused, self._editable)
        # Not `interrupt()`, whose id stays the same when its question changes, and which returns stored answers.
        raise GraphInterrupt(
            [Interrupt(portable(shown), interrupt_id_of(case.pending.id if case.pending else case.id))]
        )


def _stored_answer(*, consume: bool) -> Any:
    return get_config()["configurable"]["__pregel_scratchpad"].get_null_resume(consume)
