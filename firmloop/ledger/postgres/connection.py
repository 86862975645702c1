"""A connection that gives up on a server that has gone silent, and knows when it is no longer of use."""

from collections.abc import Callable
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus

from firmloop.ledger.database import Row

ANSWER_SECONDS = 15.0
"""Half of the time for retries, so that a second connection gets its turn."""


class Connection(psycopg.Connection[Row]):
    answer_seconds: float | None = None
    """How long to wait for each answer, if not `ANSWER_SECONDS`."""
    found_read_only = False
    on_end: Callable[[], Exception] | None = None
    """Set while an effect has the connection. It gives the error to raise instead of ending the transaction."""

    _is_unreplicated = False

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.add_notice_handler(self._note)

    def _note(self, notice: psycopg.errors.Diagnostic) -> None:
        # A commit whose wait for the standby is cancelled succeeds, with only a warning.
        self._is_unreplicated |= notice.source_function == "SyncRepWaitForLSN"

    def wait(self, *arguments: Any, **options: Any) -> Any:
        # Every exchange with the server passes through here. Keepalives cannot do this job, since the kernel of a
        # stuck proxy acknowledges them.
        timeout = options["timeout"] = options.get("timeout") or self.answer_seconds or ANSWER_SECONDS
        try:
            answer = super().wait(*arguments, **options)
        except psycopg.errors.ReadOnlySqlTransaction:
            self.found_read_only = True
            raise
        except psycopg.OperationalError as error:
            if error.sqlstate or self.info.transaction_status != TransactionStatus.ACTIVE:
                raise
            # No cancel is sent: it would make a commit visible that is still waiting for its standby.
            self.discard()
            raise psycopg.OperationalError(f"it did not answer within {timeout:g} seconds") from None
        if self._is_unreplicated:
            self.discard()
            raise psycopg.OperationalError("no standby confirmed the commit")
        return answer

    def check_may_end(self) -> None:
        if self.on_end is not None:
            raise self.on_end()

    def commit(self) -> None:
        self.check_may_end()
        super().commit()

    def rollback(self) -> None:
        self.check_may_end()
        super().rollback()

    def close(self) -> None:
        self.check_may_end()
        super().close()

    def discard(self) -> None:
        """Close the connection, even if an effect has it."""
        self.on_end = None
        self.close()
