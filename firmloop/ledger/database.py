"""What the ledger needs of a database, and the retries that both dialects share."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, TypeVar

from firmloop.cases.errors import StoreError
from firmloop.ledger.forks import ForkAware

T = TypeVar("T")
Row = tuple[Any, ...]
Statement = tuple[str, Sequence[Any]]
"""SQL with `?` for each parameter."""

RETRY_SECONDS = 30.0


class Violation(Exception):
    """A constraint refused a write. The ledger uses constraints to settle races."""


class Database(ForkAware, ABC):
    name: str
    """The store's address without its password."""
    bytes_type: str
    skip_locked: str
    now: str
    """An expression for the database's clock, in microseconds."""
    error: type[Exception]
    integrity_error: type[Exception]
    closed = False

    @abstractmethod
    def connection(self) -> AbstractContextManager[Any]:
        """A connection in autocommit mode."""

    @abstractmethod
    def begin(self, connection: Any) -> AbstractContextManager[Any]:
        """A transaction for writing or, within one, a savepoint."""

    @abstractmethod
    def execute(self, connection: Any, sql: str, parameters: Sequence[Any] = ()) -> list[Row]: ...

    @abstractmethod
    def execute_together(self, connection: Any, statements: Sequence[Statement]) -> None:
        """Run writes, none of which reads what another wrote, so that all or none take effect."""

    @abstractmethod
    def lock_schema(self, connection: Any) -> None:
        """Keep other processes from migrating until this transaction ends. It must be its first statement."""

    @abstractmethod
    def has_table(self, connection: Any, name: str) -> bool: ...

    @abstractmethod
    def is_transient(self, error: Exception) -> bool:
        """Whether the same call may work in a moment."""

    @abstractmethod
    def close(self) -> None: ...

    def check_open(self) -> None:
        if self.closed:
            raise StoreError(f"The store {self.name} was closed.")

    def query(self, sql: str, *parameters: Any) -> list[Row]:
        """One statement that is safe to repeat."""
        return self.with_retry(lambda connection: self.execute(connection, sql, parameters))

    def with_retry(self, work: Callable[[Any], T]) -> T:
        """Do repeatable work on a connection, riding out a restart of the database."""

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
            except self.error as error:
                if not self.is_transient(error) or time.monotonic() > deadline:
                    raise
            time.sleep(pause)
            pause = min(pause * 2, 0.5)

    @contextmanager
    def transaction(self) -> Iterator[Any]:
        """A transaction that is not retried."""
        with self.translated(), self.connection() as connection, self.begin(connection):
            yield connection

    @abstractmethod
    def savepoint(self, connection: Any) -> AbstractContextManager[Any]:
        """Give a user's function a part of the transaction, which it can undo by raising but cannot commit."""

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
