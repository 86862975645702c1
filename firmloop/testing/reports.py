"""What a check of a domain found, and what it could not look at."""

from dataclasses import dataclass
from typing import Literal

FindingKind = Literal[
    "repeated_effect",
    "changed_log",
    "changed_path",
    "scenario_failed",
    "needs_person",
    "dead_end",
    "unanswered",
    "never_completes",
    "unreached",
    "unattended",
    "unrecoverable",
]


@dataclass(frozen=True, slots=True)
class Finding:
    kind: FindingKind
    severity: Literal["error", "warning"]
    """A warning may be just what the domain's author intends."""
    message: str
    tool: str | None = None
    path: tuple[str, ...] = ()
    """What led to it: the crash, or the choices made."""

    def __str__(self) -> str:
        return "\n    ".join([f"{self.severity}: {self.message}", *self.path])


@dataclass(frozen=True, slots=True, repr=False)
class Report:
    """It is true if it holds no error."""

    summary: str
    runs: int
    findings: list[Finding]
    limits: list[str]
    """What was assumed or left out, and so is not vouched for."""

    def __bool__(self) -> bool:
        return not any(finding.severity == "error" for finding in self.findings)

    def __repr__(self) -> str:
        return "\n".join([self.summary, *map(str, self.findings), *(f"limit: {each}" for each in self.limits)])

    def check(self, *, strict: bool = False) -> None:
        """Raise `AssertionError` with the whole report if it holds an error or, with `strict`, a warning."""
        __tracebackhide__ = True
        if not self or (strict and self.findings):
            raise AssertionError(repr(self))
