"""What a parent keeps of its children, and a child of its parent."""

from dataclasses import dataclass, field
from decimal import Decimal

from firmloop.cases.hashing import Ref
from firmloop.cases.state.results import Basis


@dataclass(frozen=True, slots=True)
class Parent:
    """Where a child case comes from."""

    case: str
    result: str
    """The parent's Result that it is a part of."""
    position: int
    """Its place in the list, from 1."""
    concurrency: int
    domains: list[str]
    """Those of its parent, its parent's parent, and so on."""


@dataclass(frozen=True, slots=True)
class SharedLimit:
    """One limit of a shared budget."""

    name: str
    what: str
    """`spend` or `model_calls`."""
    limit: Decimal
    per: int | None = None
    """The microseconds after which it starts afresh."""


@dataclass(slots=True)
class ChildGroup:
    """The children that make one Result. It counts them, and the ledger lists them."""

    tool: str
    domain: str
    total: int
    concurrency: int
    tasks: Ref
    inputs: Basis = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)
    """The Results that the list was made from, directly or not. They can no longer be changed."""
    spend_limit: Decimal | None = None
    """The parent's budget for spend, as it was declared."""
    shared: list[SharedLimit] = field(default_factory=list)
    """The parent's shared budgets, as they were declared."""
    started: int = 0
    cancelled: int = 0
    """The position up to which the parent's cancellation has been passed on."""
    ended: bool = False
    statuses: dict[str, int] = field(default_factory=dict)
    """Once all have ended, how many did so in each status."""
