"""Events about calls of tools and of the chooser, whatever they return."""

from dataclasses import field

from firmloop.cases.events.base import CaseEvent, Content, ToolEvent, event_class
from firmloop.cases.events.kinds import Kind
from firmloop.cases.state.calls import Draw
from firmloop.cases.time import Instant


@event_class
class LeaseTaken(ToolEvent):
    """A call that is committed before it is made."""

    until: Instant
    """When the call counts as abandoned, unless heartbeats extend the lease."""
    nonce: str
    """Tells this attempt from another worker's that is otherwise the same."""
    draws: list[Draw] = field(default_factory=list)
    """What the call takes from shared budgets."""


@event_class
class ToolCalled(LeaseTaken):
    """The chooser, or a tool that may use a model, is about to be called."""

    kind = Kind.TOOL_CALLED

    plain: bool = False
    """It is a chooser that is a plain function, and so no model call."""


@event_class
class AttemptFailed(ToolEvent):
    """A call that failed and certainly changed nothing."""

    attempt: int
    """How many attempts have failed in a row, with this one."""
    error: Content
    """What went wrong."""
    retry_at: Instant | None = None
    """When to try again. None if no attempt is left."""


@event_class
class ToolFailed(AttemptFailed):
    """A tool that is not an effect failed."""

    kind = Kind.TOOL_FAILED


@event_class
class Superseded(ToolEvent):
    """A model's answer is not used, because the case moved on during the call."""

    kind = Kind.SUPERSEDED

    aside: bool
    """The call had lost its lease too."""
    value: Content | None = None
    """The answer. None if the call failed."""

    @property
    def is_passive(self) -> bool:
        return self.aside


@event_class
class Recovered(CaseEvent):
    """A worker died, and another took the case over."""

    kind = Kind.RECOVERED

    tool: str | None = None
    """The tool that it was calling, if any."""


@event_class
class Proposed(ToolEvent):
    """The chooser proposed an action, which the Policy has yet to check."""

    kind = Kind.PROPOSED

    proposal: Content
    """The action and the intent."""


@event_class
class Chosen(ToolEvent):
    """One of the allowed actions was picked."""

    kind = Kind.CHOSEN

    action: str
    """A tool's name, or `complete`."""
    allowed: list[str] = field(default_factory=list)
    """The actions that the chooser picked from."""
    intent: Content | None = None
    """The chooser's hint for the tool."""
    then_reply: bool = False
    """The chooser said that only a reply follows, so it is not asked again."""
    first_declared: bool = False
    """There is no chooser, so the order of declaration decided."""
