"""The gated case through each interface: first with a small Result, then with large ones."""

import os
import time
import uuid
from contextlib import contextmanager
from statistics import median

from benchmarks.harness import cpu_seconds, ms, require, table, timed
from benchmarks.interfaces.domains import RECEIVER, expected_line
from benchmarks.interfaces.ways import WAYS

GATED = """
    A scripted model drafts 2 KB, which is validated, approved by a second person and published. Times are medians, one
    case at a time, after one to warm up. CPU is that of a whole case in every process: client, server and database. The
    middleware's agent keeps its checkpoints in memory. The LangGraph API is that of `langgraph dev`, whose queue is
    polled. Each command is a new process. For the inbox, a case starts by REST, and approving it takes the list, the
    Request's page, the post and the page that follows."""
LARGE = """
    The same case, once, with a large Result that is also the effect's argument. A record is a Pydantic model of four
    fields, and about 64 bytes."""
_COSTS = ["Start, ms", "Approve, ms", "CPU, ms"]
_PATIENCE_SECONDS = 2


@contextmanager
def opened(bench, kind, way):
    """Yields a function that plays cases, and gives their costs."""
    receiver, delivered = bench.receiver(), []
    os.environ[RECEIVER] = str(receiver.path)

    def play(domain, size):
        case_id = str(uuid.uuid4())
        starting, request = timed(start, domain, case_id, size)
        receiver.require(delivered)
        approving, status = timed(approve, domain, case_id, request)
        require(status == "completed", f"Through {way.title}, an approval left the case {status}.")
        delivered.append(expected_line(domain, case_id, size))
        receiver.require(delivered)
        return starting, approving

    def costs(domain, size, repeats):
        times, cpu, deadline = [], cpu_seconds(), time.monotonic() + _PATIENCE_SECONDS
        while len(times) < repeats and time.monotonic() < deadline:
            times.append(play(domain, size))
        return [*(ms(median(each)) for each in zip(*times, strict=True)), ms((cpu_seconds() - cpu) / len(times))]

    with bench.store(kind) as store, way.open(store, bench.folder()) as (start, approve):
        play("document", 0)
        yield costs


def gated(options, bench):
    rows = []
    for way in map(WAYS.get, options.interfaces):
        for kind in bench.stores:
            with opened(bench, kind, way) as costs:
                rows.append([way.title, kind, *costs("document", 0, options.repeats)])
    yield table("The gated case", GATED, ["Interface", "Store", *_COSTS], rows)


def large(options, bench):
    rows, size = [], 1024 * options.result_kib
    for way in (WAYS[name] for name in options.interfaces if WAYS[name].large):
        for kind in bench.stores:
            with opened(bench, kind, way) as costs:
                for domain, shape in {"text": "One string", "records": "Small records"}.items():
                    rows.append([shape, way.title, kind, *costs(domain, size, 1)])
    rows.sort(key=lambda row: row[0])
    yield table(f"A Result of {options.result_kib:,} KiB", LARGE, ["Shape", "Interface", "Store", *_COSTS], rows)
