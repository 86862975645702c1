"""The two folds of a case's events. They hold references only, and do not grow with its length.

They are stored as JSON. A field with an `alias` is stored under that name.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from typing import Literal

from firmloop.cases.hashing import Ref
from firmloop.cases.people import Audience
from firmloop.cases.time import Instant

Basis = dict[str, int]
"""The version of each Result that a step read."""
Source = Literal["task", "lookup", "generated", "answered", "effect", "signal", "children"]
Fate = Literal["done", "denied", "rejected", "expired", "withdrawn", "failed"]
RequestKind = Literal["interaction", "approval", "resolution"]
AwaitedKind = Literal["signal", "time", "confirmation", "exclusive", "children", "turn", "suspension"]
Purpose = Literal["ask", "correct", "choose", "approve", "resolve"]


def results_in(basis: Basis) -> Basis:
    """Return a basis without its counts of messages and outcomes, whose names start with a tilde."""
    return {name: number for name, number in basis.items() if not name.startswith("~")}


class Status(StrEnum):
    RUNNING = "running"
    WAITING = "waiting"
    BLOCKED = "blocked"
    FAILED = "failed"
    COMPLETED = "completed"
    CANCELLED = "cancelled"
    REJECTED = "rejected"


ENDED = (Status.COMPLETED, Status.CANCELLED, Status.REJECTED)
"""The statuses in which a case needs nobody, and can be erased or pruned."""


@dataclass(slots=True)
class Check:
    """One validator's verdict on one version."""

    basis: Basis
    fixes: list[str] = field(default_factory=list)
    problems: Ref | None = None


@dataclass(frozen=True, slots=True)
class Target:
    """The version of a Result that a question is about."""

    result: str
    version: int
    """Zero if the Result had no version yet."""


@dataclass(slots=True)
class Question:
    """What an answer was given to. An edit of the answer is held to the same terms."""

    type: str
    body: Ref
    audience: Audience


@dataclass(slots=True)
class Version:
    """The current version of a Result."""

    number: int
    value: Ref
    source: Source
    tool: str | None = None
    inputs: Basis = field(default_factory=dict)
    writer: str | None = None
    """The person who wrote this very version."""
    authors: dict[str, bool] = field(default_factory=dict)
    """Everyone who edited it or what it derives from, and whether they did so as an operator."""
    edited_by_requester: bool = False
    """The requester, who is not among its editors, changed it or a generated Result that it derives from."""
    question: Question | None = None
    checks: dict[str, Check] = field(default_factory=dict)
    accepted: bool = False
    repairs: int = 0
    feedback: Ref | None = None
    revision: Ref | None = None
    """The reason for a revision that has been asked for and not yet made."""
    revised: int = 0
    """The `seq` at which it, or something that it derives from, was last revised on request."""
    redo_seq: int = field(default=0, metadata={"alias": "redoes"})
    """The `seq` at which a version that an effect had used was revised into this one."""
    reconsider_at: Instant | None = None
    fate: Fate | None = None
    fate_reason: Ref | None = None
    repeats_rejected: bool = field(default=False, metadata={"alias": "echo"})
    """It equals the version before it, which was denied or rejected."""
    target: Target | None = None
    """For an answer, the version of another Result that it is about."""
    withdrawal_deferred: bool = False
    """The requester wrote while an effect had claimed it. It is withdrawn if that effect is not performed."""

    @property
    def is_judgement(self) -> bool:
        return self.source in ("generated", "answered")

    @property
    def is_established(self) -> bool:
        """Whether it is the value of a lookup with `once=True`, which holds for the rest of the case."""
        return self.source == "lookup" and self.accepted

    @property
    def is_open(self) -> bool:
        return self.is_judgement and self.fate is None

    @property
    def is_usable(self) -> bool:
        """Whether tools may receive it: it is open, or an effect has used it."""
        return self.fate in (None, "done")


@dataclass(slots=True)
class LastLookup:
    """The last run of the lookup for one Result."""

    tool: str
    basis: Basis
    epoch: int = 0
    invalid: Check | None = None
    """What it raised, with the candidate that it raised it against as the basis."""


@dataclass(slots=True)
class Turn:
    """What has happened in a conversation since its latest message."""

    seq: int
    """Of that message."""
    used_before: dict[str, Decimal] = field(default_factory=dict)
    """What the case had used when a person last wrote or answered. The default budget counts from there."""
    answered_seq: int = 0
    """Of the latest reply or Request."""
    reported: int = 0
    """How many of the case's outcomes came before the latest reply."""
    closed: list[tuple[str, Ref, Fate]] = field(default_factory=list)
    """The Result, value and fate of each outcome, but for withdrawals."""
    skipped: list[str] = field(default_factory=list)
    """Tools that are not tried again before the next message."""
    unavailable: list[str] = field(default_factory=list)
    """The Results whose lookups have failed for good. Only a reply may go ahead without one."""
    then_reply: bool = False
    """The chooser has said that only a reply follows its pick."""

    @property
    def is_answered(self) -> bool:
        return self.answered_seq > self.seq

    @property
    def declined_in_a_row(self) -> list[tuple[str, Ref, Fate]]:
        """The outcomes since the last thing that was done, which may have removed the reason for earlier ones."""
        done = [at for at, (_, _, fate) in enumerate(self.closed, 1) if fate == "done"]
        return self.closed[max(done, default=0) :]


@dataclass(slots=True)
class DomainSession:
    """What the case has produced."""

    results: dict[str, Version] = field(default_factory=dict)
    lookups: dict[str, LastLookup] = field(default_factory=dict, metadata={"alias": "readings"})
    generations: dict[str, Basis] = field(default_factory=dict)
    """What each generator or question was last run on."""
    targets: dict[str, Target] = field(default_factory=dict)
    """What each question was last about, if that was another Result."""
    unanswered: list[str] = field(default_factory=list)
    """Questions that expired. A message or a retry lets them be asked again."""
    epoch: int = 0
    """Rises whenever the world may have changed, which makes every lookup due again."""
    messages: int = 0
    user_messages: int = field(default=0, metadata={"alias": "spoken"})
    outcomes: int = 0
    change_count: int = field(default=0, metadata={"alias": "news"})
    """How many messages from people, and outcomes that could change a model's mind, there have been."""
    replied_to: int = 0
    """The `change_count` that the last reply covers."""
    reply: Ref | None = None
    turn: Turn | None = None
    """None until a conversation has a message. Messages in store format 1 start none."""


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


@dataclass(frozen=True, slots=True)
class Awaited:
    """Something that a case waits for, other than an answer."""

    kind: AwaitedKind
    name: str
    """The signal, the Result that children make, or the tool that is held up."""
    role: str | None = None
    """Who can end the wait."""
    until: Instant | None = None
    """When the wait ends or expires."""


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


@dataclass(slots=True)
class SetAside:
    """An unsettled effect, while a hand-over runs in its place."""

    seq: int
    claim: Claim
    consent: Consent | None = None


@dataclass(frozen=True, slots=True)
class Parent:
    """Where a child case comes from."""

    case: str
    result: str
    """The parent's Result that it is a part of."""
    position: int
    """Its place in the list, from 1."""
    concurrency: int
    domains: list[str]
    """Those of its parent, its parent's parent, and so on."""


@dataclass(frozen=True, slots=True)
class SharedLimit:
    """One limit of a shared budget."""

    name: str
    what: str
    """`spend` or `model_calls`."""
    limit: Decimal
    per: int | None = None
    """The microseconds after which it starts afresh."""


@dataclass(slots=True)
class ChildGroup:
    """The children that make one Result. It counts them, and the ledger lists them."""

    tool: str
    domain: str
    total: int
    concurrency: int
    tasks: Ref
    inputs: Basis = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)
    """The Results that the list was made from, directly or not. They can no longer be changed."""
    spend_limit: Decimal | None = None
    """The parent's budget for spend, as it was declared."""
    shared: list[SharedLimit] = field(default_factory=list)
    """The parent's shared budgets, as they were declared."""
    started: int = 0
    cancelled: int = 0
    """The position up to which the parent's cancellation has been passed on."""
    ended: bool = False
    statuses: dict[str, int] = field(default_factory=dict)
    """Once all have ended, how many did so in each status."""


@dataclass(slots=True)
class WorkflowSession:
    """Where the case stands."""

    domain: str = ""
    requester: str = ""
    operators: str = ""
    started_at: Instant = 0
    active_at: Instant = 0
    tenant: str | None = None
    format: int = 1
    """The store format under which the case started."""
    large_content: int = 0
    """The bytes of content in the events that say how much they hold."""
    status: Status = Status.RUNNING
    reason: Ref | None = None
    cause: str | None = None
    wake_at: Instant | None = None
    awaited: list[Awaited] = field(default_factory=list)
    signal_deadlines: dict[str, Instant] = field(default_factory=dict)
    """When each signal that the case has begun to wait for expires."""
    expired_signal: str | None = None
    completed: bool = False
    cancelled: Ref | None = None
    erased: bool = False
    labelled: tuple[int, Ref] | None = None
    """The `seq` at which the title and labels last changed, and their payload."""
    readers: Audience = field(default_factory=Audience)
    excluded: list[str] = field(default_factory=list)
    """Others than the requester who cannot give a role's approval."""
    requester_unknown: bool = False
    code: str = ""
    """The id of the newest code that has worked on the case."""
    call_ids: list[str] = field(default_factory=list)
    """The last few calls that a server may deliver again."""

    request: OpenRequest | None = None
    replaced: OpenRequest | None = None
    carried: Ref | None = None
    """The clock and votes of a withdrawn Request, which the next approval keeps if it is for the same thing."""
    consent: Consent | None = None
    exclusive: Ref | None = None
    """The `exclusive=` key that it holds."""
    parent: Parent | None = None
    turn: int | None = None
    """While it runs as a child, which of its parent's `concurrency` turns it has."""
    children: dict[str, ChildGroup] = field(default_factory=dict)
    lease: Lease | None = None
    claim: Claim | None = None
    set_aside: SetAside | None = None
    late_successes: list[tuple[Claim, Ref]] = field(default_factory=list, metadata={"alias": "unbooked"})
    """Effects, with their values, that were settled as not performed and then turned out to have been."""
    renewed_keys: dict[Ref, Ref] = field(default_factory=dict)
    """From an effect's first idempotency key to the one that a person's retry gave it."""
    performed: dict[str, Performed] = field(default_factory=dict)
    compensable: list[Performed] = field(default_factory=list)
    compensating: Performed | None = None
    declined: dict[str, DeclinedApproval] = field(default_factory=dict)
    rejections: list[DeclinedApproval] = field(default_factory=list)
    reopened: dict[str, int] = field(default_factory=dict)
    """For each effect's Result that an operator reopened, the `seq` of the event that had rejected it."""

    proposal: Ref | None = None
    pick: str | None = None
    intent: Ref | None = None
    refused_picks: int = 0
    awaits_message: bool = False

    failures: dict[str, Failure] = field(default_factory=dict)
    mismatches: int = 0
    mismatch: Ref | None = None
    contradiction: Ref | None = None
    crashes: int = 0

    used: dict[str, Decimal] = field(default_factory=dict)
    raised: dict[str, Decimal] = field(default_factory=dict)
    deadline_at: Instant | None = None

    @property
    def claims(self) -> list[Claim]:
        """The effects that are not settled. There are two only during a hand-over."""
        return [claim for claim in (self.set_aside and self.set_aside.claim, self.claim) if claim]

    @property
    def has_ended(self) -> bool:
        """Whether it has ended. A cancelled case has not while it settles an outcome or offers a compensation."""
        return self.status in ENDED and not (self.request or self.claim or self.lease)

    @property
    def unfinished_children(self) -> str | None:
        """The Result whose children it waits for."""
        return next((name for name, group in self.children.items() if not group.ended), None)

    @property
    def shown_status(self) -> Status:
        """The status that callers see: a cancelled case shows as cancelled while it settles or compensates."""
        is_stopped = self.status in (Status.BLOCKED, Status.FAILED)
        return Status.CANCELLED if self.cancelled and not is_stopped else self.status


@dataclass(slots=True)
class CaseState:
    id: str
    seq: int = 0
    head: str = ""
    workflow: WorkflowSession = field(default_factory=WorkflowSession)
    domain: DomainSession = field(default_factory=DomainSession)

    def version(self, name: str) -> Version | None:
        """The version that tools are given: the current one or, for a compensation, the one its effect used."""
        if (undone := self.workflow.compensating) is not None:
            if name == undone.snapshot.result:
                return Version(undone.version, undone.value, "effect")
            if name in undone.snapshot.uses:
                return Version(*undone.snapshot.results[name], "generated", fate="done")
        return self.domain.results.get(name)

    def next_number(self, name: str) -> int:
        version = self.version(name)
        return version.number + 1 if version else 1

    def target(self, name: str) -> Target:
        """Return a Result's current version as the target of a question."""
        return Target(name, self.next_number(name) - 1)

    def basis(self, names: Iterable[str]) -> Basis:
        return {name: version.number for name in names if (version := self.version(name)) is not None}
