"""One contender on one workload, once."""

import gc
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import NamedTuple

import psutil
import psycopg

from benchmarks.peers.job import WorkNotDone, World

_DATABASE_TOTALS = """
    SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint,
           (SELECT coalesce(sum(pg_total_relation_size(relid) - pg_relation_size(relid, 'fsm')), 0)::bigint
            FROM pg_stat_user_tables WHERE relname <> %s),
           (pg_current_wal_insert_lsn() - '0/0')::bigint
"""


class Cost(NamedTuple):
    seconds: float
    python_seconds: float
    database_seconds: float
    commits: float
    """Transactions that wrote, the effect's own among them."""
    stored_bytes: float
    """Growth of the contender's tables and indexes. The receiver's table is left out."""
    log_bytes: float


class Trial(NamedTuple):
    per_case: Cost
    approval_to_effect: list[float]
    phases: tuple[float, ...] = ()
    """For a parent, the seconds until all its children wait, and from their approval until it has their results."""


def measure(entry, workload, url, direct_url, server_pid):
    """The contender and the receiver use `url`, which may be a proxy's. Nothing else may be using the server."""
    warm_cases = 20 if workload.has_parent else 5 * workload.at_once if workload.job.gated else 1
    warm_up = [f"warm-{number}" for number in range(warm_cases)]
    cases = [f"case-{number}" for number in range(workload.cases)]
    with (
        psycopg.connect(direct_url, autocommit=True) as database,
        closing(World(url, workload.job)) as world,
        closing(entry.open(url, world, workload.has_parent)) as contender,
        ThreadPoolExecutor(workload.at_once) as callers,
    ):

        def play_all(name, cases):
            if workload.has_parent:
                return play_parent(contender, world, name, cases)
            return list(callers.map(lambda case: play(contender, world, case), cases)), ()

        play_all("warm", warm_up)
        gc.collect()  # Or the collection that the imports made due falls inside some trials and not others.
        totals, server_cpu = database.execute(_DATABASE_TOTALS, [World.TABLE]).fetchone(), _cpu_seconds(server_pid)
        before = Cost(time.perf_counter(), time.process_time(), server_cpu, *totals)
        waits, phases = play_all("parent", cases)
        clocks = time.perf_counter(), time.process_time(), _cpu_seconds(server_pid)
        after = Cost(*clocks, *database.execute(_DATABASE_TOTALS, [World.TABLE]).fetchone())
        world.check_finished(warm_up + cases)
    per_case = Cost(*((end - start) / len(cases) for start, end in zip(before, after, strict=True)))
    return Trial(per_case, waits if workload.job.gated else [], phases)


def play(contender, world, case):
    """Run one case, and return the seconds from its approval to its effect."""
    if not world.job.gated:
        contender.run(case)
        return None
    shown, handle = contender.start(case)
    world.check_pause(case, shown)
    approved_at = time.perf_counter()
    contender.approve(case, handle)
    if case not in world.published_at:
        raise WorkNotDone(f"{case} was approved but not published")
    return world.published_at[case] - approved_at


def play_parent(contender, world, parent, cases):
    """Run one parent. Return the seconds from the approval to each child's effect, and those of its two phases."""
    began = time.perf_counter()
    shown, handle = contender.start(parent, cases)
    by_case = {document.case: document for document in shown}
    if len(shown) != len(cases) or by_case.keys() != set(cases):
        raise WorkNotDone(f"{len(shown)} documents were shown, not one for each of {len(cases)} children")
    for case in cases:
        world.check_pause(case, by_case[case])
    approved_at = time.perf_counter()
    results = contender.approve(parent, handle)
    phases = approved_at - began, time.perf_counter() - approved_at
    if results != dict.fromkeys(cases, 1) or not world.published_at.keys() >= set(cases):
        raise WorkNotDone(f"{parent} did not end with the result of each child's insert")
    return [world.published_at[case] - approved_at for case in cases], phases


def _cpu_seconds(pid):
    """Of a process and its children, both those that have ended and those still running."""
    server = psutil.Process(pid)
    own = server.cpu_times()
    total = own.user + own.system + own.children_user + own.children_system
    for child in server.children():
        with suppress(psutil.NoSuchProcess):
            times = child.cpu_times()
            total += times.user + times.system
    return total
