"""A Runtime whose calls go through `rt.graph`, so that one suite tests both drivers."""

from dataclasses import replace

from langgraph.types import Command

from firmloop.cases.commands import ACTION_FIELDS, Start
from tests.support.refunds import World


class GraphWorld(World):
    def runtime(self, domain=None, **options):
        return through_graph(super().runtime(domain, **options))


def through_graph(rt):
    """Timers and late answers stay with the plain loop, as they do in production."""
    plain, aplain = rt.loop.drive, rt.loop.adrive

    def drive(run):
        if not run.commands:
            return plain(run)
        graph, runs = _watched(rt.graph)
        graph.invoke(*_as_input(run), context={"actor": run.actor})
        return runs[0]

    async def adrive(run):
        if not run.commands:
            return await aplain(run)
        graph, runs = _watched(rt.graph)
        await graph.ainvoke(*_as_input(run), context={"actor": run.actor})
        return runs[0]

    rt.loop.drive, rt.loop.adrive = drive, adrive
    return rt


def _watched(graph):
    """A copy that hands over its run, from which the Runtime takes the case or the refusal."""
    runs, watched = [], graph.copy()
    watched.host = replace(graph.host, admit=runs.append)
    return watched, runs


def _as_input(run):
    (command,), thread = run.commands, {"configurable": {"thread_id": run.case_id}}
    if isinstance(command, Start):
        return {"task": command.task, "domain": command.domain}, thread
    fields = {name: getattr(command, name) for name in ACTION_FIELDS[command.action]}
    return Command(resume={"action": command.action, **fields}), thread
