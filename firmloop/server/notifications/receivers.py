"""What every receiver has: a name, and a choice of what it is told."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass, field

from firmloop.cases.people import normalize_name
from firmloop.server.errors import Misconfigured
from firmloop.server.notifications.notification import OUTCOMES, TYPES, Notification


def receiver_name(name: str) -> str:
    # The refusal does not repeat it, since it may be a URL that was put in the wrong place.
    if not re.fullmatch(r"[a-z0-9_]{1,64}", key := normalize_name(name)):
        raise Misconfigured("A receiver's name must be 1 to 64 letters, digits or underscores.")
    return key


@dataclass
class Receiver(ABC):
    name: str
    """Its queue in the store and its name in the log. Keep it when the URL changes, and nothing is lost."""
    url: str = field(repr=False)
    _: KW_ONLY
    events: Collection[str] = ()
    """Only these types, such as `case.failed`. By default all that need a person, or a thread resumed."""
    roles: Collection[str] = ()
    """Only what waits for one of these roles. A case that stopped waits for its operators."""
    domains: Collection[str] = ()
    tenants: Collection[str] = ()
    """Whose cases it is told of, or `*` for everyone's. By default only those with no tenant."""
    details: bool = False
    """Also send the prompt and arguments, or the reason. Erasing a case cannot call them back."""

    def __post_init__(self) -> None:
        self.name, self.url = receiver_name(self.name), self.url.strip()
        self.events, self.roles, self.domains = map(_names, (self.events, self.roles, self.domains))
        self.tenants = _names(self.tenants)
        if unknown := sorted(set(self.events) - set(TYPES.values())):
            raise self.refusal(f"{unknown[0]!r:.80} is not an event. Use {', '.join(dict.fromkeys(TYPES.values()))}.")

    def refusal(self, why: str) -> Misconfigured:
        return Misconfigured(f"The receiver {self.name!r}: {why}")

    def wants(self, notification: Notification) -> bool:
        about = notification.data
        if "*" not in self.tenants and (about.tenant or "") not in (self.tenants or [""]):
            return False
        if notification.type in OUTCOMES and not self.events and not about.threads:
            return False
        choices = (self.events, [notification.type]), (self.roles, about.audience.roles), (self.domains, [about.domain])
        return all(not chosen or any(normalize_name(each) in chosen for each in found) for chosen, found in choices)

    @abstractmethod
    def send(self, notification: Notification) -> None:
        """Blocks until the receiver has it, or raises."""


def _names(given: Collection[str]) -> frozenset[str]:
    return frozenset(filter(None, map(normalize_name, given.split(",") if isinstance(given, str) else given)))
