"""A call that is recorded before it is made, and whose answer is never dropped."""

import inspect
import secrets
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import Any, TypedDict

from firmloop.cases.effect_states import EffectState, effect_state
from firmloop.cases.errors import NotPerformed
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.calls import LeaseTaken
from firmloop.cases.state.calls import Claim, Draw, Lease
from firmloop.cases.time import Instant, span
from firmloop.ledger.ledger import CallRefused
from firmloop.loop.binding import make_call
from firmloop.loop.calls import Calls, Reply, in_background
from firmloop.loop.late import record_late
from firmloop.loop.lineage import recent_ancestors
from firmloop.loop.run import Recorder, Run
from firmloop.loop.stops import Halt
from firmloop.policy import budgets, children
from firmloop.tools.adapter import Bound
from firmloop.tools.usage import Usage

Outcome = Callable[[Run, Lease, Reply], list[CaseEvent]]
_STALLED = "its lease ran out before the call"


def checked_draws(run: Run, what: str, need: Decimal) -> list[Draw]:
    """List a call's draws on shared and inherited budgets, or halt if one is exhausted. The commit checks again."""
    lineage, tenant = recent_ancestors(run), run.case.workflow.tenant
    if too_late := children.past_deadline(run, lineage):
        raise Halt(too_late)
    limits = [*budgets.shared_limits(run.plan.budget), *children.inherited_limits(lineage)]
    draws = budgets.draws(run, limits, what, need)
    if what == "spend" and need:
        draws += children.spend_draws(lineage, need)
    for draw in draws:
        if not run.services.ledger.affords(draw, tenant):
            raise Halt(budgets.overdrawn(draw, run.services.ledger.drawn(draw.counter, tenant)))
    return draws


class _LeaseFields(TypedDict):
    until: Instant
    nonce: str
    decision: int


def new_lease(run: Run, claim: Claim | None = None) -> _LeaseFields:
    """Return the fields with which the next event takes a lease. A call that settles a claim joins its Decision."""
    decision = claim.seq if claim else run.case.seq + 1
    return {"until": run.now + span(run.services.lease), "nonce": secrets.token_hex(6), "decision": decision}


def holds_lease(run: Run, lease: Lease) -> bool:
    return run.case.workflow.lease == lease


def call_recorded(run: Run, event: LeaseTaken, function: Bound, outcome: Outcome) -> Calls[None]:
    """Commit the event that takes a lease, make the call, and record its outcome."""
    run.record([event])
    try:
        run.commit()
    except CallRefused:
        return  # The next Decision comes here again, and finds which budget or suspension it was.
    lease = run.case.workflow.lease
    assert lease is not None
    state = effect_state(run.case.workflow)
    is_first_send = state is EffectState.CLAIMED  # Only then does a call that is not made mean not performed.
    is_effect = is_first_send or state is EffectState.RESENT

    def recorder(reply: Reply) -> Recorder:
        return lambda run: run.record(
            [] if run.case.workflow.erased else with_tokens(outcome(run, lease, reply), reply)
        )

    def late(reply: Reply) -> None:
        record_late(run.services, run.case_id, lease.tool, recorder(reply))

    def check_lease() -> None:
        # If this worker stalled, another may have settled the call already. Making it now could double it.
        if run.services.ledger.now() >= lease.until:
            raise (NotPerformed if is_first_send else TimeoutError)(_STALLED)

    try:
        check_lease()
    except (NotPerformed, TimeoutError) as error:
        give_up = recorder(Reply(Usage(), error=error))
        run.load()
        run.hold(lambda run: give_up(run) if holds_lease(run, lease) else None)
        return
    # Other calls are simply made again once their lease is over. An effect would be left in doubt.
    cancelled = Reply(Usage(), error=NotPerformed("its caller was cancelled before the call"))
    on_not_made = partial(late, cancelled) if is_first_send else None
    checked = _with_check(check_lease, function) if is_effect else function
    reply = yield make_call(run, lease.tool, checked, late, on_not_made, is_effect=is_effect)
    run.read_clock()
    run.hold(recorder(reply), on_store_error=partial(in_background, late, reply))


def _with_check(check: Callable[[], None], function: Bound) -> Bound:
    """Check again at the very last moment, since a busy event loop may be slow to begin the call."""

    async def acall() -> Any:
        check()
        return await function()

    def call() -> Any:
        check()
        return function()

    return acall if inspect.iscoroutinefunction(function) else call


def with_tokens(events: list[CaseEvent], reply: Reply) -> list[CaseEvent]:
    """Put the tokens that a call used on the first of its events."""
    if events and reply.usage.tokens:
        return [replace(events[0], tokens=reply.usage.tokens), *events[1:]]
    return events
