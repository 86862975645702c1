"""The checkpointer of `rt.graph`: one of LangGraph's own, in the ledger's database.

Its tables have fixed names, and an application's graphs may share them. So a case's thread is stored under an id that
starts with the store's, and no other thread is touched.
"""

import asyncio
import logging
import random
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    copy_checkpoint,
    get_checkpoint_id,
)
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from firmloop.cases.errors import StoreError
from firmloop.ledger.database import Database, Violation
from firmloop.ledger.ledger import Ledger
from firmloop.ledger.sqlite import Sqlite

T = TypeVar("T")
Saver = BaseCheckpointSaver[str]
InThread = Callable[..., Awaitable[Any]]
RUN_BUFFER = "__firmloop_checkpoints"
"""The key of a `RunBuffer` in a run's config."""
_log = logging.getLogger("firmloop")


@dataclass(slots=True)
class RunBuffer:
    """What one run has read from its thread, and what it has yet to write there."""

    read: dict[str | None, CheckpointTuple | None] = field(default_factory=dict)
    """By id, and the latest under None."""
    holds_writes: bool = False
    """They wait for `flush`. LangGraph would make each on a thread of its own, with a connection of its own."""
    writes: list[Callable[[Saver], object]] = field(default_factory=list)


class Checkpointer(BaseCheckpointSaver[str]):
    """A checkpoint only shows what the ledger holds, so failing to read or write one does not fail a call."""

    def __init__(self, ledger: Ledger, in_thread: InThread = asyncio.to_thread) -> None:
        # State is plain JSON, so no class may be built from a checkpoint beyond LangGraph's own.
        super().__init__(serde=JsonPlusSerializer(allowed_msgpack_modules=None))
        self._database, self._in_thread, self._store_id = ledger.database, in_thread, ledger.store_id
        self._dialect = (_SqliteSavers if isinstance(ledger.database, Sqlite) else _PostgresSavers)(ledger.database)
        self._is_set_up = False

    def set_up(self) -> None:
        """Have LangGraph create its tables. The first use does this too."""
        if not self._is_set_up:
            self._database.with_retry(self._dialect.set_up)
            self._is_set_up = True

    def get_next_version(self, current: str | None, channel: None) -> str:
        # As the stock savers do, but shorter: a checkpoint holds dozens. The random part keeps forks apart.
        return f"{int(str(current or 0).partition('.')[0]) + 1:010}.{random.getrandbits(48):012x}"

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        read = _buffer(config).read
        if (wanted := get_checkpoint_id(config)) not in read:
            read[wanted] = self._tolerant(lambda stock: stock.get_tuple(self._stored(config)), None)
        found = read[wanted]
        # LangGraph changes the checkpoint that it is given.
        return found and self._as_case(found)._replace(checkpoint=copy_checkpoint(found.checkpoint))

    def list(self, config: RunnableConfig | None, **filters: Any) -> Iterator[CheckpointTuple]:
        filters["filter"] = {**(filters.get("filter") or {}), "firmloop_store": self._store_id}
        self.set_up()
        return map(self._as_case, self._call(lambda stock: [*stock.list(config and self._stored(config), **filters)]))

    def list_unprefixed(self, thread_id: str) -> Sequence[CheckpointTuple]:
        """The checkpoints under this very id, whoever wrote them."""
        return self._call(lambda stock: [*stock.list({"configurable": {"thread_id": thread_id, "checkpoint_ns": ""}})])

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        stored, marked = (
            self._stored(config),
            cast("CheckpointMetadata", {**metadata, "firmloop_store": self._store_id}),
        )
        self._write(config, lambda stock: stock.put(stored, checkpoint, marked, new_versions))
        place = {name: config["configurable"][name] for name in ("thread_id", "checkpoint_ns")}
        return {"configurable": {**place, "checkpoint_id": checkpoint["id"]}}

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        self._write(config, lambda stock: stock.put_writes(self._stored(config), writes, task_id, task_path))

    def _write(self, config: RunnableConfig, write: Callable[[Saver], object]) -> None:
        if (buffer := _buffer(config)).holds_writes:
            buffer.writes.append(write)
        else:
            self._tolerant(write, None)

    def flush(self, buffer: RunBuffer) -> None:
        if buffer.writes:
            self._tolerant(lambda stock: [write(stock) for write in buffer.writes], None)

    def delete_thread(self, thread_id: str) -> None:
        self._call(lambda stock: stock.delete_thread(self._prefix + str(thread_id).strip()))

    def delete_if_erased(self, case_id: str) -> None:
        """Delete what a run has written back, if its case was erased while it ran."""
        with suppress(StoreError):
            if self._database.query("SELECT 1 FROM firmloop_cases WHERE id = ? AND salt = ''", case_id):
                self.delete_thread(case_id)

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return cast("CheckpointTuple | None", await self._in_thread(self.get_tuple, config))

    async def alist(self, config: RunnableConfig | None, **filters: Any) -> AsyncIterator[CheckpointTuple]:
        for each in await self._in_thread(lambda: self.list(config, **filters)):
            yield each

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        return cast("RunnableConfig", await self._in_thread(self.put, config, checkpoint, metadata, new_versions))

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        await self._in_thread(self.put_writes, config, writes, task_id, task_path)

    async def adelete_thread(self, thread_id: str) -> None:
        await self._in_thread(self.delete_thread, thread_id)

    def _call(self, call: Callable[[Saver], T]) -> T:
        """Call a stock saver, on one of the ledger's connections."""

        def attempt(connection: Any) -> T:
            with self._dialect.lent(connection):
                return call(self._dialect.saver(connection, self.serde))

        return self._database.with_retry(attempt)

    def _tolerant(self, call: Callable[[Saver], T], otherwise: T) -> T:
        self._database.check_open()
        try:
            self.set_up()
            return self._call(call)
        except (StoreError, Violation) as error:
            _log.warning("The checkpointer failed, which leaves the ledger as it is. %s", error)
            return otherwise

    @property
    def _prefix(self) -> str:
        return f"firmloop:{self._store_id}:"

    def _stored(self, config: RunnableConfig) -> RunnableConfig:
        # A case's id has no outer spaces, and erasing it must reach every spelling of its thread.
        return _on_thread(config, self._prefix + str(config["configurable"]["thread_id"]).strip())

    def _of_case(self, config: RunnableConfig) -> RunnableConfig:
        return _on_thread(config, config["configurable"]["thread_id"].removeprefix(self._prefix))

    def _as_case(self, found: CheckpointTuple) -> CheckpointTuple:
        parent = found.parent_config and self._of_case(found.parent_config)
        return found._replace(config=self._of_case(found.config), parent_config=parent)


def _buffer(config: RunnableConfig) -> RunBuffer:
    return config["configurable"].get(RUN_BUFFER) or RunBuffer()


def _on_thread(config: RunnableConfig, thread_id: str) -> RunnableConfig:
    return {**config, "configurable": {**config["configurable"], "thread_id": thread_id}}


class _SqliteSavers:
    def __init__(self, database: Database) -> None:
        from langgraph.checkpoint.sqlite import SqliteSaver

        self._class = SqliteSaver

    def saver(self, connection: Any, serde: Any) -> Saver:
        saver = self._class(connection, serde=serde)
        saver.is_setup = True
        return saver

    def set_up(self, connection: Any) -> None:
        self._class(connection).setup()

    @contextmanager
    def lent(self, connection: Any) -> Iterator[None]:
        connection.execute("PRAGMA synchronous=NORMAL")  # A copy need not wait for the disk.
        try:
            yield
        finally:
            connection.execute("PRAGMA synchronous=FULL")


class _PostgresSavers:
    def __init__(self, database: Database) -> None:
        from langgraph.checkpoint.postgres import PostgresSaver

        self._class, self._database = PostgresSaver, database

    def saver(self, connection: Any, serde: Any) -> Saver:
        return self._class(connection, serde=serde)

    def set_up(self, connection: Any) -> None:
        database, saver = self._database, self._class(connection)
        # Its own set-up takes no lock, and no index can be built concurrently in the transaction that holds ours.
        saver.MIGRATIONS = [each.replace("CONCURRENTLY ", "") for each in saver.MIGRATIONS]
        in_own_schema = "SELECT 1 FROM pg_tables WHERE tablename = ? AND schemaname = current_schema()"
        exists = database.execute(connection, in_own_schema, ["checkpoint_migrations"])
        applied = database.execute(connection, "SELECT count(*) FROM checkpoint_migrations")[0][0] if exists else 0
        if applied < len(saver.MIGRATIONS):
            with database.begin(connection):
                database.lock_schema(connection)
                saver.setup()

    def lent(self, connection: Any) -> AbstractContextManager[None]:
        return nullcontext()
