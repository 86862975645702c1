"""The `question` node: calls a tool that returns an `Interaction`, and opens its Request."""

from firmloop.loop import reads
from firmloop.loop.calls import Work
from firmloop.loop.run import Run
from firmloop.policy.decisions import Ask


def question(run: Run, decision: Ask) -> Work[None]:
    run.record((yield from reads.ask(run, run.plan.steps[decision.subject], decision.given)))
