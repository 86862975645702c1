"""Many cases at once, each of which awaits a slow model."""

import asyncio
import time

from benchmarks.harness import cpu_seconds, figure, table
from benchmarks.peers.job import Document
from benchmarks.peers.with_firmloop import AUTHOR, expect
from benchmarks.scale.notices import AUTOMATIC, line, notice, notices
from benchmarks.scale.watch import watching
from firmloop import Runtime

METHOD = """
    One event loop starts every case with `astart`, on default settings. Each awaits its draft, and is validated and
    published with no person. The allowance is 1.25 times the run with no wait, plus the wait. Threads and connections
    are the most seen, in looks 50 ms apart. CPU includes the database's."""
COLUMNS = ["Store", "Wait, s", "Total, s", "Allowance, s", "CPU, s", "Most calls at once", "Threads", "Connections"]


async def run(bench, kind, count, wait):
    receiver, calling, most = bench.receiver(), set(), 0

    async def write(case_id: str) -> Document:
        nonlocal most
        calling.add(case_id)
        most = max(most, len(calling))
        await asyncio.sleep(wait)
        calling.remove(case_id)
        return notice(case_id)

    with bench.store(kind) as url, Runtime(notices(receiver, write, AUTOMATIC), store=url) as rt:
        cases = [await rt.astart({}, by=AUTHOR)]
        with watching(url) as seen:
            cpu, began = cpu_seconds(), time.perf_counter()
            cases += await asyncio.gather(*(rt.astart({}, by=AUTHOR) for _ in range(count)))
            seconds, cpu = time.perf_counter() - began, cpu_seconds() - cpu
    receiver.require(line(expect("completed", case).id) for case in cases)
    return seconds, [figure(cpu), f"{most:,}", seen.threads, seen.connections or "-"]


def tables(options, bench):
    rows, wait = [], options.wait_ms / 1000
    for kind in bench.stores:
        (quick, first), (slow, second) = (asyncio.run(run(bench, kind, options.at_once, each)) for each in (0, wait))
        rows.append([kind, 0, figure(quick), "-", *first])
        rows.append([kind, f"{wait:g}", figure(slow), figure(1.25 * quick + wait), *second])
    yield table(f"{options.at_once:,} cases at once", METHOD, COLUMNS, rows)
