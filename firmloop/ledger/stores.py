"""Opening a store by its URL, and bringing its tables up to date."""

import os
import re
import secrets
from pathlib import Path
from typing import Any

from firmloop.cases.errors import StoreError
from firmloop.ledger.database import Database
from firmloop.ledger.format_1_index import index_format_1_cases

FORMAT = 3
DEFAULT_STORE = "sqlite:///.firmloop/firmloop.db"


def open_database(url: str | Path | None, connections: int = 10) -> Database:
    url = f"sqlite:///{url}" if isinstance(url, Path) else url
    url = (url or os.environ.get("FIRMLOOP_STORE") or DEFAULT_STORE).strip()
    scheme, separator, rest = url.partition("://")
    kind = scheme.lower().partition("+")[0] if separator else ""  # SQLAlchemy's URLs name a driver after a plus.
    if kind in ("postgres", "postgresql"):
        from firmloop.ledger.postgres import Postgres

        return Postgres(f"postgresql://{rest}", connections)
    if ":memory:" in url:
        raise StoreError("A store outlives its process, so it is a file. For a test, use testing.throwaway_store().")
    if kind == "sqlite" and (options := re.search(r"\?\w+=.*", rest)):
        raise StoreError(f"A SQLite store takes no options. Remove {options[0]!r:.80} from its URL.")
    if kind == "sqlite" and rest.startswith("/") and rest[1:]:
        from firmloop.ledger.sqlite import Sqlite

        return Sqlite(Path(rest[1:]).expanduser().absolute())
    raise StoreError(
        "A store is a URL: sqlite:///relative/file.db, sqlite:////absolute/file.db or postgresql://user@host/database."
    )


def migrations() -> list[str]:
    """The SQL that leads to each format from the one before: the files in the folder of that number, in order."""
    folders = (Path(__file__).parent / "migrations" / str(number) for number in range(1, FORMAT + 1))
    return ["".join(each.read_text(encoding="utf-8") for each in sorted(folder.glob("*.sql"))) for folder in folders]


def migrate(database: Database) -> str:
    """Apply any missing migrations, all or none, and return the store's id."""
    scripts = migrations()

    def current(connection: Any) -> tuple[str, int]:
        exists = database.has_store(connection)
        store_id, version = (
            database.execute(connection, "SELECT id, version FROM firmloop_store")[0] if exists else ("", 0)
        )
        if version > len(scripts):
            raise StoreError(
                f"The store {database.name} has format {version}, and is newer than this Firmloop, "
                f"which knows up to {len(scripts)}. Upgrade Firmloop."
            )
        return store_id, version

    def upgrade(connection: Any) -> str:
        store_id, version = current(connection)
        if version == len(scripts):
            return store_id
        with database.begin(connection):
            database.lock_schema(connection)
            store_id, version = current(connection)
            if not store_id:
                store_id = secrets.token_hex(16)
                database.execute(connection, "CREATE TABLE firmloop_store (id TEXT NOT NULL, version INTEGER NOT NULL)")
                database.execute(connection, "INSERT INTO firmloop_store VALUES (?, 0)", [store_id])
                database.mark_new_store(connection)
            for script in scripts[version:]:
                sql = script.format(bytes=database.bytes_type, without_rowid=database.without_rowid)
                for statement in sql.split(";\n")[:-1]:
                    database.execute(connection, statement)
            if version == 1:
                index_format_1_cases(database, connection)
            database.execute(connection, "UPDATE firmloop_store SET version = ?", [len(scripts)])
        return store_id

    return database.with_retry(upgrade)
