"""What the ledger needs of a database, and the retries that both dialects share."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import timedelta
from functools import lru_cache, partial
from typing import Any, TypeVar

from firmloop.cases.errors import StoreError
from firmloop.ledger.forks import ForkAware
from firmloop.ledger.savepoints import Savepoint

T = TypeVar("T")
Row = tuple[Any, ...]
Statement = tuple[str, Sequence[Any]]
"""SQL with `?` for each parameter."""
Query = Callable[[str, Sequence[Any]], list[Row]]

RETRY_SECONDS = 30.0


class Violation(Exception):
    """A constraint refused a write. The ledger uses constraints to settle races."""


def marks(items: Collection[Any]) -> str:
    return ",".join("?" * len(items))


def values(rows: Sequence[Sequence[Any]]) -> str:
    return ",".join([f"({marks(rows[0])})"] * len(rows))


@lru_cache(maxsize=512)
def is_write(sql: str) -> bool:
    return bool(re.match(r"\s*(WITH\b.*?)?\b(INSERT|UPDATE|DELETE)\b", sql, re.DOTALL))


class Database(ForkAware, ABC):
    name: str
    """The store's address without its password."""
    bytes_type: str
    without_rowid: str
    """Ends the definition of a table whose rows are little more than their key."""
    skip_locked: str
    now: str
    """An expression for the database's clock, in microseconds."""
    error: type[Exception]
    integrity_error: type[Exception]
    closed = False

    @abstractmethod
    def connection(self) -> AbstractContextManager[Any]:
        """Lend a connection in autocommit mode."""

    @abstractmethod
    def begin(self, connection: Any) -> AbstractContextManager[Any]:
        """Begin a transaction for writing or, within one, a savepoint."""

    @abstractmethod
    def begin_for_effect(self, connection: Any, timeout: timedelta) -> AbstractContextManager[Any]:
        """Begin a transaction in which an effect may run for that long."""

    @abstractmethod
    def begin_snapshot(self, connection: Any) -> AbstractContextManager[Any]:
        """Begin a transaction whose reads all see one moment."""

    @abstractmethod
    def savepoint(self, connection: Any) -> Savepoint:
        """Give an effect a part of the transaction."""

    @abstractmethod
    def allow_slow(self, connection: Any) -> None:
        """Let each statement in the rest of this transaction take as long as work on a whole store may."""

    @abstractmethod
    def execute(self, connection: Any, sql: str, parameters: Sequence[Any] = ()) -> list[Row]: ...

    @abstractmethod
    def execute_together(self, connection: Any, statements: Sequence[Statement]) -> None:
        """Run writes, none of which reads what another wrote, so that all or none take effect."""

    @abstractmethod
    def lock_schema(self, connection: Any) -> None:
        """Keep other processes from migrating until this transaction ends."""

    @abstractmethod
    def wait_for_readers(self, table: str) -> None:
        """Wait briefly for writes that read this table before its last change, and have yet to commit."""

    @abstractmethod
    def has_table(self, connection: Any, name: str) -> bool:
        """Tell whether a statement that names this table would find one."""

    @abstractmethod
    def has_store(self, connection: Any) -> bool:
        """Tell whether the store has been set up."""

    @abstractmethod
    def mark_new_store(self, connection: Any) -> None:
        """Record whatever `has_store` needs to tell a store that was just set up from its neighbours."""

    @abstractmethod
    def scrub(self) -> None:
        """Remove the copies of deleted rows from the database's files, where a client can."""

    @abstractmethod
    def is_transient(self, error: BaseException) -> bool:
        """Tell whether the same call may work in a moment."""

    @abstractmethod
    def close(self) -> None: ...

    def check_open(self) -> None:
        if self.closed:
            raise StoreError(f"The store {self.name} was closed.")

    def query(self, sql: str, *parameters: Any) -> list[Row]:
        """Run one statement that is safe to repeat."""
        return self.with_retry(lambda connection: self.execute(connection, sql, parameters))

    def query_by_index(self, sql: str, *parameters: Any) -> list[Row]:
        """Run a read that an index can serve in order, whatever the database's statistics suggest."""
        return self.query(sql, *parameters)

    def with_retry(self, work: Callable[[Any], T]) -> T:
        """Do repeatable work on a connection, riding out a restart or a failover of the database."""

        def attempt() -> T:
            with self.connection() as connection:
                return work(connection)

        with self.translated():
            return self.retried(attempt)

    def retried(self, attempt: Callable[[], T]) -> T:
        deadline, pause = time.monotonic() + RETRY_SECONDS, 0.005
        while True:
            try:
                return attempt()
            except (self.error, StoreError) as error:
                # A StoreError from `translated` has the driver's error as its context.
                cause = error.__context__ if isinstance(error, StoreError) else error
                if cause is None or not self.is_transient(cause) or time.monotonic() > deadline:
                    raise
            time.sleep(pause)
            pause = min(pause * 2, 0.5)

    def transaction(self) -> AbstractContextManager[Any]:
        """Lend a connection in a transaction for writing. Only its beginning is retried."""
        return self._in_transaction(self.begin)

    def effect_transaction(self, first: Callable[[Any], object], timeout: timedelta) -> AbstractContextManager[Any]:
        """Lend a connection in a transaction for an effect. Its beginning is retried, and `first` along with it."""
        return self._in_transaction(partial(self.begin_for_effect, timeout=timeout), first)

    @contextmanager
    def snapshot(self, *, slow: bool = False) -> Iterator[Query]:
        """Lend a function for reads that all see one moment. With `slow`, they may scan the whole store."""

        def query(sql: str, parameters: Sequence[Any]) -> list[Row]:
            with self.translated():  # It may be called from outside this block's frames, by a generator's consumer.
                return self.execute(connection, sql, parameters)

        with self._in_transaction(self.begin_snapshot, self.allow_slow if slow else None) as connection:
            yield query

    @contextmanager
    def _in_transaction(
        self, begin: Callable[[Any], AbstractContextManager[Any]], first: Callable[[Any], object] | None = None
    ) -> Iterator[Any]:
        def attempt() -> tuple[Any, ExitStack]:
            with ExitStack() as held:
                connection = held.enter_context(self.connection())
                held.enter_context(begin(connection))
                if first is not None:
                    first(connection)
                return connection, held.pop_all()

        with self.translated():
            connection, held = self.retried(attempt)
            with held:
                yield connection

    @contextmanager
    def translated(self) -> Iterator[None]:
        # Only the first line is kept: the rest can quote the rows that were being written.
        try:
            yield
        except self.integrity_error as error:
            raise Violation(str(error).partition("\n")[0]) from None
        except self.error as error:
            cause = str(error).strip().partition("\n")[0]
            raise StoreError(f"The store {self.name} cannot be used: {cause}") from None
