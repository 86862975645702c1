"""One person is one actor, and a name is one person's, whichever way they come in and on whichever replica."""

import asyncio
import logging
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from firmloop.cases.errors import NotAuthorized, StoreError
from firmloop.cases.hashing import digest
from firmloop.cases.people import Actor, normalize_name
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
        actor = Actor(account.name, identity.actor.roles, aliases=account.names - {normalize_name(account.name)})
        return replace(identity, actor=actor, display_name=shown)

    def label(self, name: str) -> str:
        """The name with its display name, for a page. Users choose the latter, so it never stands alone."""
        account = accounts.find(self._ledger, name)
        return f"{account.display_name} ({name})" if account and account.display_name not in (None, name) else name

    def is_operator(self, actor: Actor) -> bool:
        return any(actor.holds(adapter.plan.operators) for adapter in self._services.adapters.values())

    def check_operator(self, actor: Actor) -> None:
        if not self.is_operator(actor):
            raise NotAuthorized(f"{actor.name} may not see or end others' sign-ins: only operators may.")

    def sign_out(self, name: str, by: Actor) -> int:
        """End all of one person's sign-ins, and count those that were in the inbox."""
        self.check_operator(by)
        ended = accounts.sign_out(self._ledger, name)
        _log.warning("%s ended the sign-ins of %s.", by.name, name.strip())
        return ended

    def _account(self, identity: Identity) -> accounts.Account:
        account_id = digest([self._ledger.store_id, identity.source, *(identity.subject or [identity.actor.key])])
        account = accounts.load(self._ledger, account_id)
        names = dict.fromkeys(identity.spellings or [identity.actor.name])
        new = [name for name in names if account is None or normalize_name(name) not in account.names]
        for name in new:
            if self._is_reserved(name, identity) or not accounts.claim_name(self._ledger, account_id, name):
                _log.error(
                    "A user of the %s was refused the name %r, which is someone else's. If they are one person, "
                    "leave them one way to sign in, and run: firmloop release-name NAME",
                    *(identity.source.replace("token", "tokens"), name),
                )
                raise Unauthenticated(f"The name {name!r} belongs to someone else here. The server's log says more.")
        if new:
            accounts.create(self._ledger, account_id, identity.actor.name)
            account = accounts.load(self._ledger, account_id)
        if account is None:
            raise StoreError(f"The name {identity.actor.name!r} was released just as its user signed in.")
        return account

    def _is_reserved(self, name: str, identity: Identity) -> bool:
        """Whether the name is another's, though they may not have come yet."""
        tokens, key = self.authenticator.tokens, normalize_name(name)
        if key.startswith(f"{STUDIO}:"):
            return True
        if (matches := accounts.matches_first_spelling(self._ledger, name)) is not None:
            return not (matches and identity.source == "provider")
        return identity.source != "token" and tokens is not None and tokens.has_name(key)
