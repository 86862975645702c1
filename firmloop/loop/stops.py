"""Recording why a case stands still."""

from firmloop.cases.events import Kind, NewEvent
from firmloop.cases.sessions import Status
from firmloop.cases.values import storable
from firmloop.loop.run import Run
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
        status, kind = (Status.CANCELLED, Kind.WOUND_UP) if workflow.cancelled else (Status.COMPLETED, Kind.COMPLETED)
        run.record([] if workflow.status == status else [NewEvent(kind)])
        return
    reason = put_json(run, storable(masked(stop.reason))) if stop.reason else None
    content = {"reason": reason} if reason else {}
    if isinstance(stop, Wait):
        if (workflow.status, workflow.reason, workflow.wake_at) != (Status.WAITING, reason, stop.until):
            run.record([NewEvent(Kind.WAITING, {"until": stop.until} if stop.until else {}, content)])
    elif (workflow.status, workflow.reason) != (stop.status, reason):
        if stop.cause == "decision":
            run.record([NewEvent(Kind.POLICY_BLOCKED, {"cause": "decision"}, content)])
        run.record([NewEvent(stop.event_kind, {"cause": stop.cause}, content)])
