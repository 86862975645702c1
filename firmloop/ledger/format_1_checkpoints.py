"""Erasing the checkpoints of store format 1, which wrote them under the case's bare id.

An application's own thread may have that id too. A checkpointer deletes only whole threads, so this takes SQL.
"""

from langgraph.checkpoint.base import Checkpoint

from firmloop.cases.events.lifecycle import Started
from firmloop.ledger.checkpoints import Checkpointer
from firmloop.ledger.ledger import Ledger
from firmloop.ledger.sqlite import Sqlite

_MARKS = {"seq", "status", "reason", "refused"}
"""Each checkpoint of ours that holds any content has all of these channels."""
_THREAD = "thread_id = ? AND checkpoint_ns = ''"


def delete_format_1_checkpoints(ledger: Ledger, checkpointer: Checkpointer, case_id: str) -> None:
    first = [row.typed() for row in ledger.events(case_id, limit=1)]
    if any(isinstance(event, Started) and event.format > 1 for event in first):
        return
    thread = [each.checkpoint for each in checkpointer.list_unprefixed(case_id)]
    ours = [each for each in thread if each["channel_values"].keys() >= _MARKS]
    query, is_sqlite = ledger.database.query, isinstance(ledger.database, Sqlite)
    for channel, version in () if is_sqlite else _large_values(thread, ours):
        query(
            f"DELETE FROM checkpoint_blobs WHERE {_THREAD} AND channel = ? AND version = ?", case_id, channel, version
        )
    for checkpoint in ours:
        for table in ("writes" if is_sqlite else "checkpoint_writes", "checkpoints"):
            query(f"DELETE FROM {table} WHERE {_THREAD} AND checkpoint_id = ?", case_id, checkpoint["id"])


def _large_values(thread: list[Checkpoint], ours: list[Checkpoint]) -> list[tuple[str, str]]:
    """The values that PostgreSQL keeps apart, and that one of ours wrote. Later checkpoints only inherit them."""
    writers: dict[tuple[str, str], str] = {}
    for checkpoint in sorted(thread, key=lambda each: each["id"]):
        for channel in checkpoint["channel_versions"].keys() & {"results", "messages"}:
            writers.setdefault((channel, str(checkpoint["channel_versions"][channel])), checkpoint["id"])
    our_ids = {each["id"] for each in ours}
    return [value for value, writer in writers.items() if writer in our_ids]
