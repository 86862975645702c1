"""Reading a parent's children, a page at a time, and sealing them."""

from collections.abc import Iterator

from firmloop.cases.sessions import CaseState
from firmloop.ledger import states
from firmloop.ledger.database import Violation
from firmloop.ledger.ledger import Ledger

_A_PAGE = 250


def count(ledger: Ledger, group: str) -> tuple[int, dict[str, int]]:
    """Count those that have ended, and those in each status."""
    rows = ledger.database.query(
        "SELECT status, count(*), sum(ended) FROM firmloop_children JOIN firmloop_cases ON id = case_id "
        "WHERE group_id = ? GROUP BY status ORDER BY status",
        group,
    )
    return sum(int(ended) for *_, ended in rows), {status: number for status, number, _ in rows}


def unended(ledger: Ledger, group: str, after: int) -> list[tuple[int, str]]:
    """List the positions and ids of the next page of children that have not ended."""
    rows = ledger.database.query(
        "SELECT position, case_id FROM firmloop_children WHERE group_id = ? AND ended = 0 AND position > ? "
        "ORDER BY position LIMIT ?",
        *(group, after, _A_PAGE),
    )
    return [(position, case_id) for position, case_id in rows]


def seal(ledger: Ledger, group: str) -> bool:
    """If each child has ended, keep them all from being reopened, and say so."""
    first = "SELECT position FROM firmloop_children WHERE group_id = ? AND ended = 0 ORDER BY position LIMIT 1"
    if ledger.database.query(first, group):
        return False
    try:
        ledger.database.query(
            "UPDATE firmloop_children SET sealed = CASE WHEN ended = 1 THEN 1 END WHERE group_id = ?", group
        )
    except Violation:  # One was reopened just now.
        return False
    return True


def is_sealed(ledger: Ledger, case_id: str) -> bool:
    return bool(ledger.database.query("SELECT 1 FROM firmloop_children WHERE case_id = ? AND sealed = 1", case_id))


def pages(ledger: Ledger, group: str, total: int) -> Iterator[list[CaseState]]:
    for after in range(0, total, _A_PAGE):
        rows = ledger.database.query(
            f"SELECT id, seq, {states.SAVED} FROM firmloop_children CROSS JOIN firmloop_cases "
            "WHERE id = case_id AND group_id = ? AND position > ? AND position <= ? ORDER BY position",
            *(group, after, after + _A_PAGE),
        )
        yield states.current(ledger.database, rows)
