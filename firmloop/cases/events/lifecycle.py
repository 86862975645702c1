"""Events about the case as a whole, and its conversation."""

from dataclasses import field
from decimal import Decimal

from firmloop.cases.events.base import CaseEvent, Content, KeyedCommand, PassiveEvent, ToolEvent, event_class
from firmloop.cases.events.kinds import Kind
from firmloop.cases.sessions import Awaited
from firmloop.cases.state.children import Parent
from firmloop.cases.time import Instant


@event_class
class Started(CaseEvent):
    """The requester, who is its actor, started the case."""

    kind = Kind.STARTED

    domain: str
    """The domain's name."""
    policy: str
    """The domain's version."""
    operators: str
    """The role of the domain's operators."""
    task: Content
    """What the requester asked for."""
    tenant: str | None = None
    """The requester's tenant, to which the case belongs."""
    format: int = 1
    """The store format under which the case started."""
    code: str = ""
    """The id of the code that started it. Empty in format 1."""
    deadline_at: Instant | None = None
    """When the budget for time runs out."""
    excluded: list[str] = field(default_factory=list)
    """Others who had a say in the task, and so cannot give a role's approval."""
    requester_unknown: bool = False
    """The actor may only have passed the task on, so a role's approval takes one person more."""
    carried: Content | None = None
    """The clock and votes of another case's withdrawn Request."""
    parent: Parent | None = None
    """Set for a child case."""
    authors: dict[str, bool] = field(default_factory=dict)
    """For a child, who edited what its task was made from, and whether they did so as an operator."""
    edited_by_requester: bool = False
    """For a child, the requester changed a generated Result that its task was made from."""


@event_class
class Labelled(PassiveEvent):
    """The case's title or labels changed."""

    kind = Kind.LABELLED

    value: Content
    """Its `title` and `labels`."""


@event_class
class ConversationEvent(CaseEvent):
    """One turn of the conversation."""

    text: Content
    """What was said."""


@event_class
class MessageReceived(ConversationEvent, KeyedCommand):
    """A person wrote to the case."""

    kind = Kind.MESSAGE

    retries: list[str] = field(default_factory=list)
    """The tools that had failed, and that this lets run again."""
    starts_turn: bool = False
    """The domain holds conversations. Format 1 did not record it."""
    lifts: bool = False
    """It is the requester's, so what was not approved may be asked for again, unless someone else said no."""
    reopens: list[str] = field(default_factory=list)
    """The Results whose declined versions are therefore open again."""
    carried: Content | None = None
    """The clock and votes of the Request that it withdraws."""
    deferred: list[str] = field(default_factory=list)
    """The proposals that it would have withdrawn, had they not been claimed."""


@event_class
class Replied(ConversationEvent, ToolEvent):
    """A `say` tool answered."""

    kind = Kind.REPLIED

    change_count: int = field(metadata={"alias": "news"})
    """The case's `change_count` that the reply covers."""
    aside: bool = False
    """The case was waiting for something else, and goes on when that comes."""


@event_class
class FallbackSent(ConversationEvent, PassiveEvent):
    """No tool could answer, so the customer got the domain's fixed sentence. The real reply is still owed."""

    kind = Kind.FALLBACK_SENT


@event_class
class Commented(PassiveEvent, KeyedCommand):
    """A person left a note for other people. It is no part of the conversation."""

    kind = Kind.COMMENTED

    text: Content
    """What they wrote."""


@event_class
class Waiting(CaseEvent):
    """The case waits, with no open Request."""

    kind = Kind.WAITING

    until: Instant | None = None
    """When a worker takes it up again. None if it waits for a message."""
    reason: Content | None = None
    """What it waits for."""
    awaited: list[Awaited] = field(default_factory=list)
    """The same for programs, unless it is a message or the next attempt. It stops the clock of an approval."""


@event_class
class Stopped(CaseEvent):
    """The case cannot go on until a person acts."""

    cause: str
    """Why, as one of the causes of a `Fail`."""
    reason: Content | None = None
    """Why, for people."""


@event_class
class Blocked(Stopped):
    """The case needs a new decision from an operator."""

    kind = Kind.BLOCKED


@event_class
class Failed(Stopped):
    """A tool or a worker kept failing. The case can be retried as it is."""

    kind = Kind.FAILED


@event_class
class CaseRejected(Stopped):
    """The case ended, because a person's rejection left nothing allowed."""

    kind = Kind.CASE_REJECTED


@event_class
class Completed(CaseEvent):
    """The case reached its goal."""

    kind = Kind.COMPLETED


@event_class
class Cancelled(CaseEvent):
    """A person cancelled the case. It still settles an unknown outcome, and offers compensations."""

    kind = Kind.CANCELLED

    reason: Content
    """Why they cancelled it."""


@event_class
class WoundUp(CaseEvent):
    """A cancelled case has nothing left to settle or to compensate."""

    kind = Kind.WOUND_UP


@event_class
class Retried(KeyedCommand):
    """A person told a case to go on, or raised its budget."""

    kind = Kind.RETRIED

    reason: Content | None = None
    """Why."""
    raised: dict[str, Decimal] | None = None
    """The new limits. None if no budget was given."""
    deadline_at: Instant | None = None
    """The new deadline."""
    reopens: list[str] | None = None
    """The Results whose declined versions are open again. Unless it is None, approvals and questions reopen too."""
    rejections: dict[str, int] = field(default_factory=dict)
    """For each effect's Result that this reopens, the `seq` of the event that rejected it."""
    new_key: Content | None = None
    """The idempotency key that the approved effect gets in place of its old one."""


@event_class
class RefusalEvent(CaseEvent):
    """An event that can record a refused call. A case records only so many of those."""

    last_audited: bool = False
    """This actor's later refusals are only logged."""


@event_class
class Refused(RefusalEvent, PassiveEvent):
    """A command was refused, and changed nothing."""

    kind = Kind.REFUSED

    action: str | None
    """What the actor tried. None if the command could not be read."""
    error: str
    """The name of the exception that they got."""
    roles: list[str]
    """The roles that they had."""
    reason: Content | None = None
    """The exception's message."""


@event_class
class CodeChanged(PassiveEvent):
    """Newer code took the case over."""

    kind = Kind.CODE_CHANGED

    code: str
    """The code's id."""
    policy: str
    """The domain's version in that code."""


@event_class
class Erased(PassiveEvent):
    """An operator deleted the case's content. After pruning, this is the case's only event: its tombstone."""

    kind = Kind.ERASED

    roles: list[str]
    """The roles that the operator had."""
    reason: str | None = None
    """Why. It is data, because no payload is left."""
    pruned: bool = False
    """The earlier events were deleted too. Only then are the fields below set."""
    previous: str = ""
    """The hash of the last deleted event."""
    domain: str = ""
    """The domain's name."""
    operators: str = ""
    """The role of the domain's operators."""
    tenant: str | None = None
    """The case's tenant."""
    status: str = ""
    """How the case ended."""
    started_at: Instant | None = None
    """When it started."""
    ended_at: Instant | None = None
    """When it ended."""
