"""Looking at threads and at PostgreSQL's sessions while something else runs."""

import threading
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

import psycopg

_SESSIONS = """
    SELECT count(*), count(*) FILTER (WHERE wait_event IN ('transactionid', 'tuple', 'relation', 'advisory'))
    FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend'
    AND pid <> pg_backend_pid()
"""


@dataclass
class Seen:
    threads: int = 0
    connections: int | None = None
    lock_waits: int | None = None
    """Sessions found waiting for another's row, table or advisory lock, summed over the looks."""


@contextmanager
def watching(url, every=0.05):
    seen, over = Seen(), threading.Event()

    def look(database):
        while True:
            seen.threads = max(seen.threads, threading.active_count() - 1)
            if database:
                connections, waiting = database.execute(_SESSIONS).fetchone()
                seen.connections = max(seen.connections or 0, connections)
                seen.lock_waits = (seen.lock_waits or 0) + waiting
            if over.wait(every):
                return

    with nullcontext() if url.startswith("sqlite") else psycopg.connect(url, autocommit=True) as database:
        watcher = threading.Thread(target=look, args=[database])
        watcher.start()
        try:
            yield seen
        finally:
            over.set()
            watcher.join()
