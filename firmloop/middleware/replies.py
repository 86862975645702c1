"""What the model is told of a call."""

import json
from typing import Any

from langchain_core.messages import ToolCall, ToolMessage

from firmloop.cases.exact_calls import shown_arguments
from firmloop.cases.sessions import Status
from firmloop.cases.views import Case
from firmloop.graph.display import portable
from firmloop.integration.interrupts import is_under_way
from firmloop.loop.run import Run
from firmloop.middleware import outputs
from firmloop.middleware.gates import Call
from firmloop.middleware.rules import ARGUMENTS, CHECKED, OUTPUT
from firmloop.policy.context import read_json

CASE, UNSETTLED = "firmloop_case", "firmloop_unsettled"
"""Keys of a tool message's `response_metadata`. An unsettled message is replaced in a later turn if its case has moved.
That key holds the `seq` that the message reflects, or True to look again in any case."""
_FATES = {"denied": "It is not allowed", "rejected": "It was rejected", "expired": "The approval expired"}


def reply(run: Run, asked: ToolCall, fresh: Any = None, *, may_wait: bool = True) -> Any:
    """Return a call's output or error, or None if the agent is to wait for it.

    `fresh` is what the tool returned in this very run, which its record may not hold in full.
    """
    case = run.view()
    output = _output(run, case, asked, fresh, may_wait=may_wait)
    for message in outputs.replies(output, asked["id"] or ""):
        message.name = message.name or asked["name"]
        message.response_metadata = {**message.response_metadata, CASE: case.id}
    return output


def error(asked: ToolCall, text: str) -> ToolMessage:
    return ToolMessage(portable(text), name=asked["name"], tool_call_id=asked["id"] or "", status="error")


def _output(run: Run, case: Case, asked: ToolCall, fresh: Any, *, may_wait: bool) -> Any:
    workflow = run.case.workflow
    if workflow.erased:
        return error(asked, "The record of this call was erased. It may have run, and does not run again.")
    call: Call = case.results["task"].value
    if OUTPUT in case.results:
        output = fresh or outputs.from_record(case.results[OUTPUT].value, call.tool, call.id)
        for message in outputs.replies(output, call.id):
            message.tool_call_id = asked["id"] or ""  # In a replay, the model has given the call a new id.
        return _with_what_ran(output, case, call, asked)
    is_waiting = bool(workflow.claim) or is_under_way(run.case)
    if (case.pending and case.pending.kind == "resolution") or (is_waiting and not may_wait):
        return _unknown(case, asked)
    if is_waiting:
        return None
    version = run.case.domain.results.get(ARGUMENTS)
    if version and version.fate in _FATES:
        why = f"{_FATES[version.fate]}: {read_json(run, version.fate_reason)}"
    else:
        why = f"{'It failed' if case.status == Status.FAILED else f'It was {case.status}'}: {case.reason}"
    message = error(asked, f"{call.tool} did not run. {why}")
    if case.status != Status.CANCELLED:  # An operator may reopen it, and then it may run after all.
        message.response_metadata = {UNSETTLED: run.case.seq}
    return message


def _unknown(case: Case, asked: ToolCall) -> ToolMessage:
    if case.pending:
        causes = " ".join(dict.fromkeys(problem.message for problem in case.pending.problems))
        more = f"An operator has been asked to find out. What went wrong: {causes}"
    else:
        more = "It was sent, and has not answered."
    message = error(
        asked,
        f"The outcome of {asked['name']} is unknown: it may have happened. Do not call it again, and do not say "
        f"that it succeeded or failed. {more}",
    )
    message.response_metadata = {UNSETTLED: True}
    return message


def _with_what_ran(output: Any, case: Case, call: Call, asked: ToolCall) -> Any:
    """The model would otherwise believe the arguments in its history, though a person or a client changed them."""
    if case.results[ARGUMENTS].version > 1 or (asked["name"], asked["args"]) != (call.tool, call.arguments):
        ran = json.dumps(shown_arguments(case.results[CHECKED].value), ensure_ascii=False)
        note = f"{call.tool} ran with the arguments that were approved, which differ from this call's: {ran}"
        for message in outputs.replies(output, asked["id"] or ""):
            content = message.content
            message.content = (
                f"{content}\n\n{note}" if isinstance(content, str) else [*content, {"type": "text", "text": note}]
            )
    return output
