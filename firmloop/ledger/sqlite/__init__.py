"""The embedded store."""

from firmloop.ledger.sqlite.database import Sqlite

__all__ = ["Sqlite"]
