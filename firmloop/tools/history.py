"""Reading a case's messages and outcomes, at a cost that grows only with how many are asked for."""

from itertools import zip_longest
from weakref import WeakKeyDictionary

from firmloop.cases.events.base import AnyEvent
from firmloop.cases.events.lifecycle import ConversationEvent, FallbackSent, MessageReceived, Replied
from firmloop.cases.events.results import Closed
from firmloop.cases.views import Message, Outcome
from firmloop.policy.context import CaseContext, read_json

_Said = MessageReceived | Replied
"""The fixed sentence is left out, so that the reply which is still owed finds the customer's message last."""

_read_so_far: WeakKeyDictionary[CaseContext, tuple[list[_Said], int, list[Message]]] = WeakKeyDictionary()
"""For each run: its list of events, how many of them have been read, and their messages."""


def conversation(context: CaseContext, count: int | None = None) -> list[Message]:
    """Return all the messages, or the first `count`."""
    if not context.case.domain.messages:
        return []
    # Each `when=` may ask at each Decision. A run only adds to its list of events, and makes a new one if it reloads.
    events: list[_Said] = context.events(MessageReceived, Replied)
    earlier, done, messages = _read_so_far.get(context, (None, 0, []))
    if earlier is not events:
        done, messages = 0, []
    messages += [_message(context, each) for each in events[done:]]
    _read_so_far[context] = events, len(events), messages
    return messages[:count]


def latest_messages(context: CaseContext, count: int) -> list[Message]:
    events: list[_Said] = _latest(context, min(count, context.case.domain.messages), MessageReceived, Replied)
    return [_message(context, each) for each in events]


def latest_said(context: CaseContext, count: int) -> list[ConversationEvent]:
    """Return the events of the last messages as the customer saw them, and so with the fixed sentence."""
    return _latest(context, count if context.case.domain.messages else 0, MessageReceived, Replied, FallbackSent)


def outcomes(context: CaseContext, count: int | None = None) -> list[Outcome]:
    """Return all the outcomes, or the first `count`."""
    return [_outcome(context, each) for each in context.events(Closed)[:count]] if context.case.domain.outcomes else []


def latest_outcomes(context: CaseContext, count: int) -> list[Outcome]:
    events = _latest(context, min(count, context.case.domain.outcomes), Closed)
    return [_outcome(context, each) for each in events]


def new_outcomes(context: CaseContext) -> list[Outcome]:
    """Return the outcomes since the last reply."""
    domain = context.case.domain
    return latest_outcomes(context, domain.outcomes - (domain.turn.reported if domain.turn else 0))


def without_reproposed(told: list[Outcome]) -> list[Outcome]:
    """Leave out the withdrawal of what was at once proposed again, which is no news to the customer."""
    return [
        each
        for each, after in zip_longest(told, told[1:])
        if not (each.fate == "withdrawn" and after and (after.result, after.value) == (each.result, each.value))
    ]


def _latest(context: CaseContext, count: int, *classes: type[AnyEvent]) -> list[AnyEvent]:
    """Look ever further back from the case's end, until there are this many events of these classes."""
    reach = 32 + 3 * count
    while count:
        start = max(context.case.seq - reach, 0)
        found = context.events(*classes, since=start)
        if len(found) >= count or not start:
            return found[-count:]
        reach *= 4
    return []


def _message(context: CaseContext, event: _Said) -> Message:
    if isinstance(event, Replied):
        return Message("assistant", read_json(context, event.text), event.actor)
    # The requester has one name here, however it was spelled in the call.
    by = context.case.workflow.requester if event.lifts else event.actor
    return Message("user", read_json(context, event.text), by)


def _outcome(context: CaseContext, event: Closed) -> Outcome:
    value, reason = read_json(context, event.value), read_json(context, event.reason)
    return Outcome(event.result, event.version, value, event.fate, reason, event.tool)
