"""Who a caller has shown themselves to be, and who vouches for that."""

from dataclasses import dataclass
from typing import Literal

from firmloop.cases.people import Actor

Source = Literal["function", "token", "provider", "link"]


@dataclass(frozen=True, slots=True)
class Identity:
    actor: Actor
    source: Source
    issuer: str = ""
    subject: tuple[str, ...] = ()
    """What a provider knows them by, whatever their name. The other sources have only the name."""
    inbox_subject: tuple[str, ...] = ()
    """What it knows them by in the inbox alone, if it gives each client another `sub`."""
    spellings: tuple[str, ...] = ()
    """Each name that a provider gave, as it spelt it. The actor's is the first."""
    subs: tuple[str, ...] = ()
    """Each `sub` of theirs that the provider's tokens showed."""
    has_unseen_sub: bool = False
    """Whether the provider gives them another `sub` in a kind of token that was not seen."""
    possible_names: tuple[str, ...] = ()
    """What they would be called under another choice of name claim."""
    display_name: str | None = None
    issued_at: float | None = None
    """When a provider's token was issued, in seconds since 1970."""
    roles_note: str | None = None
    """Why a provider's user has no roles."""
