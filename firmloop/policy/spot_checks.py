"""Which automatic approvals a person sees all the same."""

from firmloop.cases.request_types import Approval
from firmloop.policy.context import CaseContext
from firmloop.policy.plan import Plan, Step

NOTE = "This is a spot check. The rule would have approved it without a person: "


def approval_if_drawn(plan: Plan, context: CaseContext, step: Step, automatic: Approval) -> Approval | None:
    """Return the approval to ask for, if this run of the effect is in the rule's sample.

    The draw comes from the case's secret salt, so a requester cannot work it out, and a replay gets the same. Neither
    the arguments nor the time go into it, so an edit, a message or a retry does not draw again.
    """
    if not automatic.sample:
        return None
    earlier = context.case.workflow.performed.get(step.name)
    # It is not JSON, so no Result can have this reference and show it.
    draw = context.put_payload(f"spot check of {step.result} after {earlier.seq if earlier else 0}".encode())
    is_drawn = int(draw, 16) < automatic.sample * 16 ** len(draw)
    return Approval(automatic.sample_role or plan.operators) if is_drawn else None
