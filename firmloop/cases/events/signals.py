"""Events about signals: Results that the outside world sends."""

from firmloop.cases.events.base import CaseEvent, Content, KeyedCommand, event_class
from firmloop.cases.events.kinds import Kind


@event_class
class Signalled(KeyedCommand):
    """A signal came. Its key stands for the signal's name and the sender's key, whoever the sender is."""

    kind = Kind.SIGNALLED
    result: str
    """The signal's name."""
    version: int
    """The number of the new version."""
    value: Content
    """What was sent."""
    roles: list[str]
    """The roles that the sender had."""
    aside: bool = False
    """The case has ended, or waits for something else, and keeps the signal for when it goes on."""

    @property
    def is_passive(self) -> bool:
        return self.aside


@event_class
class SignalExpired(CaseEvent):
    """A signal did not come in time, so the case blocks."""

    kind = Kind.SIGNAL_EXPIRED
    result: str
    """The signal's name."""
