"""What can happen to a case: one frozen class for each kind of event, in a module for its subject.

To add a kind, name it in `Kind`, write its class here, and write its function in the matching module of `fold/`.
"""

from firmloop.cases.events.base import CaseEvent
from firmloop.cases.events.kinds import Kind
from firmloop.cases.events.stored import StoredEvent

__all__ = ["CaseEvent", "Kind", "StoredEvent"]
