"""The store for more than one machine."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache, partial
from itertools import count
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import tuple_row
from psycopg_pool import ConnectionPool, PoolClosed

from firmloop.cases.errors import StoreError
from firmloop.ledger.database import Database, Row, Statement

_SCHEMA_LOCK = int.from_bytes(b"firmloop")
# Left to the system, a peer that vanishes is waited for during two hours: by us for its answer, by it with our locks.
_KEEPALIVES = {"keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 4, "tcp_user_timeout": 30_000}
_INHERITED: list[object] = []
"""A parent process's pools, kept so that no finaliser touches them."""


class Postgres(Database):
    bytes_type = "BYTEA"
    skip_locked = "FOR UPDATE SKIP LOCKED"
    now = "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint"
    error = psycopg.Error
    integrity_error = psycopg.IntegrityError

    def __init__(self, url: str, connections: int) -> None:
        try:
            given = conninfo_to_dict(url)
        except psycopg.Error as error:
            # The driver's message may quote the URL, password included.
            if unknown := re.search(r'invalid URI query parameter: "(\w+)"', str(error)):
                raise StoreError(f"PostgreSQL has no option {unknown[1]}=. Remove it from the store's URL.") from None
            raise StoreError("The store's URL is malformed. Percent-encode any special characters in it.") from None
        host = str(given.get("host", "")).rpartition("@")[2]
        self.name = f"postgresql://{host}:{given.get('port', 5432)}/{given.get('dbname', '')}"
        if "@" in str(given.get("host", ""))[1:] or not str(given.get("port", 0)).replace(",", "").isdigit():
            raise StoreError("The store's URL is malformed. Percent-encode any @, / or : in its password.")
        options: dict[str, Any] = {"connect_timeout": 10, "application_name": "firmloop", **_KEEPALIVES, **given}
        options |= {"autocommit": True, "client_encoding": "utf8"}
        # A pool would hide why it cannot connect.
        with self.translated(), psycopg.connect(**options) as probe:
            pooled = probe.execute("SELECT pg_backend_pid()").fetchall() != [(probe.info.backend_pid,)]
        # A pooler such as PgBouncer gives each transaction any backend, so nothing may be left in a session.
        options["prepare_threshold"] = None if pooled else 2
        self._open_pool = partial(
            ConnectionPool,
            kwargs=options,
            min_size=1,
            max_size=connections,
            timeout=5,
            reconnect_timeout=2,
            configure=None if pooled else _configure,
            open=True,
        )
        self._pool: ConnectionPool | None = None
        self._opening = threading.Lock()
        self.watch_forks()

    @property
    def pool(self) -> ConnectionPool:
        with self._opening:
            self.check_open()
            if self._pool is None:
                self._pool = self._open_pool()
            return self._pool

    def after_fork(self) -> None:
        _INHERITED.append(self._pool)
        self._pool, self._opening = None, threading.Lock()

    @contextmanager
    def connection(self) -> Iterator[Any]:
        pool = self.pool
        connection = pool.getconn()
        try:
            yield connection
        finally:
            pool.putconn(connection)

    def begin(self, connection: psycopg.Connection[Row]) -> AbstractContextManager[Any]:
        return connection.transaction()

    @contextmanager
    def savepoint(self, connection: psycopg.Connection[Row]) -> Iterator[None]:
        with self.begin(connection):
            try:
                yield
            finally:
                connection.row_factory = tuple_row
            # Left until the commit, a deferred constraint would undo the record of the attempt as well.
            connection.execute("SET CONSTRAINTS ALL IMMEDIATE")

    def execute(self, connection: Any, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        cursor = psycopg.RawCursor(connection).execute(_numbered(sql), parameters, binary=bool(parameters))
        return cursor.fetchall() if cursor.rownumber is not None else []

    def execute_together(self, connection: Any, statements: Sequence[Statement]) -> None:
        # One statement is one round trip and one transaction. Its main part runs first, and so takes the locks first.
        main, *rest = statements
        parts = ", ".join(f"part{at} AS ({sql})" for at, (sql, _) in enumerate(rest))
        parameters = [each for _, given in (*rest, main) for each in given]
        self.execute(connection, f"WITH {parts} {main[0]}" if rest else main[0], parameters)

    def lock_schema(self, connection: Any) -> None:
        # At a stricter level, what the lock's last holder did would stay unseen.
        self.execute(connection, "SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
        self.execute(connection, "SELECT pg_advisory_xact_lock(?)", [_SCHEMA_LOCK])

    def has_table(self, connection: Any, name: str) -> bool:
        found = "SELECT 1 FROM pg_tables WHERE tablename = ? AND schemaname = ANY (current_schemas(false))"
        return bool(self.execute(connection, found, [name]))

    def is_transient(self, error: Exception) -> bool:
        return isinstance(error, psycopg.OperationalError) and not isinstance(error, PoolClosed)

    def close(self) -> None:
        with self._opening:
            self.closed = True
        if self._pool is not None:
            self._pool.close()


def _configure(connection: psycopg.Connection[Any]) -> None:
    # Whatever the server's default, an acknowledged commit must be on disk.
    connection.execute(
        "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'"
    )
    settings = (f"SET tcp_{name.removeprefix('tcp_')} = {value}" for name, value in _KEEPALIVES.items())
    connection.execute("; ".join(settings))


@lru_cache(maxsize=512)
def _numbered(sql: str) -> bytes:
    first, *rest = sql.split("?")
    return (first + "".join(f"${number}{text}" for number, text in zip(count(1), rest))).encode()
