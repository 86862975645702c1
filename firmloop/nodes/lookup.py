"""The `lookup` node: reads the world, or lists a parent's children."""

from firmloop.loop import children, reads
from firmloop.loop.calls import Calls
from firmloop.loop.run import Run
from firmloop.policy.decisions import CallTool


def lookup(run: Run, decision: CallTool) -> Calls[None]:
    step = run.plan.steps[decision.tool]
    if step.children:
        yield from children.list_children(run, step, decision.given)
    else:
        yield from reads.look_up(run, step, decision.given)
