"""What the ledger holds: entries in a hash chain, with their content kept apart so that it can be erased."""

import hashlib
import hmac
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import orjson

from firmloop.cases.time import Instant

Ref = str
"""Names a payload within one case. It is salted, so it says nothing of a value once the case is erased."""


class Kind(StrEnum):
    STARTED = "started"
    MESSAGE = "message"
    REPLIED = "replied"

    LOOKED_UP = "looked_up"
    VALIDATED = "validated"
    TOOL_CALLED = "tool_called"
    GENERATED = "generated"
    NOTHING_PROPOSED = "nothing_proposed"
    ACCEPTED = "accepted"
    CLOSED = "closed"
    EDITED = "edited"
    REVISION_REQUESTED = "revision_requested"
    PROPOSED = "proposed"
    CHOSEN = "chosen"
    TOOL_FAILED = "tool_failed"
    SUPERSEDED = "superseded"

    REQUESTED = "requested"
    REMINDED = "reminded"
    ESCALATED = "escalated"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"
    ANSWERED = "answered"
    APPROVED = "approved"
    AUTO_APPROVED = "auto_approved"
    REJECTED = "rejected"
    CHANGES_REQUESTED = "changes_requested"
    RESOLVED = "resolved"
    REFUSED = "refused"

    POLICY_BLOCKED = "policy_blocked"
    EFFECT_CLAIMED = "effect_claimed"
    EFFECT_RESENT = "effect_resent"
    RECONCILING = "reconciling"
    EFFECT_SUCCEEDED = "effect_succeeded"
    EFFECT_FAILED = "effect_failed"
    EFFECT_UNKNOWN = "effect_unknown"
    STILL_UNKNOWN = "still_unknown"
    LATE_ANSWER = "late_answer"
    CONTRADICTED = "contradicted"
    CLAIM_RESTORED = "claim_restored"
    VALUE_SUPPLIED = "value_supplied"
    COMPENSATION_OFFERED = "compensation_offered"
    COMPENSATION_SKIPPED = "compensation_skipped"

    CODE_CHANGED = "code_changed"
    RECHECKED = "rechecked"
    RECOVERED = "recovered"
    RETRIED = "retried"
    CANCELLED = "cancelled"
    WAITING = "waiting"
    BLOCKED = "blocked"
    FAILED = "failed"
    COMPLETED = "completed"
    CASE_REJECTED = "case_rejected"
    WOUND_UP = "wound_up"
    ERASED = "erased"


ANSWER_KINDS = (Kind.APPROVED, Kind.REJECTED, Kind.CHANGES_REQUESTED, Kind.ANSWERED, Kind.RESOLVED)


@dataclass(slots=True)
class NewEvent:
    """Something to record. `data` holds names and numbers; business content goes in `content`, by reference."""

    kind: Kind
    data: dict[str, Any] = field(default_factory=dict)
    content: dict[str, Ref] = field(default_factory=dict)
    actor: str | None = None
    decision: int | None = None


@dataclass(slots=True)
class StoredEvent:
    """A fact in its place in a case's chain."""

    seq: int
    kind: str
    at: Instant
    actor: str | None
    decision: int
    """The sequence number of the first entry of the Decision that this one belongs to."""
    data: dict[str, Any]
    content: dict[str, Ref]
    hash: str = ""


def canonical(data: Any) -> bytes:
    return orjson.dumps(data, option=orjson.OPT_SORT_KEYS)


def digest(data: Any) -> str:
    return hashlib.sha256(canonical(data)).hexdigest()[:32]


def reference(salt: str, body: bytes) -> Ref:
    return hmac.digest(salt.encode(), body, "sha256")[:16].hex()


KEYED = "k"


def link(case_id: str, previous: str, entry: StoredEvent, key: bytes | None) -> str:
    """An entry's hash, which covers every entry before it. A keyed one starts with `KEYED`."""
    body = canonical(
        [case_id, previous, entry.seq, entry.kind, entry.at, entry.actor, entry.decision, entry.data, entry.content]
    )
    return KEYED + hmac.digest(key, body, "sha256").hex() if key else hashlib.sha256(body).hexdigest()
