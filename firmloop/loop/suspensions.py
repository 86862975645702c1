"""Holding a case whose effect is suspended. The claim's commit is what enforces a suspension."""

from datetime import timedelta

from firmloop.cases.sessions import Awaited
from firmloop.cases.suspensions import is_held
from firmloop.ledger.suspensions import first_covering
from firmloop.loop.run import Run
from firmloop.policy.decisions import CallTool, Decision, Wait

RECHECK_AFTER = timedelta(minutes=10)
"""Lifting a suspension wakes its cases. Workers also look this often, in case its process died in between."""


def unless_suspended(run: Run, decision: Decision) -> Decision:
    """Return the Decision, or a wait if it would send a suspended effect. It asks the store only if it has cause to."""
    if not isinstance(decision, CallTool):
        return decision
    # A resend's commit may also hold the doubt that a dead worker left, which must not be refused along with it.
    has_cause = decision.mode == "resend" or (decision.mode == "effect" and (run.met_suspension or is_held(run.case)))
    if not has_cause:
        return decision
    if (suspension := first_covering(run.services.ledger.database, run.send(decision.tool))) is None:
        return decision
    reason = f"{decision.tool} is suspended by {suspension.by}: {suspension.reason}"
    return Wait(reason, awaited=(Awaited("suspension", decision.tool, suspension.operators),))
