"""Keeping apart people whom a provider tells apart, but whose names Firmloop would compare as equal."""

from collections.abc import Callable
from functools import lru_cache

from firmloop.cases.events import digest
from firmloop.cases.people import normalize_name
from firmloop.ledger.ledger import Ledger
from firmloop.server.errors import Unauthenticated

_REMEMBERED = 10_000


def first_spelling_only(ledger: Ledger) -> Callable[[str], None]:
    """A check that admits a name only as it was first spelt. The store keeps hashes, since it keeps them for good."""

    @lru_cache(_REMEMBERED)  # Of those admitted: an exception is not cached.
    def check(name: str) -> None:
        key, spelling = (digest([ledger.store_id, each]) for each in (normalize_name(name), name))
        ledger.database.query("INSERT INTO firmloop_spellings VALUES (?, ?) ON CONFLICT DO NOTHING", key, spelling)
        if not ledger.database.query("SELECT 1 FROM firmloop_spellings WHERE name = ? AND spelling = ?", key, spelling):
            raise Unauthenticated(
                f"Someone else has signed in under a name that differs from {name!r} only in letter case or form."
            )

    return check
