"""A store with many cases that wait for a person, against one with few."""

import threading
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from multiprocessing import get_context

import psutil

from benchmarks.harness import compared, figure, in_turns, require, table, timed
from benchmarks.peers.with_firmloop import AUTHOR, EDITOR, expect
from benchmarks.scale.notices import line, notices
from firmloop import Actor, Runtime

METHOD = """
    One case is run to its approval, and its rows in the ledger and the checkpointer are copied in SQL under new ids and
    earlier start times. The cases that are answered are real, and are started among them. Memory and threads are those
    of a new process after a tick and a page of the inbox. Times are medians, in ms."""
ORIGINAL = "parked-original"
NEWCOMER = Actor("cy")
PAGE = 50
_NAMING_COLUMNS = {
    "firmloop_cases": "id",
    **dict.fromkeys(("firmloop_events", "firmloop_payloads", "firmloop_inbox", "firmloop_readers"), "case_id"),
    **dict.fromkeys(("firmloop_states", "firmloop_terms"), "case_id"),
    **dict.fromkeys(("checkpoints", "checkpoint_writes", "writes"), "thread_id"),
}


def copy_original(database, count, original=ORIGINAL):
    """The copies can be listed and read. Their hash chains are the original's, so they would not verify."""
    numbers = f"WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})"
    new_id, sqlite = f"'{original.partition('-')[0]}-' || (10000000 + n)", database.name.startswith("sqlite")
    changed = {"state": f"replace(state, '{original}', {new_id})"}
    changed |= {column: f"{column} - n" for column in ("started_at", "since")}
    with database.transaction() as connection:
        for name, key in _NAMING_COLUMNS.items():
            if count and database.has_table(connection, name):
                columns = [each[0] for each in connection.execute(f"SELECT * FROM {name} LIMIT 0").description]
                values = ", ".join({**changed, key: new_id}.get(column, column) for column in columns)
                model = f"model AS MATERIALIZED (SELECT * FROM {name} WHERE {key} = '{original}')"
                connection.execute(f"{numbers}, {model} INSERT INTO {name} SELECT {values} FROM numbers, model")
    if not sqlite:
        database.query("VACUUM ANALYZE")  # Or autovacuum would do so in the middle of the timings.
        database.query("CHECKPOINT")


class Store:
    def __init__(self, stack, bench, kind, count):
        self.receiver, self.answered, self.count = bench.receiver(), [], count
        self.url = stack.enter_context(bench.store(kind))
        self.rt = stack.enter_context(Runtime(notices(self.receiver), store=self.url))
        expect("waiting", self.rt.start({}, by=AUTHOR, case_id=ORIGINAL))
        copy_original(self.rt.ledger.database, count - 1)
        waiting = self.rt.ledger.database.query("SELECT count(*) FROM firmloop_cases WHERE status = 'waiting'")
        require(waiting == [(count,)], "The copies are not all there.")

    def answer(self):
        case = self.rt.start({}, by=AUTHOR)
        seconds, case = timed(self.rt.approve, case.pending.id, by=EDITOR)
        self.answered.append(expect("completed", case).id)
        return seconds

    def tick(self):
        seconds, ran = timed(self.rt.tick)
        require(not ran, "A tick ran a parked case.")
        return seconds

    def read(self, listing, full):
        seconds, found = timed(listing, self.rt)
        require(len(found) == (min(PAGE, self.count) if full else 0), f"A page held {len(found)} items.")
        return seconds


def page(listing, *, full):
    return partial(Store.read, listing=listing, full=full)


CALLS = {
    "An inbox page": page(lambda rt: rt.inbox(EDITOR, PAGE), full=True),
    "An empty inbox": page(lambda rt: rt.inbox(NEWCOMER), full=False),
    "An inbox, filtered to nothing": page(lambda rt: rt.inbox(EDITOR, kind="resolution"), full=False),
    "A page of cases": page(lambda rt: rt.cases(limit=PAGE), full=True),
    "Cases of a status that none has": page(lambda rt: rt.cases(status="blocked"), full=False),
    "Overdue cases, of which there are none": page(lambda rt: rt.cases(overdue=True), full=False),
    "Cases that an editor may read": page(lambda rt: rt.cases(by=EDITOR, limit=PAGE), full=True),
    "Cases that a newcomer may read": page(lambda rt: rt.cases(by=NEWCOMER), full=False),
    "An editor's cases of a status that none has": page(lambda rt: rt.cases(by=EDITOR, status="blocked"), full=False),
    "An idle tick": Store.tick,
    "An answer": Store.answer,
}


def footprint(url, receiver):
    with Runtime(notices(receiver), store=url) as rt:
        rt.tick()
        rt.inbox(EDITOR)
        return psutil.Process().memory_info().rss / 2**20, threading.active_count()


def tables(options, bench):
    rows, counts = [], (options.few, options.parked)
    for kind in bench.stores:
        with ExitStack() as stack:
            stores = [Store(stack, bench, kind, count) for count in counts]
            rows += [[kind, name, *compared(*in_turns(call, stores, options.repeats))] for name, call in CALLS.items()]
            with ProcessPoolExecutor(2, get_context("spawn"), max_tasks_per_child=1) as processes:
                futures = [processes.submit(footprint, store.url, store.receiver) for store in stores]
                memory, threads = zip(*(future.result() for future in futures), strict=True)
            rows += [[kind, "Memory, MiB", *compared(*memory, figure)], [kind, "Threads", *compared(*threads, str)]]
            for store in stores:
                store.receiver.require(map(line, store.answered))
    yield table("Parked cases", METHOD, ["Store", "Work", *(f"{count:,} cases" for count in counts), "Ratio"], rows)
