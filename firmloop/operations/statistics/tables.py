"""Statistics as tables of text, which the command line and the inbox both draw."""

from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal

from firmloop.operations.statistics.measures import OTHERS
from firmloop.operations.statistics.proposals import OUTCOMES
from firmloop.operations.statistics.stats import Figures, Stats
from firmloop.operations.statistics.thresholds import Threshold
from firmloop.presentation.formatting import length

MEANINGS = {
    "approved": "Approved as drafted",
    "repaired": "Approved after a repair",
    "edited": "Approved after an edit",
    "rejected": "Rejected",
    "expired": "Expired",
    "withdrawn": "Withdrawn",
    "blocked": "Blocked at the gate",
    "denied": "Denied by a validator",
    "failed": "Could not be checked or repaired",
    "automatic": "Approved by a rule",
    "open": "Still open",
}
SPOT_CHECKS = (
    "In a threshold's rate, a spot check stands for those that went unseen too, and a withdrawn one counts as rejected."
)
_TITLES = {"policy": "policy version"}
Filters = dict[str, str]


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    filters: Filters | None = None
    """What picks out the proposals that it counts."""


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    columns: list[str]
    rows: list[list[Cell]] = field(default_factory=list)
    left_out: int = 0
    """How many smaller groups have no row."""


def money(amount: Decimal) -> str:
    return f"{amount:,f}"


def duration(seconds: float) -> str:
    return length(timedelta(seconds=seconds))


def _count(number: int, filters: Filters | None, **more: str) -> Cell:
    return Cell(f"{number:,}", filters | more if number and filters is not None else None)


def outcome_table(figures: Figures) -> Table:
    rows = [
        [Cell(MEANINGS[outcome]), _count(number, {}, outcome=outcome), Cell(money(figures.costs[outcome]))]
        for outcome, number in figures.outcomes.items()
    ]
    return Table("Outcomes", ["Outcome", "Proposals", "Cost"], rows)


def overview(stats: Stats) -> list[tuple[str, Cell]]:
    total, waits, checks = stats.total, stats.total.waits, stats.spot_checks
    statuses = ", ".join(f"{number:,} {status}" for status, number in stats.statuses.most_common())
    tokens = ", ".join(f"{number:,} by {model}" for model, number in stats.tokens.most_common())
    lines = [
        ("Cases", Cell(f"{stats.cases:,}: {statuses}")),
        ("Proposals", _count(total.proposals, {})),
        ("Approved as drafted", Cell(str(total.as_drafted))),
        ("Rejected", Cell(str(total.rejection_rate))),
        ("Effects performed", _count(total.performed, {}, outcome="performed")),
        ("Outcomes ever unknown", _count(total.unknown, {}, outcome="unknown")),
        ("Spend", Cell(money(total.spend))),
        ("Tokens", Cell(tokens or "0")),
    ]
    if waits:
        times = f"half within {duration(waits.median)}, nine in ten within {duration(waits.p90)}"
        lines.append(("Time to decide", Cell(f"{times}, longest {duration(waits.longest)}")))
    if checks.proposals:
        ended = ", ".join(f"{number:,} {outcome}" for outcome, number in checks.outcomes.items())
        lines.append(("Spot checks", Cell(f"{checks.proposals:,}: {ended}", {"spot_check": "true"})))
    if stats.erased:
        lines.append(("Erased cases", Cell(f"{stats.erased:,}, counted without their labels and fields")))
    if stats.pruned:
        lines.append(("Pruned cases", Cell(f"{stats.pruned:,}, whose proposals are no longer known")))
    return lines


def group_tables(stats: Stats, most_rows: int) -> list[Table]:
    tables = [
        _group_table(_TITLES.get(grouping, grouping), groups, grouping, "", most_rows)
        for grouping, groups in stats.groupings.items()
    ]
    tables += [_group_table(label, groups, "label", f"{label}=", most_rows) for label, groups in stats.by_label.items()]
    return [table for table in tables if table.rows]


def _group_table(title: str, groups: dict[str, Figures], grouping: str, prefix: str, most_rows: int) -> Table:
    shown = dict([*groups.items()][:most_rows])
    rows = []
    for name, figures in shown.items():
        filters = None if name == OTHERS else {grouping: prefix + name}
        cells = {each.capitalize(): _count(figures.outcomes[each], filters, outcome=each) for each in OUTCOMES}
        cells |= {
            "Unknown": _count(figures.unknown, filters, outcome="unknown"),
            "As drafted": Cell(str(figures.as_drafted)),
            "Median wait": Cell(duration(figures.waits.median) if figures.waits else "none"),
            "Tokens": Cell(f"{figures.tokens:,}"),
            "Spend": Cell(money(figures.spend)),
        }
        rows.append(([Cell(name), _count(figures.proposals, filters)], cells))
    # A column that says nothing is left out, so that the table fits a screen.
    used = [
        each for _, first in rows[:1] for each in first if any(row[each].text not in ("0", "none") for _, row in rows)
    ]
    lines = [[*start, *(cells[each] for each in used)] for start, cells in rows]
    return Table(f"By {title}", [title.capitalize(), "All", *used], lines, len(groups) - len(shown))


def threshold_table(effect: str, thresholds: list[Threshold]) -> Table:
    rows = []
    for each in thresholds:
        filters = {"effect": effect, "under": f"{each.under:f}"}
        counts = [_count(getattr(each, name), filters, outcome=name) for name in ("approved", "edited", "rejected")]
        saved = [_count(int(each.saved.count), filters), Cell(f"{each.saved.value:.1%}")]
        rows.append(
            [Cell(money(each.under)), *saved, *counts, Cell(money(each.rejected_cost)), Cell(str(each.error_rate))]
        )
    columns = ["Under", "Saved", "Of all", "Approved", "Edited", "Rejected", "Rejected cost", "Edited or rejected"]
    return Table(f"If {effect} were automatic above 0 and under a cost", columns, rows)
