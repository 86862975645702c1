"""The databases that a run can use, and how each is made to fail."""

import sqlite3
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import psycopg

from tests.support.postgres import PgBouncer, Postgres, ReplicatedPostgres

FAULTS_OF = {"postgres": ("restart", "failover"), "pgbouncer": ("restart",), "sqlite": ()}
# Without syncfs, recovery begins by syncing each file in turn, which takes seconds.
_DURABLE = {"fsync": True, "recovery_init_sync_method": "syncfs" if sys.platform == "linux" else "fsync"}


@dataclass(frozen=True)
class Store:
    url: str
    connect: Callable[[], Any]
    """A way into its database that avoids Firmloop."""
    faults: Mapping[str, Callable[[], None]]


@contextmanager
def open_store(kind: str, folder: Path) -> Iterator[Store]:
    if kind == "sqlite":
        yield Store(f"sqlite:///{folder / 'store.db'}", partial(sqlite3.connect, folder / "store.db"), {})
    elif kind == "pgbouncer":
        with Postgres(**_DURABLE) as server:
            direct = server.create_database()
            # Fewer backends than clients, so that transactions do move between them.
            with PgBouncer(direct, default_pool_size=8, server_login_retry=1) as pooler:
                yield Store(pooler.url, _connector(direct), {"restart": partial(server.restart, crash=True)})
    else:
        with ReplicatedPostgres(**_DURABLE, wal_retrieve_retry_interval="100ms") as servers:
            url = servers.create_database()
            yield Store(url, _connector(url), {"restart": partial(_restart, servers), "failover": servers.fail_over})


def _connector(url: str) -> Callable[[], Any]:
    return partial(psycopg.connect, url, autocommit=True)


def _restart(servers: ReplicatedPostgres) -> None:
    servers.primary.restart(crash=True)
    # A commit waits for the standby. Until that has caught up it lags, and so must not be promoted.
    with _connector(servers.primary.url)() as connection:
        connection.execute("SELECT pg_logical_emit_message(true, 'chaos', '')")
