"""One arrival of a tool call at the gate, by whichever route. Any number of them come to the same case."""

import json
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolCall
from langchain_core.tools import BaseTool
from langgraph.runtime import get_runtime

from firmloop.cases.errors import DomainError, InvalidAnswer, LimitExceeded
from firmloop.cases.exact_calls import key_order
from firmloop.cases.values import check_size
from firmloop.integration import chat_format
from firmloop.integration.identity import with_all_speakers
from firmloop.integration.interrupts import CaseInGraph, OtherCases, Steps, arun_steps, run_steps, start_for
from firmloop.loop.run import Run
from firmloop.middleware import conversations, replies
from firmloop.middleware.adapter import ToolInRun, providing
from firmloop.middleware.gates import Call, Turn
from firmloop.middleware.injection import AgentRun, ToolInputs
from firmloop.middleware.records import CallRecord, fingerprint
from firmloop.middleware.rules import ARGUMENTS
from firmloop.middleware.threads import Thread
from firmloop.policy import carry_over

OUTERMOST_CALL = ContextVar[str | None]("firmloop_outermost_call", default=None)
"""Names the agent's ungated tool call that is running, such as one that starts a subagent."""


class GatedCall:
    def __init__(self, thread: Thread, tool: BaseTool, asked: ToolCall, tools: Sequence[BaseTool] = ()) -> None:
        self._thread, self._tool, self._asked, self._tools = thread, tool, asked, tools
        self._domain, self._in_run = thread.keeper.tools[tool.name], ToolInRun(graph_run=thread.graph_run)
        self._message: AIMessage | None = None
        self._before: Sequence[BaseMessage] = []
        self._earlier_in_message: list[ToolCall] = []
        self._message_ids: list[str] = []
        at = conversations.last_answer(thread.messages)
        message = thread.messages[at] if at is not None else None
        ids = [call["id"] or "" for call in message.tool_calls] if isinstance(message, AIMessage) else []
        self._shares_id = ids.count(asked["id"] or "") > 1
        if isinstance(message, AIMessage) and asked["id"] is not None and asked["id"] in ids:
            index = ids.index(asked["id"])
            self._message, self._earlier_in_message = message, message.tool_calls[:index]
            before = self._before = thread.messages[:at]
            turn = before[max(len(conversations.up_to_last_input(before)) - 1, 0) :]
            self._message_ids = [each.id or "" for each in (*turn, message)]

    @cached_property
    def _position(self) -> str | None:
        return self._thread.position(self._before, len(self._earlier_in_message))

    def run(self) -> Any:
        """Return what the agent gets for its call, or pause the agent."""
        with providing(self._in_run):
            return run_steps(lambda: self._thread.keeper.runtime.loop, self._steps(is_async=False))

    async def arun(self) -> Any:
        with providing(self._in_run):
            return await arun_steps(lambda: self._thread.keeper.runtime.loop, self._steps(is_async=True))

    def _steps(self, *, is_async: bool) -> Steps[Any]:
        thread, keeper, asked = self._thread, self._thread.keeper, self._asked
        if self._shares_id:
            return self._not_run("It shares its id with another call. Make one call at a time.")
        inputs, case_id = self._domain.inputs_of(self._tool), self._own_case_id()
        record = find_record(thread, case_id, lambda: self._position, asked)
        case_id = record.case.id if record else case_id
        case = CaseInGraph(keeper.runtime._services, keeper, keeper.identify, case_id, editable=ARGUMENTS)
        if case.server_user:
            case.note_thread()
        if record:
            thread.resume_turn(record)
            # If the call has been turned into one of another tool since, the case is still about the first.
            if record.case.workflow.domain == self._domain.plan.name:
                self._provide(case_id, inputs, record.case.workflow.requester, is_async=is_async)
            yield from case.take_answers(self._others(record, is_outermost=case.is_outermost))
        else:  # Its Request comes after this run's answers were given, so none of them is for it.
            turn = thread.turn()
            run = self._provide(case_id, inputs, turn.speakers.requester, is_async=is_async)
            try:
                call = self._call(inputs, run, turn)
            except LimitExceeded as error:
                return self._not_run(str(error))
            speakers = with_all_speakers(turn.speakers, keeper, keeper.runtime.ledger, get_runtime())
            start = start_for(speakers, call, self._domain.plan.name)
            yield case.next_run([replace(start, carried=self._carried_over(turn))], turn.speakers.actor, new=True)
        return self._outcome(case)

    def _provide(self, case_id: str, inputs: ToolInputs, requester: str, *, is_async: bool) -> AgentRun:
        run = self._thread.agent_run(requester, self._tools, is_async=is_async)
        self._in_run.case_id, self._in_run.inputs, self._in_run.run = case_id, inputs, run
        return run

    def _own_case_id(self) -> str:
        thread, asked = self._thread, self._asked
        if self._message is not None:
            return thread.case_id_of(self._message, asked["id"])
        # No message of the model's is at hand, but a task keeps its namespace when it is resumed.
        place = fingerprint(thread.namespace, asked["id"], asked["name"], asked["args"])
        with thread.graph_run.lock:
            made = thread.graph_run.made_by_code.setdefault(thread.attempt, [])
            unused = (each for number in count(1) if (each := thread.case_id(place, number)) not in made)
            made.append(next(unused) if asked["id"] is None else thread.case_id(place, 0))
            return made[-1]

    def _replaced(self) -> list[str]:
        """A task that runs again may make its call with other arguments, such as a new UUID. That is a repeat too."""
        thread = self._thread
        earlier = [each for each in thread.calls if each.has_run or each.is_open or each.is_in_doubt]
        return [
            each.case.id
            for each in earlier
            if each.call and (each.call.step, each.call.tool) == (thread.namespace, self._tool.name)
            if each.case.id not in thread.graph_run.made_by_code.get(thread.attempt, ())
        ]

    def _call(self, inputs: ToolInputs, run: AgentRun, turn: Turn) -> Call:
        thread, asked, limits = self._thread, self._asked, self._thread.keeper.runtime._services.limits
        check_size("The call", asked["args"], limits.input_bytes, limits.depth)
        runtime, unrecorded = inputs.record(run, turn)
        equal = [call for call in self._earlier_in_message if (call["name"], call["args"]) == self._name_and_arguments]
        return Call(
            thread=thread.id,
            scope=thread.scope,
            id=asked["id"] or "",
            tool=self._tool.name,
            arguments=asked["args"],
            runtime=runtime,
            doubts=self._doubts(),
            turn=turn,
            key_order=json.dumps(key_order(asked["args"])),
            unrecorded=unrecorded,
            position=self._position,
            follows=[thread.case_id_of(self._message, call["id"]) for call in equal] if self._message else [],
            within=OUTERMOST_CALL.get(),
            task=thread.namespace.partition("|")[0],
            checkpoint=thread.checkpoint,
            follows_other_card=any(map(chat_format.is_decision, thread.graph_run.answers.values())),
            step="" if self._message else thread.namespace,
            replaces=self._replaced(),
            message_ids=self._message_ids if thread.scope and not OUTERMOST_CALL.get() else [],
        )

    @property
    def _name_and_arguments(self) -> tuple[str, dict[str, Any]]:
        return self._asked["name"], self._asked["args"]

    def _doubts(self) -> dict[str, list[dict[str, Any]]]:
        """A call that was sent and has no outcome is a doubt at once, unless this very run is still making it."""
        return {
            record.case.id: [record.call.arguments, record.shown or {}]
            for record in self._thread.calls
            if record.call and record.call.tool == self._tool.name and record.is_in_doubt
            if not (record.case.workflow.lease and record.case.id in self._thread.graph_run.cases)
        }

    def _carried_over(self, turn: Turn) -> Any:
        """Return the clock and votes of an equal call that this turn withdrew. Only its first repeat gets them."""
        calls = [(each, each.call) for each in self._thread.calls if each.call]
        equal = [(each, call) for each, call in calls if (call.tool, call.arguments) == self._name_and_arguments]
        withdrawn = next((each.case for each, _ in equal if each.case.id in turn.withdrawn), None)
        if withdrawn is None or any(call.turn and call.turn.id == turn.id for _, call in equal):
            return None
        (run := Run(self._thread.keeper.runtime._services, withdrawn.id)).load()
        request = run.case.workflow.replaced
        return request and carry_over.from_withdrawn(run, request, turn.speakers.actor)

    def _others(self, record: CallRecord, *, is_outermost: bool) -> OtherCases:
        graph_run, call = self._thread.graph_run, record.call
        others = rivals = [each for each in self._thread.calls if each is not record]
        under_way = [each.case.id for each in others if each.is_open or each.case.id in graph_run.cases]
        if graph_run.names_checkpoint and call:
            # The caller saw this very step. Only within its one task can other calls have been shown since.
            rivals = [each for each in others if each.call is None or each.call.task == call.task]
        if call and call.follows_other_card and not (graph_run.names_checkpoint and is_outermost):
            return OtherCases(under_way, None)
        return OtherCases(under_way, [each.case.id for each in rivals])

    def _outcome(self, case: CaseInGraph) -> Any:
        run = case.run
        assert run is not None
        if not run.case.seq:
            if not isinstance(run.refusal, InvalidAnswer | LimitExceeded):
                raise run.refusal or DomainError(f"The case of {self._tool.name} is gone.")
            return self._not_run(str(run.refusal))
        if not hasattr(run, "adapter") and run.refusal:
            raise run.refusal
        output = None if case.refusal else replies.reply(run, self._asked, self._in_run.output)
        if output is None:
            case.pause(tool_call_id=self._asked["id"])
        return output

    def _not_run(self, why: str) -> Any:
        return replies.error(self._asked, f"{self._tool.name} did not run. {why}")


def find_record(thread: Thread, case_id: str, position: Callable[[], str | None], asked: ToolCall) -> CallRecord | None:
    """Return a call's case or, in a replay that asked the model anew, that of the same call at the same place."""
    if by_id := next((each for each in thread.calls if each.case.id == case_id), None):
        return by_id
    same = asked["name"], asked["args"]
    equal = [(each, call) for each in thread.calls if (call := each.call) and (call.tool, call.arguments) == same]
    place = position() if equal else None  # It takes a digest of the whole conversation.
    return next((each for each, call in equal if place and call.position == place), None)
