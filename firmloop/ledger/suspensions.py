"""The table of suspensions, and the condition by which a claim's own commit checks it."""

from collections.abc import Collection

from firmloop.cases.sessions import Status
from firmloop.cases.suspensions import Send, Suspension
from firmloop.cases.time import Instant, instant, moment
from firmloop.ledger.database import Database, Row, Statement, marks
from firmloop.ledger.states import SAVED

_SELECT = "SELECT id, tenant, domain, tool, operators, suspended_by, reason, at, lifted_by, lifted_at"
_IN_FORCE = "FROM firmloop_suspensions WHERE lifted_at IS NULL"


def _covering(send: Send) -> Statement:
    domains, operated = [*send.domains, *send.ancestors], f"operators IN ({marks(send.operators)})"
    if send.ancestors:
        theirs = (
            f"SELECT code.operators FROM firmloop_code_versions AS code WHERE code.domain IN ({marks(send.ancestors)})"
        )
        operated += f" OR operators IN ({theirs})"
    where = f"(domain IN ({marks(domains)}) OR (domain = '' AND ({operated})))"
    values = [send.tenant or "", send.tool, *domains, *send.operators, *send.ancestors]
    return f"{_IN_FORCE} AND tenant IN ('', ?) AND tool IN ('', ?) AND {where}", values


def unless_suspended(send: Send, value: str) -> Statement:
    """Make an expression that is `value`, or NULL if a suspension covers the send."""
    covering, values = _covering(send)
    return f"CASE WHEN NOT EXISTS (SELECT 1 {covering}) THEN ? END", [*values, value]


def first_covering(database: Database, send: Send) -> Suspension | None:
    covering, values = _covering(send)
    return next(map(_read, database.query(f"{_SELECT} {covering} ORDER BY at, id LIMIT 1", *values)), None)


def listed(database: Database, *, with_lifted: bool) -> list[Suspension]:
    rows = "FROM firmloop_suspensions" if with_lifted else _IN_FORCE
    return list(map(_read, database.query(f"{_SELECT} {rows} ORDER BY at, id")))


def add(database: Database, suspensions: Collection[Suspension]) -> None:
    """Put suspensions in force. Once this returns, no claim that they cover can still be on its way to a commit."""
    insert = "INSERT INTO firmloop_suspensions VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL) ON CONFLICT DO NOTHING"
    rows = [
        [it.id, it.tenant or "", it.domain or "", it.tool or "", it.operators, it.by, it.reason, instant(it.at)]
        for it in suspensions
    ]
    database.with_retry(lambda connection: database.execute_together(connection, [(insert, row) for row in rows]))
    database.wait_for_readers("firmloop_suspensions")


def lift(database: Database, ids: Collection[str], by: str, now: Instant) -> None:
    unlifted = f"lifted_at IS NULL AND id IN ({marks(ids)})"
    database.query(f"UPDATE firmloop_suspensions SET lifted_by = ?, lifted_at = ? WHERE {unlifted}", by, now, *ids)


def wake_held_cases(database: Database, tenant: str | None, now: Instant) -> list[str]:
    """Make a tenant's held cases due, or everyone's. Returns their ids, the oldest first."""
    held = f"status IN (?, ?) AND {SAVED} LIKE ? AND ? IN ('', tenant)"
    values = str(Status.WAITING), str(Status.CANCELLED), '%"kind":"suspension"%', tenant or ""
    rows = database.query(f"UPDATE firmloop_cases SET due_at = ? WHERE {held} RETURNING started_at, id", now, *values)
    return [case_id for _, case_id in sorted(rows)]


def _read(row: Row) -> Suspension:
    suspension_id, tenant, domain, tool, operators, by, reason, at, lifted_by, lifted_at = row
    covers, lifted = (tenant or None, domain or None, tool or None), None if lifted_at is None else moment(lifted_at)
    return Suspension(suspension_id, *covers, operators, by, reason, moment(at), lifted_by, lifted)
