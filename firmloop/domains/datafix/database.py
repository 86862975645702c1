"""Finding and opening the user's database."""

import math
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from firmloop.domains.datafix.errors import BadStatement, Unavailable
from firmloop.domains.datafix.limits import CACHED_BYTES, GROWTH_BYTES, UNSPILLED_BYTES, VALUE_BYTES, mebibytes

_DEFAULT_SECONDS = 10.0
_LONGEST_LOCK_WAIT = 5.0
_FILE_FAULTS = {
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_READONLY,
}


def configured_path() -> Path:
    setting = os.environ.get("FIRMLOOP_DATAFIX_DB", "").strip()
    if not setting:
        raise Unavailable("Set FIRMLOOP_DATAFIX_DB to the path of the SQLite database to change.")
    if "://" in setting.removeprefix("sqlite:///"):  # Not quoted, since it may hold a password.
        raise Unavailable("FIRMLOOP_DATAFIX_DB must be the path of a SQLite file. datafix changes no other database.")
    path = Path(os.path.realpath(os.path.expanduser(setting.removeprefix("sqlite:///"))))
    if not os.path.isfile(path):
        raise Unavailable(f"FIRMLOOP_DATAFIX_DB names {path}, but there is no such file.")
    return path


def written_since(path: Path, moment: datetime) -> bool:
    """Whether anything may have been committed since `moment`. Readers create an empty write-ahead log."""
    stats = [os.stat(path)]
    with suppress(FileNotFoundError):
        stats.append(os.stat(f"{path}-wal"))
    return any(stat.st_size and stat.st_mtime >= moment.timestamp() for stat in stats)


def allowed_seconds() -> float:
    setting = os.environ.get("FIRMLOOP_DATAFIX_SECONDS", "").strip()
    try:
        seconds = float(setting or _DEFAULT_SECONDS)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 3600:
        raise Unavailable(f"FIRMLOOP_DATAFIX_SECONDS must be a number above 0 and at most 3600, not {setting!r}.")
    return seconds


def error_code(error: sqlite3.Error) -> int:
    """SQLite's primary result code; 0 for an error that Python's driver raised itself."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    """A connection that never creates the file, and rolls back whatever was not committed."""
    wait = min(_LONGEST_LOCK_WAIT, allowed_seconds())
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True, isolation_level=None, timeout=wait)) as db:
            # SQLite does not check that text is UTF-8, and such text is a common thing to fix.
            db.text_factory = lambda raw: raw.decode(errors="surrogateescape")
            if not db.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchall():
                raise Unavailable(f"The database {path} has no tables. Check FIRMLOOP_DATAFIX_DB.")
            db.execute("PRAGMA foreign_keys = ON")
            db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, VALUE_BYTES)
            (page_size,) = db.execute("PRAGMA page_size").fetchone()
            db.execute(f"PRAGMA cache_spill = {UNSPILLED_BYTES // page_size - 1}")
            yield db
    except sqlite3.Error as error:
        raise _explained(error, path) from error


def _explained(error: sqlite3.Error, path: Path) -> Exception:
    code = error_code(error)
    if code == sqlite3.SQLITE_BUSY:
        return Unavailable(f"The database {path} is locked by another program.", passing=True)
    if code == sqlite3.SQLITE_NOTADB:
        return Unavailable(f"{path} is not a SQLite database, or it is encrypted. Check FIRMLOOP_DATAFIX_DB.")
    if code == sqlite3.SQLITE_TOOBIG:
        return BadStatement(f"The statement reads or makes a value or row over the limit of {mebibytes(VALUE_BYTES)}.")
    if code in _FILE_FAULTS:
        return Unavailable(f"The database {path} cannot be used: {error}.")
    return BadStatement(f"SQLite refuses the statement: {error}")


@contextmanager
def large_cache(db: sqlite3.Connection) -> Iterator[None]:
    """Keep room for unchanged pages beside the changed ones, or each read by key fetches the same few pages again.

    A statement runs without it, since SQLite lets each of its sorts take as much memory as the cache.
    """
    (usual,) = db.execute("PRAGMA cache_size").fetchone()
    db.execute(f"PRAGMA cache_size = -{CACHED_BYTES // 1024}")
    try:
        yield
    finally:
        db.execute(f"PRAGMA cache_size = {usual}")


@contextmanager
def growth_limit(db: sqlite3.Connection) -> Iterator[None]:
    """Stop SQL that adds too much. Even a dry run writes what does not fit in memory to the disk."""
    pages, page_size = (db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "page_size"))
    db.execute(f"PRAGMA max_page_count = {pages + GROWTH_BYTES // page_size}")
    try:
        yield
    except sqlite3.Error as error:
        if error_code(error) != sqlite3.SQLITE_FULL:
            raise
        raise BadStatement(
            f"The statement adds more than the limit of {mebibytes(GROWTH_BYTES)}, or than the disk has room for. "
            "Split it into parts."
        ) from error


@contextmanager
def time_limit(db: sqlite3.Connection) -> Iterator[None]:
    """Interrupt SQL that runs too long. A progress handler counts instructions, so slow functions would outlast it."""
    seconds = allowed_seconds()
    finished = threading.Event()

    def watch() -> None:
        wait = seconds
        while not finished.wait(wait):
            db.interrupt()
            wait = 0.01  # An interrupt between two statements is lost.

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    except sqlite3.Error as error:
        if error_code(error) != sqlite3.SQLITE_INTERRUPT:
            raise
        raise BadStatement(
            f"The statement ran for longer than the limit of {seconds:g} seconds. "
            "Make it cheaper, or raise FIRMLOOP_DATAFIX_SECONDS."
        ) from error
    finally:
        finished.set()
        watcher.join()
