"""The embedded store."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from firmloop.cases.errors import NotPerformed, StoreError
from firmloop.ledger.clock import local_time
from firmloop.ledger.database import Database, Row, Statement


class Sqlite(Database):
    bytes_type = "BLOB"
    skip_locked = ""
    now = "firmloop_now()"
    error = sqlite3.Error
    integrity_error = sqlite3.IntegrityError

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, f"sqlite:///{path}"
        self._idle: list[sqlite3.Connection] = []
        # Threads queue here; waiting on SQLite's own lock means sleeping and polling.
        self._writing = threading.RLock()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                path.touch(mode=0o600)
        except OSError as error:
            raise StoreError(f"The store {self.name} cannot be created: {error.strerror}.") from None
        self.watch_forks()

    def connect(self, synchronous: str = "FULL") -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, timeout=5, isolation_level=None, check_same_thread=False)
        connection.create_function("firmloop_now", 0, local_time)
        for pragma in ("journal_mode=WAL", f"synchronous={synchronous}", "fullfsync=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")
        return connection

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        self.check_open()
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = self.connect()
        try:
            yield connection
        finally:
            self._idle.append(connection)
            if self.closed:
                self._close_idle()

    @contextmanager
    def begin(self, connection: sqlite3.Connection) -> Iterator[None]:
        nested = connection.in_transaction
        with self._writing:
            connection.execute("SAVEPOINT part" if nested else "BEGIN IMMEDIATE")
            try:
                yield
                connection.execute("RELEASE part" if nested else "COMMIT")
            except BaseException:
                if connection.in_transaction:
                    connection.execute("ROLLBACK TO part" if nested else "ROLLBACK")
                raise

    @contextmanager
    def savepoint(self, connection: sqlite3.Connection) -> Iterator[None]:
        denied = []

        def authorize(action: int, *_: object) -> int:
            if action == sqlite3.SQLITE_TRANSACTION:
                denied.append(action)
            return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_TRANSACTION else sqlite3.SQLITE_OK

        with self.begin(connection):
            connection.set_authorizer(authorize)
            try:
                yield
            except sqlite3.Error:
                if denied:
                    why = "it runs inside the ledger's transaction, so it must not commit or roll back"
                    raise NotPerformed(why, retry=False) from None
                raise
            finally:
                connection.set_authorizer(None)
                connection.row_factory, connection.text_factory = None, str

    def execute(self, connection: Any, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        rows: list[Row] = connection.execute(sql, parameters).fetchall()
        return rows

    def execute_together(self, connection: Any, statements: Sequence[Statement]) -> None:
        with self.begin(connection):
            for statement in statements:
                connection.execute(*statement)

    def lock_schema(self, connection: Any) -> None:
        """A transaction for writing is the only one already."""

    def has_table(self, connection: Any, name: str) -> bool:
        return bool(self.execute(connection, "SELECT 1 FROM sqlite_master WHERE name = ?", [name]))

    def is_transient(self, error: Exception) -> bool:
        return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PROTOCOL)

    def close(self) -> None:
        self.closed = True
        self._close_idle()

    def before_fork(self) -> None:
        # With any connection inherited, SQLite believes that the child holds file locks, and its commits can be lost.
        self._close_idle()

    def after_fork(self) -> None:
        self._writing = threading.RLock()

    def _close_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()
