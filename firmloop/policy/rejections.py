"""When a rejection ends a case, and what follows when an operator reopens it."""

from firmloop.cases.errors import Problem
from firmloop.cases.events import Kind
from firmloop.cases.time import moment
from firmloop.policy import actions
from firmloop.policy.context import CaseContext, read_json
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import Plan, Step


def ends_case(freshness: Freshness) -> bool:
    """Whether a case in which nothing is allowed got there by a rejection, not by a later expiry or denial."""
    if not _any_stands(freshness):
        return False
    closings = freshness.context.entries((Kind.REJECTED, Kind.EXPIRED, Kind.CLOSED))
    fates: list[str] = [entry.data["fate"] for entry in closings if entry.data["fate"] != "done"]
    return fates[-1] == "rejected"


def _any_stands(freshness: Freshness) -> bool:
    refusals = (actions.declined(freshness, step) for step in freshness.plan.of("effect"))
    return (
        any(version.fate == "rejected" for version in freshness.case.domain.results.values())
        or any(refusal and refusal.fate == "rejected" for refusal in refusals)
        or actions.rejected_again(freshness) is not None
    )


def reopened_now(context: CaseContext) -> dict[str, dict[str, int]]:
    """The data by which a retry or a revision records the rejections that it reopens."""
    case = context.case
    if case.workflow.rejections:
        noes = context.entries([Kind.REJECTED])
    elif any(version.fate == "rejected" for version in case.domain.results.values()):
        noes = context.entries([Kind.CHANGES_REQUESTED])  # An Adapter closed the version rather than repair it.
    else:
        return {}
    asked = {entry.seq: entry.data for entry in context.entries([Kind.REQUESTED])}
    return {"rejections": {asked[entry.decision]["snapshot"]["result"]: entry.seq for entry in noes}}


def reopened_for(plan: Plan, context: CaseContext, step: Step) -> list[int]:
    """The `seq` of each reopened rejection that a person must see before this effect may run."""
    workflow = context.case.workflow
    if actions.terms(step).compensates:
        return []
    if step.result in workflow.reopened:
        return [workflow.reopened[step.result]]
    # Another effect may have taken the place of the rejected one. In a conversation, others are simply other wishes.
    last_run = max((run.seq for run in workflow.performed.values()), default=0)
    return [] if plan.converses else sorted(seq for seq in workflow.reopened.values() if seq > last_run)


def warnings(context: CaseContext, seqs: list[int]) -> list[Problem]:
    """Who rejected, when and why, for the person who decides again."""
    entries = context.entries((Kind.REJECTED, Kind.CHANGES_REQUESTED), min(seqs)) if seqs else []
    return [
        Problem(
            f"This was reopened after {entry.actor} rejected it on {moment(entry.at):%Y-%m-%d}: "
            + read_json(context, entry.content["reason"]),
            fix="warn",
        )
        for entry in entries
        if entry.seq in seqs
    ]
