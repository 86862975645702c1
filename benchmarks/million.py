"""Time each operation on a large store: `python -m benchmarks.million [EVENTS] [sqlite|postgres]`.

One refund case is run for real, and copied under new ids with its chain linked afresh. Each command is its own process.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from datetime import UTC, datetime

from tests.operations.stores import copy, finished
from tests.support.postgres import Postgres
from tests.support.refunds import World

refunds = World(None).domain()
ORIGINAL = "original-case"


def fill(store, events):
    with closing(World(store)) as world:
        world.clock.now = datetime(2020, 1, 1, tzinfo=UTC)
        rt = world.runtime()
        finished(rt, ORIGINAL)
        copy(rt, ORIGINAL, events // len(rt.events(ORIGINAL)))
        rt.ledger.database.query("ANALYZE")


def measure(*arguments):
    began = time.perf_counter()
    peak = (
        "import atexit; atexit.register(lambda: print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]))"
    )
    program = f"{peak}; from firmloop.cli import main; main()"
    used = os.times()
    said = subprocess.run([sys.executable, "-c", program, *arguments], stdout=subprocess.PIPE, text=True, check=True)
    cpu = sum(os.times()[2:4]) - sum(used[2:4])
    summary, *_, kilobytes = said.stdout.splitlines()
    took = f"{time.perf_counter() - began:6.1f} s, {cpu:6.1f} s of CPU, {int(kilobytes) // 1024:4} MiB"
    print(f"{' '.join(arguments[:2]):24} {took}  {summary}", flush=True)


def main(events="1000000", database="sqlite"):
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        store = stack.enter_context(Postgres()).url if database == "postgres" else f"sqlite:///{folder}/store.db"
        os.environ.update(FIRMLOOP_STORE=store, FIRMLOOP_AUDIT_KEY="a key to measure with")
        fill(store, int(events))
        measure("verify")
        measure("export", "-o", f"{folder}/export.jsonl")
        measure("verify", "--file", f"{folder}/export.jsonl")
        measure("replay", "--domain", "benchmarks.million:refunds")
        measure("erase", ORIGINAL, "--role", "operator")
        measure("prune", "--older-than", "1d", "--role", "operator")


if __name__ == "__main__":
    main(*sys.argv[1:])
