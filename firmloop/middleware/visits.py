"""One arrival of a tool call at the gate. Any number of them, in any run, come to the same case."""

import json
from collections.abc import Iterator
from typing import Any, NoReturn

from langchain_core.messages import AIMessage, ToolMessage
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import interrupt

from firmloop.cases.commands import Command, RawCommand, Start, read_act
from firmloop.cases.errors import DomainError, FirmloopError, InvalidAnswer, LimitExceeded, StaleRequest
from firmloop.cases.people import Actor
from firmloop.cases.sessions import Status
from firmloop.cases.views import Case, to_json
from firmloop.graph.display import portable
from firmloop.integration.runs import answered_case, current_run
from firmloop.loop.run import Run
from firmloop.middleware import injection, outputs
from firmloop.middleware.adapter import GatedTool, Lent
from firmloop.middleware.gates import Call
from firmloop.middleware.rules import ARGUMENTS, CHECKED, OUTPUT
from firmloop.middleware.threads import Thread
from firmloop.policy.context import read_json
from firmloop.tools.langchain import ToolSchema

_ENDED = (Status.COMPLETED, Status.CANCELLED, Status.REJECTED, Status.BLOCKED, Status.FAILED)
_FATES = {"denied": "It is not allowed", "rejected": "It was rejected", "expired": "The approval expired"}


class Visit:
    def __init__(self, thread: Thread, gated: GatedTool, request: ToolCallRequest) -> None:
        self._thread, self._gated, self._request = thread, gated, request
        self._call_id = request.tool_call["id"] or ""
        self._run: Run | None = None
        self._refusal: FirmloopError | None = None
        self._misdirected: FirmloopError | None = None
        self.lent: Lent | None = None

    def runs(self) -> Iterator[Run]:
        """The runs to take through the engine, each after the one before. They are all that waits on a tool."""
        thread, tool, message = self._thread, self._request.tool, self._message()
        if tool is None:
            self._refusal = InvalidAnswer("The agent has no such tool.")
            return
        if [call["id"] or "" for call in message.tool_calls].count(self._call_id) > 1:
            self._refusal = InvalidAnswer("It shares its id with another call. Make one call at a time.")
            return
        case_id, schema = thread.case_id(message, self._call_id), injection.schema_of(tool)
        stored = thread.engine.ledger.load(case_id)
        # If the call has been turned into one of another tool since, the case is still about the first.
        if stored is None or stored.case.workflow.domain == self._gated.plan.name:
            self.lent = Lent(case_id, schema, self._request.runtime)
        if stored is None:
            start = Start(self._call(schema), self._gated.plan.name, unless_started=True)
            yield (run := self._next(case_id, [start], thread.requester()))
            if not run.case.seq:
                self._refusal = run.refusal
                return
        # A case that this run has opened was asked about after the run's answers were given.
        if stored and not (resume := current_run()).has_input:
            resume.requester = stored.case.workflow.requester
            for given in self._own([*resume.answers.values()], case_id, message):
                yield (run := self._next(case_id, [RawCommand(given)], thread.caller()))
                self._refusal = self._refusal or run.refusal
        if self._run is None:
            yield self._next(case_id, [], None)

    def _next(self, case_id: str, commands: list[Command], actor: Actor | None) -> Run:
        self._run = Run(self._thread.engine._services, case_id, commands, actor)
        return self._run

    def _message(self) -> AIMessage:
        for message in reversed(self._thread.state["messages"]):
            if isinstance(message, AIMessage):
                if any((call["id"] or "") == self._call_id for call in message.tool_calls):
                    return message
                break
        raise DomainError(f"This call of {self._gated.name} is not one that the model's last message made.")

    def _call(self, schema: ToolSchema) -> Call:
        thread, gated = self._thread, self._gated
        runtime = injection.record(schema, gated.gate, self._request.runtime)
        arguments, doubts = self._request.tool_call["args"], thread.doubts(gated.plan.name)
        return Call(thread.id, thread.scope, self._call_id, gated.name, arguments, runtime, doubts)

    def _own(self, answers: list[Any], case_id: str, message: AIMessage) -> Iterator[Any]:
        """The answers that are for this call."""
        under_way = {self._thread.case_id(message, call["id"]) for call in message.tool_calls}
        for given in answers:
            if (about := answered_case(given)) is None:
                self._misdirected = InvalidAnswer(
                    'An answer names its request, as in {"request": "...", "action": "approve"}.'
                )
            elif about == case_id:
                yield {"result": ARGUMENTS, **given} if given.get("action") == "edit" else dict(given)
            elif about not in under_way:
                self._misdirected = StaleRequest(f"The agent is not waiting for request {given['request']!r:.300}.")
            else:
                self._hear_if_late(given, about)

    def _hear_if_late(self, given: Any, case_id: str) -> None:
        """A parallel call that has ended comes to the gate no more, so it cannot refuse its own answers."""
        engine = self._thread.engine
        try:
            if engine.get(case_id).status in _ENDED:
                engine.act(read_act(given), self._thread.caller(), case_id=case_id)
        except FirmloopError as error:
            self._misdirected = error

    def outcome(self) -> Any:
        """What the agent gets for its call, unless it must pause."""
        run = self._run
        if run is None or not run.case.seq:
            if not isinstance(self._refusal, InvalidAnswer | LimitExceeded):
                raise self._refusal or DomainError(f"The case of {self._gated.name} is gone.")
            return self._error(f"{self._gated.name} did not run. {self._refusal}")
        if not hasattr(run, "adapter") and run.refusal:
            raise run.refusal
        case = run.view()
        output = None if self._refusal else self._output(run, case)
        if output is None:
            self._pause(case)
        for message in outputs.replies(output, self._call_id):
            message.name = message.name or self._gated.name
            message.response_metadata = {**message.response_metadata, "firmloop_case": case.id}
        return output

    def _output(self, run: Run, case: Case) -> Any:
        if run.case.workflow.erased:
            return self._error("The record of this call was erased. It may have run, and does not run again.")
        call: Call = case.results["task"].value
        if OUTPUT in case.results:
            fresh = self.lent.output if self.lent else None
            output = fresh or outputs.restored(case.results[OUTPUT].value, call.tool, call.id)
            return self._with_what_ran(output, case, call)
        if case.pending and case.pending.kind == "resolution":
            errors = " ".join(dict.fromkeys(problem.message for problem in case.pending.problems))
            return self._error(
                f"The outcome of {call.tool} is unknown: it may have happened. Do not call it again, and do not say "
                f"that it succeeded or failed. An operator has been asked to find out. What went wrong: {errors}"
            )
        if case.pending or run.case.workflow.claim or case.status in (Status.RUNNING, Status.WAITING):
            return None
        version = run.case.domain.results.get(ARGUMENTS)
        if version and version.fate in _FATES:
            return self._error(
                f"{call.tool} did not run. {_FATES[version.fate]}: {read_json(run, version.fate_reason)}"
            )
        how = "It failed" if case.status == Status.FAILED else f"It was {case.status}"
        return self._error(f"{call.tool} did not run. {how}: {case.reason}")

    def _with_what_ran(self, output: Any, case: Case, call: Call) -> Any:
        """The model would otherwise believe the arguments in its history, though a person or a client changed them."""
        asked = self._gated.name, self._request.tool_call["args"]
        if case.results[ARGUMENTS].version > 1 or asked != (call.tool, call.arguments):
            ran = json.dumps(case.results[CHECKED].value, ensure_ascii=False)
            note = f"{call.tool} ran with the arguments that were approved, which differ from this call's: {ran}"
            for message in outputs.replies(output, self._call_id):
                content = message.content
                message.content = (
                    f"{content}\n\n{note}" if isinstance(content, str) else [*content, {"type": "text", "text": note}]
                )
        return output

    def _error(self, text: str) -> ToolMessage:
        return ToolMessage(portable(text), name=self._gated.name, tool_call_id=self._call_id, status="error")

    def _pause(self, case: Case) -> NoReturn:
        waiting = {"kind": "wait", "case_id": case.id, "status": case.status, "wake_at": case.wake_at}
        shown = {**to_json(case.pending or waiting), "reason": case.reason, "tool_call_id": self._call_id}
        error = self._refusal or self._misdirected
        while True:  # It returns each resume value that LangGraph has stored, and those may be anyone's.
            interrupt(portable({**shown, "refused": error and f"{type(error).__name__}: {error}"}))
