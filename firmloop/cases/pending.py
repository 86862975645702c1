"""What an effect returns when the receiver has taken the call, and will report its outcome later."""

from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from firmloop.cases.errors import DomainError
from firmloop.cases.people import as_name, checked_name
from firmloop.cases.time import check_duration


@dataclass(frozen=True, slots=True)
class Pending:
    """The receiver accepted the call. The case waits until `confirm` says how it ended."""

    reference: str | int | UUID
    """What the receiver calls it. `confirm` takes this or the effect's key."""
    expires: timedelta = timedelta(days=7)
    """With no confirmation by then, the outcome is unknown."""

    def __post_init__(self) -> None:
        object.__setattr__(
            self, "reference", checked_name("A Pending's reference", as_name(self.reference), DomainError)
        )
        check_duration("expires", self.expires)
