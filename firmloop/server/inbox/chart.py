"""The geometry of the chart of thresholds: two rows of bars over one axis of cost."""

from dataclasses import dataclass
from math import ceil

from firmloop.operations.statistics.thresholds import Threshold

_LEFT, _RIGHT, _ROW_HEIGHT = 52, 990, 130
_LETTER_WIDTH = 8


@dataclass(frozen=True, slots=True)
class Column:
    threshold: Threshold
    x: float
    saved: float
    """The height of its upper bar."""
    rejected: float
    is_labelled: bool


@dataclass(frozen=True, slots=True)
class Chart:
    columns: list[Column]
    column_width: float
    most_rejected: int
    """The top of the lower row's scale. It is even, so that its middle is a whole number."""
    left: int = _LEFT
    right: int = _RIGHT
    row_height: int = _ROW_HEIGHT


def chart_of(thresholds: list[Threshold]) -> Chart:
    width = (_RIGHT - _LEFT) / len(thresholds)
    most_rejected = _round_up(thresholds[-1].rejected)
    longest_label = max(len(f"{each.under:,f}") for each in thresholds)
    label_every = ceil((longest_label + 1) * _LETTER_WIDTH / width)
    columns = [
        Column(
            each,
            round(_LEFT + at * width, 1),
            round(_ROW_HEIGHT * (each.saved.value or 0), 1),
            # One rejection among thousands must still show.
            max(round(_ROW_HEIGHT * each.rejected / most_rejected, 1), 1.5 if each.rejected else 0),
            at % label_every == 0,
        )
        for at, each in enumerate(thresholds)
    ]
    return Chart(columns, round(width, 1), most_rejected)


def _round_up(count: int) -> int:
    step = int(2 * 10 ** (len(str(count)) - 1))
    return max(ceil(count / step), 1) * step
