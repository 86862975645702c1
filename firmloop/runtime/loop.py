"""The plain loop, which drives the nodes for `Runtime`, the CLI, the inbox and workers. It writes no checkpoint."""

import asyncio
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from firmloop.cases.errors import OutdatedCode
from firmloop.cases.sessions import Status
from firmloop.cases.suspensions import is_held
from firmloop.cases.time import span
from firmloop.loop import intake
from firmloop.loop.calls import Calls
from firmloop.loop.run import Run
from firmloop.loop.services import Services
from firmloop.loop.suspensions import RECHECK_AFTER
from firmloop.nodes.policy import policy
from firmloop.nodes.wiring import TOOL_NODES, run_tool_node
from firmloop.policy import schedule


class PlainLoop:
    def __init__(self, services: Services) -> None:
        self.services = services

    def drive(self, run: Run) -> Run:
        """Take a run to its next pause."""
        with self.services.observer.run(run), _outside_any_graph():
            self.services.caller.drive(_to_next_pause(run))
        return run

    async def adrive(self, run: Run) -> Run:
        run.is_async = True
        with self.services.observer.run(run), _outside_any_graph():
            await self.services.caller.adrive(_to_next_pause(run))
        return run

    def on_running_loop(self) -> Callable[[Run], Run]:
        """A `drive` for other threads that keeps to this event loop, to which the tools' async clients are bound."""
        event_loop = asyncio.get_running_loop()
        return lambda run: asyncio.run_coroutine_threadsafe(self.adrive(run), event_loop).result()


def _to_next_pause(run: Run) -> Calls[None]:
    if intake.open_run(run):
        route = yield from policy(run)
        while route.node in TOOL_NODES:
            stop = yield from run_tool_node(run, route)
            route = yield from policy(run, stop)
    if run.picked_up and run.case.seq and not run.has_committed:
        _reset_timer(run)


def _reset_timer(run: Run) -> None:
    """Picking a case up moved its timer, and no commit has set that anew."""
    due_at = schedule.next_timer(run.case, run.services.lease)
    if due_at is not None and not isinstance(run.refusal, OutdatedCode):  # Newer code must get it at once.
        due_at = max(due_at, run.now + 1, run.renewed_until if run.case.workflow.status == Status.RUNNING else 0)
        if is_held(run.case):
            timers = run.now + span(RECHECK_AFTER), run.case.workflow.wake_at, run.case.workflow.deadline_at
            due_at = min(at for at in timers if at is not None and at > run.now)
    run.services.ledger.reset_timer(run.case, due_at, queue.name if (queue := run.places.waits_in) else None)


@contextmanager
def _outside_any_graph() -> Iterator[None]:
    """Called from another graph's node, a tool's own graph or model must not be taken for part of that one."""
    if "langchain_core.runnables.config" not in sys.modules:  # So no graph is running, and the import is slow.
        yield
        return
    from langchain_core.runnables.config import var_child_runnable_config

    token = var_child_runnable_config.set(None)
    try:
        yield
    finally:
        var_child_runnable_config.reset(token)
