"""The six things that an Adapter can tell the Loop. A Decision's label is recorded, so that it can be replayed."""

from dataclasses import dataclass
from typing import Literal

from firmloop.cases.events import Kind
from firmloop.cases.sessions import Purpose, Status
from firmloop.cases.time import Instant
from firmloop.policy.plan import ToolKind


@dataclass(frozen=True, slots=True)
class CallTool:
    tool: str
    mode: ToolKind | Literal["choose", "reconcile", "resend"]
    given: tuple[str, ...] = ()
    """The verified Results to pass; for the chooser, the allowed actions."""

    @property
    def label(self) -> str:
        return f"{self.mode if self.mode in ('choose', 'reconcile', 'resend') else 'call'} {self.tool}"


@dataclass(frozen=True, slots=True)
class Ask:
    purpose: Purpose
    subject: str
    given: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return f"ask {self.subject}" if self.purpose == "ask" else f"ask to {self.purpose} {self.subject}"


@dataclass(frozen=True, slots=True)
class RequestApproval:
    tool: str

    @property
    def label(self) -> str:
        return f"request approval of {self.tool}"


@dataclass(frozen=True, slots=True)
class Wait:
    reason: str | None = None
    until: Instant | None = None
    label = "wait"


@dataclass(frozen=True, slots=True)
class Complete:
    label = "complete"


@dataclass(frozen=True, slots=True)
class Fail:
    cause: Literal["stuck", "budget", "mismatch", "rule", "contradiction", "tool", "crashes"]
    reason: str
    rejected: bool = False
    """Nothing is allowed because a person said no. That is an ending, and no fault."""

    @property
    def status(self) -> Status:
        """A failure may be retried as it is. A block needs a new decision."""
        if self.rejected:
            return Status.REJECTED
        return Status.FAILED if self.cause in ("tool", "crashes") else Status.BLOCKED

    @property
    def event_kind(self) -> Kind:
        return Kind.CASE_REJECTED if self.rejected else Kind(self.status)

    @property
    def label(self) -> str:
        return f"stop ({self.cause})"


Decision = CallTool | Ask | RequestApproval | Wait | Complete | Fail
