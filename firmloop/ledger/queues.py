"""Cases that wait for other cases: for an `exclusive=` key, for a turn to run, or for their children.

A waiter has no timer. Instead, a wakeup is written along with each change that could let someone in a queue go on, and
along with each write of a waiter's own timer. A worker that takes a wakeup looks at the queue as it then is, and makes
the right waiters due. So none is missed, in whatever order commits come, and whenever a process dies.
"""

import secrets
from functools import partial

from firmloop.cases.queues import CHILDREN, Places, Queue
from firmloop.cases.time import Instant
from firmloop.ledger.database import Database, Row, Statement, marks

_WAKEUPS_AT_ONCE = 200
_WAKEUPS = f"""
    SELECT id, queue,
        (SELECT permits FROM firmloop_waiters WHERE queue = wakeup.queue ORDER BY since, case_id LIMIT 1)
        - CASE WHEN substr(queue, 1, {len(CHILDREN)}) = '{CHILDREN}' THEN coalesce((
            SELECT 1 FROM firmloop_children WHERE group_id = substr(wakeup.queue, {len(CHILDREN) + 1}) AND ended = 0
            ORDER BY position LIMIT 1
        ), 0) ELSE (SELECT count(*) FROM firmloop_holds WHERE queue = wakeup.queue) END
    FROM (SELECT id, queue FROM firmloop_wakeups ORDER BY id LIMIT {_WAKEUPS_AT_ONCE}) AS wakeup
"""
"""Some wakeups, each with how many in its queue can go on: NULL if nobody waits there."""
# One that a worker has picked up will leave a wakeup of its own if it still has to wait.
_MAKE_DUE = (
    "UPDATE firmloop_cases SET due_at = ? WHERE pickups = 0 AND (due_at IS NULL OR due_at > ?) "
    "AND id IN (SELECT case_id FROM firmloop_waiters WHERE queue = ? ORDER BY since, case_id LIMIT ?)"
)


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
    """Take the wakeups, and make due each waiter that can now go on. That is one read and, if any are found, one write.

    The read sees each queue as it was after its wakeups. Any later change leaves a wakeup of its own.
    """
    has_more = True
    while has_more and (found := database.query(_WAKEUPS)):
        ids, free = [each for each, *_ in found], {queue: free for _, queue, free in found if free and free > 0}
        unlocked = f"SELECT id FROM firmloop_wakeups WHERE id IN ({marks(ids)}) {database.skip_locked}"
        writes: list[Statement] = [(f"DELETE FROM firmloop_wakeups WHERE id IN ({unlocked})", ids)]
        writes += [(_MAKE_DUE, [now, now, *each]) for each in sorted(free.items())]
        database.with_retry(partial(database.execute_together, statements=writes))
        has_more = len(found) == _WAKEUPS_AT_ONCE
