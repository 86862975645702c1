"""The versions of each domain's code that have run cases in this store."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from firmloop.cases.time import Instant
from firmloop.ledger.database import Database, Row

_ROLLBACKS = "SELECT coalesce(max(rollbacks), 0) FROM firmloop_code_versions WHERE domain = ?"


class CodeVersion(NamedTuple):
    id: str
    version: str
    operators: str
    registered_at: Instant
    rollbacks: int = 0
    """How many rollbacks the domain had when this code was registered, or was last rolled back to."""
    readers: Sequence[str] = ()
    effects: Sequence[str] = ()


_SELECT = f"SELECT {', '.join(CodeVersion._fields)}, domain FROM firmloop_code_versions"


def register(database: Database, domain: str, code: CodeVersion) -> None:
    database.query(
        f"INSERT INTO firmloop_code_versions VALUES (?, ?, ?, ?, ?, ({_ROLLBACKS}), NULL, ?, ?) ON CONFLICT DO NOTHING",
        *(domain, code.id, code.version, code.operators, code.registered_at, domain),
        *(json.dumps(code.readers), json.dumps(code.effects)),
    )


def registered(database: Database, domain: str) -> dict[str, CodeVersion]:
    return {row[0]: _version(row) for row in database.query(f"{_SELECT} WHERE domain = ?", domain)}


def by_domain(database: Database) -> dict[str, list[CodeVersion]]:
    found: dict[str, list[CodeVersion]] = {}
    for row in database.query(_SELECT):
        found.setdefault(row[-1], []).append(_version(row))
    return found


def _version(row: Row) -> CodeVersion:
    code_id, version, operators, registered_at, rollbacks, readers, effects, _ = row
    return CodeVersion(code_id, version, operators, registered_at, rollbacks, json.loads(readers), json.loads(effects))


def roll_back_to(database: Database, domain: str, code_id: str, by: str) -> None:
    database.query(
        f"UPDATE firmloop_code_versions SET rollbacks = ({_ROLLBACKS}) + 1, rolled_back_by = ? "
        "WHERE domain = ? AND id = ?",
        *(domain, by, domain, code_id),
    )
