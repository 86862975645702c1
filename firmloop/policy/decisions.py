"""The six things that an Adapter can tell the Loop."""

from dataclasses import dataclass, field
from typing import Literal

from firmloop.cases.decided import Decided
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.lifecycle import Blocked, CaseRejected, Failed, Stopped
from firmloop.cases.hashing import Ref
from firmloop.cases.sessions import Awaited, Status
from firmloop.cases.state.requests import Purpose
from firmloop.cases.time import Instant
from firmloop.policy.plan import ToolKind

SpecialCall = Literal["choose", "reconcile", "resend", "recheck"]
"""Asking the chooser, settling an unknown outcome, and checking an open Request after a deploy."""


@dataclass(frozen=True, slots=True)
class _Decision:
    allowed: tuple[str, ...] = field(default=(), compare=False, kw_only=True)
    """The names of all the actions that are allowed now, if this Decision was made among them."""


@dataclass(frozen=True, slots=True)
class CallTool(_Decision):
    tool: str
    mode: ToolKind | SpecialCall
    given: tuple[str, ...] = ()
    """The Results to pass, beside those that the tool needs. For the chooser, the allowed actions."""

    @property
    def decided(self) -> Decided:
        is_special = self.mode in ("choose", "reconcile", "resend", "recheck")
        return Decided("call_tool", self.tool, self.mode if is_special else None)


@dataclass(frozen=True, slots=True)
class Ask(_Decision):
    purpose: Purpose
    subject: str
    """The tool that asks, or the Result to correct."""
    given: tuple[str, ...] = ()

    @property
    def decided(self) -> Decided:
        return Decided("ask", self.subject, None if self.purpose == "ask" else self.purpose)


@dataclass(frozen=True, slots=True)
class RequestApproval(_Decision):
    """Run an effect, once it has been approved."""

    tool: str

    @property
    def decided(self) -> Decided:
        return Decided("request_approval", self.tool)


@dataclass(frozen=True, slots=True)
class Wait(_Decision):
    reason: str | None = None
    until: Instant | None = None
    signals: tuple[str, ...] = ()
    """The signals to wait for. If one of them expires, the case blocks."""
    awaited: tuple[Awaited, ...] = ()
    """Filled in by the Loop."""
    decided = Decided("wait")


@dataclass(frozen=True, slots=True)
class Complete(_Decision):
    decided = Decided("complete")


@dataclass(frozen=True, slots=True)
class Fail(_Decision):
    cause: Literal["stuck", "budget", "mismatch", "rule", "decision", "contradiction", "signal", "tool", "crashes"]
    reason: str
    rejected: bool = False
    """Nothing is allowed because a person said no. That is an ending, and no fault."""

    @property
    def status(self) -> Status:
        """A failure may be retried as it is. A block needs a new decision."""
        if self.rejected:
            return Status.REJECTED
        return Status.FAILED if self.cause in ("tool", "crashes") else Status.BLOCKED

    def event(self, reason: Ref | None) -> Stopped:
        """Make the event that records this stop. `reason` refers to the stored form of its reason."""
        stopped = CaseRejected if self.rejected else Failed if self.status == Status.FAILED else Blocked
        return stopped(cause=self.cause, reason=reason)

    @property
    def decided(self) -> Decided:
        return Decided("fail", detail=self.cause)


Decision = CallTool | Ask | RequestApproval | Wait | Complete | Fail
Next = Decision | list[CaseEvent]
"""A Decision, or events that follow from the recorded ones and must be recorded before there can be one."""
