"""Keeping a transactional effect inside the ledger's transaction on PostgreSQL."""

import re
from contextlib import suppress
from functools import partial
from typing import Any, Self

import psycopg
from psycopg import sql
from psycopg.rows import tuple_row

from firmloop.ledger.postgres.connection import Connection
from firmloop.ledger.savepoints import ENDS_TRANSACTION, Savepoint, TransactionEnded

_QUOTED_OR_COMMENT = re.compile(
    r"""
      --[^\n]* | /\*.*?\*/
    | \bE'(?>(?:\\.|[^'\\]++|'')*)' | '[^']*' | "[^"]*"
    | (?<![\w$]) (\$(?:[^\W\d]\w*)?\$) .*? \1
    """,
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_FUNCTION_BODY = re.compile(r"\bBEGIN\s+ATOMIC\b.*?;\s*END\b", re.IGNORECASE | re.DOTALL)
_TRANSACTION_CONTROL = re.compile(
    r"(?:^|;)\s*(?:BEGIN|START|COMMIT|END|ABORT|PREPARE\s+TRANSACTION|ROLLBACK(?!\s+(?:\w+\s+)?TO\b))\b", re.IGNORECASE
)
_A_YEAR = 365 * 86400.0


def controls_transaction(script: str) -> bool:
    """Tell whether any statement in the script begins or ends a transaction."""
    return bool(_TRANSACTION_CONTROL.search(_FUNCTION_BODY.sub(" ", _QUOTED_OR_COMMENT.sub(" ", script))))


class _EffectCursor(psycopg.Cursor[Any]):
    """PostgreSQL has no way to forbid COMMIT to a client, so it is stopped before it is sent."""

    def execute(self, query: Any, *arguments: Any, **options: Any) -> Self:
        connection = self.connection
        assert isinstance(connection, Connection)
        if isinstance(query, bytes):
            script = query.decode(errors="replace")
        else:
            script = query if isinstance(query, str) else sql.as_string(query, connection)
        if controls_transaction(script):
            connection.check_may_end()
        return super().execute(query, *arguments, **options)


class PostgresSavepoint(Savepoint):
    _connection: Connection

    def __init__(self, store: str, connection: Connection, restore_settings: str) -> None:
        super().__init__(store, connection)
        self._restore_settings = restore_settings
        connection.execute("SET LOCAL statement_timeout TO DEFAULT; SAVEPOINT firmloop_effect", prepare=False)
        connection.on_end, connection.cursor_factory = partial(self.refuse, ENDS_TRANSACTION), _EffectCursor
        connection.answer_seconds = _A_YEAR  # The effect's own time limit applies instead.

    def abandon(self) -> None:
        connection = self._connection
        with suppress(psycopg.Error):
            connection.cancel_safe(timeout=2)
        # The effect holds this lock during a statement, and the connection should not be freed under it.
        locked = connection.lock.acquire(timeout=2)
        connection.discard()
        if locked:
            connection.lock.release()

    def _release(self, error: BaseException | None) -> BaseException | None:
        connection = self._connection
        connection.on_end, connection.answer_seconds = None, None
        connection.cursor_factory, connection.row_factory = psycopg.Cursor, tuple_row
        try:
            return self._keep_or_undo(error)
        except (psycopg.errors.NoActiveSqlTransaction, psycopg.errors.InvalidSavepointSpecification):
            # It ended the transaction past the cursor's check, as on a cursor of another class.
            connection.discard()
            raise TransactionEnded(error, in_doubt=True) from None
        except psycopg.Error as lost:
            raise TransactionEnded(error or lost) from None

    def _keep_or_undo(self, error: BaseException | None) -> BaseException | None:
        if error is None:
            try:
                # Left until the commit, a deferred constraint would undo the record of the attempt as well.
                self._run("SET CONSTRAINTS ALL IMMEDIATE; RELEASE firmloop_effect")
                return None
            except psycopg.Error as refused:
                if self._connection.closed:
                    raise
                error = refused
        self._run("ROLLBACK TO firmloop_effect; RELEASE firmloop_effect")
        return error

    def _run(self, script: str) -> None:
        self._connection.execute(f"{script}; {self._restore_settings}".encode(), prepare=False)
