"""Giving each tool call its tool message, when a new message has made the agent go on without them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolCall, ToolMessage
from langgraph.types import Command

from firmloop.loop.run import Run
from firmloop.middleware import outputs, replies
from firmloop.middleware.gates import Call
from firmloop.middleware.records import CallRecord
from firmloop.middleware.threads import Thread
from firmloop.middleware.tool_calls import find_record


@dataclass
class Completed:
    messages: list[BaseMessage]
    updates: list[dict[str, Any]] = field(default_factory=list)
    """The changes to the state that tools returned in a `Command`, where they ran while the agent was paused."""
    has_changed: bool = False


def with_replies(thread: Thread, messages: Sequence[BaseMessage], *, only_missing: bool = False) -> Completed:
    """Return the conversation with each call's outcome, as the ledger has it now, right after the call."""
    answers = [at for at, each in enumerate(messages) if isinstance(each, AIMessage)]
    completed = Completed(list(messages[: answers[0]] if answers else messages))
    for at, end in pairwise([*answers, len(messages)]):
        answer, following = messages[at], list(messages[at + 1 : end])
        assert isinstance(answer, AIMessage)
        given = {each.tool_call_id: each for each in following if isinstance(each, ToolMessage)}
        for index, call in enumerate(answer.tool_calls):
            old = given.get(call["id"] or "")
            if old is not None and (only_missing or not _may_be_outdated(old, is_latest=end == len(messages))):
                continue
            position = partial(thread.position, messages[:at], index)
            record = find_record(thread, thread.case_id_of(answer, call["id"]), position, call)
            if record is None or not _is_loaded(thread, record):
                new = _reply_of_ungated(thread, answer, call, old)
            elif old is None or old.response_metadata.get(replies.UNSETTLED) != record.case.seq:
                new = _reply(thread, record, call, completed)
            else:
                continue
            if new is not None and (old is None or new.content != old.content):
                following, completed.has_changed = _put(new, old, following), True
        completed.messages += [answer, *following]
    return completed


def with_lost_calls(thread: Thread) -> list[BaseMessage]:
    """Return the conversation with the calls put back that a subgraph had made when new input discarded its state."""
    lost: dict[str, list[Call]] = {}
    present = {each.id for each in thread.messages}
    for record in thread.calls if thread.scope else ():
        if (call := record.call) and call.message_ids and call.message_ids[-1] not in {"", *present}:
            lost.setdefault(call.message_ids[-1], []).append(call)
    messages = thread.messages[:1]
    for before, message in pairwise(thread.messages):
        # Had the subgraph finished, something of its own would have come between the two.
        for message_id, calls in lost.items() if isinstance(message, HumanMessage) else ():
            if before.id in calls[0].message_ids:
                asked = [ToolCall(name=each.tool, args=each.arguments, id=each.id) for each in calls]
                messages.append(AIMessage("", id=message_id, tool_calls=asked))
        messages.append(message)
    return messages


def _is_loaded(thread: Thread, record: CallRecord) -> bool:
    """A gate may have been removed since the call was made."""
    return any(record.case.workflow.domain == domain.plan.name for domain in thread.keeper.tools.values())


def _may_be_outdated(reply: ToolMessage, *, is_latest: bool) -> bool:
    # Other middleware, such as that of deepagents, fills a gap with an error that says nothing.
    is_filler = is_latest and reply.status == "error" and replies.CASE not in reply.response_metadata
    return is_filler or replies.UNSETTLED in reply.response_metadata


def _put(new: ToolMessage, old: ToolMessage | None, following: list[BaseMessage]) -> list[BaseMessage]:
    if old is not None:
        return [new.model_copy(update={"id": old.id}) if each is old else each for each in following]
    at = next((at for at, each in enumerate(following) if not isinstance(each, ToolMessage)), len(following))
    return [*following[:at], new, *following[at:]]


def _reply(thread: Thread, record: CallRecord, call: ToolCall, completed: Completed) -> ToolMessage:
    runtime = thread.keeper.runtime
    thread.withdraw([record])
    # If the process that sent the call has died, this records the doubt, so that an operator is asked.
    runtime.loop.drive(run := Run(runtime._services, record.case.id))
    if run.refusal:
        raise run.refusal
    output = replies.reply(run, call, may_wait=False)
    for each in output if isinstance(output, list) else [output]:
        if isinstance(each, Command) and each.graph is None and isinstance(each.update, dict):
            completed.updates.append({name: value for name, value in each.update.items() if name != "messages"})
    ran = ToolMessage(f"{call['name']} ran.", name=call["name"], tool_call_id=call["id"] or "")
    return next(iter(outputs.replies(output, call["id"] or "")), ran)


def _reply_of_ungated(
    thread: Thread, message: AIMessage, call: ToolCall, old: ToolMessage | None
) -> ToolMessage | None:
    """The call may have started a subagent, whose gated calls the model must hear of."""
    within = thread.case_id_of(message, call["id"])
    inner = [(each, each.call) for each in thread.calls if each.call and each.call.within == within]
    inner = [(record, made) for record, made in inner if _is_loaded(thread, record)]
    if not inner:
        known = "did not run" if call["name"] in thread.keeper.tools else "was cut short, and its result is lost"
        return None if old else replies.error(call, f"{call['name']} {known}: the conversation went on first.")
    lines, is_unsettled = [f"{call['name']} did not finish. Of its calls that need approval:"], False
    for record, made in inner:
        asked = ToolCall(name=made.tool, args=made.arguments, id=made.id)
        told = _reply(thread, record, asked, Completed([]))
        is_unsettled |= replies.UNSETTLED in told.response_metadata
        outcome = told.text if told.status == "error" else f"It ran: {told.text}"
        lines.append(f"- {made.tool} {outputs.as_text(made.arguments)}: {outcome}")
    reply = replies.error(call, "\n".join(lines))
    reply.response_metadata = {
        replies.CASE: inner[-1][0].case.id,
        **({replies.UNSETTLED: True} if is_unsettled else {}),
    }
    return reply
