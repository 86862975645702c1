"""Events about child cases. A parent records each batch of them, and never each child."""

from dataclasses import field
from decimal import Decimal

from firmloop.cases.events.base import CaseEvent, Content, ToolEvent, event_class
from firmloop.cases.events.kinds import Kind
from firmloop.cases.state.children import SharedLimit
from firmloop.cases.state.results import Basis


@event_class
class ChildrenEvent(ToolEvent):
    """Something that happened to the children that one tool listed."""

    result: str
    """The Result that they make."""


@event_class
class ChildrenListed(ChildrenEvent):
    """A tool gave the key and the task of each child."""

    kind = Kind.CHILDREN_LISTED
    domain: str
    """The children's domain."""
    total: int
    """How many there are."""
    concurrency: int
    """How many may run at once."""
    tasks: Content
    """A list of each key with its task."""
    inputs: Basis
    """The version of each Result that the tool was given."""
    sources: list[str]
    """Those Results, and all that they were made from."""
    spend_limit: Decimal | None = None
    """The parent's budget for spend, which they count against."""
    shared: list[SharedLimit] = field(default_factory=list)
    """The parent's shared budgets, which they draw on too."""


@event_class
class ChildrenStarted(ChildrenEvent):
    """A batch of children was started, in this very transaction."""

    kind = Kind.CHILDREN_STARTED
    up_to: int
    """The position of the last of them."""


@event_class
class ChildrenCancelled(ChildrenEvent):
    """The parent's cancellation was passed on to a batch of children."""

    kind = Kind.CHILDREN_CANCELLED
    up_to: int
    """The position up to which each child is cancelled or has ended."""


@event_class
class ChildrenEnded(ChildrenEvent):
    """Each child has ended."""

    kind = Kind.CHILDREN_ENDED
    statuses: dict[str, int]
    """How many ended in each status."""
    spend: Decimal = Decimal(0)
    """What they spent in all."""
    value: Content | None = None
    """How each ended, by its key. None if the parent was cancelled."""


@event_class
class TurnTaken(CaseEvent):
    """A child may run. It gives its turn back when it next stands still."""

    kind = Kind.TURN_TAKEN
    turn: int
    """Which of its parent's turns it has."""
