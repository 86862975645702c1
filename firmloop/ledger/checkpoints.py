"""LangGraph's checkpointers, in the same database as the ledger and able to serve `ainvoke`."""

import logging
import sqlite3
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    WRITES_IDX_MAP,
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
)
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from firmloop.cases.events import canonical
from firmloop.ledger.database import Database, Statement
from firmloop.ledger.forks import ForkAware
from firmloop.ledger.sqlite import Sqlite

InThread = Callable[..., Awaitable[Any]]
_log = logging.getLogger("firmloop")


@dataclass(slots=True)
class Pause:
    """Where a run stopped, as LangGraph gave it to a checkpointer."""

    checkpoint: Checkpoint | None = None
    metadata: CheckpointMetadata | None = None
    writes: list[tuple[str, str, str, Any]] = field(default_factory=list)


class Checkpointer(BaseCheckpointSaver[str]):
    """A checkpoint only says where the graph paused, so failing to read or write one must not fail a call."""

    database: Database
    in_thread: InThread
    writes_table: str

    def _tolerant(self, call: Callable[[], Any], otherwise: Any = None) -> Any:
        self.database.check_open()
        try:
            return self.database.retried(call)
        except self.database.error as error:
            _log.warning("The checkpointer failed with %s; the ledger is unaffected.", type(error).__name__)
            return otherwise

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return cast("CheckpointTuple | None", self._tolerant(lambda: super(Checkpointer, self).get_tuple(config)))

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        saved = self._tolerant(
            lambda: super(Checkpointer, self).put(config, checkpoint, metadata, new_versions), config
        )
        return cast("RunnableConfig", saved)

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        self._tolerant(lambda: super(Checkpointer, self).put_writes(config, writes, task_id, task_path))

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return cast("CheckpointTuple | None", await self.in_thread(self.get_tuple, config))

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        return cast("RunnableConfig", await self.in_thread(self.put, config, checkpoint, metadata, new_versions))

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        await self.in_thread(self.put_writes, config, writes, task_id, task_path)

    async def alist(self, config: RunnableConfig | None, **filters: Any) -> AsyncIterator[CheckpointTuple]:
        for each in await self.in_thread(lambda: [*self.list(config, **filters)]):
            yield each

    async def adelete_thread(self, thread_id: str) -> None:
        await self.in_thread(self.delete_thread, thread_id)

    def statements(self, thread_id: str, pause: Pause) -> list[Statement]:
        """The rows that `put` and `put_writes` would write, for a caller that adds them to a commit of its own."""
        if pause.checkpoint is None:
            return []
        # An empty channel's versions decide nothing, and would be most of the checkpoint.
        values = {name: value for name, value in pause.checkpoint["channel_values"].items() if value != []}
        versions = {name: pause.checkpoint["channel_versions"][name] for name in values}
        checkpoint: Checkpoint = {
            **pause.checkpoint,
            "channel_values": values,
            "channel_versions": versions,
            "versions_seen": {},
        }
        place, columns = [thread_id, "", checkpoint["id"]], "thread_id, checkpoint_ns, checkpoint_id"
        rows = [
            (f"checkpoints ({columns}, type, checkpoint, metadata)", self._row(checkpoint, canonical(pause.metadata)))
        ]
        for at, (task_id, task_path, channel, value) in enumerate(pause.writes):
            into = self.writes_table.format(f"{columns}, task_id, task_path, idx, channel, type")
            rows.append(
                (into, (task_id, task_path, WRITES_IDX_MAP.get(channel, at), channel, *self.serde.dumps_typed(value)))
            )
        # A server may keep this case's thread in these very tables, and then it moves that thread on itself.
        unless = "WHERE NOT EXISTS (SELECT 1 FROM firmloop_threads WHERE case_id = ?) ON CONFLICT DO NOTHING"
        return [
            (f"INSERT INTO {into} SELECT ?,?,?{',?' * len(row)} {unless}", [*place, *row, thread_id])
            for into, row in rows
        ]

    def _row(self, checkpoint: Checkpoint, metadata: bytes) -> tuple[Any, ...]:
        return *self.serde.dumps_typed(checkpoint), metadata

    def close(self) -> None:
        """Release whatever it does not share with the ledger."""


def open_checkpointer(database: Database, in_thread: InThread) -> Checkpointer:
    # State is plain JSON, so no class may be built from a checkpoint beyond LangGraph's own.
    serde = JsonPlusSerializer(allowed_msgpack_modules=None)
    saver = _for_sqlite(database, serde) if isinstance(database, Sqlite) else _for_postgres(database, serde)
    saver.database, saver.in_thread = database, in_thread
    return saver


def _for_sqlite(database: Sqlite, serde: JsonPlusSerializer) -> Checkpointer:
    from langgraph.checkpoint.sqlite import SqliteSaver

    class Saver(Checkpointer, SqliteSaver, ForkAware):
        writes_table = "writes ({}, value)"

        @cached_property
        def conn(self) -> sqlite3.Connection:  # type: ignore[override]
            database.check_open()
            return database.connect(synchronous="NORMAL")

        def close(self) -> None:
            if connection := vars(self).pop("conn", None):
                connection.close()

        def before_fork(self) -> None:
            if self.lock.acquire(blocking=False):
                self.close()
                self.lock.release()

        def after_fork(self) -> None:
            self.lock = threading.Lock()

    def set_up(connection: sqlite3.Connection) -> Saver:
        saver = Saver(connection, serde=serde)
        saver.setup()
        del saver.conn  # That one was the ledger's. It opens its own when the graph is first called directly.
        saver.watch_forks()
        return saver

    return database.with_retry(set_up)


def _for_postgres(database: Any, serde: JsonPlusSerializer) -> Checkpointer:
    from langgraph.checkpoint.postgres import PostgresSaver

    class Saver(Checkpointer, PostgresSaver):
        # Its own set-up takes no lock, and no index can be built concurrently in the transaction that holds ours.
        MIGRATIONS = [each.replace("CONCURRENTLY ", "") for each in PostgresSaver.MIGRATIONS]  # noqa: RUF012
        writes_table = "checkpoint_writes ({}, blob)"

        def _row(self, checkpoint: Checkpoint, metadata: bytes) -> tuple[Any, ...]:
            return None, canonical(checkpoint).decode(), metadata.decode()

    def set_up(connection: Any) -> None:
        exists = database.has_table(connection, "checkpoint_migrations")
        applied = database.execute(connection, "SELECT count(*) FROM checkpoint_migrations")[0][0] if exists else 0
        if applied < len(Saver.MIGRATIONS):
            with database.begin(connection):
                database.lock_schema(connection)
                Saver(connection).setup()

    class PooledSaver(Saver):
        conn = property(lambda self: database.pool, lambda self, pool: None)  # A fork replaces the pool.

    database.with_retry(set_up)
    saver = PooledSaver(database.pool, serde=serde)
    # The stock lock guards a single connection; over a pool it would make unrelated cases queue.
    saver.lock = cast("Any", nullcontext())
    return saver
