"""Effects as a CSV file for spreadsheets, in which text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from firmloop.cases.values import write
from firmloop.cases.views import Effect

_COLUMNS = ("at", "case_id", "domain", "title", "tool", "cost", "approvers", "requester", "labels", "arguments")
_FORMULA = re.compile(r"[\s\x00-\x1f\ufeff]*[=+\-@\uff1d\uff0b\uff0d\uff20']|[\t\r\n]")
_NUMBER_OR_DATE = re.compile(r"\s*\d[\d\s.,/:eE+%-]*")


def effects_csv(effects: Iterable[Effect]) -> Iterator[str]:
    """Yield the file line by line. It starts with a byte order mark, without which Excel does not read UTF-8."""
    yield "\ufeff" + csv_line(_COLUMNS)
    for effect in effects:
        names = [effect.case_id, effect.domain, effect.title or "", effect.tool]
        people = ["; ".join(effect.approvers), effect.requester]
        values = [write(each).decode() for each in (effect.labels, effect.arguments)]
        at, cost = effect.at.isoformat(timespec="seconds"), f"{effect.cost:f}"
        yield csv_line([at, *map(as_text, names), cost, *map(as_text, people), *values])


def as_text(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula, or turn into a number or a date."""
    return f"'{text}" if _FORMULA.match(text) or _NUMBER_OR_DATE.fullmatch(text) else text


def csv_line(cells: Sequence[str]) -> str:
    # All are quoted, since a spreadsheet may split at semicolons or tabs too.
    csv.writer(line := io.StringIO(), quoting=csv.QUOTE_ALL).writerow(cells)
    return line.getvalue()
