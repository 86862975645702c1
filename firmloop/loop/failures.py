"""Recording a failed call of a tool that changes nothing, with when to try it again."""

from firmloop.cases.events.calls import ToolFailed
from firmloop.cases.time import moment
from firmloop.loop.calls import Reply
from firmloop.loop.recording import RecordingContext
from firmloop.policy import settlement
from firmloop.tools.errors import is_hopeless, retry_after


def failed(run: RecordingContext, tool: str, reply: Reply) -> ToolFailed:
    # After a refusal, the error in hand may only be that of a parser that got no answer.
    again = not is_hopeless(reply.error) and not is_hopeless(reply.usage.unfinished)
    wait = retry_after(reply.error, moment(run.now))
    return settlement.failure(run.plan, run, tool, reply.error_text, again=again, at_least=wait)
