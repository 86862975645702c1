"""Keeping a transactional effect inside the ledger's transaction on SQLite."""

import sqlite3
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn
from weakref import WeakSet

from firmloop.ledger.savepoints import ENDS_TRANSACTION, Savepoint, TransactionEnded
from firmloop.ledger.sqlite.connection import Connection


def _exclusive(method: Callable[..., Any]) -> Any:
    def call(cursor: "_EffectCursor", *arguments: Any, **options: Any) -> Any:
        with cursor.savepoint.in_use:
            if cursor.savepoint.abandoned:
                raise sqlite3.OperationalError("The effect ran out of time, and its transaction was rolled back.")
            return method(cursor, *arguments, **options)

    return call


class _EffectCursor(sqlite3.Cursor):
    """Holds a lock while it is inside SQLite. A rollback from another thread at that moment can deadlock Python."""

    savepoint: "SqliteSavepoint"
    execute = _exclusive(sqlite3.Cursor.execute)
    executemany = _exclusive(sqlite3.Cursor.executemany)
    executescript = _exclusive(sqlite3.Cursor.executescript)
    fetchone = _exclusive(sqlite3.Cursor.fetchone)
    fetchmany = _exclusive(sqlite3.Cursor.fetchmany)
    fetchall = _exclusive(sqlite3.Cursor.fetchall)
    __next__ = _exclusive(sqlite3.Cursor.__next__)


class SqliteSavepoint(Savepoint):
    _connection: Connection

    def __init__(self, store: str, connection: Connection) -> None:
        super().__init__(store, connection)
        self.abandoned, self.in_use = False, threading.RLock()
        self._cursors = WeakSet[sqlite3.Cursor]()
        connection.execute("SAVEPOINT firmloop_effect")
        connection.set_authorizer(self._authorize)
        connection.set_trace_callback(self._stop_outside_transaction)
        # The effect gets a real connection, on which these stand in for the methods until it returns.
        self._methods = {
            "cursor": self._cursor,
            **{name: partial(self._on_cursor, name) for name in ("execute", "executemany", "executescript")},
            **dict.fromkeys(("commit", "rollback", "close"), self._refuse_to_end),
        }
        vars(connection).update(self._methods)

    def _cursor(self, factory: Callable[[Any], sqlite3.Cursor] = _EffectCursor) -> sqlite3.Cursor:
        with self.in_use:
            self._cursors.add(cursor := Connection.cursor(self._connection, factory))
        if isinstance(cursor, _EffectCursor):
            cursor.savepoint = self
        return cursor

    def _on_cursor(self, method: str, *arguments: Any) -> Any:
        return getattr(self._cursor(), method)(*arguments)

    def _refuse_to_end(self) -> NoReturn:
        raise self.refuse(ENDS_TRANSACTION)

    def _authorize(self, action: int, operation: str | None, *_: object) -> int:
        if action in (sqlite3.SQLITE_PRAGMA, sqlite3.SQLITE_ATTACH):
            self._connection.reconfigured = True
        if action != sqlite3.SQLITE_TRANSACTION or (self.abandoned and operation == "ROLLBACK"):
            return sqlite3.SQLITE_OK
        self.refuse(ENDS_TRANSACTION)
        return sqlite3.SQLITE_DENY

    def _stop_outside_transaction(self, _statement: str) -> None:
        # RAISE(ROLLBACK) and OR ROLLBACK end the transaction, after which each statement would commit by itself.
        # The authorizer cannot stop that, since it is not asked about a statement that was prepared earlier.
        if not self._connection.in_transaction:
            self._connection.interrupt()

    def abandon(self) -> None:
        self.abandoned, self._connection.abandoned = True, True
        while not self.in_use.acquire(timeout=0.01):
            self._connection.interrupt()
        try:
            self._close_cursors()
            Connection.rollback(self._connection)
        finally:
            self.in_use.release()

    def _close_cursors(self) -> None:
        # While one is half read, an interrupt stays in force and would stop the ledger's own statements.
        for cursor in list(self._cursors):
            cursor.close()

    def _release(self, error: BaseException | None) -> BaseException | None:
        connection = self._connection
        self._close_cursors()
        for name in self._methods:
            del vars(connection)[name]
        connection.set_authorizer(None)
        connection.set_trace_callback(None)
        connection.row_factory, connection.text_factory = None, str
        if connection.reconfigured:  # These would spoil the writes that the ledger still makes in this transaction.
            for setting in ("query_only=OFF", "count_changes=OFF", "ignore_check_constraints=OFF", "secure_delete=ON"):
                connection.execute(f"PRAGMA {setting}").fetchall()
        if not connection.in_transaction:
            raise TransactionEnded(error)
        if error is not None:
            connection.execute("ROLLBACK TO firmloop_effect")
        connection.execute("RELEASE firmloop_effect")
        return error
