"""The `question` node: calls a tool that returns an `Interaction`, and opens its Request."""

from firmloop.cases.events.requests import Requested
from firmloop.loop import reads
from firmloop.loop.calls import Calls
from firmloop.loop.run import Run
from firmloop.policy.decisions import Ask, CallTool
from firmloop.policy.freshness import Freshness


def question(run: Run, decision: Ask) -> Calls[None]:
    events = yield from reads.ask(run, run.plan.steps[decision.subject], decision.given)
    target = events[0].request.target if isinstance(events[0], Requested) else None
    if target and (due := _due_lookup(run, target.result)):
        # Only now is it known that the question needs this lookup. The Policy comes back to the question after it.
        yield from reads.look_up(run, run.plan.steps[due.tool], due.given)
    else:
        run.record(events)


def _due_lookup(run: Run, name: str) -> CallTool | None:
    freshness = Freshness(run.plan, run)
    due = freshness.next_due_check(freshness.dependencies_of([name]))
    return due if due and due.mode == "lookup" else None
