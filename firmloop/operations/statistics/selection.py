"""Reading the cases of one domain and period, newest first."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from typing import TypeVar

from firmloop.cases.errors import InvalidAnswer
from firmloop.cases.time import Instant, instant, span
from firmloop.ledger.histories import CaseFilter, CaseHistory, id_pages, read_page
from firmloop.ledger.ledger import Ledger

T = TypeVar("T")
When = datetime | date | timedelta | None
"""A time, the start of a day in UTC, or how long ago."""
MOST_SERVED = 10_000
"""How many of a period's newest cases a server reads by default, so that it answers in seconds."""


def in_period(ledger: Ledger, wanted: CaseFilter, since: When, until: When) -> CaseFilter:
    start, end = _instant(ledger, "since", since), _instant(ledger, "until", until)
    if start is not None and end is not None and start >= end:
        raise InvalidAnswer("The period is empty: since must come before until.")
    return replace(wanted, started_from=start, started_by=None if end is None else end - 1)


def _instant(ledger: Ledger, name: str, when: When) -> Instant | None:
    match when:
        case None:
            return None
        case timedelta() if when >= timedelta(0):
            return ledger.now() - span(when)
        case datetime():
            return instant(when if when.tzinfo else when.replace(tzinfo=UTC))
        case date():
            return instant(datetime(when.year, when.month, when.day, tzinfo=UTC))
    raise InvalidAnswer(f"{name}= takes a datetime, a date or a positive timedelta, not {when!r:.80}.")


def newest_first(ledger: Ledger, wanted: CaseFilter, read: Callable[[CaseHistory], T]) -> Iterator[T]:
    """Yield what `read` makes of each case. No transaction is open while the caller has one of them."""
    for ids in id_pages(ledger, replace(wanted, newest_first=True)):
        found = {history.row.id: read(history) for history in read_page(ledger, ids)}
        yield from (found[case_id] for case_id in ids if case_id in found)
