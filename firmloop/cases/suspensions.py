"""An operator's order that no effect be sent."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from firmloop.cases.sessions import CaseState


@dataclass(frozen=True, slots=True)
class Suspension:
    id: str
    tenant: str | None
    """None covers every tenant."""
    domain: str | None
    """None covers every domain whose operators have the role `operators`."""
    tool: str | None
    """None covers every effect."""
    operators: str
    by: str
    reason: str
    at: datetime
    lifted_by: str | None = None
    lifted_at: datetime | None = None

    @property
    def subject(self) -> str:
        """What it covers, in words."""
        domain = self.domain or f"every domain that the role {self.operators!r} operates"
        return f"{self.tool or 'all effects'} of {domain}"


@dataclass(frozen=True, slots=True)
class Send:
    """An effect that is about to be sent, as far as a suspension can name it."""

    tenant: str | None
    tool: str
    domains: Sequence[str]
    operators: Sequence[str]
    ancestors: Sequence[str] = ()
    """For a child case, the domains of its parent and so on, whose suspensions it inherits."""


def is_held(case: CaseState) -> bool:
    """Whether a case last found its effect suspended."""
    return any(each.kind == "suspension" for each in case.workflow.awaited)
