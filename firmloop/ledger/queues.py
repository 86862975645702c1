"""Cases that wait for other cases: for an `exclusive=` key, for a turn to run, or for their children.

A waiter has no timer. Instead, a wakeup is written along with each change that could let someone in a queue go on, and
along with each write of a waiter's own timer. A worker that takes a wakeup looks at the queue as it then is, and makes
the right waiters due. So none is missed, in whatever order commits come, and whenever a process dies.
"""

import secrets
from functools import partial
from typing import Any

from firmloop.cases.queues import CHILDREN, Places, Queue
from firmloop.cases.time import Instant
from firmloop.ledger.database import Database, Row, Statement

FIRST_UNENDED = "SELECT position FROM firmloop_children WHERE group_id = ? AND ended = 0 ORDER BY position LIMIT 1"
_WAKEUPS_AT_ONCE = 1000


def statements(case_id: str, before: Places, after: Places, at: Instant, *, reopens: bool) -> list[Statement]:
    """Bring a case's rows from one set of places to another. Taking a permit that is held undoes the whole commit."""
    found: list[Statement] = []
    for hold in sorted(before.holds - after.holds):
        found.append(("DELETE FROM firmloop_holds WHERE queue = ? AND permit = ?", hold))
    for hold in sorted(after.holds - before.holds):
        found.append(("INSERT INTO firmloop_holds VALUES (?, ?, ?)", [*hold, case_id]))
    if after.waits_in != before.waits_in:
        found.append(_waiter(case_id, after.waits_in, at))
    changed = {name for name, _ in before.holds - after.holds}
    changed |= {queue.name for queue in (before.waits_in, after.waits_in) if queue} - {name for name, _ in after.holds}
    if (child := after.child) and before.child is None:
        found.append(("INSERT INTO firmloop_children VALUES (?, ?, ?, ?, 0)", [case_id, *child[:2], int(child.ended)]))
    elif child and (child != before.child or reopens):
        # Reopening a sealed child writes NULL, which undoes the commit.
        ended = "CASE WHEN sealed = 0 THEN CAST(? AS INTEGER) END" if reopens else "?"
        found.append((f"UPDATE firmloop_children SET ended = {ended} WHERE case_id = ?", [int(child.ended), case_id]))
        changed |= {CHILDREN + child.group} if child.ended else set()
    return [*found, *map(wakeup, sorted(changed))]


def _waiter(case_id: str, queue: Queue | None, at: Instant) -> Statement:
    if queue is None:
        return "DELETE FROM firmloop_waiters WHERE case_id = ?", [case_id]
    return (
        "INSERT INTO firmloop_waiters VALUES (?, ?, ?, ?) ON CONFLICT (case_id) DO UPDATE "
        "SET queue = excluded.queue, permits = excluded.permits, since = excluded.since",
        [case_id, *queue, at],
    )


def wakeup(queue: str) -> Statement:
    return "INSERT INTO firmloop_wakeups VALUES (?, ?) ON CONFLICT DO NOTHING", [secrets.token_hex(12), queue]


def select_rows(among: str) -> str:
    """Make the query for the rows of some cases, in the form of `rows_for`. It takes their ids three times."""
    return (
        f"SELECT case_id, 'holds', queue, permit, 0 FROM firmloop_holds WHERE case_id {among} UNION ALL "
        f"SELECT case_id, 'waits', queue, permits, 0 FROM firmloop_waiters WHERE case_id {among} UNION ALL "
        f"SELECT case_id, 'child', group_id, position, ended FROM firmloop_children WHERE case_id {among}"
    )


def rows_for(places: Places) -> set[Row]:
    rows: set[Row] = {("holds", *hold, 0) for hold in places.holds}
    rows |= {("waits", *places.waits_in, 0)} if places.waits_in else set()
    return rows | {("child", *places.child)} if places.child else rows


def free_permits(database: Database, queue: Queue, case_id: str) -> list[int]:
    rows = database.query("SELECT permit FROM firmloop_holds WHERE queue = ? AND case_id <> ?", queue.name, case_id)
    return sorted(set(range(queue.permits)) - {permit for (permit,) in rows})


def wake_waiters(database: Database, now: Instant) -> None:
    """Take the wakeups, and make due each waiter that can now go on. With no wakeup, that costs one read."""
    has_more = bool(database.query("SELECT id FROM firmloop_wakeups ORDER BY id LIMIT 1"))
    while has_more:
        has_more = database.with_retry(partial(_wake, database, now)) == _WAKEUPS_AT_ONCE


def _wake(database: Database, now: Instant, connection: Any) -> int:
    execute = partial(database.execute, connection)
    with database.begin(connection):
        found = f"SELECT id FROM firmloop_wakeups ORDER BY id LIMIT {_WAKEUPS_AT_ONCE} {database.skip_locked}"
        taken = execute(
            f"WITH found AS MATERIALIZED ({found}) "
            "DELETE FROM firmloop_wakeups WHERE id IN (SELECT id FROM found) RETURNING queue"
        )
        for (queue,) in sorted(set(taken)):
            waiters = "FROM firmloop_waiters WHERE queue = ? ORDER BY since, case_id LIMIT ?"
            if not (first := execute(f"SELECT permits {waiters}", [queue, 1])):
                continue
            if queue.startswith(CHILDREN):
                in_the_way = execute(FIRST_UNENDED, [queue.removeprefix(CHILDREN)])
            else:
                in_the_way = execute("SELECT permit FROM firmloop_holds WHERE queue = ?", [queue])
            if (free := first[0][0] - len(in_the_way)) > 0:
                # One that a worker has picked up will leave a wakeup of its own if it still has to wait.
                execute(
                    "UPDATE firmloop_cases SET due_at = ? WHERE pickups = 0 AND (due_at IS NULL OR due_at > ?) "
                    f"AND id IN (SELECT case_id {waiters})",
                    [now, now, queue, free],
                )
    return len(taken)
