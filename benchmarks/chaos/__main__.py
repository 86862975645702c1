"""Run payments on real processes through kills, freezes, hangs, deploys and failovers. Then judge the logs."""

import argparse
import asyncio
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.chaos.buyers import Buyers
from benchmarks.chaos.clients import Clients, Desk
from benchmarks.chaos.command import at_least, parser_for, run_and_report
from benchmarks.chaos.deploys import Deploys
from benchmarks.chaos.faults import Faults
from benchmarks.chaos.figures import figures
from benchmarks.chaos.fleet import Fleet
from benchmarks.chaos.journal import Journal, read_logs
from benchmarks.chaos.promises import PROMISES
from benchmarks.chaos.stores import FAULTS_OF, Store, open_store
from benchmarks.chaos.times import Times
from benchmarks.chaos.world import World

_FAULTS = {
    "kill": (20, "SIGKILLs of a worker"),
    "freeze": (200, "SIGSTOPs that outlast the lease"),
    "hang": (100, "calls that outlast their time limit"),
    "restart": (1000, "crashes of PostgreSQL"),
    "failover": (1000, "crashes after which its standby takes over"),
}
"""For how many cases there is one by default, and what it is."""
_CASES_FOR_A_BATCH = 25


def main(worker_module: str = "benchmarks.chaos.payments") -> int:
    parser = parser_for("benchmarks.chaos", __doc__, workers=4)
    parser.add_argument("--store", choices=list(FAULTS_OF), default="postgres")
    parser.add_argument("--cases", type=at_least(1), default=6_000, help="default: %(default)s")
    for kind, (each, what) in _FAULTS.items():
        parser.add_argument(f"--{kind}s", type=at_least(0), help=f"{what} (default: one for {each} cases)")
    parser.add_argument("--lease", type=float, default=4, help="seconds (default: %(default)s)")
    parser.add_argument("--settle", type=float, default=30, help="seconds that a lost call may take to land (30)")
    options = parser.parse_args()
    if not 0 < 3 * options.lease <= options.settle < 3600:
        parser.error("--settle must be under an hour and at least three times --lease, since a freeze lasts that long")
    faults = {}
    for kind, (each, _) in _FAULTS.items():
        count = getattr(options, f"{kind}s")
        if kind in ("kill", "freeze", "hang", *FAULTS_OF[options.store]):
            faults[kind] = options.cases // each if count is None else count
        elif count:
            parser.error(f"--store {options.store} can have no {kind}")
    run = partial(_run, options, faults, worker_module)
    return run_and_report(parser, options, run, faults=faults, promises=PROMISES, figures=figures)


def _run(options: argparse.Namespace, faults: dict[str, int], worker_module: str, folder: Path) -> None:
    journal = Journal(folder)
    with open_store(options.store, folder) as store:
        # No unique key: nothing but the ledger's transaction keeps a row from being written twice.
        with closing(store.connect()) as database:
            database.execute("CREATE TABLE bookings (case_id TEXT, cents BIGINT, n BIGINT)")
        asyncio.run(_storm(options, faults, worker_module, journal, store))
        with closing(store.connect()) as database:
            bookings = database.execute("SELECT * FROM bookings").fetchall()
    moments = {line["n"]: line for line in read_logs(folder)["transactions"]}
    for case, cents, n in bookings:
        journal.write("receivers", case=case, cents=cents, n=n, at=moments[n]["at"], release=moments[n]["release"])


async def _storm(
    options: argparse.Namespace, counts: dict[str, int], worker_module: str, journal: Journal, store: Store
) -> None:
    seed, times = options.seed, Times(options.lease, options.settle)
    fleet = Fleet(options.workers, worker_module, [journal.folder, store.url, times], seed, release=1)
    batches = [f"batch-{number}" for number in range(options.cases // _CASES_FOR_A_BATCH)]
    # A case takes about 2.3 calls, and a batch 16. The faults fall on fewer, which leaves each one time to land.
    calls = 2 * options.cases + 8 * len(batches) - 40
    faults = Faults(fleet, journal, counts, calls=calls, seed=seed, times=times, on_database=store.faults)
    desk, deploys = Desk(fleet, journal), Deploys(fleet, journal)
    world = World(desk, faults, seed)
    clients = Clients(desk, world.receipts, faults.landing_late, seed=seed, times=times)
    buyers = Buyers(desk, world.receipts, faults.landing_late, seed=seed, times=times)
    cases = [f"case-{number}" for number in range(options.cases)]

    async def scenario() -> None:
        rolling_out = fleet.tasks.create_task(deploys.roll_out(calls))
        buying = fleet.tasks.create_task(buyers.run_batches(batches, calls))
        # Or a short run could be over before its faults and deploys have had their turn.
        await clients.run(cases, may_start=lambda: faults.can_land and not deploys.is_starting_workers)
        fleet.acknowledged = max(fleet.acknowledged, calls)  # In case so many went wrong that a deploy still waits.
        await asyncio.gather(rolling_out, buying)
        await faults.end()
        await asyncio.sleep(times.lease)  # A worker that has just woken gets its chance to do harm.
        await world.bank.finish()
        await clients.close(cases)
        await buyers.close_batches(batches)

    await fleet.run(world, scenario)


if __name__ == "__main__":
    sys.exit(main())
