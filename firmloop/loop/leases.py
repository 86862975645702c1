"""A call that is recorded before it is made, and whose answer is never dropped."""

import logging
import secrets
from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal
from functools import partial
from typing import Any

from firmloop.cases.errors import FirmloopError, NotPerformed
from firmloop.cases.events import Kind, NewEvent
from firmloop.cases.serialization import as_data
from firmloop.cases.sessions import Draw, Lease
from firmloop.cases.time import span
from firmloop.ledger.ledger import Overdrawn
from firmloop.loop.calls import Call, Reply, Work
from firmloop.loop.run import Run
from firmloop.policy import budgets
from firmloop.policy.decisions import Fail, Wait
from firmloop.tools.adapter import Bound
from firmloop.tools.usage import Usage

Outcome = Callable[[Run, Lease, Reply], list[NewEvent]]
_log = logging.getLogger("firmloop")


class Halt(Exception):
    """A step found that it may not go on."""

    def __init__(self, decision: Fail | Wait) -> None:
        self.decision = decision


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


def call_recorded(
    run: Run, event: NewEvent, function: Bound, timeout: timedelta | None, outcome: Outcome
) -> Work[None]:
    run.record([event])
    try:
        run.commit()
    except Overdrawn:
        return  # The next Decision comes here again, and finds which budget it was.
    lease = run.case.workflow.lease
    assert lease is not None
    is_first_send = lease.kind == Kind.EFFECT_CLAIMED  # Only then does a call that is not made mean not performed.

    def recorder(reply: Reply) -> Callable[[Run], None]:
        return lambda run: run.record([] if run.case.workflow.erased else charged(outcome(run, lease, reply), reply))

    def late(reply: Reply) -> None:
        try:
            run.services.drive(Run(run.services, run.case_id, late=recorder(reply)))
        except FirmloopError as error:
            _log.warning("A late answer from %s in case %s was not recorded. %s", lease.tool, run.case_id, error)

    run.read_clock()
    if run.now >= lease.until:
        # This worker stalled, and another may have settled the call already. Making it now could double it.
        stalled = NotPerformed if is_first_send else TimeoutError
        give_up = recorder(Reply(Usage(), error=stalled("its lease ran out before the call")))
        run.load()
        run.hold(lambda run: give_up(run) if holds(run, lease) else None, urgent=True)
        return
    # Other calls are simply made again once their lease is over. An effect would be left in doubt.
    cancelled = Reply(Usage(), error=NotPerformed("its caller was cancelled before the call"))
    unmade = partial(late, cancelled) if is_first_send else None
    observed = run.services.observer.tool(run, lease.tool, function)
    reply = yield Call(run.case_id, lease.tool, observed, timeout, late, unmade)
    run.read_clock()
    run.hold(recorder(reply), urgent=True)


def charged(events: list[NewEvent], reply: Reply) -> list[NewEvent]:
    if events and reply.usage.tokens:
        events[0].data["tokens"] = reply.usage.tokens
    return events
