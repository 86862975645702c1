"""The users whom servers have let in, and which names are theirs."""

from collections.abc import Collection
from dataclasses import dataclass

from firmloop.cases.errors import NotFound
from firmloop.cases.hashing import digest
from firmloop.cases.people import checked_name, normalize_name
from firmloop.cases.time import Instant
from firmloop.ledger import sessions
from firmloop.ledger.ledger import Ledger, marks

_JOINED = "firmloop_accounts AS a JOIN firmloop_account_names AS n ON n.account = a.id"
_NAMES = "SELECT name FROM firmloop_account_names"


@dataclass(frozen=True, slots=True)
class Account:
    id: str
    name: str
    """The name under which they act."""
    display_name: str | None
    signed_out_at: Instant | None
    """When an operator last ended their sign-ins."""
    names: frozenset[str]
    """Each name that they have come with, normalised."""


def load(ledger: Ledger, account_id: str) -> Account | None:
    return _select(ledger, "a.id = ?", account_id)


def find(ledger: Ledger, name: str) -> Account | None:
    return _select(ledger, "a.id = (SELECT account FROM firmloop_account_names WHERE name = ?)", normalize_name(name))


def _select(ledger: Ledger, where: str, value: str) -> Account | None:
    columns = "a.id, a.name, a.display_name, a.signed_out_at, n.name"
    if not (rows := ledger.database.query(f"SELECT {columns} FROM {_JOINED} WHERE {where}", value)):
        return None
    account_id, name, display_name, signed_out_at, _ = rows[0]
    return Account(account_id, name, display_name, signed_out_at, frozenset(row[-1] for row in rows))


def claim_name(ledger: Ledger, account_id: str, name: str) -> bool:
    """Give the name to the account unless another has it, and say whether it is now the account's."""
    query, row = ledger.database.query, (normalize_name(name), account_id)
    query("INSERT INTO firmloop_account_names VALUES (?, ?) ON CONFLICT DO NOTHING", *row)
    return bool(query("SELECT 1 FROM firmloop_account_names WHERE name = ? AND account = ?", *row))


def matches_first_spelling(ledger: Ledger, spelling: str) -> bool | None:
    """Compare with how a provider spelt this name before the store kept accounts. None if no provider had sent it."""
    found = "SELECT spelling FROM firmloop_spellings WHERE name = ?"
    rows = ledger.database.query(found, _hashed(ledger, normalize_name(spelling)))
    return bool(rows[0][0] == _hashed(ledger, spelling)) if rows else None


def create(ledger: Ledger, account_id: str, name: str) -> None:
    """If two servers create it at once, the first one's name stands."""
    ledger.database.query(
        "INSERT INTO firmloop_accounts (id, name) VALUES (?, ?) ON CONFLICT DO NOTHING", account_id, name
    )


def set_display_name(ledger: Ledger, account_id: str, display_name: str) -> None:
    ledger.database.query("UPDATE firmloop_accounts SET display_name = ? WHERE id = ?", display_name, account_id)


def sign_out(ledger: Ledger, name: str) -> int:
    """End a user's sessions, and void the tokens that a provider has issued to them so far. Counts the sessions."""
    account, database = find(ledger, checked_name("A user's name", name)), ledger.database
    if account is not None:
        database.query(f"UPDATE firmloop_accounts SET signed_out_at = {database.now} WHERE id = ?", account.id)
    ended = sessions.delete_all(ledger, account.names if account else [normalize_name(name)])
    if account is None and not ended:
        raise NotFound(f"Nobody has signed in as {name.strip()!r}. Give the name that cases show, not a display name.")
    return ended


def release(ledger: Ledger, name: str) -> list[str]:
    """Forget the user who has this name, so that whoever next comes with one of their names gets it. Gives those."""
    query, key = ledger.database.query, normalize_name(checked_name("A user's name", name))
    holders = query("SELECT account FROM firmloop_account_names WHERE name = ?", key)
    held = [each for row in holders for (each,) in query(f"{_NAMES} WHERE account = ?", *row)]
    if not _forget_spellings(ledger, held or [key]) and not held:
        raise NotFound(f"Nobody has the name {name.strip()!r}.")
    sessions.delete_all(ledger, held or [key])
    for row in holders:
        deletes = "DELETE FROM firmloop_accounts WHERE id = ?", "DELETE FROM firmloop_account_names WHERE account = ?"
        ledger.write([(sql, row) for sql in deletes])
    return sorted(held or [key])


def release_all(ledger: Ledger) -> list[str]:
    names = sorted(name for (name,) in ledger.database.query(_NAMES))
    tables = "firmloop_accounts", "firmloop_account_names", "firmloop_spellings", "firmloop_sessions"
    ledger.write([(f"DELETE FROM {table}", ()) for table in tables])
    return names


def _forget_spellings(ledger: Ledger, names: Collection[str]) -> bool:
    hashes = [_hashed(ledger, name) for name in names]
    return bool(
        ledger.database.query(f"DELETE FROM firmloop_spellings WHERE name IN ({marks(hashes)}) RETURNING 1", *hashes)
    )


def _hashed(ledger: Ledger, name: str) -> str:
    return digest([ledger.store_id, name])
