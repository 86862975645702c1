"""For each threshold of cost: the work that approving below it would have saved, and what it would have let through."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from decimal import Decimal

from firmloop.operations.statistics.measures import Costs, Rate, no_costs
from firmloop.operations.statistics.proposals import Proposal

_ROUND_NUMBERS = [Decimal(each) for each in ("1.5", "2", "2.5", "3", "4", "5", "7.5", "10")]


@dataclass(frozen=True, slots=True)
class Threshold:
    """The proposals that people were asked about, and that cost more than zero and less than `under`."""

    under: Decimal
    saved: Rate
    """Their share of all the effect's proposals that people were asked about."""
    approved: int
    edited: int
    rejected: int
    rejected_cost: Decimal
    error_rate: Rate
    """The share that people edited or rejected, of those that they decided."""


def error_rate(verdicts: Counter[str]) -> Rate:
    wrong = verdicts["edited"] + verdicts["rejected"]
    return Rate.of(wrong, wrong + verdicts["approved"])


class ThresholdCurve:
    """Sums one effect's proposals between round numbers, eight to each power of ten."""

    def __init__(self) -> None:
        self._asked = 0
        self._verdicts = defaultdict[Decimal, Counter[str]](Counter)
        self._costs = defaultdict[Decimal, Costs](no_costs)

    def add(self, proposal: Proposal) -> None:
        self._asked += proposal.asked
        # Zero is also the cost of an effect that declares none, so it does not mean that little is at stake.
        if proposal.asked and proposal.cost > 0:
            under = _next_round_number(proposal.cost)
            self._verdicts[under][proposal.verdict] += 1
            self._costs[under][proposal.verdict] += proposal.cost

    def thresholds(self) -> list[Threshold]:
        found, below, cost = list[Threshold](), Counter[str](), Decimal(0)
        for under in sorted(self._verdicts):
            below += self._verdicts[under]
            cost += self._costs[under]["rejected"]
            counts = below["approved"], below["edited"], below["rejected"]
            found.append(Threshold(under, Rate.of(below.total(), self._asked), *counts, cost, error_rate(below)))
        return found


def _next_round_number(cost: Decimal) -> Decimal:
    above = next(number for each in _ROUND_NUMBERS if (number := each.scaleb(cost.adjusted())) > cost)
    return Decimal(f"{above.normalize():f}")
