"""The part of the ledger's transaction in which a transactional effect runs."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from firmloop.cases.errors import DomainError, NotPerformed

ENDS_TRANSACTION = "it runs inside the ledger's transaction, so it must not begin, commit, roll back or close one"
_CALLS_RUNTIME = "it runs inside the ledger's transaction, so it must not change the store through a Runtime"
_CURRENT: ContextVar["Savepoint | None"] = ContextVar("savepoint", default=None)


class TransactionEnded(Exception):
    """The transaction ended before the ledger could commit it."""

    def __init__(self, error: BaseException | None, *, in_doubt: bool = False) -> None:
        self.error = error
        """What the effect raised, if anything."""
        self.in_doubt = in_doubt
        """Whether some of the effect's writes may have been committed."""


class Savepoint(ABC):
    """An effect can undo its part by raising, but cannot commit it. `call` may run in another thread than the rest."""

    def __init__(self, store: str, connection: Any) -> None:
        self._store, self._connection = store, connection
        self._refusal: str | None = None
        self._returned = False

    def call(self, function: Callable[..., Any]) -> Any:
        token = _CURRENT.set(self)
        try:
            return function(transaction=self._connection)
        finally:
            self._returned = True
            _CURRENT.reset(token)

    def refuse(self, why: str) -> DomainError:
        """Return an error to raise in the effect. The attempt fails even if the effect catches it."""
        self._refusal = self._refusal or why
        return DomainError(f"The effect was stopped: {why}.")

    def finish(self, error: BaseException | None) -> BaseException | None:
        """Keep the effect's writes and return None, or undo them and return the reason.

        Raises:
            TransactionEnded: Nothing more can be written in this transaction.
        """
        if self._refusal is not None:
            error = NotPerformed(self._refusal, retry=False)
        if not self._returned:
            self.abandon()
            raise TransactionEnded(error)
        return self._release(error)

    @abstractmethod
    def abandon(self) -> None:
        """Roll the whole transaction back, and keep an effect that is still running from using the connection."""

    @abstractmethod
    def _release(self, error: BaseException | None) -> BaseException | None: ...


def in_effect() -> bool:
    """Tell whether the caller is a transactional effect."""
    return _CURRENT.get() is not None


def running_effect(store: str) -> Savepoint | None:
    """Return the caller's savepoint, if the caller is a transactional effect on this store."""
    savepoint = _CURRENT.get()
    return savepoint if savepoint and savepoint._store == store and not savepoint._returned else None


def refuse_write_in_effect(store: str) -> None:
    """Stop an effect from writing on a second connection, where it would wait for its own transaction's locks."""
    if savepoint := running_effect(store):
        raise savepoint.refuse(_CALLS_RUNTIME)
