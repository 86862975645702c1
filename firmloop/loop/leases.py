"""A call that is recorded before it is made, and whose answer is never dropped."""

import inspect
import secrets
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

from firmloop.cases.errors import NotPerformed
from firmloop.cases.events import Kind, NewEvent
from firmloop.cases.serialization import as_data
from firmloop.cases.sessions import Draw, Lease
from firmloop.cases.time import span
from firmloop.ledger.ledger import Overdrawn
from firmloop.loop.binding import make_call
from firmloop.loop.calls import Reply, Work, in_background
from firmloop.loop.late import record_late
from firmloop.loop.run import Recorder, Run
from firmloop.loop.stops import Halt
from firmloop.policy import budgets
from firmloop.tools.adapter import Bound
from firmloop.tools.usage import Usage

Outcome = Callable[[Run, Lease, Reply], list[NewEvent]]
_STALLED = "its lease ran out before the call"


def affordable(run: Run, what: str, need: Decimal) -> list[Draw]:
    """The draws on shared budgets that a call needs. The commit checks them again, against other cases."""
    draws = budgets.draws(run.plan, run, what, need)
    for draw in draws:
        if not run.services.ledger.affords(draw):
            raise Halt(budgets.overdrawn(draw))
    return draws


def leased(run: Run, kind: Kind, tool: str, draws: list[Draw], **data: Any) -> NewEvent:
    # The nonce tells this attempt from another worker's that is otherwise the same.
    data |= {"tool": tool, "until": run.now + span(run.services.lease), "nonce": secrets.token_hex(6)}
    if draws:
        data["draws"] = [as_data(draw) for draw in draws]
    return NewEvent(kind, data, decision=data.get("claim") or run.case.seq + 1)


def holds(run: Run, lease: Lease) -> bool:
    return run.case.workflow.lease == lease


def call_recorded(run: Run, event: NewEvent, function: Bound, outcome: Outcome) -> Work[None]:
    """Commit the event that takes a lease, make the call, and record its outcome."""
    run.record([event])
    try:
        run.commit()
    except Overdrawn:
        return  # The next Decision comes here again, and finds which budget it was.
    lease = run.case.workflow.lease
    assert lease is not None
    is_first_send = lease.kind == Kind.EFFECT_CLAIMED  # Only then does a call that is not made mean not performed.
    is_effect = is_first_send or lease.kind == Kind.EFFECT_RESENT

    def recorder(reply: Reply) -> Recorder:
        return lambda run: run.record([] if run.case.workflow.erased else charged(outcome(run, lease, reply), reply))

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
        run.hold(lambda run: give_up(run) if holds(run, lease) else None, urgent=True)
        return
    # Other calls are simply made again once their lease is over. An effect would be left in doubt.
    cancelled = Reply(Usage(), error=NotPerformed("its caller was cancelled before the call"))
    unmade = partial(late, cancelled) if is_first_send else None
    checked = _preceded(check_lease, function) if is_effect else function
    reply = yield make_call(run, lease.tool, checked, late, unmade, is_effect=is_effect)
    run.read_clock()
    run.hold(recorder(reply), urgent=True, on_store_error=partial(in_background, late, reply))


def _preceded(check: Callable[[], None], function: Bound) -> Bound:
    """Check again at the very last moment, since a busy event loop may be slow to begin the call."""

    async def acall() -> Any:
        check()
        return await function()

    def call() -> Any:
        check()
        return function()

    return acall if inspect.iscoroutinefunction(function) else call


def charged(events: list[NewEvent], reply: Reply) -> list[NewEvent]:
    if events and reply.usage.tokens:
        events[0].data["tokens"] = reply.usage.tokens
    return events
