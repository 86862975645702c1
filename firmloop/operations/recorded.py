"""Reading a recorded case's events in order, for replay, statistics and backtests."""

from collections.abc import Callable, Iterator

from firmloop.cases.errors import StoreError
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.requests import AutoApproved, Requested
from firmloop.cases.events.stored import MALFORMED
from firmloop.cases.state.requests import Snapshot
from firmloop.ledger.histories import CaseHistory


def recorded_events(history: CaseHistory, fold: Callable[[CaseEvent], None]) -> Iterator[CaseEvent]:
    """Yield each event, and fold it afterwards. So the caller sees the case as it stood just before the event."""
    try:
        for row in history.events():
            event = row.typed()
            yield event
            fold(event)
    except MALFORMED:
        raise StoreError(
            f"The events of case {history.row.id} are damaged, so it cannot be replayed. Run verify."
        ) from None


def offered_in(event: CaseEvent) -> Snapshot | None:
    """Return the snapshot that an event offers for approval, by people or by a rule."""
    if isinstance(event, Requested):
        return event.request.snapshot if event.request.purpose == "approve" else None
    return event.snapshot if isinstance(event, AutoApproved) else None
