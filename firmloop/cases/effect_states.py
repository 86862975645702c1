"""The states of an effect, and which event takes it from which to which.

A case has at most one effect under way. Its state is not stored: `effect_state` reads it off the folded case. Each new
event is checked against `TRANSITIONS` as it is recorded, which also draws the picture in docs/concepts/effects.md.

To add a state, name it in `EffectState`, recognise it in `effect_state`, and give it rows in `TRANSITIONS`.
"""

from enum import StrEnum

from firmloop.cases.events.kinds import Kind
from firmloop.cases.sessions import WorkflowSession


class EffectState(StrEnum):
    IDLE = "idle"
    """No effect is under way."""
    OFFERED = "offered"
    """A Request for its approval is open."""
    APPROVED = "approved"
    """It has its approval, and has yet to pass the gate. It may first wait for a signal, a time or a key."""
    CLAIMED = "claimed"
    """It passed the gate, and is being sent."""
    PENDING = "pending"
    """The receiver has accepted it, and has yet to confirm it."""
    UNKNOWN = "unknown"
    """It may have happened. No other effect but a hand-over runs until that is settled."""
    RECONCILING = "reconciling"
    """The receiver is being asked whether it happened."""
    RESENT = "resent"
    """It is being sent again, with the same key."""
    AWAITING_PERSON = "awaiting_person"
    """An operator has been asked whether it happened."""

    SUCCEEDED = "succeeded"
    FAILED = "failed"
    """It certainly did not happen."""
    BLOCKED = "blocked"
    """The gate stopped it, or it raised `Changed`."""
    DROPPED = "dropped"
    """Its approval was not given, or no longer holds."""


_S = EffectState  # Keeps each row of the table on one line.

TRANSITIONS: list[tuple[EffectState, list[Kind], EffectState]] = [
    (_S.IDLE, [Kind.REQUESTED], _S.OFFERED),
    (_S.IDLE, [Kind.AUTO_APPROVED], _S.APPROVED),
    (_S.OFFERED, [Kind.APPROVED], _S.OFFERED),  # Short of the quorum.
    (_S.OFFERED, [Kind.APPROVED], _S.APPROVED),
    (_S.OFFERED, [Kind.REJECTED, Kind.CHANGES_REQUESTED, Kind.EXPIRED, Kind.WITHDRAWN], _S.DROPPED),
    (_S.APPROVED, [Kind.EDITED, Kind.REVISION_REQUESTED, Kind.VALUE_SUPPLIED, Kind.CANCELLED], _S.DROPPED),
    (_S.APPROVED, [Kind.SIGNALLED], _S.DROPPED),  # A new version of one that is in its snapshot.
    (_S.APPROVED, [Kind.APPROVAL_DROPPED], _S.DROPPED),
    (_S.APPROVED, [Kind.KEY_HELD], _S.APPROVED),
    (_S.APPROVED, [Kind.POLICY_BLOCKED], _S.BLOCKED),
    (_S.APPROVED, [Kind.EFFECT_CLAIMED], _S.CLAIMED),
    (_S.CLAIMED, [Kind.EFFECT_SUCCEEDED], _S.SUCCEEDED),
    (_S.CLAIMED, [Kind.EFFECT_FAILED], _S.FAILED),
    (_S.CLAIMED, [Kind.POLICY_BLOCKED], _S.BLOCKED),
    (_S.CLAIMED, [Kind.EFFECT_UNKNOWN], _S.UNKNOWN),
    (_S.CLAIMED, [Kind.EFFECT_PENDING], _S.PENDING),
    (_S.PENDING, [Kind.EFFECT_SUCCEEDED], _S.SUCCEEDED),
    (_S.PENDING, [Kind.EFFECT_FAILED], _S.FAILED),
    (_S.PENDING, [Kind.EFFECT_UNKNOWN], _S.UNKNOWN),  # It expired.
    (_S.UNKNOWN, [Kind.EFFECT_PENDING], _S.PENDING),  # By a late answer.
    (_S.RECONCILING, [Kind.EFFECT_PENDING], _S.PENDING),
    (_S.RESENT, [Kind.EFFECT_PENDING], _S.PENDING),
    (_S.UNKNOWN, [Kind.RECONCILING], _S.RECONCILING),
    (_S.UNKNOWN, [Kind.EFFECT_RESENT], _S.RESENT),
    (_S.UNKNOWN, [Kind.REQUESTED], _S.AWAITING_PERSON),
    # By an operator's answer, a confirmation or a late answer.
    (_S.UNKNOWN, [Kind.EFFECT_SUCCEEDED], _S.SUCCEEDED),
    (_S.UNKNOWN, [Kind.EFFECT_FAILED], _S.FAILED),
    (_S.RECONCILING, [Kind.EFFECT_SUCCEEDED], _S.SUCCEEDED),
    (_S.RECONCILING, [Kind.EFFECT_FAILED], _S.FAILED),
    (_S.RECONCILING, [Kind.STILL_UNKNOWN], _S.UNKNOWN),
    # A resend cannot fail: its no says nothing of the send before it.
    (_S.RESENT, [Kind.EFFECT_SUCCEEDED], _S.SUCCEEDED),
    (_S.RESENT, [Kind.EFFECT_UNKNOWN], _S.UNKNOWN),
    (_S.AWAITING_PERSON, [Kind.RESOLVED, Kind.WITHDRAWN], _S.UNKNOWN),
    # It makes way for a hand-over, which goes through these states in its place.
    (_S.UNKNOWN, [Kind.CLAIM_SET_ASIDE], _S.IDLE),
    (_S.PENDING, [Kind.CLAIM_SET_ASIDE], _S.IDLE),
    (_S.IDLE, [Kind.CLAIM_RESUMED], _S.UNKNOWN),
    (_S.IDLE, [Kind.CLAIM_RESUMED], _S.PENDING),
    # A late answer says that an effect happened after it was settled as failed. Its success is the next event.
    (_S.IDLE, [Kind.CLAIM_RESTORED], _S.UNKNOWN),
    (_S.APPROVED, [Kind.CLAIM_RESTORED], _S.UNKNOWN),
]

OUTCOMES: dict[EffectState, list[EffectState]] = {
    _S.SUCCEEDED: [_S.IDLE],
    _S.FAILED: [_S.APPROVED, _S.IDLE],  # The approval holds for another attempt, unless the case was cancelled.
    _S.BLOCKED: [_S.IDLE],
    _S.DROPPED: [_S.IDLE],
}
"""The states that end an attempt. A case does not stay in one, but is at once in a state that is listed for it."""

_HAVE_OTHER_USES = {
    *(Kind.REQUESTED, Kind.EXPIRED, Kind.WITHDRAWN, Kind.POLICY_BLOCKED),
    *(Kind.EDITED, Kind.REVISION_REQUESTED, Kind.VALUE_SUPPLIED, Kind.CANCELLED, Kind.SIGNALLED),
}
"""These may come in any state if they leave it as it is. The other kinds in the table come only where it has them."""

_ONLY_BY_TABLE = {kind for _, kinds, _ in TRANSITIONS for kind in kinds} - _HAVE_OTHER_USES
_LEGAL = {
    (before, kind, after)
    for before, kinds, target in TRANSITIONS
    for kind in kinds
    for after in OUTCOMES.get(target, [target])
}
_LEGAL_STARTS = {(before, kind) for before, kind, _ in _LEGAL}
_STATE_DURING_CALL: dict[str, EffectState] = {
    Kind.EFFECT_CLAIMED: _S.CLAIMED,
    Kind.EFFECT_RESENT: _S.RESENT,
    Kind.RECONCILING: _S.RECONCILING,
}


class IllegalTransition(RuntimeError):
    """An event that cannot follow the effect's state. It is a bug in Firmloop, so the event is not recorded."""


def effect_state(workflow: WorkflowSession) -> EffectState:
    if workflow.claim is not None:
        if workflow.lease is not None and workflow.lease.kind in _STATE_DURING_CALL:  # Or it is a reply's.
            return _STATE_DURING_CALL[workflow.lease.kind]
        if workflow.claim.pending_until is not None:
            return _S.PENDING
        return _S.UNKNOWN if workflow.request is None else _S.AWAITING_PERSON
    if workflow.request is not None and workflow.request.purpose == "approve":
        return _S.OFFERED
    return _S.IDLE if workflow.consent is None else _S.APPROVED


def lacks_key(workflow: WorkflowSession) -> bool:
    """Whether the approved effect has an `exclusive=` key that the case does not hold, and so cannot be claimed."""
    return workflow.consent is not None and workflow.consent.snapshot.exclusive not in (None, workflow.exclusive)


def allows(state: EffectState, kind: Kind) -> bool:
    """Whether an event of this kind can come while the effect is in this state."""
    return kind not in _ONLY_BY_TABLE or (state, kind) in _LEGAL_STARTS


def check_transition(before: EffectState, kind: Kind, after: EffectState) -> None:
    is_unrelated = before is after and kind not in _ONLY_BY_TABLE
    if not is_unrelated and (before, kind, after) not in _LEGAL:
        raise IllegalTransition(f"{kind} cannot take an effect from {before} to {after}.")


def diagram() -> str:
    """Draw the table as a Mermaid state diagram."""
    moves = [f"{before} --> {after}: {', '.join(kinds)}" for before, kinds, after in TRANSITIONS]
    onward = [f"{outcome} --> {state}" for outcome, states in OUTCOMES.items() for state in states]
    return "\n    ".join(["stateDiagram-v2", f"[*] --> {_S.IDLE}", *moves, *onward])
