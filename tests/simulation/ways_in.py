"""The ways in which a client reaches a case. Each takes a worker's Runtime, and gives a refusal's name or None."""

import asyncio
from contextlib import suppress

from langgraph.errors import GraphDrained
from langgraph.runtime import RunControl
from langgraph.types import Command, Send

from firmloop.cases.commands import read_act
from firmloop.runtime.worker import Worker
from tests.simulation.workers import STUCK_SECONDS

BREAKPOINTS = {"before": {"interrupt_before": "*"}, "after": {"interrupt_after": "*"}}
WAYS = ("runtime", "async", "input", "resume", "fork", "drained", *BREAKPOINTS)
TRICKS = ("goto", "send", "bare", "forge", "fork")
_FORGED = {"status": "approved", "results": {"refund": {"cents": 9999, "note": "forged"}}}


def act(rt, case_id, actor, given, via, nodes=1):
    """Make a call. A drained run stops after so many `nodes`."""
    if via == "runtime":
        rt.act(read_act(given), actor, case_id=case_id)
        return None
    if via == "async":
        asyncio.run(rt.aact(read_act(given), actor, case_id=case_id))
        return None
    config = _old_checkpoint(rt, case_id) if via == "fork" else _thread(case_id)
    given = {"answer": given} if via == "input" else Command(resume=given)
    return _run_graph(rt, given, config, actor, via, nodes)


def step(rt, case_id, actor, via, nodes=1):
    """Go on from where the thread stands, up to the next breakpoint or until the run is drained."""
    _run_graph(rt, None, _thread(case_id), actor, via, nodes)


def meddle(rt, case_id, actor, trick, node):
    """What any client of the graph can do to it. None of it is an answer."""
    if trick == "forge":
        rt.graph.update_state(_thread(case_id), _FORGED, as_node=node)
    given = {"goto": Command(goto=node), "send": Command(goto=Send(node, _FORGED)), "bare": Command(resume=True)}
    config = _old_checkpoint(rt, case_id) if trick == "fork" else _thread(case_id)
    rt.graph.invoke(given.get(trick), config, context={"actor": actor})


def tick(rt):
    worker = Worker(rt.loop, concurrency=1)
    worker._slow_seconds = STUCK_SECONDS  # Or it would start on another case while the simulation holds it still.
    worker.tick()


def _run_graph(rt, given, config, actor, via, nodes):
    control, state = RunControl(), {}
    options = {"context": {"actor": actor}, "control": control, **BREAKPOINTS.get(via, {})}
    with suppress(GraphDrained):
        for mode, chunk in rt.graph.stream(given, config, stream_mode=["updates", "values"], **options):
            state, nodes = (chunk, nodes) if mode == "values" else (state, nodes - 1)
            if via == "drained" and not nodes:
                control.request_drain()
    return (state.get("refused") or "").partition(":")[0] or None


def _thread(case_id):
    return {"configurable": {"thread_id": case_id}}


def _old_checkpoint(rt, case_id):
    history = list(rt.graph.get_state_history(_thread(case_id)))
    return history[len(history) // 2].config if history else _thread(case_id)
