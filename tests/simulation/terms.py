"""What the simulated business agreed on, as plain data. The domain is built from it, and the checker judges by it."""

from dataclasses import dataclass

MINUTE, HOUR, DAY = 60, 3600, 86400
LEASE = 10 * MINUTE
EXPIRES, ESCALATES = 2 * DAY, DAY
SMALL = 50
"""Under the rule "threshold", refunds up to this need no person."""

ROLES = {
    "ann": {"finance"},  # The requester. Her role must not let her approve her own case.
    "bo": {"finance"},
    "cy": {"finance", "support"},
    "di": {"director"},
    "sam": {"support"},
    "olga": {"operator"},
    "mallory": set(),
    # These act only in the calm phase, so nothing that went before can exclude them.
    "fay": {"finance", "operator"},
    "gus": {"finance", "operator"},
}
REQUESTER = "ann"


@dataclass(frozen=True)
class Terms:
    """Of one effect."""

    rule: str = "finance"
    """finance, quorum, requester, automatic or threshold."""
    idempotent: bool = False
    reconciles: bool = False
    escalates: bool = False
    backoff: int = 0


@dataclass(frozen=True)
class Shape:
    """Of a domain."""

    pay: Terms = Terms()
    notify: Terms | None = None
    undo: Terms | None = None
    notify_needs_receipt: bool = True
    question: str | None = None
    """required or optional."""
    fix: str = "repair"
    repairs: int = 2
    screens: bool = False
    reviews: bool = False
    two_drafters: bool = False
    converses: bool = False
    reconsiders: bool = False
    spend: int | None = None
    shared_spend: int | None = None
    model_calls: int = 50
    deadline: bool = False
    mid_deploy: bool = False
    """One worker runs another version of the domain."""
