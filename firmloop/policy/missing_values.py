"""An effect that happened, but whose value was not given or could not be stored: an operator can supply it."""

from firmloop.cases.errors import DomainError, InvalidAnswer
from firmloop.cases.values import decode
from firmloop.policy import actions, gate
from firmloop.policy.context import CaseContext
from firmloop.policy.decisions import Ask
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import Plan


def is_missing(plan: Plan, context: CaseContext, name: str) -> bool:
    """Whether this is an effect's Result, and what is stored is not a value of its type."""
    version = context.case.version(name)
    if version is None or version.source != "effect" or name not in plan.schemas:
        return False
    try:
        decode(name, context.read(version.value), plan.schemas[name])
    except InvalidAnswer:
        return True
    return False


def needed_to_compensate(freshness: Freshness) -> Ask | None:
    """Ask for the value of the effect that is being undone, if its compensation cannot do without it."""
    plan, context, undone = freshness.plan, freshness.context, freshness.case.workflow.compensating
    steps = actions.candidates(freshness)
    if undone is None or not steps or not is_missing(plan, context, undone.snapshot.result):
        return None
    ask = Ask("correct", undone.snapshot.result)
    try:
        if due := freshness.next_due_check(actions.wanted(freshness)):
            return ask if ask.subject in plan.steps[due.tool].reads.needs else None
        if actions.is_allowed(freshness, steps[0]):
            gate.offer(freshness, steps[0], undone.snapshot.as_of)
    except DomainError:
        return ask
    return None
