"""Who runs, and on what."""

from dataclasses import dataclass, field
from pkgutil import resolve_name

from benchmarks.peers.job import Job


@dataclass(frozen=True)
class Entry:
    title: str
    step_durable: bool
    """Whether a kill in the next step leaves the model's answer recorded."""
    target: str | None
    """The class that runs single cases, if it has one."""
    options: dict = field(default_factory=dict)
    parent: str | None = None
    """The class that runs children, if it has one."""
    rival: str | None = None
    """For an interface of Firmloop's, the peer that it is compared with. By default, the fastest step-durable one."""

    @property
    def is_firmloop(self):
        return self.title.startswith("Firmloop")

    def open(self, url, world, as_parent=False):
        # Imported late, so that a contender's process loads no rival's code.
        return resolve_name(f"benchmarks.peers.{self.parent if as_parent else self.target}")(url, world, **self.options)


CONTENDERS = {
    "firmloop": Entry("Firmloop, Runtime", True, "with_firmloop:Loop", parent="with_firmloop:Children"),
    "firmloop-graph": Entry("Firmloop, rt.graph", True, "with_firmloop:Graph", rival="agent-sync"),
    "firmloop-graph-exit": Entry(
        "Firmloop, rt.graph, exit", True, "with_firmloop:Graph", {"durability": "exit"}, rival="agent-sync"
    ),
    "firmloop-middleware": Entry(
        "Firmloop, middleware", True, "with_middleware:GatedAgent", {"durability": "sync"}, rival="agent-sync"
    ),
    "graph": Entry(
        "Hand-written graph, sync", True, "with_langgraph:HandWritten", {"durability": "sync"}, "with_langgraph:FanOut"
    ),
    "subgraphs": Entry("Hand-written subgraphs, sync", True, None, {"durability": "sync"}, "with_langgraph:Subgraphs"),
    "dbos": Entry("DBOS, steps", True, "with_dbos:Workflow", parent="with_dbos:QueuedChildren"),
    "dbos-transaction": Entry("DBOS, transaction", True, "with_dbos:Workflow", {"transaction": True}),
    "agent-sync": Entry("create_agent, sync", True, "with_langgraph:Agent", {"durability": "sync"}),
    "agent": Entry("create_agent, defaults", False, "with_langgraph:Agent"),
    "floor": Entry("Hand-written graph, exit", False, "with_langgraph:HandWritten", {"durability": "exit"}),
    "bare": Entry("Bare commits", False, "bare:BareCommits"),
}


@dataclass(frozen=True)
class Workload:
    title: str
    job: Job
    cases: int
    at_once: int = 1
    through_proxy: bool = False
    only: str | None = None
    """The one contender that runs it. An agent's storage grows with the square of its steps."""
    has_parent: bool = False
    """The cases are the children of one parent."""

    def is_for(self, name):
        entry = CONTENDERS[name]
        return self.only in (None, name) and (entry.parent if self.has_parent else entry.target) is not None


def workloads(cases=200, at_once=16, steps=200, children=1000):
    gated = Job(gated=True)
    return {
        "gated": Workload("Gated case, one at a time", gated, cases),
        "concurrent": Workload(f"Gated case, {at_once} at once", gated, cases, at_once),
        "network": Workload("Gated case, 1 ms each way", gated, max(1, cases // 4), through_proxy=True),
        "network-concurrent": Workload(f"Gated case, 1 ms each way, {at_once} at once", gated, cases, at_once, True),
        "children": Workload(f"{children:,} gated children, approved in bulk", gated, children, has_parent=True),
        "long": Workload(f"A case of {steps:,} steps", Job(False, steps // 2), 3),
        "longer": Workload(f"A case of {10 * steps:,} steps", Job(False, 5 * steps), 1, only="firmloop"),
    }
