"""Which events record a refused call, and so changed nothing."""

from firmloop.cases.events import CaseEvent
from firmloop.cases.events.effects import PolicyBlocked
from firmloop.cases.events.lifecycle import Refused

REFUSAL_CLASSES = (Refused, PolicyBlocked)


def is_refusal(event: CaseEvent) -> bool:
    return isinstance(event, Refused) or (isinstance(event, PolicyBlocked) and event.cause == "jump")
