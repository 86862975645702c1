"""Calling an effect inside the transaction that records it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from firmloop.cases.errors import Changed, NotPerformed
from firmloop.cases.events import NewEvent
from firmloop.cases.sessions import Claim
from firmloop.ledger.ledger import Overdrawn, SequenceConflict
from firmloop.loop.calls import called
from firmloop.loop.leases import charged
from firmloop.loop.outcomes import after_send
from firmloop.loop.run import Reloaded, Run
from firmloop.tools.usage import Usage


def call_in_transaction(run: Run, claim: Claim, claimed: NewEvent, function: Callable[..., Any]) -> None:
    observed = run.services.observer.tool(run, claim.snapshot.tool, function)
    try:
        with _transaction(run, claimed) as connection:
            reply = called(partial(_within_savepoint, run, observed, connection), Usage())
            if reply.error is not None and not isinstance(reply.error, Changed | NotPerformed):
                reply = replace(reply, error=NotPerformed(reply.trouble))  # It was rolled back, so there is no doubt.
            lease = run.case.workflow.lease
            assert lease is not None
            run.record(charged(after_send(claim, run, lease, reply), reply))
    except Overdrawn:
        return


def _within_savepoint(run: Run, function: Any, connection: Any) -> Any:
    with run.services.ledger.database.savepoint(connection):
        return function(transaction=connection)


@contextmanager
def _transaction(run: Run, claim: NewEvent) -> Iterator[Any]:
    """Commit a claim, what is written on the yielded connection, and what is recorded meanwhile: all or none."""
    run.commit()
    try:
        with run.services.ledger.database.transaction() as connection:
            run.record([claim])
            entries = run.write(connection)
            yield connection
            entries = [*entries, *run.write(connection)]
    except (SequenceConflict, Overdrawn) as error:
        run.rewind()
        raise Reloaded if isinstance(error, SequenceConflict) else error from None
    run.announce(entries)
