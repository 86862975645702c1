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
from firmloop.cases.state.calls import Claim, Failure, Lease, Performed, SetAside
from firmloop.cases.state.children import ChildGroup, Parent
from firmloop.cases.state.requests import (
    Consent,
    DeclinedApproval,
    OpenRequest,
)
from firmloop.cases.state.results import Basis, LastLookup, Target, Version
from firmloop.cases.state.turns import Turn
from firmloop.cases.time import Instant

AwaitedKind = Literal["signal", "time", "confirmation", "exclusive", "children", "turn", "suspension"]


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
    def is_running_without_lease(self) -> bool:
        """Whether it has work to do, and no call to a model or an effect is under way."""
        return self.status == Status.RUNNING and not self.lease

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
