"""Events about Results and their versions."""

from dataclasses import field
from typing import Literal

from firmloop.cases.events.base import CaseEvent, Content, KeyedCommand, ToolEvent, event_class
from firmloop.cases.events.kinds import Kind
from firmloop.cases.state.results import Basis, Fate
from firmloop.cases.time import Instant

Origin = Literal["original", "repeat", "repair", "revision"]


@event_class
class LookedUp(ToolEvent):
    """A lookup read the world."""

    kind = Kind.LOOKED_UP

    result: str
    """The Result that it reads."""
    inputs: Basis
    """The version of each Result that it was given."""
    version: int | None = None
    """The number of the new version. None if it found no new value."""
    value: Content | None = None
    """The new value."""
    problems: Content | None = None
    """What it raised as `Invalid`."""
    fixes: list[str] = field(default_factory=list)
    """The `fix` of each of those problems."""
    against: Basis | None = None
    """The version that the problems are about. Empty if they are about none."""


@event_class
class Validated(ToolEvent):
    """A validator checked a version."""

    kind = Kind.VALIDATED

    result: str
    """The Result that it checked."""
    version: int
    """The version that it checked."""
    inputs: Basis
    """The version of each Result that it was given."""
    problems: Content | None = None
    """What it found wrong."""
    fixes: list[str] = field(default_factory=list)
    """The `fix` of each of those problems."""


@event_class
class Generated(ToolEvent):
    """A generator or a repair made a new version."""

    kind = Kind.GENERATED

    result: str
    """The Result that it made."""
    version: int
    """The number of the new version."""
    value: Content
    """The new value."""
    origin: Origin
    """How it relates to the version before it."""
    inputs: Basis
    """The version of each Result that it was given."""
    basis: Basis
    """Those, and the counts of the messages and outcomes that it saw."""
    policy: str
    """The domain's version."""
    reason: Content | None = None
    """Why it replaces the version before it."""
    reconsider_at: Instant | None = None
    """When the domain wants it revised."""


@event_class
class NothingProposed(ToolEvent):
    """A generator or a question returned None."""

    kind = Kind.NOTHING_PROPOSED

    result: str
    """The Result that it would have made."""
    basis: Basis
    """What it saw. It does not run again until some of that changes."""


@event_class
class Edited(CaseEvent):
    """A person made a new version."""

    kind = Kind.EDITED

    result: str
    """The Result that they edited."""
    version: int
    """The number of the new version."""
    value: Content
    """The new value."""
    reason: Content
    """Why they edited it."""
    operator: bool
    """They were an operator."""
    by_requester: bool = False
    """They are the requester and no editor, so they may not approve the effect alone."""


@event_class
class RevisionRequested(KeyedCommand):
    """An operator, or the domain's schedule, asked for a Result to be generated anew."""

    kind = Kind.REVISION_REQUESTED

    result: str
    """The Result to revise."""
    reason: Content
    """Why. The generator is given it."""
    rejections: dict[str, int] = field(default_factory=dict)
    """For each effect's Result that this reopens, the `seq` of the event that rejected it."""


@event_class
class Accepted(CaseEvent):
    """A generated or answered version, or the value of a lookup with `once=True`, passed all its validators."""

    kind = Kind.ACCEPTED

    result: str
    """The Result."""
    version: int
    """The version that passed."""


@event_class
class Closed(CaseEvent):
    """A generated or answered version was used or declined, for good."""

    kind = Kind.CLOSED

    result: str
    """The Result."""
    version: int
    """The version that is closed. Zero for a failure that left none to close."""
    value: Content
    """Its value."""
    fate: Fate
    """What became of it."""
    tool: str | None
    """The effect that used it, or whose approval was not given."""
    reason: Content | None = None
    """Why it was declined."""
