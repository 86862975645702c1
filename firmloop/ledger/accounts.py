"""The users whom servers have let in, and which names are theirs."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from firmloop.cases.errors import NotFound
from firmloop.cases.hashing import digest
from firmloop.cases.people import Actor, checked_name, hash_name, normalize_name
from firmloop.cases.tenants import split_prefix, tenant_prefix
from firmloop.cases.time import Instant
from firmloop.ledger import sessions
from firmloop.ledger.database import Row, marks
from firmloop.ledger.ledger import Ledger

_BATCH = 500
_NAMES = "SELECT name FROM firmloop_account_names"
_HOLDER = "SELECT account FROM firmloop_account_names WHERE name = ?"
_ADD_POSSIBLE = "INSERT INTO firmloop_possible_names VALUES (?, ?, ?) ON CONFLICT DO NOTHING"


@dataclass(frozen=True, slots=True)
class Account:
    id: str
    source: str
    name: str
    """The name under which they act. Empty from its release until they come again."""
    display_name: str | None
    signed_out_at: Instant | None
    """When an operator last ended their sign-ins."""
    names: frozenset[str]
    """Each name that they have come with and still have, normalised."""
    subjects: Mapping[str, str]
    """By kind: "any", or "inbox" for one that the provider uses only there."""
    subs: frozenset[str]
    """Each `sub` that they have come with, as `hash_name` gives it."""
    released: frozenset[str]
    """The released names that were theirs, or belonged with a name that they took over. Hashed likewise."""


def load(ledger: Ledger, account_id: str) -> Account | None:
    return _select(ledger, "?", account_id)


def find(ledger: Ledger, name: str, tenant: str | None = None) -> Account | None:
    return _select(ledger, _HOLDER, _key(name, tenant))


def _key(name: str, tenant: str | None) -> str:
    """Return the form in which a name is stored. Each tenant has its own names."""
    return Actor(checked_name("A user's name", name), tenant=tenant).scoped_key


def find_by_subject(ledger: Ledger, subject: str) -> Account | None:
    return _select(ledger, "SELECT account FROM firmloop_account_subjects WHERE subject = ?", subject)


def _select(ledger: Ledger, which: str, value: str) -> Account | None:
    rows = ledger.database.query(
        f"WITH a AS (SELECT * FROM firmloop_accounts WHERE id = ({which})) "
        "SELECT id, source, name, display_name, signed_out_at, kind, value FROM a LEFT JOIN ("
        "SELECT 'name' AS kind, n.name AS value FROM firmloop_account_names AS n JOIN a ON account = id "
        "UNION ALL SELECT kind, subject FROM firmloop_account_subjects JOIN a ON account = id "
        "UNION ALL SELECT kind, p.name FROM firmloop_possible_names AS p JOIN a ON account = id) AS parts ON TRUE",
        value,
    )
    if not rows:
        return None
    names, subs, released = (
        frozenset(split_prefix(row[-1])[1] for row in rows if row[-2] == kind) for kind in ("name", "sub", "released")
    )
    subjects = {kind: value for *_, kind, value in rows if kind in ("any", "inbox")}
    account_id, source, name, display_name, signed_out_at, _, _ = rows[0]
    return Account(account_id, source, name, display_name, signed_out_at, names, subjects, subs, released)


def claim_name(ledger: Ledger, account_id: str, name: str, tenant: str | None) -> bool:
    """Give the name to the account unless another has it, and say whether it is now the account's."""
    query, row = ledger.database.query, (_key(name, tenant), account_id)
    if any(holder != account_id for (holder,) in query(_HOLDER, row[0])):
        return False
    # Whoever takes over a released name is likely the same person, and so also made the cases of its other names.
    former_holders = "SELECT account FROM firmloop_possible_names WHERE kind = 'released' AND name = ?"
    query(
        "INSERT INTO firmloop_possible_names SELECT DISTINCT CAST(? AS TEXT), 'released', name "
        f"FROM firmloop_possible_names WHERE account IN ({former_holders}) ON CONFLICT DO NOTHING",
        *(account_id, tenant_prefix(tenant) + hash_name(name)),
    )
    query("INSERT INTO firmloop_account_names VALUES (?, ?) ON CONFLICT DO NOTHING", *row)
    return bool(query("SELECT 1 FROM firmloop_account_names WHERE name = ? AND account = ?", *row))


def claim_subject(ledger: Ledger, account_id: str, kind: str, subject: str) -> bool:
    """Give the subject to the account, unless another has it or the account has another of this kind."""
    query = ledger.database.query
    query("INSERT INTO firmloop_account_subjects VALUES (?, ?, ?) ON CONFLICT DO NOTHING", subject, account_id, kind)
    return bool(query("SELECT 1 FROM firmloop_account_subjects WHERE subject = ? AND account = ?", subject, account_id))


def merge(ledger: Ledger, account_id: str, into: str) -> None:
    """Move an account's names and subjects to another, which has no subject of the same kind."""
    copy = "SELECT CAST(? AS TEXT), kind, name FROM firmloop_possible_names WHERE account = ?"
    ledger.write(
        [
            (f"INSERT INTO firmloop_possible_names {copy} ON CONFLICT DO NOTHING", (into, account_id)),
            ("UPDATE firmloop_account_names SET account = ? WHERE account = ?", (into, account_id)),
            ("UPDATE firmloop_account_subjects SET account = ? WHERE account = ?", (into, account_id)),
            ("DELETE FROM firmloop_possible_names WHERE account = ?", (account_id,)),
            ("DELETE FROM firmloop_accounts WHERE id = ?", (account_id,)),
        ]
    )


def named_only_by_sub(ledger: Ledger, source: str) -> set[str]:
    """The names of a source's users who have come under no other name than their `sub`."""
    rows = ledger.database.query(
        "SELECT a.name, p.name FROM firmloop_accounts AS a JOIN firmloop_possible_names AS p ON p.account = a.id "
        "WHERE source = ? AND kind = 'sub' AND (SELECT count(*) FROM firmloop_account_names WHERE account = a.id) = 1",
        source,
    )
    return {name for name, sub in rows if hash_name(name) == sub}


def add_sub(ledger: Ledger, account_id: str, sub: str) -> None:
    ledger.database.query(_ADD_POSSIBLE, account_id, "sub", hash_name(sub))


def names_from_before_accounts(ledger: Ledger) -> frozenset[str]:
    """The normalised names in unfinished cases that a provider sent before the store kept accounts."""
    query = ledger.database.query
    if not (recorded := {name for (name,) in query("SELECT name FROM firmloop_spellings")}):
        return frozenset()
    unfinished = "SELECT id FROM firmloop_cases WHERE status NOT IN ('completed', 'cancelled')"
    actors = query(f"SELECT DISTINCT actor FROM firmloop_events WHERE actor IS NOT NULL AND case_id IN ({unfinished})")
    return frozenset(name for (actor,) in actors if _hashed(ledger, name := normalize_name(actor)) in recorded)


def without_account(ledger: Ledger, names: Collection[str]) -> set[str]:
    """Those of `names_from_before_accounts` that nobody has come with since, and that were not released."""
    query, left, ordered = ledger.database.query, set[str](), list(names)
    for start in range(0, len(ordered), _BATCH):
        batch = {_hashed(ledger, name): name for name in ordered[start : start + _BATCH]}
        recorded = query(f"SELECT name FROM firmloop_spellings WHERE name IN ({marks(batch)})", *batch)
        held = query(f"{_NAMES} WHERE name IN ({marks(batch)})", *batch.values())
        left |= {batch[hashed] for (hashed,) in recorded} - {name for (name,) in held}
    return left


def matches_first_spelling(ledger: Ledger, spelling: str) -> bool | None:
    """Compare with how a provider spelt this name before the store kept accounts. None if no provider had sent it."""
    found = "SELECT spelling FROM firmloop_spellings WHERE name = ?"
    rows = ledger.database.query(found, _hashed(ledger, normalize_name(spelling)))
    return bool(rows[0][0] == _hashed(ledger, spelling)) if rows else None


def create(ledger: Ledger, account_id: str, source: str, name: str) -> None:
    """Create the account, or name one whose name was released. If two servers do so at once, one name stands."""
    ledger.database.query(
        "INSERT INTO firmloop_accounts (id, source, name) VALUES (?, ?, ?) "
        "ON CONFLICT (id) DO UPDATE SET name = excluded.name WHERE firmloop_accounts.name = ''",
        *(account_id, source, name),
    )


def set_display_name(ledger: Ledger, account_id: str, display_name: str) -> None:
    ledger.database.query("UPDATE firmloop_accounts SET display_name = ? WHERE id = ?", display_name, account_id)


def last_roles(ledger: Ledger, name: str, tenant: str | None) -> list[str]:
    rows = ledger.database.query("SELECT roles FROM firmloop_last_roles WHERE name = ?", _key(name, tenant))
    return list(json.loads(rows[0][0])) if rows else []


def note_roles(ledger: Ledger, actor: Actor) -> None:
    if last_roles(ledger, actor.name, actor.tenant) != (roles := sorted(actor.roles)):
        upsert = "INSERT INTO firmloop_last_roles VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET roles = excluded.roles"
        ledger.database.query(upsert, actor.scoped_key, json.dumps(roles))


def sign_out(ledger: Ledger, name: str, tenant: str | None = None) -> int:
    """End a user's sessions, and void the tokens that a provider has issued to them so far. Counts the sessions."""
    account, database = find(ledger, name, tenant), ledger.database
    if account is not None:
        database.query(f"UPDATE firmloop_accounts SET signed_out_at = {database.now} WHERE id = ?", account.id)
    ended = sessions.delete_all(ledger, [_key(each, tenant) for each in (account.names if account else [name])])
    if account is None and not ended:
        raise NotFound(f"Nobody has signed in as {name.strip()!r}. Give the name that cases show, not a display name.")
    return ended


def release(ledger: Ledger, name: str, tenant: str | None = None) -> list[str]:
    """Free this name and its user's other names for whoever next comes with each. Returns them."""
    key = _key(name, tenant)
    held = ledger.database.query(f"SELECT account, name FROM firmloop_account_names WHERE account = ({_HOLDER})", key)
    names = sorted(each for _, each in held) or [key]
    if not _forget_spellings(ledger, names) and not held:
        raise NotFound(f"Nobody has the name {name.strip()!r}.")
    sessions.delete_all(ledger, names)
    _take_names(ledger, held)
    return [split_prefix(each)[1] for each in names]


def release_all(ledger: Ledger) -> list[str]:
    held = ledger.database.query("SELECT account, name FROM firmloop_account_names")
    ledger.write([(f"DELETE FROM {table}", ()) for table in ("firmloop_spellings", "firmloop_sessions")])
    _take_names(ledger, held)
    return sorted(name for _, name in held)


def _take_names(ledger: Ledger, held: Collection[Row]) -> None:
    """Take the names from their accounts. These stay, so that a sign-out and the bar on approving one's own case do."""
    by_account = defaultdict[str, list[str]](list)
    for account_id, name in held:
        by_account[account_id].append(name)
    for account_id, names in by_account.items():
        ledger.write(
            [
                *(
                    (_ADD_POSSIBLE, (account_id, "released", prefix + hash_name(name)))
                    for prefix, name in map(split_prefix, names)
                ),
                ("DELETE FROM firmloop_account_names WHERE account = ?", (account_id,)),
                ("UPDATE firmloop_accounts SET name = '', display_name = NULL WHERE id = ?", (account_id,)),
            ]
        )


def _forget_spellings(ledger: Ledger, names: Collection[str]) -> bool:
    hashes = [_hashed(ledger, name) for name in names]
    return bool(
        ledger.database.query(f"DELETE FROM firmloop_spellings WHERE name IN ({marks(hashes)}) RETURNING 1", *hashes)
    )


def _hashed(ledger: Ledger, name: str) -> str:
    return digest([ledger.store_id, name])
