"""The LangGraph threads that are kept for cases."""

from typing import Any

from firmloop.ledger.database import Database
from firmloop.ledger.ledger import marks
from firmloop.ledger.sqlite import Sqlite

_CHECKPOINT_TABLES = ("checkpoints", "writes"), ("checkpoints", "checkpoint_blobs", "checkpoint_writes")


def drop_checkpoints(database: Database, ids: list[str], connection: Any) -> None:
    # The checkpointer's own `delete_thread` could not join the transaction.
    for table in _CHECKPOINT_TABLES[not isinstance(database, Sqlite)]:
        if database.has_table(connection, table):
            database.execute(connection, f"DELETE FROM {table} WHERE thread_id IN ({marks(ids)})", ids)
