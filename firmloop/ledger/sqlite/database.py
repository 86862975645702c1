"""A store in a SQLite file, in WAL mode.

Before 3.51.3, SQLite can corrupt the file if one connection starts the log afresh while another checkpoints it (the
"WAL-reset bug"). Its automatic checkpoints run without the write lock, which allows that. So they are off here, and
each checkpoint runs while a second connection holds a lock that rules the race out, for every process.
"""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from firmloop.cases.errors import StoreError
from firmloop.ledger.clock import local_time
from firmloop.ledger.database import Database, Row, Statement, is_write
from firmloop.ledger.forks import FORK_GATE
from firmloop.ledger.savepoints import refuse_write_in_effect, running_effect
from firmloop.ledger.sqlite.connection import LOCK_SECONDS, Connection, open_connection
from firmloop.ledger.sqlite.savepoint import SqliteSavepoint

_OLDEST_VERSION = (3, 35)  # For RETURNING and MATERIALIZED.
_LOG_BYTES = 3 << 20
"""The log is checkpointed beyond this size. It is below the 1,000 pages at which other programs would do so."""


class _Busy(sqlite3.OperationalError):
    sqlite_errorcode = sqlite3.SQLITE_BUSY


class Sqlite(Database):
    bytes_type = "BLOB"
    without_rowid = " WITHOUT ROWID"
    skip_locked = ""
    now = "firmloop_now()"
    error = sqlite3.Error
    integrity_error = sqlite3.IntegrityError

    def __init__(self, path: Path) -> None:
        if sqlite3.sqlite_version_info < _OLDEST_VERSION:
            raise StoreError(
                f"A SQLite store needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}. "
                "Use a Python with a newer one, or a postgresql:// store."
            )
        self.path, self.name = path, f"sqlite:///{path}"
        self._idle: list[Connection] = []
        # Threads queue here; waiting on SQLite's own lock means sleeping and polling.
        self._writing = threading.RLock()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                path.touch(mode=0o600)
            self._inode = path.stat().st_ino
        except OSError as error:
            raise StoreError(f"The store {self.name} cannot be created: {error.strerror}.") from None
        self._file = path.resolve()  # SQLite keeps the log beside a link's target.
        self._log = Path(f"{self._file}-wal")
        self.watch_forks()

    def connect(self) -> Connection:
        connection = open_connection(self._file)
        try:
            connection.create_function("firmloop_now", 0, local_time)
            connection.executescript(
                f"PRAGMA journal_mode=WAL; PRAGMA wal_autocheckpoint=0; PRAGMA journal_size_limit={_LOG_BYTES};"
                "PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA secure_delete=ON"
            )
        except BaseException:
            connection.close()
            raise
        return connection

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        self.check_open()
        with FORK_GATE.entered():
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = self.connect()
            try:
                changes = connection.total_changes
                with _read_only(connection) if running_effect(self.name) else nullcontext():
                    yield connection
                if not connection.abandoned and connection.total_changes != changes and self._log_is_full():
                    # What was written stands, and the next write tries again.
                    with suppress(sqlite3.Error, StoreError), self._turn_to_write():
                        self._checkpoint(connection)
            finally:
                if connection.reconfigured and not connection.abandoned:
                    connection.close()
                elif not connection.abandoned:
                    self._idle.append(connection)
                if self.closed:
                    self._close_idle()

    @contextmanager
    def begin(self, connection: sqlite3.Connection) -> Iterator[None]:
        nested = connection.in_transaction
        with self._turn_to_write():
            connection.execute("SAVEPOINT part" if nested else "BEGIN IMMEDIATE")
            try:
                yield
                connection.execute("RELEASE part" if nested else "COMMIT")
            except BaseException:
                if connection.in_transaction:
                    connection.execute("ROLLBACK TO part" if nested else "ROLLBACK")
                raise

    def begin_for_effect(self, connection: Any, timeout: timedelta) -> AbstractContextManager[None]:
        return self.begin(connection)

    def begin_snapshot(self, connection: Any) -> AbstractContextManager[None]:
        return _holding(connection, "BEGIN")

    def savepoint(self, connection: Connection) -> SqliteSavepoint:
        return SqliteSavepoint(self.name, connection)

    def allow_slow(self, connection: Any) -> None:
        """Statements have no time limit here."""

    @contextmanager
    def _turn_to_write(self) -> Iterator[None]:
        refuse_write_in_effect(self.name)
        self._check_file()
        writing = self._writing
        if not writing.acquire(timeout=LOCK_SECONDS):
            raise _Busy("database is locked")
        try:
            yield
        finally:
            writing.release()

    def _check_file(self) -> None:
        # An open connection goes on writing to a file that has no name, where nobody will find the record.
        with suppress(OSError):
            if self._file.stat().st_ino == self._inode:
                return
        raise StoreError(f"The file of the store {self.name} was deleted, moved or replaced while it was open.")

    def execute(self, connection: Any, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        if not connection.in_transaction and is_write(sql):
            with self.begin(connection):
                return self.execute(connection, sql, parameters)
        rows: list[Row] = connection.execute(sql, parameters).fetchall()
        return rows

    def execute_together(self, connection: Any, statements: Sequence[Statement]) -> None:
        with self.begin(connection):
            for statement in statements:
                connection.execute(*statement)

    def lock_schema(self, connection: Any) -> None:
        """A transaction for writing is the only one already."""

    def wait_for_readers(self, table: str) -> None:
        """Writes take turns, so there are none."""

    def has_table(self, connection: Any, name: str) -> bool:
        return bool(self.execute(connection, "SELECT 1 FROM sqlite_master WHERE name = ?", [name]))

    def has_store(self, connection: Any) -> bool:
        return self.has_table(connection, "firmloop_store")

    def mark_new_store(self, connection: Any) -> None:
        """A file holds only one."""

    def _log_is_full(self) -> bool:
        # With `journal_size_limit`, the file shrinks to that size each time the log starts afresh.
        try:
            return self._log.stat().st_size > _LOG_BYTES
        except FileNotFoundError:
            return False

    def _checkpoint(self, connection: sqlite3.Connection) -> None:
        """Copy the log into the file, while nobody can write."""
        with self.connection() as other, _holding(connection, "BEGIN IMMEDIATE"):
            other.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    def scrub(self) -> None:
        # `secure_delete` clears a deleted row, but not the copies of it that were left as pages split and merged.
        self.query("VACUUM")
        try:
            self.with_retry(self._empty_log)
        except StoreError as error:
            raise StoreError(
                f"The content is deleted, but a long read of {self.name} keeps old copies in its files. "
                f"When that read has ended, erase one of the cases again. {error}"
            ) from None

    def _empty_log(self, connection: sqlite3.Connection) -> None:
        with self._turn_to_write(), closing(self.connect()) as other:
            other.execute("PRAGMA busy_timeout=50")
            self._checkpoint(connection)
            # TRUNCATE needs the write lock itself, and goes ahead without it when it is busy. An open read makes that
            # safe: it keeps either the log from starting afresh or, if all has been copied, anything from being copied.
            with _holding(connection, "BEGIN"):
                connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
                if other.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]:
                    raise _Busy("its log is in use")

    def is_transient(self, error: BaseException) -> bool:
        return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PROTOCOL)

    def close(self) -> None:
        self.closed = True
        self._close_idle()

    def before_fork(self) -> None:
        self._close_idle()

    def after_fork(self) -> None:
        self._idle, self._writing = [], threading.RLock()

    def _close_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()


@contextmanager
def _holding(connection: sqlite3.Connection, begin: str) -> Iterator[None]:
    """Hold the locks of a transaction that writes nothing."""
    connection.execute(begin)
    try:
        yield
    finally:
        connection.rollback()


@contextmanager
def _read_only(connection: sqlite3.Connection) -> Iterator[None]:
    """Make a write fail at once, such as a checkpointer's inside an effect, which would wait for that effect's lock."""
    connection.execute("PRAGMA query_only=ON")
    try:
        yield
    finally:
        connection.execute("PRAGMA query_only=OFF")
