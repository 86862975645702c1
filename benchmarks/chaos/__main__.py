"""Run payments on real processes while they are killed and frozen and their database crashes. Then judge the logs."""

import argparse
import asyncio
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import psycopg

from benchmarks.chaos import checker
from benchmarks.chaos.clients import Clients, Desk
from benchmarks.chaos.command import at_least, parser_for, run_and_report
from benchmarks.chaos.faults import Faults
from benchmarks.chaos.fleet import Fleet
from benchmarks.chaos.journal import Journal
from benchmarks.chaos.world import World
from tests.support.postgres import PgBouncer, Postgres


def main() -> int:
    parser = parser_for("benchmarks.chaos", __doc__, workers=4)
    parser.add_argument("--store", choices=["postgres", "pgbouncer", "sqlite"], default="postgres")
    parser.add_argument("--cases", type=at_least(1), default=10_000, help="default: %(default)s")
    parser.add_argument("--kills", type=at_least(0), help="SIGKILLs of a worker (default: one for 20 cases)")
    parser.add_argument("--freezes", type=at_least(0), help="SIGSTOPs that outlast the lease (default: one for 200)")
    parser.add_argument("--restarts", type=at_least(0), help="crashes of PostgreSQL (default: one for 500)")
    parser.add_argument("--lease", type=float, default=4, help="seconds (default: %(default)s)")
    parser.add_argument("--settle", type=float, default=60, help="seconds that a lost call may take to land (60)")
    options = parser.parse_args()
    if not 0 < 3 * options.lease <= options.settle < 3600:
        parser.error("--settle must be under an hour and at least three times --lease, since a freeze lasts that long")
    if options.store == "sqlite" and options.restarts:
        parser.error("SQLite has no server to restart")
    asked = {"kill": (options.kills, 20), "freeze": (options.freezes, 200), "restart": (options.restarts, 500)}
    faults = {kind: options.cases // each if count is None else count for kind, (count, each) in asked.items()}
    if options.store == "sqlite":
        del faults["restart"]
    run = partial(_run, options, faults)
    return run_and_report(parser, options, run, faults=faults, promises=checker.PROMISES, figures=checker.figures)


def _run(options: argparse.Namespace, faults: dict[str, int], folder: Path) -> None:
    journal = Journal(folder)
    with _store(options.store, folder) as (url, connect, restart):
        # No unique key: nothing but the ledger's transaction keeps a row from being written twice.
        with closing(connect()) as database:
            database.execute("CREATE TABLE bookings (case_id TEXT, cents BIGINT, n BIGINT)")
        asyncio.run(_storm(options, faults, journal, url, restart))
        with closing(connect()) as database:
            for case, cents, n in database.execute("SELECT * FROM bookings").fetchall():
                journal.write("receivers", case=case, cents=cents, n=n)


@contextmanager
def _store(kind: str, folder: Path) -> Iterator[tuple[str, Callable[[], Any], Callable[[], None]]]:
    """The store's URL, a way into its database that avoids Firmloop, and a way to crash it."""
    if kind == "sqlite":
        path = folder / "store.db"
        yield f"sqlite:///{path}", partial(sqlite3.connect, path), lambda: None
        return
    with ExitStack() as servers:
        # Otherwise recovery begins by syncing each file in turn, which takes seconds.
        sync = "syncfs" if sys.platform == "linux" else "fsync"
        server = servers.enter_context(Postgres(fsync=True, recovery_init_sync_method=sync))
        url = direct = server.create_database()
        if kind == "pgbouncer":
            # Fewer backends than clients, so that transactions do move between them.
            url = servers.enter_context(PgBouncer(direct, default_pool_size=8, server_login_retry=1)).url
        yield url, partial(psycopg.connect, direct, autocommit=True), partial(server.restart, crash=True)


async def _storm(
    options: argparse.Namespace, counts: dict[str, int], journal: Journal, url: str, restart: Callable[[], None]
) -> None:
    seed, lease, settle = options.seed, options.lease, options.settle
    fleet = Fleet(options.workers, "benchmarks.chaos.payments", [journal.folder, url, lease, settle], seed)
    # A case takes about 2.4 calls. The faults fall on the first two, which leaves each one time to land.
    faults = Faults(fleet, journal, counts, calls=2 * options.cases - 40, seed=seed, lease=lease, restart=restart)
    world = World(journal, faults, seed)
    clients = Clients(Desk(fleet, journal), world.receipts, seed=seed, lease=lease, settle=settle)
    cases = [f"case-{number}" for number in range(options.cases)]

    async def scenario() -> None:
        await clients.run(cases)
        await faults.end()
        await asyncio.sleep(lease)  # A worker that has just woken gets its chance to do harm.
        await clients.close(cases)

    await fleet.run(world, scenario)


if __name__ == "__main__":
    sys.exit(main())
