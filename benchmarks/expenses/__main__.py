"""Replay a log of expense claims on PostgreSQL under a test clock, while workers are killed. Then judge the logs."""

import argparse
import asyncio
import os
import sys
from contextlib import ExitStack
from ctypes import c_double
from functools import partial
from multiprocessing.sharedctypes import RawValue
from pathlib import Path

from benchmarks.chaos.clients import Desk
from benchmarks.chaos.command import at_least, parser_for, run_and_report
from benchmarks.chaos.faults import Faults
from benchmarks.chaos.fleet import Fleet
from benchmarks.chaos.journal import Journal
from benchmarks.expenses import checker, disorder
from benchmarks.expenses.bank import Bank
from benchmarks.expenses.replay import Replay
from benchmarks.expenses.submissions import Submission, read_submissions
from firmloop import FirmloopError, Runtime
from tests.support.postgres import Postgres

_SHARE_IN_DISORDER = 0.1


async def _replay(options: argparse.Namespace, submissions: list[Submission], folder: Path, store: str) -> None:
    # Shared memory: every process reads the same time.
    clock = RawValue(c_double, min(each.submitted for each in submissions).timestamp())
    journal = Journal(folder, lambda: clock.value)
    for each in submissions:
        journal.write("submissions", case=each.id, amount=str(each.amount), route=each.route, outcome=each.outcome)
    releases = disorder.pick(submissions, "payment_requested", options.disorder, options.seed)
    confirmations = disorder.pick(submissions, "payment_confirmed", options.disorder, options.seed)
    for what, chosen in (("release", releases), ("confirmation", confirmations)):
        for case, how in chosen.items():
            journal.write("disorder", case=case, what=what, how=how)

    fleet = Fleet(options.workers, "benchmarks.expenses.worker", [folder, store, clock], options.seed)
    calls = sum(len(each.events) + 1 for each in submissions)
    faults = Faults(fleet, journal, {"kill": options.kills}, calls=calls, seed=options.seed)
    desk = Desk(fleet, journal)
    bank = Bank(desk, faults, confirmations)
    replay = Replay(desk, bank, clock, submissions, releases)

    async def scenario() -> None:
        await replay.run()
        await faults.end()
        await replay.close()

    await fleet.run(bank, scenario)


def _run(options: argparse.Namespace, submissions: list[Submission], folder: Path) -> None:
    os.environ.pop("FIRMLOOP_MODEL", None)  # The log has no text for a model to read.
    with ExitStack() as stack:
        store = options.store or stack.enter_context(Postgres(fsync=True)).create_database()
        asyncio.run(_replay(options, submissions, folder, store))


def _share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError("must be from 0 to 1")
    return float(text)


def _empty_store(url: str) -> str:
    try:
        with Runtime(store=url) as runtime:
            if runtime.cases(limit=1):
                raise argparse.ArgumentTypeError("it has cases already")
    except FirmloopError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return url


def main() -> int:
    parser = parser_for("benchmarks.expenses", __doc__, workers=2)
    parser.add_argument("file", type=Path, help="the submissions, as JSON Lines or .jsonl.gz")
    parser.add_argument("--kills", type=at_least(0), help="SIGKILLs of a worker (default: one for 25 submissions)")
    parser.add_argument(
        "--disorder",
        type=_share,
        nargs="?",
        const=_SHARE_IN_DISORDER,
        default=0,
        metavar="SHARE",
        help="send this share (%(const)s if none is given) of the releases and confirmations early or twice",
    )
    parser.add_argument("--store", type=_empty_store, help="an empty store to use and keep (default: a throwaway one)")
    options = parser.parse_args()
    try:
        submissions = read_submissions(options.file)
    except (OSError, EOFError, ValueError) as error:
        parser.error(f"{options.file}: {getattr(error, 'strerror', None) or error}")
    if not submissions:
        parser.error(f"{options.file} holds no submissions")
    options.kills = len(submissions) // 25 if options.kills is None else options.kills
    run = partial(_run, options, submissions)
    return run_and_report(
        parser, options, run, faults={"kill": options.kills}, promises=checker.PROMISES, figures=checker.figures
    )


if __name__ == "__main__":
    sys.exit(main())
