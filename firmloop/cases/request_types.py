"""What a domain asks of people: approvals and interactions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import timedelta
from decimal import Decimal
from enum import StrEnum
from typing import Any

from firmloop.cases.errors import DomainError
from firmloop.cases.people import checked_name, role_names
from firmloop.cases.time import check_duration


@dataclass(frozen=True, slots=True)
class Escalation:
    """Lets the holders of another role answer, once a Request has waited for `after`."""

    after: timedelta
    role: str

    def __post_init__(self) -> None:
        check_duration("after", self.after)
        checked_name("An escalation's role", self.role, DomainError)


@dataclass(frozen=True, kw_only=True)
class RequestTiming:
    """How long a Request waits, and what happens meanwhile."""

    expires: timedelta = timedelta(days=7)
    """After this the Request closes unanswered. Silence never approves."""
    remind: timedelta | Sequence[timedelta] | None = None
    """When to remind, from the opening. By default once, with a tenth of the time left; `()` for never."""
    escalate: Sequence[Escalation] = ()

    def __post_init__(self) -> None:
        check_duration("expires", self.expires)
        if not isinstance(self.remind, timedelta | Sequence | None):
            check_duration("remind", self.remind)
        for after in self.reminders:
            check_duration("remind", after)
        if isinstance(self.escalate, Escalation | None):
            object.__setattr__(self, "escalate", [self.escalate] if self.escalate else ())
        if not isinstance(self.escalate, Sequence) or not all(isinstance(each, Escalation) for each in self.escalate):
            raise DomainError(f"escalate= must be a list of Escalation, not {self.escalate!r}.")

    @property
    def reminders(self) -> Sequence[timedelta]:
        if self.remind is None:
            return [self.expires * 0.9]
        return [self.remind] if isinstance(self.remind, timedelta) else self.remind


@dataclass(frozen=True)
class Approval(RequestTiming):
    """Who must consent to an effect: the requester, or those of `role` and `users` who had no hand in it."""

    role: str | None = None
    _: KW_ONLY
    users: Collection[str] = ()
    """People who may approve, by name, beside any holders of `role`."""
    quorum: int = 1
    """How many distinct people must approve. One rejection is enough to stop it."""
    allow_self: bool = False
    """Lets the requester and authors approve, if they hold the role.

    With no role, it lets the requester edit a generated Result, such as a model's draft, and then approve it alone.
    """
    exclude_answerers: bool = False
    """Counts whoever answered a question that the effect rests on as an author, though they edited nothing."""
    automatic_reason: str | None = None
    sample: float = 0
    """Set by `automatic`, like `sample_role`."""
    sample_role: str | None = None
    stages: tuple[tuple["Approval", ...], ...] = ()
    """Set by `all`: the parts, grouped by when they are asked."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.role is not None:
            checked_name("An approval's role", self.role, DomainError)
        if not isinstance(self.users, Collection):
            raise DomainError(f"users= must be a list of names, not {self.users!r:.80}.")
        if self.users != () and not self.users and self.role is None:  # Or the requester would be asked.
            raise DomainError("users= names nobody.")
        object.__setattr__(self, "users", tuple(role_names("A name in users=", self.users)))
        if not isinstance(self.allow_self, bool):
            raise DomainError(f"allow_self= must be True or False, not {self.allow_self!r}.")
        if type(self.quorum) is not int or self.quorum < 1:
            raise DomainError(f"quorum= must be a whole number from 1, not {self.quorum!r}.")
        if self.quorum > 1 and self.asks_requester:
            raise DomainError("quorum= needs role= or users=: the requester is only one person.")
        if self.role is None and self.quorum > len(self.users) > 0:
            raise DomainError(f"quorum={self.quorum} is more than the {len(self.users)} in users=.")
        if self.sample and self.automatic_reason is None:
            raise DomainError("sample= belongs to Approval.automatic(). Any other approval always asks a person.")

    @property
    def asks_requester(self) -> bool:
        return self.role is None and not self.users and not self.stages and self.automatic_reason is None

    @classmethod
    def all(
        cls,
        *parts: "Approval",
        ordered: bool = False,
        expires: timedelta | None = None,
        remind: timedelta | Sequence[timedelta] | None = None,
    ) -> "Approval":
        """Ask for each of several approvals of one snapshot, in one Request. No person fills two of them.

        Args:
            ordered: Ask for each only once those before it are given. Its escalations count from then.
            expires: For the whole Request. By default the shortest of the parts'.
            remind: By default whenever a part says to, or else once.
        """
        if not parts or not all(isinstance(part, Approval) for part in parts):
            raise DomainError(f"Approval.all() takes one Approval for each part, not {parts!r:.80}.")
        if any(part.automatic_reason is not None for part in parts):
            raise DomainError("A part of Approval.all() cannot be automatic. Leave it out.")
        stages = [stage for part in parts for stage in part.stages or [(part,)]]
        if not ordered:
            if len(stages) > len(parts):
                raise DomainError("An ordered Approval.all() can be a part only of another ordered one.")
            stages = [tuple(part for stage in stages for part in stage)]
        if remind is None and (stated := [part for part in parts if part.remind is not None]):
            remind = sorted({after for part in stated for after in part.reminders})
        expires = min(part.expires for part in parts) if expires is None else expires
        return cls(stages=tuple(stages), expires=expires, remind=remind)

    @classmethod
    def automatic(cls, reason: str, *, sample: float = 0, role: str | None = None) -> "Approval":
        """Skip people, and record why. After an edit by anyone but an operator, an operator is asked instead.

        Args:
            sample: The share, from 0 to 1, that still goes to a person as a spot check.
            role: Who makes the spot checks. By default the domain's operators.
        """
        if not isinstance(reason, str) or not reason.strip():
            raise DomainError("Approval.automatic() needs a reason.")
        if isinstance(sample, bool) or not isinstance(sample, int | float | Decimal) or not 0 <= float(sample) <= 1:
            raise DomainError(f"sample= must be a share from 0 to 1, such as 0.05, not {sample!r:.80}.")
        if role is not None:
            checked_name("A spot check's role", role, DomainError)
        return cls(automatic_reason=reason, sample=float(sample), sample_role=role)


class InteractionType(StrEnum):
    """What a person must do, never how a screen looks."""

    TEXT = "TEXT"
    CHOICE = "CHOICE"
    CONFIRM = "CONFIRM"
    SELECT_TARGET = "SELECT_TARGET"
    REVIEW_DIFF = "REVIEW_DIFF"
    FORM = "FORM"


@dataclass(frozen=True)
class Interaction(RequestTiming):
    """A question whose answer becomes a Result."""

    type: InteractionType | str
    prompt: str
    _: KW_ONLY
    target: Any = None
    """What the question is about; for `REVIEW_DIFF`, the diff. By default the Result's name."""
    options: Sequence[Any] | Mapping[Any, str] = ()
    """The answers to `CHOICE` and `SELECT_TARGET`: a list, or a mapping from answer to label."""
    required: bool = True
    default: Any = None
    """The answer to an optional question that is skipped or expires."""
    role: str | None = None
    assignee: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        name = str(self.type).strip().upper()
        if name not in InteractionType.__members__:
            raise DomainError(f"{self.type!r} is not an Interaction type. Use one of {', '.join(InteractionType)}.")
        object.__setattr__(self, "type", InteractionType(name))
        object.__setattr__(self, "options", () if self.options is None else self.options)
        if isinstance(self.options, str) or (name in ("CHOICE", "SELECT_TARGET") and not self.options):
            raise DomainError(f"A {name} interaction needs a list of options=.")
        for what, value in (("role", self.role), ("assignee", self.assignee)):
            if value is not None:
                checked_name(f"An interaction's {what}", value, DomainError)
