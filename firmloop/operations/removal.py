"""Erasing a case's content, and pruning cases that ended long ago. Each is recorded in the case's own chain."""

import time
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from typing import Any

from firmloop.cases.errors import Conflict, InvalidAnswer, NotAuthorized, StoreError
from firmloop.cases.events import KEYED, Kind, StoredEvent, link
from firmloop.cases.fold import apply
from firmloop.cases.people import Actor, checked_actor, checked_name
from firmloop.cases.sessions import CaseState, Status
from firmloop.cases.time import span
from firmloop.ledger import database as databases
from firmloop.ledger.commits import Commit, reader_rows
from firmloop.ledger.database import Database
from firmloop.ledger.ledger import Ledger, SequenceConflict, marks
from firmloop.ledger.sqlite import Sqlite
from firmloop.operations import tombstones
from firmloop.operations.heads import GivenHeads, Heads
from firmloop.operations.trails import existing, pages, read_page
from firmloop.operations.verify import inspect, keys_of

_BATCH = 250
_CHECKPOINT_TABLES = ("checkpoints", "writes"), ("checkpoints", "checkpoint_blobs", "checkpoint_writes")


@dataclass(slots=True)
class Pruning:
    pruned: int = 0
    events: int = 0
    kept: dict[str, int] = field(default_factory=dict)
    """How many cases were old enough but stay, by the reason."""


def erase(ledger: Ledger, case_ids: Collection[str], by: Actor, reason: str | None) -> int:
    if not (named := sorted(existing(ledger, case_ids))):
        raise InvalidAnswer("Name the cases to erase.")
    data, count = _noted(by, reason), 0
    for case_id in named:  # A refusal should come before anything is gone.
        _erasable(ledger, case_id, by)
    try:
        for start in range(0, len(named), _BATCH):
            batch = named[start : start + _BATCH]
            while cases := [case for each in batch if not (case := _erasable(ledger, each, by)).workflow.erased]:
                count += len(_remove(ledger, [_final(ledger, case, by, data) for case in cases]))
            # For those that were erased before: a client of the graph may have written a checkpoint since.
            ledger.database.with_retry(partial(_drop_checkpoints, ledger.database, batch))
    finally:
        _scrub(ledger.database)
    return count


def _erasable(ledger: Ledger, case_id: str, by: Actor) -> CaseState:
    stored = ledger.load(case_id)
    assert stored is not None  # Not even pruning removes a case's row.
    case, workflow = stored.case, stored.case.workflow
    if not by.holds(workflow.operators):
        raise NotAuthorized(f"{by.name} may not erase case {case_id}: that needs the role {workflow.operators!r}.")
    if case.head.startswith(KEYED) and ledger.audit_key is None:
        raise StoreError(f"The audit chain of case {case_id} is keyed. Set FIRMLOOP_AUDIT_KEY to add to it.")
    if tombstones.has_ended(case):
        return case
    if workflow.claim is not None:
        raise Conflict(f"Case {case_id} has an effect whose outcome is not settled. Settle that, then erase it.")
    if workflow.cancelled:
        raise Conflict(f"Case {case_id} is still winding up. Decide its compensation, or retry it, then erase it.")
    raise Conflict(
        f"Case {case_id} is {workflow.status}, and only a case that has ended can be erased. Cancel it first."
    )


def prune(
    ledger: Ledger,
    older_than: timedelta,
    by: Actor,
    *,
    domain: str | None,
    reason: str | None,
    heads: GivenHeads,
    dry_run: bool,
) -> Pruning:
    if not isinstance(older_than, timedelta) or older_than < timedelta(0):
        raise InvalidAnswer(f"older_than= must be a timedelta that is not negative, not {older_than!r:.80}.")
    data, cutoff, keys = _noted(by, reason), ledger.now() - span(older_than), keys_of(ledger)
    candidates = {
        "domain = ?": domain,
        f"status IN ('{Status.COMPLETED}', '{Status.CANCELLED}') AND started_at <= ?": cutoff,
        # The first event is what a tombstone lacks.
        "EXISTS (SELECT 1 FROM firmloop_events WHERE case_id = id AND firmloop_events.seq = ?)": 1,
    }
    done, kept, roles = Pruning(), Counter[str](), set[str]()
    with closing(Heads(heads)) as vouched:
        for page in pages(ledger, (), candidates):
            unsent = ledger.database.query(
                f"SELECT case_id FROM firmloop_outbox WHERE case_id IN ({marks(page)})", *page
            )
            commits = []
            for trail in read_page(ledger, page):
                inspection, finding = inspect(trail, keys, vouched)
                case = inspection.case
                if finding is not None:
                    kept["do not verify"] += 1  # Pruning would destroy the evidence.
                elif case.workflow.active_at > cutoff or inspection.pruned:
                    continue
                elif not by.holds(case.workflow.operators):
                    kept["need another role"] += 1
                    roles.add(case.workflow.operators)
                elif not tombstones.has_ended(case):
                    kept["are still winding up"] += 1
                elif (case.id,) in unsent:
                    kept["have notifications to deliver"] += 1
                else:
                    commits.append(_final(ledger, case, by, data | tombstones.epitaph(case)))
            removed = commits if dry_run else _remove(ledger, commits)
            kept["changed meanwhile"] += len(commits) - len(removed)
            done.pruned += len(removed)
            done.events += sum(commit.case.seq - 1 for commit in removed)
    done.kept = dict(+kept)
    if roles and not done.pruned:
        raise NotAuthorized(f"{by.name} may not prune the cases that are due: that needs the role {min(roles)!r}.")
    if done.pruned and not dry_run:
        _scrub(ledger.database)
    return done


def _noted(by: Actor, reason: str | None) -> dict[str, Any]:
    return {
        "roles": sorted(checked_actor(by).roles),
        **({} if reason is None else {"reason": checked_name("A reason", reason)}),
    }


def _final(ledger: Ledger, case: CaseState, by: Actor, data: dict[str, Any]) -> Commit:
    entry = StoredEvent(case.seq + 1, Kind.ERASED, ledger.now(), by.name, case.seq + 1, data, {})
    entry.hash = link(case.id, case.head, entry, ledger.audit_key)
    case = tombstones.remains(case.id, entry) if tombstones.is_tombstone(entry) else case
    apply(case, entry)
    return Commit(case, "", [entry], {}, None, None)


def _remove(ledger: Ledger, commits: Sequence[Commit]) -> list[Commit]:
    """Record each entry and delete what it says is gone, in one transaction. Gives those that won their race."""
    return ledger.database.with_retry(partial(_remove_on, ledger, commits))


def _remove_on(ledger: Ledger, commits: Sequence[Commit], connection: Any) -> list[Commit]:
    database, won = ledger.database, []
    with database.begin(connection):
        for commit in commits:
            # The swap goes first: it locks the case, so nothing can be added behind the deletes.
            with suppress(SequenceConflict), database.begin(connection):
                ledger.commit(commit, connection)
                won.append(commit)
        for commit in won:
            (entry,), case_id = commit.entries, commit.case.id
            for table in ("outbox", "events") if tombstones.is_tombstone(entry) else ("outbox",):
                sql = f"DELETE FROM firmloop_{table} WHERE case_id = ? AND seq < ?"
                database.execute(connection, sql, [case_id, entry.seq])
            readers = [reader for reader, _ in reader_rows(commit.case)]  # A tombstone names no person.
            sql = f"DELETE FROM firmloop_readers WHERE case_id = ? AND reader NOT IN ({marks(readers)})"
            database.execute(connection, sql, [case_id, *readers])
        if ids := [commit.case.id for commit in won]:
            database.execute(connection, f"DELETE FROM firmloop_payloads WHERE case_id IN ({marks(ids)})", ids)
            database.execute(connection, f"UPDATE firmloop_cases SET salt = '' WHERE id IN ({marks(ids)})", ids)
            _drop_checkpoints(database, ids, connection)
    return won


def _drop_checkpoints(database: Database, ids: list[str], connection: Any) -> None:
    # The checkpointer's own `delete_thread` could not join the transaction.
    for table in _CHECKPOINT_TABLES[not isinstance(database, Sqlite)]:
        if database.has_table(connection, table):
            database.execute(connection, f"DELETE FROM {table} WHERE thread_id IN ({marks(ids)})", ids)


def _scrub(database: Database) -> None:
    """Leave no copy of what was deleted in a SQLite file or its log."""
    if not isinstance(database, Sqlite):
        return
    # `secure_delete` clears a deleted row, but not the copies of it that were left behind as pages split and merged.
    database.query("VACUUM")
    deadline = time.monotonic() + databases.RETRY_SECONDS
    while database.query("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
        if time.monotonic() > deadline:
            raise StoreError(
                f"The content is deleted, but a long read of {database.name} keeps old copies in its files. "
                "When that read has ended, erase one of the cases again."
            )
        time.sleep(0.05)
