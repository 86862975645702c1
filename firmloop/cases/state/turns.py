"""What a case keeps of a conversation's current turn."""

from dataclasses import dataclass, field
from decimal import Decimal

from firmloop.cases.hashing import Ref
from firmloop.cases.state.results import Fate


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
    shown_before: list[Ref] = field(default_factory=list)
    """What the open Request showed when the message came."""

    @property
    def is_answered(self) -> bool:
        return self.answered_seq > self.seq

    @property
    def declined_in_a_row(self) -> list[tuple[str, Ref, Fate]]:
        """The outcomes since the last thing that was done, which may have removed the reason for earlier ones."""
        done = [at for at, (_, _, fate) in enumerate(self.closed, 1) if fate == "done"]
        return self.closed[max(done, default=0) :]
