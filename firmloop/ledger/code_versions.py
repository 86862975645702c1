"""The versions of each domain's code that have run cases in this store."""

from typing import NamedTuple

from firmloop.cases.time import Instant
from firmloop.ledger.database import Database

_ROLLBACKS = "SELECT coalesce(max(rollbacks), 0) FROM firmloop_code_versions WHERE domain = ?"


class CodeVersion(NamedTuple):
    id: str
    version: str
    operators: str
    registered_at: Instant
    rollbacks: int = 0
    """How many rollbacks the domain had when this code was registered, or was last rolled back to."""


def register(database: Database, domain: str, code: CodeVersion) -> None:
    database.query(
        f"INSERT INTO firmloop_code_versions VALUES (?, ?, ?, ?, ?, ({_ROLLBACKS}), NULL) ON CONFLICT DO NOTHING",
        *(domain, code.id, code.version, code.operators, code.registered_at, domain),
    )


def registered(database: Database, domain: str) -> dict[str, CodeVersion]:
    rows = database.query(
        f"SELECT {', '.join(CodeVersion._fields)} FROM firmloop_code_versions WHERE domain = ?", domain
    )
    return {row[0]: CodeVersion(*row) for row in rows}


def roll_back_to(database: Database, domain: str, code_id: str, by: str) -> None:
    database.query(
        f"UPDATE firmloop_code_versions SET rollbacks = ({_ROLLBACKS}) + 1, rolled_back_by = ? "
        "WHERE domain = ? AND id = ?",
        *(domain, by, domain, code_id),
    )
