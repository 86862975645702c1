"""The figures as Markdown tables and as a chart. `results` maps a workload's title to each contender's trials."""

import math
from html import escape
from statistics import median

from benchmarks.peers.lineup import CONTENDERS
from benchmarks.peers.measure import Cost

_COLUMNS = (
    "Contender",
    "Step-durable",
    "Cases/s (range)",
    "Runtime's speed",
    "CPU ms, Python + database",
    "Approval to effect ms, median / p99",
    "Commits",
    "KB stored",
    "KB of WAL",
)
_PHASES = ("Until all wait, s", "Approval to parent's end, s")


def markdown(title, trials):
    """Write one workload's table, and under it how each of Firmloop's interfaces compares with its rival."""
    has_phases = any(runs[0].phases for runs in trials.values())
    columns = [*_COLUMNS, *(_PHASES if has_phases else ())]
    rows = [columns, ["---"] * len(columns), *(_row(name, trials) for name in trials)]
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n\n".join(filter(None, [f"### {title}", table, "\n".join(_comparisons(trials))]))


def _comparisons(trials):
    peers = [name for name in trials if CONTENDERS[name].step_durable and not CONTENDERS[name].is_firmloop]
    fastest = max(peers, key=lambda name: _rate(trials[name]), default=None)
    for name, runs in trials.items():
        entry = CONTENDERS[name]
        if entry.is_firmloop and (rival := entry.rival or fastest) in trials:
            note = "" if entry.rival else " (the fastest step-durable peer here)"
            ratio = _rate(runs) / _rate(trials[rival])
            yield f"- {entry.title}: **{ratio:.2f}x** the speed of {CONTENDERS[rival].title}{note}."


def svg(results):
    """One panel of bars for each workload, on a scale of its own."""
    shapes, y = [], 8
    for title, trials in results.items():
        y += 26
        shapes.append(f'<text x="16" y="{y}" font-weight="bold">{escape(title)}: cases a second</text>')
        rates = {name: _rate(runs) for name, runs in trials.items()}
        for name in sorted(rates, key=rates.get, reverse=True):
            y += 22
            entry, width = CONTENDERS[name], 440 * rates[name] / max(rates.values())
            fill = "#0b62d6" if entry.is_firmloop else "#8b949e" if entry.step_durable else "none"
            shapes += [
                f'<text x="200" y="{y}" text-anchor="end">{escape(entry.title)}</text>',
                f'<rect x="208" y="{y - 12}" width="{width:.1f}" height="15" fill="{fill}" stroke="#8b949e"/>',
                f'<text x="{214 + width:.1f}" y="{y}">{_figure(rates[name])}</text>',
            ]
        y += 8
    shapes.append(
        f'<text x="16" y="{y + 22}">A hollow bar is not step-durable: a crash can repeat a model call.</text>'
    )
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="710" height="{y + 38}" role="img" '
        'font-family="sans-serif" font-size="13" fill="#1f2328">'
    )
    background = '<title>Cases a second, by contender</title><rect width="100%" height="100%" fill="white"/>'
    return "\n".join([opening, background, *shapes, "</svg>\n"])


def _row(name, trials):
    entry, runs = CONTENDERS[name], trials[name]
    cost = Cost(*map(median, zip(*(run.per_case for run in runs), strict=True)))
    rates = [1 / run.per_case.seconds for run in runs]
    waits = sorted(1000 * wait for run in runs for wait in run.approval_to_effect)
    return [
        entry.title,
        "yes" if entry.step_durable else "no",
        f"{_figure(_rate(runs))} ({_figure(min(rates))} to {_figure(max(rates))})",
        f"{_rate(trials['firmloop']) / _rate(runs):.2f}x" if "firmloop" in trials else "-",
        f"{_figure(1000 * cost.python_seconds)} + {_figure(1000 * cost.database_seconds)}",
        f"{_figure(median(waits))} / {_figure(waits[math.ceil(0.99 * len(waits)) - 1])}" if waits else "-",
        f"{cost.commits:,.1f}",
        _figure(cost.stored_bytes / 1000),
        _figure(cost.log_bytes / 1000),
        *(_figure(median(seconds)) for seconds in zip(*(run.phases for run in runs), strict=True)),
    ]


def _rate(runs):
    return 1 / median(run.per_case.seconds for run in runs)


def _figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 1 else f"{value:.2f}"
