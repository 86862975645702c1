"""Events that keep a conversation going when a tool or an effect cannot."""

from firmloop.cases.events.base import Content, ToolEvent, event_class
from firmloop.cases.events.effects import ClaimEvent
from firmloop.cases.events.kinds import Kind
from firmloop.cases.state.results import Fate


@event_class
class ApprovalDropped(ToolEvent):
    """An approved effect will not run: the requester wrote before it was claimed, or it failed for good."""

    kind = Kind.APPROVAL_DROPPED

    fate: Fate
    """What becomes of the proposal that it was for."""
    reason: Content
    """Why."""
    new_key: Content | None = None
    """The idempotency key that the same call would get in place of the one that was refused."""


@event_class
class ToolSkipped(ToolEvent):
    """The turn goes on without a tool that failed, or whose draft could not be repaired."""

    kind = Kind.TOOL_SKIPPED

    aside: bool = False
    """It was to answer while the case waits for something else. Only that answer is given up."""
    unavailable: str | None = None
    """For a lookup that rests on no draft, the Result that the turn must do without."""


@event_class
class ClaimSetAside(ClaimEvent):
    """An effect that is not settled makes way for a hand-over, and keeps its approval, cost and exclusive key."""

    kind = Kind.CLAIM_SET_ASIDE


@event_class
class ClaimResumed(ClaimEvent):
    """The hand-over is over, so the effect that made way for it is being settled again."""

    kind = Kind.CLAIM_RESUMED
