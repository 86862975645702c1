"""All that the Loop knows of a domain."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, Protocol, runtime_checkable

from firmloop.cases.state.requests import Snapshot
from firmloop.cases.values import ANY, Limits, decode, encode
from firmloop.policy.context import CaseContext
from firmloop.policy.decide import Policy

Bound = Callable[[], Any]
"""A tool with its inputs in place. It may be a coroutine function."""


@runtime_checkable
class Adapter(Policy, Protocol):
    """Says what is allowed, and assembles each tool's inputs. A subclass inherits `encode` and `decode`."""

    def bind(self, context: CaseContext, tool: str, given: Collection[str], supplied: Mapping[str, Any], /) -> Bound:
        """Give a tool other than an effect its inputs: the Results named in `given`, and what the Loop supplies."""

    def bind_effect(
        self, context: CaseContext, snapshot: Snapshot, /, *, reconcile: bool = False
    ) -> Callable[..., Any]:
        """Give an effect or its `reconcile` the stored arguments. A transactional one still takes `transaction`."""

    def encode(self, tool: str, value: Any, limits: Limits) -> bytes:
        """Check what a tool returned, and write it as it is stored."""
        result = self.plan.steps[tool].result
        return encode(result, value, self.plan.schemas.get(result, ANY), limits.result_bytes, limits.depth)

    def decode(self, result: str, body: bytes) -> Any:
        """Read a stored Result."""
        return decode(result, body, self.plan.schemas.get(result, ANY))
