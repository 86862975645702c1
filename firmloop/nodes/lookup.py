"""The `lookup` node: reads the world."""

from firmloop.loop import reads
from firmloop.loop.calls import Calls
from firmloop.loop.run import Run
from firmloop.policy.decisions import CallTool


def lookup(run: Run, decision: CallTool) -> Calls[None]:
    yield from reads.look_up(run, run.plan.steps[decision.tool], decision.given)
