"""Recording a failed call of a tool that changes nothing, with when to try it again."""

from firmloop.cases.errors import DomainError, NotPerformed
from firmloop.cases.events import NewEvent
from firmloop.loop.calls import Reply
from firmloop.loop.run import Run
from firmloop.policy import settlement
from firmloop.tools.errors import retry_after


def failed(run: Run, tool: str, reply: Reply) -> NewEvent:
    again = reply.error.retry if isinstance(reply.error, NotPerformed) else not isinstance(reply.error, DomainError)
    return settlement.failure(run.plan, run, tool, reply.trouble, again=again, at_least=retry_after(reply.error))
