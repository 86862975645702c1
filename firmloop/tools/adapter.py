"""All that the Loop knows of a domain."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, Protocol, runtime_checkable

from firmloop.cases.sessions import Snapshot
from firmloop.cases.values import Limits
from firmloop.policy.context import CaseContext
from firmloop.policy.decide import Next
from firmloop.policy.plan import Plan

Bound = Callable[[], Any]
"""A tool with its inputs in place. It may be a coroutine function."""


@runtime_checkable
class Adapter(Protocol):
    """Decides with a Policy, and assembles each tool's inputs from verified Results."""

    @property
    def plan(self) -> Plan: ...

    def decide(self, context: CaseContext) -> Next: ...

    def bind(self, context: CaseContext, tool: str, given: Collection[str], supplied: Mapping[str, Any]) -> Bound:
        """A tool other than an effect, with the named Results and what the Loop supplies."""

    def bind_effect(self, context: CaseContext, snapshot: Snapshot, *, reconcile: bool = False) -> Callable[..., Any]:
        """An effect or its `reconcile`, with the stored arguments. A transactional one still takes `transaction`."""

    def encode(self, tool: str, value: Any, limits: Limits) -> bytes:
        """What a tool returned, as it is stored."""

    def decode(self, result: str, body: bytes) -> Any: ...
