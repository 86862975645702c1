"""What a case keeps of its open Request, and of approvals that were given or declined."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from firmloop.cases.hashing import Ref
from firmloop.cases.people import Audience
from firmloop.cases.state.results import Basis, Fate, Target
from firmloop.cases.time import Instant

RequestKind = Literal["interaction", "approval", "resolution"]
Purpose = Literal["ask", "correct", "choose", "approve", "resolve"]


@dataclass(slots=True)
class AsOf:
    """The time, conversation and outcomes as an effect's arguments saw them."""

    now: Instant
    messages: int = 0
    outcomes: int = 0


@dataclass(slots=True)
class Snapshot:
    """Exactly what an approval is for."""

    case: str
    tool: str
    result: str
    arguments: dict[str, Ref]
    results: dict[str, tuple[int, Ref]]
    validation: str
    policy: str
    rule: Ref
    cost: Decimal
    key: Ref
    as_of: AsOf = field(metadata={"alias": "frozen"})
    uses: list[str] = field(default_factory=list)
    """The generated and answered Results that the effect closes."""
    waits_for: list[str] = field(default_factory=list)
    """The signals that must have come before it runs. Their values are not in the snapshot."""
    not_before: Instant | None = None
    exclusive: Ref | None = None
    """The key that the case must hold while it runs the effect."""


@dataclass(slots=True)
class Part:
    """One of the approvals that a Request needs, with people and a quorum of its own."""

    audience: Audience
    quorum: int = 1
    stage: int = 0
    """It is asked for once every part of a lower stage is filled."""
    escalations: list[tuple[int, str]] = field(default_factory=list)
    """Those still to come: the microseconds from the start of its stage, and the role."""
    escalated: list[str] = field(default_factory=list)


@dataclass(slots=True)
class OpenRequest:
    """One question to people."""

    id: str
    seq: int
    purpose: Purpose
    type: str
    subject: str
    """The tool that asks or awaits approval, or the Result to correct."""
    audience: Audience
    body: Ref
    opened_at: Instant
    since: Instant
    """The start of the escalation clock, which a replacement keeps."""
    expires_at: Instant | None = None
    reminders: list[Instant] = field(default_factory=list)
    escalations: list[tuple[Instant, str]] = field(default_factory=list)
    escalated: list[str] = field(default_factory=list)
    about: list[str] = field(default_factory=list)
    inputs: Basis = field(default_factory=dict)
    target: Target | None = None
    default: Ref | None = None
    snapshot: Snapshot | None = None
    quorum: int = 1
    approvers: list[str] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    """For `Approval.all` and named approvers. `votes.py` then derives `audience` and `escalations` from them."""
    votes: dict[str, list[int]] = field(default_factory=dict)
    """For each approver, the parts that they may fill."""
    stage_since: Instant = 0
    """When the current stage began, if it is not the first."""
    assignee: str | None = None
    """Whom it was last reassigned to, until they vote."""
    is_exception: bool = False
    """The assignee may answer only because an operator said so."""
    relieved: list[str] = field(default_factory=list)
    """Those who handed it over. It is out of their inboxes until the assignee has voted."""
    needs_recheck: bool = False
    """Older code opened it, and the present code has yet to check that it would ask the same."""

    @property
    def shown(self) -> list[Ref]:
        """What people see of it: its body and arguments."""
        arguments = self.snapshot.arguments if self.snapshot else {}
        return [self.body, *(arguments[name] for name in sorted(arguments))]

    @property
    def kind(self) -> RequestKind:
        return "approval" if self.purpose == "approve" else "resolution" if self.purpose == "resolve" else "interaction"


@dataclass(slots=True)
class Consent:
    """A full approval that has not been used up."""

    snapshot: Snapshot
    request: OpenRequest | None = None
    """None for an automatic approval."""
    paused_at: Instant | None = None
    """While the case waits for something, when the clock of its expiry stopped."""
    needs_recheck: bool = False
    """It waits for a signal or a time, and the present code has yet to check that it would ask the same."""


@dataclass(slots=True)
class DeclinedApproval:
    """An approval that was not given."""

    fate: Fate
    snapshot: Snapshot
    reason: Ref | None = None
    by_requester: bool = False

    @property
    def needs_operator(self) -> bool:
        """Whether it is someone else's no. Any other holds only until the requester's next message."""
        return self.fate == "rejected" and not self.by_requester
