"""When a rejection ends a case, and what follows when an operator reopens it."""

from firmloop.cases.errors import Problem
from firmloop.cases.events.requests import AnswerEvent, ChangesRequested, Expired, Rejected, RequestDropped, Requested
from firmloop.cases.events.results import Closed
from firmloop.cases.time import moment
from firmloop.policy import actions
from firmloop.policy.context import CaseContext, read_json
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import Plan, Step


def ends_case(freshness: Freshness) -> bool:
    """Whether a case in which nothing is allowed got there by a rejection, not by a later expiry or denial."""
    if not _has_rejection(freshness):
        return False
    closings = freshness.context.events(Rejected, Expired, Closed)
    fates = [each.fate for each in closings if isinstance(each, RequestDropped | Closed) and each.fate != "done"]
    return fates[-1] == "rejected"


def _has_rejection(freshness: Freshness) -> bool:
    declined = (actions.declined(freshness, step) for step in freshness.plan.of("effect"))
    return (
        any(version.fate == "rejected" for version in freshness.case.domain.results.values())
        or any(each and each.fate == "rejected" for each in declined)
        or actions.rejected_again(freshness) is not None
    )


def reopened_now(context: CaseContext) -> dict[str, int]:
    """Map each rejected effect's Result to the `seq` of its rejection, for a retry or revision that reopens them."""
    case = context.case
    if case.workflow.rejections:
        rejected_by: type[AnswerEvent] = Rejected
    elif any(version.fate == "rejected" for version in case.domain.results.values()):
        rejected_by = ChangesRequested  # An Adapter closed the version rather than repair it.
    else:
        return {}
    results = {each.seq: each.request.snapshot.result for each in context.events(Requested) if each.request.snapshot}
    return {results[event.decision]: event.seq for event in context.events(rejected_by)}


def reopened_for(plan: Plan, context: CaseContext, step: Step) -> list[int]:
    """The `seq` of each reopened rejection that a person must see before this effect may run."""
    workflow = context.case.workflow
    if actions.effect_of(step).compensates:
        return []
    if step.result in workflow.reopened:
        return [workflow.reopened[step.result]]
    # Another effect may have taken the place of the rejected one. In a conversation, others are simply other wishes.
    last_run = max((run.seq for run in workflow.performed.values()), default=0)
    return [] if plan.converses else sorted(seq for seq in workflow.reopened.values() if seq > last_run)


def warnings(context: CaseContext, seqs: list[int]) -> list[Problem]:
    """Say who rejected, when and why, for the person who decides again."""
    events = context.events(Rejected, ChangesRequested, since=min(seqs)) if seqs else []
    return [
        Problem(
            f"This was reopened after {event.actor} rejected it on {moment(event.at):%Y-%m-%d}: "
            + read_json(context, event.reason),
            fix="warn",
        )
        for event in events
        if event.seq in seqs and isinstance(event, Rejected | ChangesRequested)
    ]
