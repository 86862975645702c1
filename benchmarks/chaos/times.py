"""The durations of a run, in seconds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Times:
    lease: float = 0
    settle: float = 0
    """How long a lost call may take to land."""

    @property
    def timeout(self) -> float:
        """The time limit of each call. It is longer than a freeze."""
        return 3 * self.lease
