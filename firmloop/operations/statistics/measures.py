"""Counts, rates and waiting times, each in a fixed amount of memory."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from math import ceil, sqrt

_Z = 1.959964
"""The standard score of a two-sided 95% interval."""
MOST_NAMES = 1000
OTHERS = "(others)"


@dataclass(frozen=True, slots=True)
class Rate:
    """A share, with the bounds of its 95% Wilson confidence interval."""

    count: float
    total: int
    value: float | None
    """None if there was nothing to count."""
    low: float
    high: float

    @classmethod
    def of(cls, count: float, total: int) -> "Rate":
        if not total:
            return cls(0, 0, None, 0.0, 1.0)
        return cls.estimated(count, total, count / total, total)

    @classmethod
    def estimated(cls, count: float, total: int, share: float, sample_size: float) -> "Rate":
        """Make the rate of a weighted sample, from its weighted share and its effective size."""
        weight = _Z**2 / sample_size
        middle = (share + weight / 2) / (1 + weight)
        margin = _Z * sqrt(share * (1 - share) / sample_size + weight / (4 * sample_size)) / (1 + weight)
        return cls(count, total, share, middle - margin if count else 0.0, middle + margin if count < total else 1.0)

    def exceeds(self, limit: float | None) -> bool:
        return limit is not None and self.value is not None and self.value > limit

    def __str__(self) -> str:
        return "none" if self.value is None else f"{self.value:.1%} ({self.low:.1%} to {self.high:.1%})"


NO_RATE = Rate.of(0, 0)


@dataclass(slots=True)
class WeightedShare:
    """Sums observations of which each may stand for several."""

    count: int = 0
    total: int = 0
    counted_weight: float = 0
    weight: float = 0
    squared_weight: float = 0

    def add(self, *, counts: bool, weight: float) -> None:
        self.merge(WeightedShare(int(counts), 1, weight * counts, weight, weight * weight))

    def merge(self, other: "WeightedShare") -> None:
        self.count += other.count
        self.total += other.total
        self.counted_weight += other.counted_weight
        self.weight += other.weight
        self.squared_weight += other.squared_weight

    def rate(self) -> Rate:
        """The interval is that of Kish's effective sample size, which unequal weights make smaller."""
        if not self.total:
            return NO_RATE
        share, size = self.counted_weight / self.weight, self.weight**2 / self.squared_weight
        return Rate.estimated(self.count, self.total, share, size)


class _Sums(dict[str, Decimal]):
    def __missing__(self, name: str) -> Decimal:
        return Decimal(0)


Costs = dict[str, Decimal]


def no_costs() -> Costs:
    """Make sums by name, in which a missing name has the sum zero, as in a `Counter`."""
    return _Sums()


@dataclass(frozen=True, slots=True)
class Waits:
    """How long people took, in seconds. The percentiles are exact to two digits."""

    median: float
    p90: float
    longest: float


class WaitHistogram:
    def __init__(self) -> None:
        self._counts, self._longest = Counter[float](), 0.0

    def add(self, seconds: float) -> None:
        self._counts[float(f"{seconds:.2g}")] += 1
        self._longest = max(self._longest, seconds)

    def summary(self) -> Waits | None:
        return Waits(self._percentile(0.5), self._percentile(0.9), self._longest) if self._counts else None

    def _percentile(self, share: float) -> float:
        rank = ceil(self._counts.total() * share)
        for seconds in sorted(self._counts):
            if (rank := rank - self._counts[seconds]) <= 0:
                break
        return min(seconds, self._longest)


def bounded_name(name: str, known: Collection[str]) -> str:
    """Return the name to count under. Labels and fields come from data, so past `MOST_NAMES` they share one."""
    return name if name in known or len(known) < MOST_NAMES else OTHERS
