"""Resuming and reading a long case, against a short one."""

from contextlib import ExitStack
from math import inf

from benchmarks.harness import compared, figure, in_turns, require, stored_bytes, table, timed
from benchmarks.peers.job import Document
from benchmarks.peers.with_firmloop import AUTHOR, EDITOR, expect
from benchmarks.scale.notices import AUTOMATIC, REVIEWED, line, notice, notices
from firmloop import Budget, Runtime

METHOD = """
    A case drafts and publishes notices, a step each, and then needs a person for each later one. An approval publishes
    a notice, and runs on to the next approval. Each case has a store of its own. Times are in ms; all but the first
    are medians."""


class LongCase:
    def __init__(self, stack, bench, kind, steps):
        self.receiver, self.published = bench.receiver(), steps // 2
        unreviewed = self.published

        def write(case_id: str, document: Document | None = None) -> Document:
            return notice(case_id, document.number + 1 if document else 1)

        domain = notices(
            self.receiver,
            write,
            lambda document: AUTOMATIC if document.number <= unreviewed else REVIEWED,
            goal=lambda: False,
            budget=Budget(steps=None, model_calls=None),
            repeat=True,
        )
        self.rt = stack.enter_context(Runtime(domain, store=stack.enter_context(bench.store(kind))))
        empty = stored_bytes(self.rt)
        self.seconds, self.case = timed(self.rt.start, {}, by=AUTHOR, case_id="long")
        self.bytes = stored_bytes(self.rt) - empty
        self.events = len(self.rt.events(expect("waiting", self.case).id))

    def approve(self):
        seconds, self.case = timed(self.rt.approve, self.case.pending.id, by=EDITOR)
        self.published += 1
        return seconds

    def get(self):
        seconds, case = timed(self.rt.get, "long")
        require(case.results["document"].value.number == self.published + 1, "get showed another notice.")
        return seconds

    def wake(self):
        config = {"configurable": {"thread_id": "long"}}
        seconds, out = timed(self.rt.graph.invoke, {}, config, context={"actor": AUTHOR})
        require(out["__interrupt__"][0].value["id"] == self.case.pending.id, "The graph showed another Request.")
        return seconds

    def page_of_events(self):
        seconds, events = timed(self.rt.events, "long", after=max(self.events - 50, 0), limit=50)
        require(len(events) >= min(self.events, 50), "The page of events was short.")
        return seconds


CALLS = {
    "`approve`": LongCase.approve,
    "`get`": LongCase.get,
    "Wake the graph": LongCase.wake,
    "50 late events": LongCase.page_of_events,
}


def tables(options, bench):
    rows, lengths = [], (options.steps, 10 * options.steps)
    for kind in bench.stores:
        with ExitStack() as stack:
            short, long = cases = [LongCase(stack, bench, kind, steps) for steps in lengths]
            rows.append([kind, "Run to the first approval", *compared(short.seconds, long.seconds)])
            rows.append([kind, "KB stored", *compared(short.bytes / 1000, long.bytes / 1000, figure)])
            rows += [
                [kind, name, *compared(*in_turns(call, cases, options.repeats, inf))] for name, call in CALLS.items()
            ]
            for case in cases:
                case.receiver.require(line("long", number + 1) for number in range(case.published))
    yield table("A long case", METHOD, ["Store", "Work", *(f"{steps:,} steps" for steps in lengths), "Ratio"], rows)
