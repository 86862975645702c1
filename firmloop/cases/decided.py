"""A Decision as its first event records it, so that steps can be charged and a replay can compare."""

from dataclasses import dataclass
from typing import Any, Literal

DecisionKind = Literal["call_tool", "ask", "request_approval", "wait", "complete", "fail"]


@dataclass(frozen=True, slots=True)
class Decided:
    kind: DecisionKind
    subject: str | None = None
    """The tool, or the Result to correct."""
    detail: str | None = None
    """What sets it apart from the usual one of its kind: a call's mode, a question's purpose or a failure's cause."""

    @property
    def is_step(self) -> bool:
        """Whether it counts against the budget for steps. Choosing and settling do not."""
        return self.kind == "call_tool" and self.detail is None

    @classmethod
    def from_stored(cls, stored: Any) -> "Decided":
        return _from_format_1(stored) if isinstance(stored, str) else cls(**stored)

    def __str__(self) -> str:
        match self.kind:
            case "call_tool":
                return f"{self.detail or 'call'} {self.subject}"
            case "ask":
                return f"ask to {self.detail} {self.subject}" if self.detail else f"ask {self.subject}"
            case "request_approval":
                return f"request approval of {self.subject}"
            case "fail":
                return f"stop ({self.detail})"
        return self.kind


def _from_format_1(label: str) -> Decided:
    """Store format 1 recorded a label. The hashes cover it, so it stays as it is and is upgraded on reading."""
    match label.split(" "):
        case ["call", *tool]:
            return Decided("call_tool", " ".join(tool))
        case ["choose" | "reconcile" | "resend" as mode, *tool]:
            return Decided("call_tool", " ".join(tool), mode)
        case ["ask", "to", "correct" | "choose" | "resolve" as purpose, *subject]:
            return Decided("ask", " ".join(subject), purpose)
        case ["ask", *tool]:
            return Decided("ask", " ".join(tool))
        case ["request", "approval", "of", *tool]:
            return Decided("request_approval", " ".join(tool))
        case ["stop", cause]:
            return Decided("fail", detail=cause.strip("()"))
    return Decided("complete" if label == "complete" else "wait")
