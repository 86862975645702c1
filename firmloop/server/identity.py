"""Who a caller has shown themselves to be, and who vouches for that."""

from dataclasses import dataclass
from typing import Literal

from firmloop.cases.people import Actor

Source = Literal["function", "token", "provider", "link"]


@dataclass(frozen=True, slots=True)
class Identity:
    actor: Actor
    source: Source
    subject: tuple[str, ...] = ()
    """What a provider knows them by in every kind of token. The other sources have only the name."""
    spellings: tuple[str, ...] = ()
    """Each name that a provider gave, as it spelt it. The actor's is the first."""
    display_name: str | None = None
    issued_at: float | None = None
    """When a provider's token was issued, in seconds since 1970."""
    roles_note: str | None = None
    """Why a provider's user has no roles."""
