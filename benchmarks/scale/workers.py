"""Two worker processes against one."""

import time
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from multiprocessing import get_context
from operator import itemgetter

from benchmarks.harness import cpu_seconds, figure, require, table
from benchmarks.peers.job import Document
from benchmarks.peers.with_firmloop import AUTHOR, expect
from benchmarks.scale.notices import AUTOMATIC, line, notices
from benchmarks.scale.watch import watching
from firmloop import Runtime

METHOD = """
    Each case's first draft has failed, and its retry is due. Workers that are already running, with default settings,
    draft, validate and publish them all. Cores busy counts the database too, which shares the machine. Lock waits are
    sessions found waiting for another's row or table, in looks 50 ms apart. SQLite has one writer at a time.
    One worker and two take turns, and each row is the median round."""
COLUMNS = ["Store", "Workers", "Cases/s (range)", "Ratio", "CPU ms a case", "Cores busy", "Shares", "Lock waits"]
_opened = {}


def leave_due(url, receiver, count):
    def write() -> Document:
        raise ConnectionError("The model is away.")

    earlier = datetime.now(UTC) - timedelta(hours=1)
    with Runtime(notices(receiver, write, AUTOMATIC), store=url, clock=lambda: earlier) as rt:
        return [expect("waiting", rt.start({}, by=AUTHOR)).id for _ in range(count)]


def open_worker(url, receiver, together):
    _opened.update(rt=Runtime(notices(receiver, approval=AUTOMATIC), store=url), together=together)


def work(really):
    _opened["together"].wait(300)  # So each process takes one of the calls.
    return _opened["rt"].tick() if really else 0


def run(bench, kind, count, workers):
    receiver, spawn = bench.receiver(), get_context("spawn")
    with (
        bench.store(kind) as url,
        ProcessPoolExecutor(workers, spawn, open_worker, (url, receiver, spawn.Barrier(workers))) as processes,
    ):
        ready = processes.map(work, [False] * workers)
        cases = leave_due(url, receiver, count)
        list(ready)
        with watching(url) as seen:
            cpu, began = cpu_seconds(), time.perf_counter()
            shares = list(processes.map(work, [True] * workers))
            seconds, cpu = time.perf_counter() - began, cpu_seconds() - cpu
    receiver.require(map(line, cases))
    require(sum(shares) == count, f"{count} cases were picked up {sum(shares)} times.")
    waits = "-" if seen.lock_waits is None else seen.lock_waits
    return count / seconds, [figure(1000 * cpu / count), f"{cpu / seconds:.2f}", " + ".join(map(str, shares)), waits]


def tables(options, bench):
    rows = []
    for kind in bench.stores:
        rounds = [[run(bench, kind, options.due, workers) for workers in (1, 2)] for _ in range(options.rounds)]
        one, two = (sorted(runs, key=itemgetter(0)) for runs in zip(*rounds, strict=True))
        for workers, runs in {1: one, 2: two}.items():
            (rate, rest), alone = runs[len(runs) // 2], one[len(one) // 2][0]
            spread = f"{figure(rate)} ({figure(runs[0][0])} to {figure(runs[-1][0])})"
            rows.append([kind, workers, spread, f"{rate / alone:.2f}x", *rest])
    yield table(f"Workers, on {options.due:,} due cases", METHOD, COLUMNS, rows)
