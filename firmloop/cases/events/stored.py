"""An event as the ledger holds it: a row in a hash chain. Hashes cover this form, exactly as it was written."""

import hashlib
import hmac
from dataclasses import dataclass
from typing import Any

from firmloop.cases.decided import Decided
from firmloop.cases.events.base import EVENT_CLASSES, CaseEvent
from firmloop.cases.hashing import Ref, canonical
from firmloop.cases.time import Instant

KEYED = "k"
"""What a hash starts with if it was made with an audit key."""
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, AssertionError, ArithmeticError)
"""What reading or folding raises on rows that the ledger did not write."""


@dataclass(slots=True)
class StoredEvent:
    """An event's row. Nothing in it has been checked: `typed` does that."""

    seq: int
    kind: str
    at: Instant
    actor: str | None
    decision: int
    data: dict[str, Any]
    content: dict[str, Ref]
    hash: str = ""

    @classmethod
    def of(cls, event: CaseEvent) -> "StoredEvent":
        """Make the row of a recorded event, without its hash."""
        data, content = event.stored_data(), event.stored_content()
        return cls(event.seq, event.kind, event.at, event.actor, event.decision, data, content)

    def typed(self) -> CaseEvent:
        """Read the row as its kind's class. A malformed one raises `ValueError`, `TypeError` or `LookupError`."""
        fields = {**self.data, "seq": self.seq, "at": self.at, "actor": self.actor, "decision": self.decision}
        for name, ref in self.content.items():
            group, dot, part = name.partition(".")
            fields[group] = {**fields.get(group, {}), part: ref} if dot else ref
        if "decided" in fields:
            fields["decided"] = Decided.from_stored(fields["decided"])
        return EVENT_CLASSES[self.kind].from_stored_fields(fields)


def link(case_id: str, previous: str, row: StoredEvent, key: bytes | None) -> str:
    """Return an event's hash, which covers every event before it."""
    body = canonical([case_id, previous, row.seq, row.kind, row.at, row.actor, row.decision, row.data, row.content])
    return KEYED + hmac.new(key, body, "sha256").hexdigest() if key else hashlib.sha256(body).hexdigest()
