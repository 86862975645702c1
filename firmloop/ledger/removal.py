"""Deleting what erasing or pruning a case removes."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from firmloop.ledger import terms
from firmloop.ledger.commits import Commit, add_terms, delete_label_terms, reader_rows
from firmloop.ledger.database import marks
from firmloop.ledger.ledger import Ledger, SequenceConflict


def commit_removals(ledger: Ledger, commits: Sequence[Commit], *, with_events: bool) -> list[Commit]:
    """Record each `erased` event and delete its case's content, in one transaction. Return those that won their race.

    Args:
        with_events: Delete each case's earlier events too, as pruning does.
    """
    return ledger.database.with_retry(partial(_remove, ledger, commits, with_events))


def _remove(ledger: Ledger, commits: Sequence[Commit], with_events: bool, connection: Any) -> list[Commit]:
    database, won = ledger.database, []
    with database.begin(connection):
        database.allow_slow(connection)
        for commit in commits:
            # The swap goes first: it locks the case, so nothing can be added behind the deletes.
            with suppress(SequenceConflict), database.begin(connection):
                ledger.commit(commit, connection)
                won.append(commit)
        for commit in won:
            (event,), case_id = commit.events, commit.case.id
            for table in ("outbox", "events") if with_events else ("outbox",):
                sql = f"DELETE FROM firmloop_{table} WHERE case_id = ? AND seq < ?"
                database.execute(connection, sql, [case_id, event.seq])
            database.execute(connection, *delete_label_terms(case_id, event.seq))
            if with_events:
                database.execute(connection, "DELETE FROM firmloop_terms WHERE case_id = ?", [case_id])
                database.execute(connection, *add_terms(case_id, terms.case_rows(commit.case)))
            readers = [reader for reader, _ in reader_rows(commit.case)]  # A tombstone names no person.
            sql = f"DELETE FROM firmloop_readers WHERE case_id = ? AND reader NOT IN ({marks(readers)})"
            database.execute(connection, sql, [case_id, *readers])
        if ids := [commit.case.id for commit in won]:
            for table in ("payloads", "references", *(["children"] if with_events else [])):
                database.execute(connection, f"DELETE FROM firmloop_{table} WHERE case_id IN ({marks(ids)})", ids)
            # A server deletes the rows that have an owner, which tell it what threads to leave alone.
            sql = f"DELETE FROM firmloop_paused_threads WHERE owner IS NULL AND case_id IN ({marks(ids)})"
            database.execute(connection, sql, ids)
            database.execute(connection, f"UPDATE firmloop_cases SET salt = '' WHERE id IN ({marks(ids)})", ids)
    return won


def with_undelivered_events(ledger: Ledger, case_ids: Sequence[str]) -> set[str]:
    """Return those of the cases that still have something in the outbox."""
    sql = f"SELECT case_id FROM firmloop_outbox WHERE case_id IN ({marks(case_ids)})"
    return {case_id for (case_id,) in ledger.database.query(sql, *case_ids)}
