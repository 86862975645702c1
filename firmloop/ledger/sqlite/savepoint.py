"""Keeping a transactional effect inside the ledger's transaction on SQLite."""

import sqlite3
from contextlib import suppress
from functools import partial

from firmloop.ledger.savepoints import ENDS_TRANSACTION, Savepoint, TransactionEnded
from firmloop.ledger.sqlite.connection import Connection

_STEPS_BETWEEN_CHECKS = 10_000


class SqliteSavepoint(Savepoint):
    _connection: Connection

    def __init__(self, store: str, connection: Connection) -> None:
        super().__init__(store, connection)
        self._abandoned = False
        connection.execute("SAVEPOINT firmloop_effect")
        connection.set_authorizer(self._authorize)
        connection.set_trace_callback(self._stop_outside_transaction)
        connection.set_progress_handler(lambda: self._abandoned, _STEPS_BETWEEN_CHECKS)
        connection.on_close = partial(self.refuse, ENDS_TRANSACTION)

    def _authorize(self, action: int, operation: str | None, *_: object) -> int:
        if action != sqlite3.SQLITE_TRANSACTION or (self._abandoned and operation == "ROLLBACK"):
            return sqlite3.SQLITE_OK
        self.refuse(ENDS_TRANSACTION)
        return sqlite3.SQLITE_DENY

    def _stop_outside_transaction(self, _statement: str) -> None:
        # RAISE(ROLLBACK) and OR ROLLBACK end the transaction, after which each statement would commit by itself.
        # The authorizer cannot stop that, since it is not asked about a statement that was prepared earlier.
        if not self._connection.in_transaction:
            self._connection.interrupt()

    def abandon(self) -> None:
        self._abandoned, self._connection.reusable = True, False
        # Closing it under a running effect could crash the process. It closes when the effect lets go of it.
        with suppress(sqlite3.Error):
            self._connection.rollback()

    def _release(self, error: BaseException | None) -> BaseException | None:
        connection = self._connection
        connection.set_authorizer(None)
        connection.set_trace_callback(None)
        connection.set_progress_handler(None, 0)
        connection.on_close, connection.row_factory, connection.text_factory = None, None, str
        if connection.isolation_level is not None or not connection.in_transaction:
            connection.reusable = False
        if not connection.in_transaction:
            raise TransactionEnded(error)
        if error is not None:
            connection.execute("ROLLBACK TO firmloop_effect")
        connection.execute("RELEASE firmloop_effect")
        return error
