"""Who acts, and who is asked."""

import hashlib
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from firmloop.cases.errors import DomainError, FirmloopError, InvalidAnswer, NotAuthorized, NotFound
from firmloop.cases.tenants import split_prefix, tenant_prefix

LONGEST_NAME = 256


def normalize_name(name: str) -> str:
    """The form in which names and roles are compared, so that "Ann" cannot approve the work of "ann"."""
    return unicodedata.normalize("NFC", name.strip()).casefold()


def hash_name(name: str) -> str:
    return hashlib.sha256(normalize_name(name).encode(errors="replace")).hexdigest()[:16]


def checked_name(what: str, name: object, error: type[FirmloopError] = InvalidAnswer) -> str:
    text = name.strip() if isinstance(name, str) else ""
    if not text or len(text) > LONGEST_NAME or not text.isprintable():
        raise error(f"{what} must be printable text of 1 to {LONGEST_NAME} characters, not {name!r:.80}.")
    return text


def as_name(given: Any) -> Any:
    """Write an id that is a whole number or a UUID as text. Anything else is left for `checked_name`."""
    return str(given) if type(given) is int or isinstance(given, UUID) else given


def role_names(what: str, roles: str | Collection[str] | None) -> list[str]:
    listed = [] if roles is None else [roles] if isinstance(roles, str) else roles
    return sorted({normalize_name(checked_name(what, role, DomainError)) for role in listed})


def tenant_name(tenant: object) -> str | None:
    return None if tenant is None else normalize_name(checked_name("A tenant", tenant, NotAuthorized))


@dataclass(frozen=True, slots=True)
class Actor:
    """A person or service. Names, roles and tenants are compared without regard to letter case or outer spaces."""

    name: str
    roles: Collection[str] = frozenset()
    tenant: str | None = field(default=None, kw_only=True)
    """Whose cases they start and can reach. Their name and roles mean nothing in any other tenant."""
    aliases: Collection[str] = field(default=frozenset(), compare=False, repr=False, kw_only=True)
    """Other names under which the same person stands in stored cases."""
    possible_names: Collection[str] = field(default=frozenset(), compare=False, repr=False, kw_only=True)
    """Names that may have been theirs, which exclude them and grant nothing. Hashed, since some are other people's."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", checked_name("An actor's name", self.name, NotAuthorized))
        object.__setattr__(self, "roles", frozenset(role_names("A role", self.roles)))
        object.__setattr__(self, "aliases", frozenset(role_names("An alias", self.aliases)))
        object.__setattr__(self, "possible_names", frozenset(self.possible_names))
        object.__setattr__(self, "tenant", tenant_name(self.tenant))
        if split_prefix(self.key)[0]:
            raise NotAuthorized(f"An actor's name cannot start with a tenant's prefix, as {self.name!r:.80} does.")

    @property
    def key(self) -> str:
        return normalize_name(self.name)

    @property
    def scoped_key(self) -> str:
        """Their normalised name, in a form that nobody of another tenant has."""
        return tenant_prefix(self.tenant) + self.key

    def is_among(self, names: Collection[str]) -> bool:
        """Whether these normalised names hold this actor's name or one of its aliases."""
        return self.key in names or any(alias in names for alias in self.aliases)

    def may_be_among(self, names: Collection[str]) -> bool:
        """Like `is_among`, for keeping someone out: a name that only may have been theirs counts too."""
        return self.is_among(names) or any(hash_name(name) in self.possible_names for name in names)

    def holds(self, role: str) -> bool:
        return normalize_name(role) in self.roles


def checked_actor(actor: object) -> Actor:
    if not isinstance(actor, Actor):
        raise NotAuthorized(f'Say who acts with an Actor, as in Actor("ann", roles={{"finance"}}), not {actor!r:.80}.')
    return actor


def checked_case_id(case_id: object, error: type[FirmloopError] = NotFound) -> str:
    return checked_name("A case id", str(case_id) if isinstance(case_id, UUID) else case_id, error)


@dataclass(slots=True)
class Audience:
    """Named people, and holders of a role unless they are excluded."""

    users: list[str] = field(default_factory=list)
    roles: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)

    def addresses(self, actor: Actor) -> bool:
        return actor.is_among(self.users) or any(role in actor.roles for role in self.roles)

    def admits(self, actor: Actor) -> bool:
        return actor.is_among(self.users) or (self.addresses(actor) and not actor.may_be_among(self.excluded))

    def widened(self, users: Collection[str] = (), roles: Collection[str] = ()) -> "Audience":
        return Audience(sorted({*self.users, *users}), sorted({*self.roles, *roles}), self.excluded)

    def shown(self) -> "Audience":
        """The same people, with nobody both named and excluded, so that a client can route on the three lists."""
        return Audience(self.users, self.roles, [name for name in self.excluded if name not in self.users])

    def __str__(self) -> str:
        return " or ".join([*self.users, *(f"the role {role!r}" for role in self.roles)])
