"""Finding the case that a confirmation is for."""

from collections.abc import Collection

from firmloop.ledger.database import marks
from firmloop.ledger.ledger import Ledger


def cases_with(ledger: Ledger, digest: str, roles: Collection[str]) -> list[str]:
    """Find up to two cases in which these roles may confirm it. Failing that, find one in which others may."""
    select, query = "SELECT DISTINCT case_id FROM firmloop_references WHERE digest = ?", ledger.database.query
    rows = query(f"{select} AND role IN ({marks(roles)}) LIMIT 2", digest, *roles) if roles else []
    return [case_id for (case_id,) in rows or query(f"{select} LIMIT 1", digest)]
