"""What the chaos run and the claims run share as commands: options, a folder for logs, and the report."""

import argparse
import os
import signal
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path

from benchmarks.chaos.checker import Promise, judge
from benchmarks.chaos.journal import Logs, having, read_logs
from tests.support.postgres import NotInstalled

_MOST_SHOWN = 10


def at_least(least: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return count


def parser_for(program: str, description: str | None, *, workers: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(f"python -m {program}", description=description)
    parser.add_argument("--workers", type=at_least(2), default=workers, help="processes (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=1, help="fixes the people and the schedule of faults")
    parser.add_argument("--logs", type=Path, help="a new or empty folder for the logs (default: a temporary one)")
    return parser


def run_and_report(
    parser: argparse.ArgumentParser,
    options: argparse.Namespace,
    run: Callable[[Path], None],
    *,
    faults: Mapping[str, int],
    promises: Mapping[str, Promise],
    figures: Callable[[Logs], Mapping[str, object]],
) -> int:
    """Gives the exit status: 0 only if every fault landed and every promise held."""
    folder = options.logs or Path(tempfile.mkdtemp(prefix="firmloop-logs-"))
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        parser.error(f"{folder} is not an empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    print(f"Seed {options.seed}, {options.workers} workers, logs in {folder}", flush=True)
    os.environ["LANGSMITH_TRACING"] = "false"
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that no process is left behind.
    began = time.monotonic()
    try:
        run(folder.resolve())
    except NotInstalled as error:
        parser.error(str(error))
    logs = read_logs(folder)
    landed = {kind: Counter(line["place"] for line in having(logs["faults"], kind=kind)) for kind in faults}
    shown = {"Seconds": round(time.monotonic() - began), **{f"Fault: {kind}": landed[kind] for kind in faults}}
    for name, figure in {**shown, **figures(logs)}.items():
        print(f"{name}: {_spelt(figure)}")
    breaches = judge(logs, promises)
    breaches["Every fault landed"] = [
        f"{kind}: only {landed[kind].total()} of {count}; ask for fewer, or run more cases"
        for kind, count in faults.items()
        if landed[kind].total() < count
    ]
    for promise, found in breaches.items():
        print(f"{'FAILED' if found else 'ok':<7}{promise}" + (f" ({len(found)})" if found else ""))
        for breach in found[:_MOST_SHOWN]:
            print(f"       {breach!r}")
    return int(any(breaches.values()))


def _spelt(figure: object) -> str:
    if not isinstance(figure, Counter):
        return str(figure)
    parts = ", ".join(f"{name} {count:,}" for name, count in figure.most_common())
    return f"{figure.total():,} ({parts})" if parts else "0"
