"""What the Loop's checks need of a case, so that a replay can run the very same code and store nothing."""

from collections.abc import Iterable
from typing import Protocol

from firmloop.cases.events import CaseEvent
from firmloop.policy.context import CaseContext
from firmloop.policy.plan import Plan
from firmloop.tools.adapter import Adapter


class RecordingContext(CaseContext, Protocol):
    adapter: Adapter

    @property
    def plan(self) -> Plan: ...

    def record(self, events: Iterable[CaseEvent]) -> None: ...

    def read_clock(self) -> None: ...
