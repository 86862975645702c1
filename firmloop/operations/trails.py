"""The names under which `replay` still reads `ledger/histories.py`."""

from collections.abc import Collection, Iterator, Mapping

from firmloop.cases.sessions import Status
from firmloop.ledger.histories import CaseFilter, id_pages, read_page
from firmloop.ledger.histories import CaseHistory as Trail
from firmloop.ledger.histories import existing_ids as existing
from firmloop.ledger.ledger import Ledger

__all__ = ["Trail", "existing", "pages", "read_page"]


def pages(ledger: Ledger, case_ids: Collection[str], left_out: Mapping[str, str | None]) -> Iterator[list[str]]:
    statuses = [status for status in Status if status not in left_out.values()] if any(left_out.values()) else []
    return id_pages(ledger, CaseFilter(case_ids, statuses=statuses))
