"""Events about effects, from the gate to their settlement. `effect_states.py` says in which order they can come."""

from dataclasses import field
from typing import Literal

from firmloop.cases.events.base import CaseEvent, Content, PassiveEvent, ToolEvent, event_class
from firmloop.cases.events.calls import AttemptFailed, LeaseTaken
from firmloop.cases.events.kinds import Kind
from firmloop.cases.events.lifecycle import RefusalEvent
from firmloop.cases.state.calls import Claim, Draw, Terms
from firmloop.cases.state.results import Basis
from firmloop.cases.time import Instant

BlockCause = Literal["mismatch", "expired", "changed", "deploy", "choice", "decision", "jump"]


@event_class
class PolicyBlocked(RefusalEvent):
    """The Policy stopped something that was not allowed."""

    kind = Kind.POLICY_BLOCKED

    cause: BlockCause
    """What it stopped.

    An effect: at the gate (`mismatch`, `expired`), because it raised `Changed` (`changed`), or because new code came
    while it waited (`deploy`). Or else the chooser's pick (`choice`), an Adapter's Decision (`decision`), or a client
    that went straight to the effect's node (`jump`).
    """
    reason: Content
    """Why, as the case shows it."""
    tool: str | None = None
    """The effect that did not run."""
    why: Content | None = None
    """The part of `reason` that does not name the effect. Format 1 did not record it."""
    claim: int | None = None
    """The `seq` of the claim that it releases, if the effect raised `Changed`."""
    allowed: list[str] | None = None
    """The actions that the chooser could have picked."""
    aside: bool = False
    """A client caused it, from outside the case's own course."""

    @property
    def is_passive(self) -> bool:
        return self.aside


@event_class
class KeyHeld(ToolEvent):
    """The case took its approved effect's `exclusive=` key. It keeps that until the attempt is over."""

    kind = Kind.KEY_HELD
    exclusive: Content
    """The key."""


@event_class
class EffectClaimed(LeaseTaken):
    """An effect passed the gate, and is about to be sent."""

    kind = Kind.EFFECT_CLAIMED

    key: Content
    """Its idempotency key."""
    arguments: dict[str, Content] = field(default_factory=dict)
    """The arguments that were approved."""
    request: str | None
    """The id of the Request that approved it. None after an automatic approval."""
    reread: list[str]
    """The lookups and validators that the gate ran again."""
    terms: Terms | None = None
    """How a doubt about it may be settled. Format 1 did not record them."""


@event_class
class ClaimEvent(ToolEvent):
    """Something that happened to a claimed effect."""

    claim: int
    """The `seq` of its `EffectClaimed`."""


@event_class
class EffectResent(ClaimEvent, LeaseTaken):
    """An effect with an unknown outcome is about to be sent again, with the same key."""

    kind = Kind.EFFECT_RESENT


@event_class
class Reconciling(ClaimEvent, LeaseTaken):
    """The receiver is about to be asked whether the effect happened."""

    kind = Kind.RECONCILING


@event_class
class EffectSucceeded(ClaimEvent):
    """The effect happened."""

    kind = Kind.EFFECT_SUCCEEDED

    result: str
    """The Result that its value becomes."""
    version: int
    """The number of the new version."""
    value: Content
    """What it returned, or as much of that as could be stored."""
    key: Content
    """Its idempotency key."""
    rests_on: Basis
    """The version of each Result in its snapshot."""
    unstored: Content | None = None
    """Why its value could not be stored as its type."""
    compensable: bool = False
    """Another effect can undo it."""
    compensation: bool = False
    """It undid another effect."""
    reconciled: bool = False
    """`reconcile` found that it happened."""
    resolved: bool = False
    """An operator found that it happened."""
    confirmed: bool = False
    """The receiver confirmed that it happened."""
    late: bool = False
    """A call that had been given up on reported it."""


@event_class
class EffectFailed(ClaimEvent, AttemptFailed):
    """The effect certainly did not happen."""

    kind = Kind.EFFECT_FAILED

    refused: bool = False
    """The receiver said no, and the error is its reason."""


@event_class
class ReferenceGiven(ClaimEvent):
    """An effect, or its `reconcile`, returned `Pending`."""

    reference: Content
    """What the receiver calls it."""
    key: Content
    """Its idempotency key."""
    confirmed_by: str
    """The role that may report its outcome."""


@event_class
class EffectPending(ReferenceGiven):
    """The receiver accepted the effect, and will say later whether it happened."""

    kind = Kind.EFFECT_PENDING
    expires_at: Instant
    """When its outcome becomes unknown."""


@event_class
class LatePending(ReferenceGiven, PassiveEvent):
    """A call returned `Pending` for an effect that was settled or pending already. A confirmation may quote it."""

    kind = Kind.LATE_PENDING


@event_class
class Confirmed(ClaimEvent, PassiveEvent):
    """The receiver reported how one attempt ended. What follows from that comes next."""

    kind = Kind.CONFIRMED
    performed: bool
    """Whether it happened."""
    roles: list[str]
    """The roles that the sender had."""
    value: Content | None = None
    """The effect's value, if it happened."""
    reason: Content | None = None
    """What the sender said about it."""


@event_class
class OutcomeInDoubt(ClaimEvent):
    """A call ended, and nobody knows whether the effect happened."""

    error: Content
    """What went wrong."""
    next_at: Instant | None = None
    """When to try to settle it. None for at once."""


@event_class
class EffectUnknown(OutcomeInDoubt):
    """A send ended without a certain outcome."""

    kind = Kind.EFFECT_UNKNOWN

    running_until: Instant | None = None
    """Set if the call timed out and goes on running. After this time, only heartbeats show that it still does."""
    resend_is_hopeless: bool = False
    """The error says that the same call would fail again."""
    abandoned: bool = False
    """A send was cancelled, and may have left a thread or request running. No `reconcile` can rule that out."""


@event_class
class StillUnknown(OutcomeInDoubt):
    """`reconcile` failed, or found nothing while the call could still land."""

    kind = Kind.STILL_UNKNOWN

    reconcile_failed: bool = False
    """It failed, which uses up one of its attempts."""
    needs_person: bool = False
    """The call does not end, so an operator is asked."""


@event_class
class LateAnswer(ClaimEvent, PassiveEvent):
    """A send that had been given up on answered after all."""

    kind = Kind.LATE_ANSWER

    performed: bool
    """Whether it says that the effect happened."""
    value: Content | None = None
    """What it returned."""
    unstored: Content | None = None
    """Why that could not be stored as its type."""
    error: Content | None = None
    """Why it did nothing."""


@event_class
class Contradicted(ToolEvent):
    """A late answer says the opposite of how the effect was settled, so the case blocks."""

    kind = Kind.CONTRADICTED

    reason: Content
    """What each of the two says."""
    claim: Claim | None = None
    """The claim to restore, if the effect happened and no success is recorded for its key."""
    value: Content | None = None
    """What that effect returned."""


@event_class
class ClaimRestored(ToolEvent):
    """A released claim is taken again, so that its late success can be recorded."""

    kind = Kind.CLAIM_RESTORED

    draws: list[Draw]
    """What it takes from shared budgets again, even past their limits."""


@event_class
class ValueSupplied(CaseEvent):
    """An operator gave the value of an effect that had happened without one."""

    kind = Kind.VALUE_SUPPLIED

    result: str
    """The effect's Result."""
    version: int
    """The version that gets the value."""
    value: Content
    """The value."""
    reason: Content
    """Why they gave it."""


@event_class
class CompensationOffered(ToolEvent):
    """A cancelled case turns to undoing one of its effects, which is the `tool`."""

    kind = Kind.COMPENSATION_OFFERED

    effect: int
    """The `seq` of that effect's `EffectSucceeded`."""


@event_class
class CompensationSkipped(CaseEvent):
    """An effect is not undone, because its compensation is gone or its `when=` says no."""

    kind = Kind.COMPENSATION_SKIPPED

    effect: int
    """The `seq` of that effect's `EffectSucceeded`."""
