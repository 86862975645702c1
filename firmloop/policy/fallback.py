"""The fixed sentence that a customer gets when the domain's own tools cannot answer them."""

from datetime import timedelta

from firmloop.cases.events import CaseEvent
from firmloop.cases.events.lifecycle import FallbackSent
from firmloop.cases.sessions import CaseState
from firmloop.cases.state.requests import OpenRequest
from firmloop.cases.state.turns import Turn
from firmloop.cases.time import Instant, span
from firmloop.policy import authority
from firmloop.policy.context import CaseContext, put_json
from firmloop.policy.decisions import Complete, Fail, Wait
from firmloop.policy.plan import Plan

_LONGEST_SILENCE = timedelta(seconds=5)


def reply(plan: Plan, context: CaseContext) -> list[CaseEvent]:
    """Make the event that says the sentence, unless something has been said since the last message."""
    if plan.fallback_reply is None or context.case.domain.reply is not None:
        return []
    return [FallbackSent(text=put_json(context, plan.fallback_reply))]


def on_stop(plan: Plan, context: CaseContext, stop: Wait | Complete | Fail) -> list[CaseEvent]:
    """Say the sentence if the case comes to a stop while its customer waits to hear from it."""
    workflow, turn = context.case.workflow, context.case.domain.turn
    if turn is None or not plan.answers_messages or workflow.cancelled:
        return []
    if isinstance(stop, Wait) and next_try(plan, context):
        return []
    # Their own Request counts as the answer to a message. Once it is closed, the customer is waiting again.
    is_own = workflow.request and is_answer(context.case, turn, workflow.request)
    is_asked = is_own and turn.is_answered and not (workflow.consent or workflow.claim)
    return [] if is_asked and isinstance(stop, Wait) else reply(plan, context)


def is_answer(case: CaseState, turn: Turn, request: OpenRequest) -> bool:
    """Whether a Request answers the customer's message: it is their own, and is not what they were asked before."""
    return request.shown != turn.shown_before and not authority.asks_only_others(case, request)


def next_try(plan: Plan, context: CaseContext) -> Instant | None:
    """Return when a tool that failed on the way to the real reply is tried again, if that is worth waiting for."""
    effects, latest = {step.name for step in plan.of("effect")}, context.now + span(_LONGEST_SILENCE)
    times = (failure.retry_at for tool, failure in context.case.workflow.failures.items() if tool not in effects)
    return min((at for at in times if at is not None and at <= latest), default=None)
