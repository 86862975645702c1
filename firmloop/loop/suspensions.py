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
    sends = isinstance(decision, CallTool) and decision.mode in ("effect", "resend")
    if not isinstance(decision, CallTool) or not sends or not (run.met_suspension or is_held(run.case)):
        return decision
    if (suspension := first_covering(run.services.ledger.database, run.send(decision.tool))) is None:
        return decision
    reason = f"{decision.tool} is suspended by {suspension.by}: {suspension.reason}"
    return Wait(reason, awaited=(Awaited("suspension", decision.tool, suspension.operators),))
