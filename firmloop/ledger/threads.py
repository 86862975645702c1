"""The LangGraph threads that are kept for cases."""

from collections.abc import Sequence

from firmloop.ledger.ledger import Ledger


def note_runner(ledger: Ledger, case_id: str, name: str) -> None:
    """Remember who has run a case's thread on a server."""
    ledger.database.query("INSERT INTO firmloop_threads VALUES (?, ?) ON CONFLICT DO NOTHING", case_id, name)


def runners(ledger: Ledger, case_id: str) -> list[str]:
    return [name for (name,) in ledger.database.query("SELECT owner FROM firmloop_threads WHERE case_id = ?", case_id)]


def forget_runners(ledger: Ledger, case_id: str) -> None:
    ledger.database.query("DELETE FROM firmloop_threads WHERE case_id = ?", case_id)


def has_later_notice(ledger: Ledger, subscriber: str, case_id: str, seq: int) -> bool:
    later = "SELECT 1 FROM firmloop_outbox WHERE subscriber = ? AND case_id = ? AND seq > ?"
    return bool(ledger.database.query(later, subscriber, case_id, seq))


def delete_checkpoints(ledger: Ledger, case_ids: Sequence[str]) -> None:
    """Delete what `rt.graph` has stored for these cases, and nothing of any other graph."""
    if not ledger.database.with_retry(lambda connection: ledger.database.has_table(connection, "checkpoints")):
        return
    # Only now, since LangGraph is slow to import.
    from firmloop.ledger.checkpoints import Checkpointer
    from firmloop.ledger.format_1_checkpoints import delete_format_1_checkpoints

    checkpointer = Checkpointer(ledger)
    for case_id in case_ids:
        checkpointer.delete_thread(case_id)
        delete_format_1_checkpoints(ledger, checkpointer, case_id)
