"""Answering the customer while a case waits for something else: a Request, a time, or the outcome of an effect.

Only a reply is allowed then and, while an outcome is open, a hand-over. A failure here never holds up the wait.
"""

from dataclasses import replace
from typing import Literal

from firmloop.cases.errors import DomainError
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.effects import Confirmed, LateAnswer
from firmloop.cases.events.turns import ClaimResumed, ClaimSetAside, ToolSkipped
from firmloop.cases.projections import arguments_view
from firmloop.cases.sessions import CaseState
from firmloop.cases.state.calls import Claim, SetAside
from firmloop.cases.state.requests import OpenRequest, Snapshot
from firmloop.cases.views import Outcome
from firmloop.policy import (
    actions,
    authority,
    budgets,
    default,
    failed_outcomes,
    fallback,
    gate,
    picks,
    requests,
    settlement,
    versions,
)
from firmloop.policy.context import CaseContext, put_json, read_json
from firmloop.policy.decisions import CallTool, Fail, Next, Wait
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import CHOOSER, Plan, Step

_MOST_MISMATCHES = 2


def before_stopping(plan: Plan, context: CaseContext, decision: Next) -> Next:
    """Return what a conversation must do before it stands still. With nothing to do, that is the Decision."""
    workflow = context.case.workflow
    is_held_up = isinstance(decision, Fail) or (isinstance(decision, Wait) and decision.awaited)
    if is_held_up and workflow.set_aside and workflow.consent and not workflow.claim:
        # A hand-over that cannot run must not keep the other effect from being settled.
        assert isinstance(decision, Fail | Wait)
        reason = put_json(context, decision.reason)
        return failed_outcomes.drop_approved(plan, context, workflow.consent.snapshot, reason)
    return _answer_or(plan, context, decision) if isinstance(decision, Wait) else decision


def _answer_or(plan: Plan, context: CaseContext, wait: Wait) -> Next:
    """Return the next step towards a reply if one is owed and can be given, and otherwise the wait."""
    if not plan.answers_messages or not _owes_reply(context.case):
        return wait
    for tool, failure in context.case.workflow.failures.items():
        if tool in plan.steps and plan.steps[tool].effect:
            continue
        if failure.retry_at is None and tool != CHOOSER:
            return [ToolSkipped(tool=tool, aside=True), *fallback.reply(plan, context)]
        if failure.retry_at is not None and context.now < failure.retry_at:
            return replace(wait, until=min(failure.retry_at, wait.until or failure.retry_at))
    try:
        step = _next_step(Freshness(plan, context))
    except DomainError:
        return wait  # The rule blocks the case once the wait is over, when that no longer stops a settlement.
    if not step or (isinstance(step, CallTool) and isinstance(budgets.within(plan, context, step), Fail)):
        return wait
    return step


def is_waiting(case: CaseState) -> bool:
    """Whether the case is in the middle of something, so that a reply does not end its turn."""
    workflow = case.workflow
    return bool(workflow.request or workflow.consent or workflow.claim or workflow.unfinished_children)


def _owes_reply(case: CaseState) -> bool:
    turn, workflow = case.domain.turn, case.workflow
    if turn is None or workflow.lease or workflow.cancelled or workflow.crashes > 1 or not is_waiting(case):
        return False
    if workflow.consent and workflow.consent.request and turn.answered_seq <= workflow.consent.request.seq:
        return True  # The last that the customer heard was the Request, and their yes must not meet with silence.
    request = workflow.request
    is_last_heard = request and request.purpose != "resolve" and turn.answered_seq <= request.seq
    if request and is_last_heard and case.domain.reply is None and not fallback.is_answer(case, turn, request):
        return True
    return turn.answered_seq < max(turn.seq, workflow.claim.seq if workflow.claim else 0)


def _next_step(freshness: Freshness) -> CallTool | list[CaseEvent] | None:
    plan, context, workflow = freshness.plan, freshness.context, freshness.case.workflow
    others = _towards_hand_over(freshness)
    watched = [name for step in (*others, *plan.of("say")) for name in step.watches]
    wanted = freshness.dependencies_of([*watched, *(plan.briefing.reads.results if others else ())])
    drafts = [step.result for step in others if not step.effect]
    if first := versions.denials(freshness, drafts) or freshness.next_due_check(wanted):
        return first
    if drafts and (accepted := versions.acceptances(freshness)):
        return accepted
    replies = [step for step in plan.of("say") if actions.inputs(freshness, step) is not None]
    others = [step for step in others if actions.is_allowed(freshness, step) and _needs_nobody(freshness, step)]
    steps = [step for step in plan.actions if step in others or step in replies]
    allowed = tuple(step.name for step in actions.narrowed(freshness, steps))
    if not allowed:
        return None
    if workflow.proposal:
        return [picks.checked(context, allowed)]
    decision = default.choose(freshness, allowed)
    if isinstance(decision, CallTool) and decision.mode == "choose" and picks.has_given_up(context.case):
        return failed_outcomes.instead_of_choice(plan, context)
    if decision is None or isinstance(decision, CallTool):
        return decision
    assert workflow.claim is not None and decision.decided.subject is not None
    return _hand_over(freshness, workflow.claim, plan.steps[decision.decided.subject])


def _towards_hand_over(freshness: Freshness) -> list[Step]:
    """List the hand-overs and the generators of their inputs, if the customer has written since the claim."""
    plan, workflow, turn = freshness.plan, freshness.case.workflow, freshness.case.domain.turn
    if workflow.claim is None or workflow.set_aside or turn is None or turn.seq < workflow.claim.seq:
        return []
    return actions.towards_hand_over(plan, but=workflow.claim.snapshot)


def _needs_nobody(freshness: Freshness, step: Step) -> bool:
    """Whether a step opens no Request, which would take the place of the one about the unknown outcome."""
    if step.effect is None:
        return True
    # If the gate keeps stopping a hand-over, the customer is answered instead.
    return freshness.case.workflow.mismatches < _MOST_MISMATCHES and _offer(freshness, step).audience is None


def _offer(freshness: Freshness, step: Step) -> gate.Offer:
    return gate.offer(freshness, step, requests.as_of_now(freshness.context))


def _hand_over(freshness: Freshness, claim: Claim, step: Step) -> list[CaseEvent]:
    return [
        *requests.withdraw(freshness.context, "It is asked again once the customer has been handed over."),
        ClaimSetAside(tool=claim.snapshot.tool, claim=claim.seq),
        *requests.approval(freshness, step, _offer(freshness, step)),
    ]


def resume(plan: Plan, context: CaseContext, set_aside: SetAside) -> list[CaseEvent]:
    """Make the events that take a claim up again, and that settle it if its answer has come in the meantime."""
    claim = set_aside.claim
    resumed = ClaimResumed(tool=claim.snapshot.tool, claim=claim.seq, decision=claim.seq)
    heard = context.events(LateAnswer, Confirmed, since=set_aside.seq)
    answers = [each for each in heard if isinstance(each, LateAnswer | Confirmed) and each.claim == claim.seq]
    for answer in answers:
        if answer.value is not None:
            late = isinstance(answer, LateAnswer)
            return [resumed, *settlement.succeeded(plan, context, claim, answer.value, confirmed=not late, late=late)]
    for answer in answers:
        if isinstance(answer, Confirmed):
            error = read_json(context, answer.reason) or f"{answer.actor} reported that it was not performed."
            return [resumed, settlement.not_performed(plan, context, claim, error, again=False)]
    return [resumed]  # A late no is left to the settlement, which knows whether it speaks for every send.


def open_outcomes(plan: Plan, context: CaseContext) -> list[Outcome]:
    """Describe what is under way, for a reply that must not take it for done or for failed."""
    workflow = context.case.workflow
    found = [
        _outcome(plan, context, claim.snapshot, "pending", "It was accepted, and is not confirmed yet.")
        if claim.pending_until
        else _outcome(plan, context, claim.snapshot, "unknown", "It may have happened. That is being checked.")
        for claim in workflow.claims
    ]
    if not found and workflow.consent:
        return [_outcome(plan, context, workflow.consent.snapshot, "pending", "It is approved, and has yet to run.")]
    if found or (request := workflow.request) is None:
        return found
    if request.snapshot:
        return [_outcome(plan, context, request.snapshot, "pending", "It waits for approval.")]
    return [_waiting_for_staff(plan, context, request)] if authority.asks_only_others(context.case, request) else []


def _waiting_for_staff(plan: Plan, context: CaseContext, request: OpenRequest) -> Outcome:
    """Describe the draft that a question or correction holds up. What staff are asked is not for the customer."""
    reason = "It waits for a correction." if request.purpose == "correct" else "It waits for someone's answer."
    for name in request.about:
        if (version := context.case.version(name)) and version.source == "generated":
            return Outcome(name, version.number, read_json(context, version.value), "pending", reason)
    step = plan.steps.get(request.subject) if request.purpose == "ask" else None
    return Outcome(step.result if step else request.subject, 0, None, "pending", reason)


def _outcome(
    plan: Plan, context: CaseContext, snapshot: Snapshot, fate: Literal["pending", "unknown"], reason: str
) -> Outcome:
    step = plan.steps.get(snapshot.tool)
    for name in plan.proposals_for(step) if step else []:
        if name in snapshot.results:
            number, value = snapshot.results[name]
            return Outcome(name, number, read_json(context, value), fate, reason, snapshot.tool)
    return Outcome(snapshot.result, 0, arguments_view(snapshot.arguments, context.read), fate, reason, snapshot.tool)
