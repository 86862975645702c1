"""Reading the commands in what a client gives the graph."""

import re
from collections.abc import Mapping
from typing import Any

from langchain_core.messages import convert_to_messages
from langgraph.types import Command, Send

from firmloop.cases import commands
from firmloop.cases.errors import LimitExceeded

_INTERRUPT_ID = re.compile("[0-9a-f]{32}")
_MOST_NEW_MESSAGES = 1000  # They go in one commit, and a statement takes only so many parameters.


def jump_targets(given: Any) -> list[str]:
    """The nodes that a client wants to go straight to."""
    if not isinstance(given, Command) or given.resume is not None or not given.goto:
        return []
    targets = [given.goto] if isinstance(given.goto, str | Send) else given.goto
    return [each.node if isinstance(each, Send) else each for each in targets]


def commands_in(given: Any) -> list[commands.Command]:
    if isinstance(given, Command):
        answer = given.resume
        if answer is None and given.update:
            return commands_in(given.update) if isinstance(given.update, Mapping) else []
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
