"""What the benchmarks of scale and of interfaces share: options, stores, clocks, the receiver's log and tables."""

import argparse
import os
import platform
import sqlite3
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from statistics import median

import psutil

from benchmarks.peers.job import WorkNotDone
from tests.support.postgres import NotInstalled, Postgres

STORES = {"sqlite": "SQLite", "postgres": "PostgreSQL"}


def command(name, description, parts, sizes, choices=()):
    """Run the chosen parts. Each takes the options and a `Bench`, and yields its tables."""
    parser = argparse.ArgumentParser(prog=f"python -m benchmarks.{name}", description=description)
    for option, names in {"--parts": parts, "--stores": STORES, **dict(choices)}.items():
        parser.add_argument(option, nargs="+", choices=names, default=[*names], metavar="NAME", help=", ".join(names))
    for option, (default, least, meaning) in sizes.items():
        parser.add_argument(option, type=_from(least), default=default, metavar="N", help=f"{meaning} ({default:,})")
    options = parser.parse_args()
    os.environ.update(LANGSMITH_TRACING="false", LANGSMITH_TRACING_V2="false", LANGGRAPH_CLI_NO_ANALYTICS="1")
    machine = f"{os.cpu_count()} {platform.machine()} cores, Python {platform.python_version()}"
    print(f"{machine}, SQLite {sqlite3.sqlite_version}. Every commit is synced to disk.", flush=True)
    try:
        with Bench(options.stores) as bench:
            for part in options.parts:
                began = time.perf_counter()
                print("", "\n\n".join(parts[part](options, bench)), sep="\n")
                took, load = time.perf_counter() - began, psutil.getloadavg()[0]
                print(f"\nThis part took {took:.0f} s, and ended at a load average of {load:.1f}.", flush=True)
    except (NotInstalled, WorkNotDone) as error:
        sys.exit(str(error))


def _from(least):
    def size(text):
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return size


class Bench(ExitStack):
    """A temporary folder and, once it is needed, a throwaway PostgreSQL."""

    def __init__(self, stores):
        super().__init__()
        self.stores = [STORES[name] for name in stores]
        self._folder = self.enter_context(tempfile.TemporaryDirectory(prefix="firmloop-benchmark-"))
        self._server = None

    def folder(self):
        return Path(tempfile.mkdtemp(dir=self._folder))

    def receiver(self):
        return Receiver(self.folder() / "receiver.log")

    @contextmanager
    def store(self, kind):
        """The URL of an empty store."""
        if kind == "SQLite":
            with tempfile.TemporaryDirectory(dir=self._folder) as folder:
                yield f"sqlite:///{folder}/store.db"
        else:
            self._server = self._server or self.enter_context(Postgres(fsync=True))
            with self._server.database() as url:
                yield url


class Receiver:
    """Where effects land: a file to which any process appends a line."""

    def __init__(self, path):
        self.path = Path(path)
        self.path.touch()

    def note(self, line):
        with self.path.open("a", encoding="utf-8") as log:
            log.write(f"{line}\n")

    def require(self, expected):
        found, expected = sorted(self.path.read_text(encoding="utf-8").splitlines()), sorted(expected)
        require(found == expected, f"The receiver's {len(found)} lines are not the {len(expected)} that were due.")


def require(holds, otherwise):
    if not holds:
        raise WorkNotDone(otherwise)


def timed(call, *arguments, **options):
    began = time.perf_counter()
    value = call(*arguments, **options)
    return time.perf_counter() - began, value


def in_turns(call, subjects, repeats, patience=2.0):
    """For each subject, the median of the seconds that `call` reports. They take turns, so noise slows them alike."""
    rounds, deadline = [], time.monotonic() + patience
    while len(rounds) < repeats and (not rounds or time.monotonic() < deadline):
        rounds.append([call(subject) for subject in subjects])
    return [median(seconds) for seconds in zip(*rounds, strict=True)]


def cpu_seconds():
    """Of this process and all that it started, ended or not: commands, servers and PostgreSQL."""
    total = time.process_time() + sum(os.times()[2:4])
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(child.cpu_times()[:4])
    return total


def stored_bytes(rt):
    """Tables and indexes, the checkpointer's among them."""
    database = rt.ledger.database
    if database.name.startswith("sqlite"):
        return database.query("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")[0][0]
    return int(database.query("SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables")[0][0])


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 1 else f"{value:.2f}"


def ms(seconds):
    return figure(1000 * seconds)


def compared(first, second, shown=ms):
    return shown(first), shown(second), f"{figure(second / first)}x" if first else "-"


def table(title, method, columns, rows):
    lines = [f"| {' | '.join(map(str, row))} |" for row in [columns, ["---"] * len(columns), *rows]]
    return "\n".join([f"### {title}", "", " ".join(method.split()), "", *lines])
