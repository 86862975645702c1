"""What a case keeps of its Results: their current versions, and what each was made from."""

from dataclasses import dataclass, field
from typing import Literal

from firmloop.cases.hashing import Ref
from firmloop.cases.people import Audience
from firmloop.cases.time import Instant

Basis = dict[str, int]
"""The version of each Result that a step read."""
Source = Literal["task", "lookup", "generated", "answered", "effect", "signal", "children"]
Fate = Literal["done", "denied", "rejected", "expired", "withdrawn", "failed"]


def results_in(basis: Basis) -> Basis:
    """Return a basis without its counts of messages and outcomes, whose names start with a tilde."""
    return {name: number for name, number in basis.items() if not name.startswith("~")}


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
