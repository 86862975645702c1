"""What a case keeps of its calls to tools, and of the effects that it has claimed and performed."""

from dataclasses import dataclass, field
from decimal import Decimal

from firmloop.cases.hashing import Ref
from firmloop.cases.state.requests import Consent, Snapshot
from firmloop.cases.time import Instant


@dataclass(slots=True)
class Lease:
    """A call to a model or an effect that was recorded and has not been answered."""

    seq: int
    tool: str
    until: Instant
    kind: str


@dataclass(slots=True)
class Draw:
    """An amount taken from a shared budget's counter."""

    counter: str
    amount: Decimal
    limit: Decimal | None = None


@dataclass(slots=True)
class Terms:
    """How a doubt about a send may be settled, as the code that made it declared."""

    keyed: bool = False
    """The effect was given its idempotency key."""
    reconciles: bool = False
    settle: int = 0
    """Microseconds for which a lost call may still land."""
    idempotent: int = 0
    """Microseconds for which the receiver ignores a repeat."""
    confirmed_by: str | None = None
    """The role that may report its outcome."""


@dataclass(slots=True)
class Claim:
    """An effect that may have reached the world, until its outcome is settled."""

    seq: int
    snapshot: Snapshot
    at: Instant
    draws: list[Draw] = field(default_factory=list)
    sends: int = 1
    doubted_at: Instant | None = None
    """When the latest send ended without a certain outcome."""
    reconcile_errors: int = 0
    next_at: Instant | None = None
    terms: Terms | None = None
    """None for a claim that format 1 stored."""
    running_until: Instant | None = None
    """Set when a send timed out and went on running. After this time, only heartbeats show that it still does."""
    pending_until: Instant | None = None
    """Set while the receiver has accepted it and has yet to confirm it."""
    resend_is_hopeless: bool = False
    abandoned: bool = False
    """A send was cancelled, and may have left a thread or request running. No `reconcile` can rule that out."""
    needs_person: bool = False


@dataclass(slots=True)
class Performed:
    """An effect's latest success."""

    seq: int
    snapshot: Snapshot
    version: int
    value: Ref


@dataclass(slots=True)
class Failure:
    """A tool's run of failed attempts."""

    count: int
    error: Ref
    retry_at: Instant | None = None
    """None once no attempt is left."""
    refused: bool = False
    """The error is the receiver's own no to an effect, which a customer may be told."""


@dataclass(slots=True)
class SetAside:
    """An unsettled effect, while a hand-over runs in its place."""

    seq: int
    claim: Claim
    consent: Consent | None = None
