"""Calling an effect inside the transaction that records it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any

from firmloop.cases.errors import Changed, NotPerformed, StoreError
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.effects import EffectClaimed
from firmloop.cases.state.calls import Claim, Lease
from firmloop.ledger.ledger import CallRefused, SequenceConflict
from firmloop.ledger.savepoints import Savepoint, TransactionEnded
from firmloop.loop.calls import Call, Reply
from firmloop.loop.leases import holds_lease, with_tokens
from firmloop.loop.outcomes import after_send
from firmloop.loop.run import Reloaded, Run
from firmloop.tools.errors import error_text
from firmloop.tools.usage import Usage

_ENDED_BY_EFFECT = "it ended the ledger's transaction itself, so its writes may have been committed"


def call_in_transaction(run: Run, claim: Claim, claimed: EffectClaimed, function: Callable[..., Any]) -> None:
    """Commit the claim, the effect's writes and its outcome: all of them, or none."""
    run.commit()
    run.record([claimed])
    lease, database = run.case.workflow.lease, run.services.ledger.database
    assert lease is not None
    timeout = run.time_limit(lease.tool)
    events: list[CaseEvent] = []
    reply = Reply(Usage())
    try:
        with database.effect_transaction(lambda first: events.extend(run.write(first)), timeout) as connection:
            savepoint = database.savepoint(connection)
            reply = _call(run, savepoint, lease.tool, function, timeout)
            error = savepoint.finish(reply.error)
            _record_outcome(run, claim, lease, reply if error is None else _not_performed(reply.usage, error))
            events.extend(run.write(connection))
    except CallRefused:
        run.rewind()  # The next Decision comes here again, and finds which budget or suspension it was.
    except SequenceConflict:
        run.rewind()
        raise Reloaded from None
    except (TransactionEnded, StoreError) as error:
        if not events:  # Not even the claim could be written, though that was tried again.
            raise
        _record_lost_attempt(run, claim, claimed, lease, _after_loss(reply.usage, error))
    else:
        run.announce(events)


def _call(run: Run, savepoint: Savepoint, tool: str, function: Callable[..., Any], timeout: timedelta) -> Reply:
    observed = partial(savepoint.call, run.services.observer.tool(run, tool, function))
    try:
        return run.services.caller.call(Call(run.case_id, tool, observed, timeout))
    except BaseException:
        savepoint.abandon()
        raise


def _not_performed(usage: Usage, error: BaseException) -> Reply:
    """Describe an attempt that was rolled back. Whatever the error, that leaves no doubt."""
    return Reply(usage, error=error if isinstance(error, Changed | NotPerformed) else NotPerformed(error_text(error)))


def _after_loss(usage: Usage, loss: TransactionEnded | StoreError) -> Reply:
    if isinstance(loss, StoreError):
        return _not_performed(usage, loss)
    if loss.in_doubt:
        return Reply(usage, error=RuntimeError(_ENDED_BY_EFFECT))
    return _not_performed(usage, loss.error or NotPerformed("the database rolled its transaction back"))


def _record_outcome(run: Run, claim: Claim, lease: Lease, reply: Reply) -> None:
    run.read_clock()
    run.record(with_tokens(after_send(claim, run, lease, reply), reply))


def _record_lost_attempt(run: Run, claim: Claim, claimed: EffectClaimed, lease: Lease, reply: Reply) -> None:
    """Record an attempt whose transaction ended early, so that it counts and cannot be repeated for ever."""
    run.rewind()
    if run.case.seq == lease.seq - 1:
        # If the lost transaction is still committing, it has taken this number, and this commit loses to it.
        run.record([claimed])
    elif holds_lease(run, lease):  # Only the effect can have committed the claim without an outcome.
        reply = replace(reply, error=RuntimeError(_ENDED_BY_EFFECT))
    else:
        raise Reloaded  # It was committed after all, or someone else has moved the case on.
    _record_outcome(run, claim, lease, reply)
    with suppress(CallRefused):
        run.commit()
