"""A store in PostgreSQL, reached directly or through a pooler."""

import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import timedelta
from functools import lru_cache, partial
from itertools import count, zip_longest
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus
from psycopg.sql import quote
from psycopg_pool import ConnectionPool, PoolClosed

from firmloop.cases.errors import StoreError
from firmloop.ledger.database import RETRY_SECONDS, Database, Row, Statement, is_write
from firmloop.ledger.postgres import schemas
from firmloop.ledger.postgres.connection import ANSWER_SECONDS, Connection
from firmloop.ledger.postgres.savepoint import PostgresSavepoint
from firmloop.ledger.savepoints import refuse_write_in_effect

_SLOW_SECONDS = 3600
_SCHEMA_LOCK = int.from_bytes(b"firmloop")
# Left to the system, a peer that vanishes is waited for during two hours: by us for its answer, by it with our locks.
_KEEPALIVES = {"keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 4, "tcp_user_timeout": 30_000}
_TRANSIENT = (
    psycopg.OperationalError,
    psycopg.errors.ReadOnlySqlTransaction,  # After a failover, a name leads to the old primary for a while.
    psycopg.errors.IdleInTransactionSessionTimeout,
)
_INHERITED: list[object] = []
"""A parent process's pools, kept so that no finaliser touches them."""


class Postgres(Database):
    bytes_type = "BYTEA"
    without_rowid = ""
    skip_locked = "FOR UPDATE SKIP LOCKED"
    now = "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint"
    error = psycopg.Error
    integrity_error = psycopg.IntegrityError

    def __init__(self, url: str, connections: int) -> None:
        given = _parse(url)
        self.name = _name(given)
        options: dict[str, Any] = {"connect_timeout": 10, "application_name": "firmloop", **_KEEPALIVES}
        if "," in str(given.get("host", "")):
            options["target_session_attrs"] = "read-write"  # libpq would settle for a standby.
        options |= {**given, "autocommit": True, "client_encoding": "utf8"}
        # A pool would hide why it cannot connect.
        with self.translated(), Connection.connect(**options) as probe:
            self._pooled = probe.execute("SELECT pg_backend_pid()").fetchall() != [(probe.info.backend_pid,)]
            schemas.check_schema(probe, self.name)
            # A pooler such as PgBouncer gives each transaction any backend, so nothing may be left in a session.
            self._apply_settings = _set(_settings(probe), local=self._pooled)
        options["prepare_threshold"] = None if self._pooled else 2
        self._open_pool = partial(
            ConnectionPool[Connection],
            connection_class=Connection,
            kwargs=options,
            min_size=1,
            max_size=connections,
            timeout=5,
            reconnect_timeout=2,
            configure=None if self._pooled else partial(_configure, self._apply_settings),
            open=True,
        )
        self._pool: ConnectionPool[Connection] | None = None
        self._opening = threading.Lock()
        self.watch_forks()

    @property
    def pool(self) -> ConnectionPool[Connection]:
        with self._opening:
            self.check_open()
            if self._pool is None:
                self._pool = self._open_pool()
            return self._pool

    def after_fork(self) -> None:
        _INHERITED.append(self._pool)
        self._pool, self._opening = None, threading.Lock()

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        pool = self.pool
        connection = pool.getconn()
        try:
            yield connection
        finally:
            connection.answer_seconds = None
            if connection.found_read_only:
                # A pooler keeps its backend for the next client, unless this one leaves it inside a transaction.
                with suppress(psycopg.Error):
                    connection.execute("BEGIN")
                connection.discard()
            if connection.closed:
                pool.drain()  # The idle ones lead to the same server, and each could cost another wait.
            pool.putconn(connection)

    def begin(self, connection: Connection) -> AbstractContextManager[Any]:
        refuse_write_in_effect(self.name)
        if connection.info.transaction_status != TransactionStatus.IDLE:
            return connection.transaction()
        # At a stricter level, what the last holder of a lock did would stay unseen.
        return self._transaction(connection, "ISOLATION LEVEL READ COMMITTED", RETRY_SECONDS)

    def begin_for_effect(self, connection: Connection, timeout: timedelta) -> AbstractContextManager[Any]:
        refuse_write_in_effect(self.name)
        return self._transaction(connection, None, timeout.total_seconds() + ANSWER_SECONDS)

    def begin_snapshot(self, connection: Connection) -> AbstractContextManager[Any]:
        return self._transaction(connection, "ISOLATION LEVEL REPEATABLE READ READ ONLY", None)

    @contextmanager
    def _transaction(self, connection: Connection, mode: str | None, idle_seconds: float | None) -> Iterator[None]:
        """Begin a transaction that the server ends after `idle_seconds` of silence, so a lost client keeps no locks."""
        script = [f"SET TRANSACTION {mode}"] if mode else []
        if self._pooled:
            script.append(self._apply_settings)
        if idle_seconds:
            idle = "idle_in_transaction_session_timeout"
            limit = _set({idle: str(min(int(idle_seconds * 1000), 2**31 - 1))}, local=True)
            script.append(f"{limit} WHERE current_setting('{idle}') = '0'")
        with connection.transaction():
            connection.execute("; ".join(script).encode(), prepare=False)
            yield

    def savepoint(self, connection: Connection) -> PostgresSavepoint:
        return PostgresSavepoint(self.name, connection, self._apply_settings)

    def allow_slow(self, connection: Connection) -> None:
        connection.execute(_set({"statement_timeout": f"{_SLOW_SECONDS}s"}, local=True).encode())
        connection.answer_seconds = _SLOW_SECONDS + ANSWER_SECONDS

    def execute(self, connection: Connection, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        writes, cursor = is_write(sql), psycopg.RawCursor(connection)
        if writes:
            refuse_write_in_effect(self.name)
        alone = self._pooled and connection.info.transaction_status == TransactionStatus.IDLE
        if alone and (writes or sql.startswith("SELECT")):
            # A pipeline is one round trip and one transaction, so the settings reach this statement's backend.
            with connection.pipeline():
                connection.execute(self._apply_settings.encode())
                cursor.execute(_numbered(sql), parameters, binary=bool(parameters))
        else:
            cursor.execute(_numbered(sql), parameters, binary=bool(parameters))
        return cursor.fetchall() if cursor.rownumber is not None else []

    def query_by_index(self, sql: str, *parameters: Any) -> list[Row]:
        # The planner takes a search's conditions for rare ones. It would sort all matches to give a page, or spend
        # longer compiling the statement than running it.
        planner = _set(dict.fromkeys(("enable_seqscan", "enable_bitmapscan", "enable_sort", "jit"), "off"), local=True)

        def read(connection: Connection) -> list[Row]:
            cursor = psycopg.RawCursor(connection)
            with connection.pipeline():
                for settings in [self._apply_settings, planner] if self._pooled else [planner]:
                    connection.execute(settings.encode())
                cursor.execute(_numbered(sql), parameters, binary=True)
            return cursor.fetchall()

        return self.with_retry(read)

    def execute_together(self, connection: Any, statements: Sequence[Statement]) -> None:
        # One statement is one round trip and one transaction. Its main part runs first, and so takes the locks first.
        main, *rest = statements
        parts = ", ".join(f"part{at} AS ({sql})" for at, (sql, _) in enumerate(rest))
        parameters = [each for _, given in (*rest, main) for each in given]
        self.execute(connection, f"WITH {parts} {main[0]}" if rest else main[0], parameters)

    def lock_schema(self, connection: Any) -> None:
        self.allow_slow(connection)
        self.execute(connection, "SELECT pg_advisory_xact_lock(?)", [_SCHEMA_LOCK])

    def wait_for_readers(self, table: str) -> None:
        def wait(connection: Connection) -> None:
            # A statement takes milliseconds. What holds the table for longer is a dump, or an effect that has begun.
            with suppress(psycopg.errors.LockNotAvailable, psycopg.errors.DeadlockDetected), self.begin(connection):
                connection.execute(f"SET LOCAL lock_timeout = '2s'; LOCK TABLE {table}".encode(), prepare=False)

        self.with_retry(wait)

    def has_table(self, connection: Any, name: str) -> bool:
        found = "SELECT 1 FROM pg_tables WHERE tablename = ? AND schemaname = ANY (current_schemas(false))"
        return bool(self.execute(connection, found, [name]))

    def has_store(self, connection: Connection) -> bool:
        return schemas.has_store(connection, self.name)

    def mark_new_store(self, connection: Connection) -> None:
        schemas.mark_new_store(connection)

    def scrub(self) -> None:
        """Only the server's own vacuuming can."""

    def is_transient(self, error: BaseException) -> bool:
        return isinstance(error, _TRANSIENT) and not isinstance(error, PoolClosed)

    def close(self) -> None:
        with self._opening:
            self.closed = True
        if self._pool is not None:
            self._pool.close()


def _parse(url: str) -> dict[str, Any]:
    try:
        given = conninfo_to_dict(url)
    except psycopg.Error as error:
        # The driver's message may quote the URL, password included.
        if unknown := re.search(r'invalid URI query parameter: "(\w+)"', str(error)):
            raise StoreError(f"PostgreSQL has no option {unknown[1]}=. Remove it from the store's URL.") from None
        raise StoreError("The store's URL is malformed. Percent-encode any special characters in it.") from None
    if "@" in str(given.get("host", ""))[1:] or not re.fullmatch(r"[\d,]*", str(given.get("port", ""))):
        raise StoreError("The store's URL is malformed. Percent-encode any @, / or : in its password.")
    return given


def _name(given: Mapping[str, Any]) -> str:
    hosts, ports = (str(given.get(part, "")).rpartition("@")[2].split(",") for part in ("host", "port"))
    servers = ",".join(f"{host}:{port or 5432}" for host, port in zip_longest(hosts, ports, fillvalue=ports[0]))
    return f"postgresql://{servers}/{given.get('dbname', '')}"


def _settings(probe: Connection) -> dict[str, str]:
    """Choose the settings under which the ledger's statements run, whatever an effect or another client has set."""
    names = ["role", "search_path", "synchronous_commit", "statement_timeout"]
    rows = probe.execute("SELECT name, current_setting(name) FROM unnest(%s::text[]) AS name", [names])
    found: dict[str, str] = dict(rows.fetchall())
    if found["synchronous_commit"] == "off":  # An acknowledged commit must be on disk.
        found["synchronous_commit"] = "on"
    if found["statement_timeout"] == "0":  # Or the server would go on waiting for a lock after we have given up.
        found["statement_timeout"] = f"{ANSWER_SECONDS - 1:g}s"
    return found


def _set(settings: Mapping[str, str], *, local: bool) -> str:
    return "SELECT " + ", ".join(f"set_config('{name}', {quote(value)}, {local})" for name, value in settings.items())


def _configure(apply_settings: str, connection: Connection) -> None:
    keepalives = {f"tcp_{name.removeprefix('tcp_')}": str(value) for name, value in _KEEPALIVES.items()}
    connection.execute(f"{apply_settings}; {_set(keepalives, local=False)}".encode())


@lru_cache(maxsize=512)
def _numbered(sql: str) -> bytes:
    first, *rest = sql.split("?")
    return (first + "".join(f"${number}{text}" for number, text in zip(count(1), rest))).encode()
