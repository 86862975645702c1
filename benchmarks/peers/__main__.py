"""Time Firmloop and its peers on one throwaway PostgreSQL with fsync on, and print the figures as Markdown.

Each trial has a new process and an empty database, warms up, and is checked against the receiver's own table.
Contenders take turns within each round, so that a busy machine slows them alike: trust ratios, not absolute figures.
"""

import argparse
import os
import platform
import sys
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import psycopg

from benchmarks.peers import report
from benchmarks.peers.job import WorkNotDone
from benchmarks.peers.lineup import CONTENDERS, workloads
from benchmarks.peers.measure import measure
from benchmarks.peers.proxy import delaying_proxy
from tests.support.postgres import NotInstalled, Postgres, through_port


def parse_options():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    for option, names in {"--contenders": list(CONTENDERS), "--workloads": list(workloads())}.items():
        parser.add_argument(option, nargs="+", choices=names, default=names, metavar="NAME", help=", ".join(names))
    sizes = {
        "--cases": (200, "gated cases in a trial; a quarter as many for 'network'"),
        "--at-once": (16, "callers in the concurrent workloads"),
        "--steps": (200, "steps in 'long', an even number; ten times as many in 'longer', which is Firmloop's alone"),
        "--children": (1000, "children of the parent in 'children'"),
        "--rounds": (3, "trials of each contender, of which the median is reported"),
    }
    for option, (default, meaning) in sizes.items():
        parser.add_argument(option, type=positive, default=default, metavar="N", help=f"{meaning} (default {default})")
    parser.add_argument("--svg", type=Path, metavar="FILE", help="also draw a chart")
    options = parser.parse_args()
    if options.steps % 2:
        parser.error("--steps must be even: each model call is followed by an insert")
    if options.svg and not options.svg.parent.is_dir():
        parser.error(f"--svg: there is no folder {options.svg.parent}")
    return options


def positive(text):
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def trial(server, proxy_port, name, workload):
    with server.database() as direct_url, ProcessPoolExecutor(1, get_context("spawn")) as process:
        url = through_port(direct_url, proxy_port) if workload.through_proxy else direct_url
        try:
            return process.submit(measure, CONTENDERS[name], workload, url, direct_url, server.process.pid).result()
        except WorkNotDone as error:
            sys.exit(f"{CONTENDERS[name].title} did not do the work: {error}")


def round_trip_ms(url):
    times = []
    with psycopg.connect(url, autocommit=True) as connection:
        for _ in range(51):
            started = time.perf_counter()
            connection.execute("SELECT 1")
            times.append(1000 * (time.perf_counter() - started))
    return median(times)


def setting(server, proxy_port, rounds):
    with psycopg.connect(server.url) as connection:
        postgres = connection.execute("SHOW server_version").fetchone()[0].split()[0]
    libraries = ", ".join(f"{name} {version(name)}" for name in ("firmloop", "langgraph", "langchain", "dbos"))
    return (
        f"For each case, the median of {rounds} interleaved round(s) on {os.cpu_count()} {platform.machine()} cores. "
        f"Python {platform.python_version()}, PostgreSQL {postgres} with fsync on, {libraries}. "
        f"A round trip to the database takes {round_trip_ms(server.url):.2f} ms, "
        f"or {round_trip_ms(through_port(server.url, proxy_port)):.2f} ms through the proxy."
    )


def main():
    options = parse_options()
    os.environ.update(LANGSMITH_TRACING="false", LANGSMITH_TRACING_V2="false")
    available = workloads(options.cases, options.at_once, options.steps, options.children)
    results = {}
    with Postgres(fsync=True) as server, delaying_proxy(server.port) as proxy_port:
        print(setting(server, proxy_port, options.rounds), flush=True)
        for workload in (available[name] for name in options.workloads):
            if not (names := [name for name in options.contenders if workload.is_for(name)]):
                continue
            trials = results[workload.title] = defaultdict(list)
            for number in range(options.rounds):
                for name in reversed(names) if number % 2 else names:  # Nobody always goes first.
                    print(f"Round {number + 1}: {workload.title}: {CONTENDERS[name].title}", file=sys.stderr)
                    trials[name].append(trial(server, proxy_port, name, workload))
            print(f"\n{report.markdown(workload.title, trials)}", flush=True)
    if options.svg:
        options.svg.write_text(report.svg(results), encoding="utf-8")


if __name__ == "__main__":
    try:
        main()
    except NotInstalled as error:
        sys.exit(str(error))
