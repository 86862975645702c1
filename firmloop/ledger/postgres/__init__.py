"""The store for more than one machine."""

from firmloop.ledger.postgres.database import Postgres

__all__ = ["Postgres"]
