"""What the simulated business agreed on, as plain data. The domain is built from it, and the checker judges by it."""

from dataclasses import dataclass, replace

MINUTE, HOUR, DAY = 60, 3600, 86400
LEASE = 10 * MINUTE
EXPIRES, ESCALATES = 2 * DAY, DAY
SMALL = 50
"""Under the rule "threshold", refunds up to this need no person."""
CAP = 90
"""The most that newer code refunds, if it has a cap."""
INVOICE = 1001
"""What is paid in instalments."""
PRICE, DUE, PARTS = 100, DAY, ("a", "b")
"""What each purchase costs, when one with a due date may be paid, and the keys of a parent's children."""
KEYS_KEPT = 25 * HOUR
"""By the bank."""
MOST_REFUSALS = 10
"""Of one stranger, in one case's audit trail."""
OLDER, NEWER = 1, 2
YESES, HUMAN = ("yes", "OK!"), "a person, please"
"""What a customer may write to confirm, and to be handed over."""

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
REQUESTER, STRANGER = "ann", "mallory"
SYSTEMS = {"dock": {"warehouse"}, "bank": {"bank"}}
OUTSIDER = "oz"
"""Holds every role, but always in another tenant."""


@dataclass(frozen=True)
class Terms:
    """Of one effect."""

    rule: str = "finance"
    """finance, quorum, requester, automatic or threshold."""
    idempotent: bool = False
    reconciles: bool = False
    escalates: bool = False
    backoff: int = 0
    roles: tuple[str, ...] = ()
    """For a purchase, in place of `rule`: one person for each."""
    ordered: bool = False

    @property
    def quorum(self):
        return len(self.roles) or (2 if self.rule == "quorum" else 1)


@dataclass(frozen=True)
class Process:
    """What a purchase waits for."""

    signal: bool = False
    due_date: bool = False
    confirmation: bool = False
    exclusive: bool = False
    concurrency: int | None = None
    """If given, each case that people start is a parent, whose children are the purchases."""


@dataclass(frozen=True)
class Release:
    """How the newer code differs from the older."""

    bumps_version: bool = False
    needs_quorum: bool = False
    has_cap: bool = False
    idempotent: bool = False
    reconciles: bool = False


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
    release: Release | None = None
    """What may be deployed during the run."""
    process: Process = Process()
    tenants: tuple[str | None, ...] = (None, None)
    """Of the first case that people start, and of the second."""

    def terms(self, tool, code):
        terms, release = getattr(self, tool), self.release
        if code == OLDER or tool != "pay":
            return terms
        rule = "quorum" if release.needs_quorum else terms.rule
        return replace(terms, rule=rule, idempotent=release.idempotent, reconciles=release.reconciles)

    def is_capped(self, code):
        return code == NEWER and self.release.has_cap
