"""One person is one actor, and a name is one person's, whichever way they come in and on whichever replica."""

import asyncio
import logging
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NoReturn

from firmloop.cases.errors import NotAuthorized, StoreError
from firmloop.cases.hashing import digest
from firmloop.cases.people import Actor, checked_name, hash_name, normalize_name
from firmloop.cases.tenants import tenant_prefix
from firmloop.cases.time import SECOND
from firmloop.ledger import accounts
from firmloop.loop.services import Services
from firmloop.server.authentication import Authenticator
from firmloop.server.errors import Unauthenticated
from firmloop.server.identity import Identity
from firmloop.server.users import STUDIO

_REMEMBERED = 10_000
_log = logging.getLogger("firmloop")


class Accounts:
    """The LangGraph API, the REST API and the inbox all ask here who is calling, and believe nothing else."""

    def __init__(self, authenticator: Authenticator, services: Services) -> None:
        self.authenticator, self._services, self._ledger = authenticator, services, services.ledger
        # An exception is not cached, and the minute lets a released name go.
        self._check_recently = lru_cache(_REMEMBERED)(lambda identity, minute: self._account(identity))
        self._note_roles = lru_cache(_REMEMBERED)(lambda actor, minute: accounts.note_roles(self._ledger, actor))
        self._warn_once = lru_cache(_REMEMBERED)(lambda name, note: _log.warning("%s has no roles. %s", name, note))

    async def from_headers(self, headers: Mapping[str, str]) -> Identity:
        """Raises `Unauthenticated`, or `Unavailable` or `StoreError` when that cannot be told."""
        return await asyncio.to_thread(self.admit, await self.authenticator.identify(headers))

    def admit(self, identity: Identity, *, signing_in: bool = False) -> Identity:
        """Check that the identity's names are its own, and give it the name under which its person acts."""
        if identity.source == "link":  # Whoever reads the server's terminal is believed, as in the CLI.
            return identity
        if identity.source != "provider":
            self._check_recently(identity, time.monotonic() // 60)
            self._note_roles(identity.actor, time.monotonic() // 60)
            return identity
        account = self._account(identity)
        issued_at, signed_out_at = identity.issued_at, account.signed_out_at
        if issued_at is not None and signed_out_at is not None and issued_at * SECOND <= signed_out_at:
            raise Unauthenticated("An operator has signed you out since this token was issued. Get a new one.")
        shown = account.display_name
        # An access token often says less than the ID token of a sign-in did.
        if identity.display_name not in (None, shown) and (signing_in or shown is None):
            accounts.set_display_name(self._ledger, account.id, shown := str(identity.display_name))
        if identity.roles_note:
            self._warn_once(account.name, identity.roles_note)
        aliases, possible = account.names - {normalize_name(account.name)}, self._possible_names(identity, account)
        actor = replace(identity.actor, name=account.name, aliases=aliases, possible_names=possible)
        self._note_roles(actor, time.monotonic() // 60)
        return replace(identity, actor=actor, display_name=shown)

    def person(self, name: str, tenant: str | None) -> Actor:
        """Return whom a name stands for, with the roles of their token or of their last visit. They grant nothing."""
        named, tokens = Actor(checked_name("A user's name", name), tenant=tenant), self.authenticator.tokens
        if tokens and (holder := tokens.holder(named.scoped_key)):
            return holder
        if (account := accounts.find(self._ledger, name, tenant)) is None:
            return named
        roles, possible = accounts.last_roles(self._ledger, account.name, tenant), {*account.subs, *account.released}
        return Actor(account.name, roles, tenant=tenant, aliases=account.names, possible_names=possible)

    def label(self, name: str, tenant: str | None = None) -> str:
        """The name with its display name, for a page. Users choose the latter, so it never stands alone."""
        account = accounts.find(self._ledger, name, tenant)
        return f"{account.display_name} ({name})" if account and account.display_name not in (None, name) else name

    def is_operator(self, actor: Actor) -> bool:
        return any(actor.holds(adapter.plan.operators) for adapter in self._services.adapters.values())

    def sees_statistics(self, actor: Actor) -> bool:
        readers = (role for adapter in self._services.adapters.values() for role in adapter.plan.readers)
        return self.is_operator(actor) or any(map(actor.holds, readers))

    def check_operator(self, actor: Actor) -> None:
        if not self.is_operator(actor):
            raise NotAuthorized(f"{actor.name} may not see or end others' sign-ins: only operators may.")

    def sign_out(self, name: str, by: Actor) -> int:
        """End all of one person's sign-ins, and count those that were in the inbox."""
        self.check_operator(by)
        ended = accounts.sign_out(self._ledger, name, by.tenant)
        _log.warning("%s ended the sign-ins of %s.", by.name, name.strip())
        return ended

    def _account(self, identity: Identity) -> accounts.Account:
        """Find or create the identity's account, and record the names and subjects that are new to it."""
        ledger, tenant = self._ledger, identity.actor.tenant
        source = digest([ledger.store_id, tenant_prefix(tenant) + identity.source, identity.issuer])
        given = {"any": identity.subject, "inbox": identity.inbox_subject}
        subjects = {kind: digest([source, *subject]) for kind, subject in given.items() if subject}
        account = self._find(identity, source, subjects)
        new_id = next(iter(subjects.values()), None) or digest([source, "name", identity.actor.key])
        account = account or accounts.load(ledger, new_id)
        account_id = account.id if account else new_id

        new_subjects = dict(subjects.items() - (account.subjects.items() if account else ()))
        new_subs = [sub for sub in identity.subs if not account or hash_name(sub) not in account.subs]
        # A `sub` that was their name before the store kept accounts stays theirs under any name claim.
        earlier = [sub for sub in new_subs if accounts.matches_first_spelling(ledger, tenant_prefix(tenant) + sub)]
        names = dict.fromkeys([*(identity.spellings or [identity.actor.name]), *earlier])
        new_names = [name for name in names if not account or normalize_name(name) not in account.names]
        if account and account.name and not (new_subjects or new_subs or new_names):
            return account

        if not all(accounts.claim_subject(ledger, account_id, kind, each) for kind, each in new_subjects.items()):
            _refuse(identity, identity.actor.name)
        for name in new_names:
            if self._is_reserved(name, identity) or not accounts.claim_name(ledger, account_id, name, tenant):
                _refuse(identity, name)
        for sub in new_subs:
            accounts.add_sub(ledger, account_id, sub)
        accounts.create(ledger, account_id, source, identity.actor.name)
        account = accounts.load(ledger, account_id)
        if account is None or normalize_name(account.name) not in account.names:
            raise StoreError(f"The name {identity.actor.name!r} was released just as its user signed in.")
        return account

    def _find(self, identity: Identity, source: str, subjects: dict[str, str]) -> accounts.Account | None:
        found = (accounts.find_by_subject(self._ledger, subject) for subject in subjects.values())
        account = next(filter(None, found), None)
        if account and identity.actor.key in account.names:
            return account
        # Only the name ties a token without a `sub`, or the inbox's own `sub`, to its person. If the name's holder has
        # another subject of the same kind, claiming this one fails.
        holder = accounts.find(self._ledger, identity.actor.name, identity.actor.tenant)
        if holder is None or holder.source != source:
            return account
        if identity.source == "provider" and _is_another_spelling(identity.actor.name, holder.name):
            _refuse(identity, identity.actor.name)
        if account and sorted([*account.subjects, *holder.subjects]) == ["any", "inbox"]:
            by_rest, in_inbox = (account, holder) if "any" in account.subjects else (holder, account)
            accounts.merge(self._ledger, in_inbox.id, into=by_rest.id)
            return accounts.load(self._ledger, by_rest.id)
        return account or holder

    def _possible_names(self, identity: Identity, account: accounts.Account) -> set[str]:
        """Hashes of the names under which this person may stand in cases, besides those that are known to be theirs."""
        names = set(identity.possible_names)
        if identity.has_unseen_sub and len(account.subs) < 2 and not identity.actor.tenant and self._earlier_names:
            # Any name from before the store kept accounts may be their other `sub`, until someone comes with it.
            names |= accounts.without_account(self._ledger, self._earlier_names)
        if "any" not in account.subjects and identity.inbox_subject:
            # Until they come by REST, they may be anyone who came that way only while `sub` was the name claim.
            names |= accounts.named_only_by_sub(self._ledger, account.source)
        return {*map(hash_name, names), *account.subs, *account.released}

    @cached_property
    def _earlier_names(self) -> frozenset[str]:
        return accounts.names_from_before_accounts(self._ledger)

    def _is_reserved(self, name: str, identity: Identity) -> bool:
        """Whether the name is another's, though they may not have come yet."""
        tokens, key = self.authenticator.tokens, normalize_name(name)
        if key.startswith(f"{STUDIO}:"):
            return True
        prefix = tenant_prefix(identity.actor.tenant)
        if (matches := accounts.matches_first_spelling(self._ledger, prefix + name)) is not None:
            return not (matches and identity.source == "provider")
        return identity.source != "token" and tokens is not None and tokens.has_name(prefix + key)


def _is_another_spelling(name: str, other: str) -> bool:
    """Whether Firmloop compares the two as equal, though they differ in more than the case of A to Z."""
    return normalize_name(name) == normalize_name(other) and name.encode().lower() != other.encode().lower()


def _refuse(identity: Identity, name: str) -> NoReturn:
    _log.error(
        "A user of the %s was refused the name %r, which is someone else's. If they are one person, "
        "leave them one way to sign in, and run: firmloop release-name NAME",
        *(identity.source.replace("token", "tokens"), name),
    )
    raise Unauthenticated(f"The name {name!r} belongs to someone else here. The server's log says more.")
