"""Statistics and backtests, drawn for a terminal."""

from collections import Counter
from collections.abc import Iterable, Sequence

from rich.text import Text

from firmloop.cli.listings import columns
from firmloop.cli.text import joined, section
from firmloop.operations.statistics import tables
from firmloop.operations.statistics.measures import Costs
from firmloop.operations.statistics.proposals import OUTCOMES, Proposal
from firmloop.operations.statistics.reports import NOT_JUDGED, Backtest, ListedCase, ModelBacktest
from firmloop.operations.statistics.stats import Stats
from firmloop.presentation.formatting import inline

_LONGEST_NAME = 60


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> list[Text]:
    cells = [[(inline(cell), "") for cell in row] for row in rows]
    head = [[(inline(name), "dim") for name in header]] if header else []
    return [*section(inline(title), columns([*head, *cells])), Text()] if cells else []


def stats_text(stats: Stats, most_rows: int) -> Text:
    if not stats.cases:
        return Text(f"No case of {inline(stats.domain)} started in this period.")
    lines = _table(stats.domain, (), ((name, cell.text) for name, cell in tables.overview(stats)))
    by_cost = [tables.threshold_table(effect, found) for effect, found in stats.thresholds.items()]
    for table in (tables.outcome_table(stats.total), *tables.group_tables(stats, most_rows), *by_cost):
        rows = ([inline(cell.text, _LONGEST_NAME) for cell in row] for row in table.rows)
        more = f" ({table.left_out:,} more: raise --top)" if table.left_out else ""
        lines += _table(table.title + more, table.columns, rows)
    hint = "Rates are of those that people decided, with a 95% interval. `firmloop proposals` lists any figure's cases."
    return joined(
        [*lines, Text(hint, "dim"), *([Text(tables.SPOT_CHECKS, "dim")] if stats.spot_checks.proposals else ())]
    )


def proposals_text(proposals: list[Proposal]) -> Text:
    rows = [
        [
            each.case_id,
            f"{each.at:%Y-%m-%d}",
            each.effect or "",
            each.outcome,
            tables.money(each.cost),
            ", ".join([*each.validators, *each.fields]),
        ]
        for each in proposals
    ]
    header = ("Case", "Offered", "Effect", "Outcome", "Cost", "Validators and fields")
    return joined(_table("Proposals", header, rows)[:-1]) if rows else Text("No proposal matches.")


def backtest_text(report: Backtest, shown: Sequence[str]) -> Text:
    """`shown` names the figures whose cases are listed."""
    summary = [
        ("Cases read", f"{report.cases:,}, with {report.proposals:,} proposals"),
        ("Would still need a person", f"{report.unchanged:,}"),
        ("A rule would approve", f"{report.now_automatic.total():,}"),
    ]
    if report.now_automatic:
        summary.append(("Of those, edited or rejected", str(report.error_rate)))
    if report.withdrawn_checks:
        summary.append(("Withdrawn spot checks", f"{report.withdrawn_checks:,}, counted as rejected in that rate"))
    if report.spot_checks:
        summary.append(("Of those, still spot checks", f"{report.spot_checks:,}"))
    summary.append(("Would need no person", f"{report.saved.count:,}: {report.saved}"))
    summary.append(("Approved, and now stopped", f"{report.stopped_rate.count:,}: {report.stopped_rate}"))
    if report.now_asked:
        summary.append(("Automatic, and now asked", f"{report.now_asked.total():,}"))
    not_judged = [(f"{number:,}", NOT_JUDGED[why]) for why, number in report.not_judged.most_common()]
    lines = [
        *_table(f"Backtest of {report.domain}", (), summary),
        *_outcomes("A rule would approve", report.now_automatic, report.now_automatic_cost),
        *_outcomes("Would be stopped", report.now_stopped, report.now_stopped_cost),
        *(_model_lines(report.model) if report.model else ()),
        *_table("Not judged", (), not_judged),
    ]
    for figure in shown:
        rows = map(_listed_row, report.listed.get(figure, ()))
        none = Text(f"No case is listed under {inline(figure)}.\n")
        lines += _table(f"The newest cases of {figure}, up to --listed", (), rows) or [none]
    if report.listed:
        lines.append(Text(f"To list cases, add --show with one of: {inline(', '.join(sorted(report.listed)))}.", "dim"))
    return joined([*lines, *(Text(f"Failed: {inline(failure)}", "red") for failure in report.failures)])


def _outcomes(title: str, counts: Counter[str], costs: Costs) -> list[Text]:
    rows = [(each, f"{counts[each]:,}", tables.money(costs[each])) for each in OUTCOMES if counts[each]]
    return _table(title, ("As recorded", "Proposals", "Cost"), rows)


def _listed_row(case: ListedCase) -> list[str]:
    return [case.case_id, case.tool or "", "" if case.cost is None else tables.money(case.cost), case.why or ""]


def _model_lines(report: ModelBacktest) -> list[Text]:
    new, old = report.candidate, report.recorded
    if not new.valid.total:
        return [Text(f"No draft was written. {plan_text(report)}\n")]
    rows = [
        ("Match what people approved", new.matched, old.matched),
        ("Fields that agree", new.agreement, old.agreement),
        *((f"  {name}", rate, old.fields.get(name, "none")) for name, rate in new.fields.items()),
        ("Valid", new.valid, old.valid),
        *(
            [("Repeat a rejected draft", new.repeats_rejected, old.repeats_rejected)]
            if old.repeats_rejected.total
            else ()
        ),
        ("Failed calls", new.failed, old.failed),
        ("Tokens", f"{new.tokens:,}", f"{old.tokens:,}"),
    ]
    title = f"{new.valid.total:,} drafts: {report.better:,} better and {report.worse:,} worse than recorded"
    lines = _table(title, ("", new.model, f"{old.model} (recorded)"), ([str(cell) for cell in row] for row in rows))
    if report.partly_validated:
        lines.append(
            Text(f"On {report.partly_validated:,}, a validator that needs a lookup or a model was left out.\n")
        )
    if never_equal := [name for name, rate in new.fields.items() if not rate.count and new.valid.count]:
        names = inline(", ".join(never_equal))
        lines.append(Text(f"No draft agrees on {names}. Leave out free text with --ignore.\n", "yellow"))
    return lines


def plan_text(report: ModelBacktest) -> str:
    return f"Drafts to write: {report.drafts:,}. Calls to the model: {report.calls:,}."
