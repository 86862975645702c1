"""Recording why a case stands still."""

from firmloop.cases.events.effects import PolicyBlocked
from firmloop.cases.events.lifecycle import Completed, Waiting, WoundUp
from firmloop.cases.sessions import Status
from firmloop.cases.values import storable
from firmloop.loop.run import Run
from firmloop.policy import fallback
from firmloop.policy.context import Interruption, put_json
from firmloop.policy.decisions import Complete, Fail, Wait
from firmloop.tools.masking import masked

Stop = Wait | Complete | Fail


class Halt(Interruption):
    """A step found that it may not go on."""

    def __init__(self, decision: Fail | Wait) -> None:
        self.decision = decision


def record_stop(run: Run, stop: Stop) -> None:
    """Record the event that says why, unless the case says so already or another process has a call under way."""
    workflow = run.case.workflow
    if workflow.lease or workflow.erased:
        return
    if isinstance(stop, Complete):
        status, ending = (Status.CANCELLED, WoundUp()) if workflow.cancelled else (Status.COMPLETED, Completed())
        run.record([] if workflow.status == status else [*fallback.on_stop(run.plan, run, stop), ending])
        return
    reason = put_json(run, storable(masked(stop.reason))) if stop.reason else None
    if isinstance(stop, Wait):
        now = workflow.status, workflow.reason, workflow.wake_at, workflow.awaited
        if now != (Status.WAITING, reason, stop.until, list(stop.awaited)):
            run.record([Waiting(until=stop.until or None, reason=reason, awaited=list(stop.awaited))])
    elif (workflow.status, workflow.reason) != (stop.status, reason):
        if stop.cause == "decision" and reason:
            run.record([PolicyBlocked(cause="decision", reason=reason)])
        run.record([stop.event(reason)])
    if run.case.domain.turn:
        run.record(fallback.on_stop(run.plan, run, stop))
