"""For each threshold of cost: the work that approving below it would have saved, and what it would have let through."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from decimal import Decimal

from firmloop.operations.statistics.measures import Costs, Rate, WeightedShare, no_costs
from firmloop.operations.statistics.proposals import Proposal

_ROUND_NUMBERS = [Decimal(each) for each in ("1.5", "2", "2.5", "3", "4", "5", "7.5", "10")]


@dataclass(frozen=True, slots=True)
class Threshold:
    """The proposals that people were asked about, and that a rule for costs above 0 and below `under` would approve."""

    under: Decimal
    saved: Rate
    """Their share of all the effect's proposals that people were asked about."""
    approved: int
    edited: int
    rejected: int
    rejected_cost: Decimal
    error_rate: Rate
    """The share that people edited or rejected, of those that they decided. `add_error` says how spot checks count."""


def add_error(errors: WeightedShare, proposal: Proposal) -> None:
    """Count a proposal that a rule would approve towards the rule's error rate, if people decided it.

    A spot check stands for those that went unseen beside it. One that was withdrawn unanswered is an error, or a
    requester could keep their bad proposals out of the evidence by cancelling them.
    """
    is_wrong = proposal.verdict in ("edited", "rejected") or proposal.is_withdrawn_check
    if is_wrong or proposal.verdict == "approved":
        errors.add(counts=is_wrong, weight=1 / proposal.sample)


def is_behind_a_threshold(proposal: Proposal) -> bool:
    # Zero is also the cost of an effect that declares none, so it does not mean that little is at stake.
    return proposal.asked and proposal.cost > 0 and not proposal.needs_person


class ThresholdCurve:
    """Sums one effect's proposals between round numbers, eight to each power of ten."""

    def __init__(self) -> None:
        self._asked = 0
        self._verdicts = defaultdict[Decimal, Counter[str]](Counter)
        self._costs = defaultdict[Decimal, Costs](no_costs)
        self._errors = defaultdict[Decimal, WeightedShare](WeightedShare)

    def add(self, proposal: Proposal) -> None:
        self._asked += proposal.asked
        if is_behind_a_threshold(proposal):
            under = _next_round_number(proposal.cost)
            self._verdicts[under][proposal.verdict] += 1
            self._costs[under][proposal.verdict] += proposal.cost
            add_error(self._errors[under], proposal)

    def thresholds(self) -> list[Threshold]:
        found, below, cost, errors = list[Threshold](), Counter[str](), Decimal(0), WeightedShare()
        for under in sorted(self._verdicts):
            below += self._verdicts[under]
            cost += self._costs[under]["rejected"]
            errors.merge(self._errors[under])
            counts = below["approved"], below["edited"], below["rejected"]
            found.append(Threshold(under, Rate.of(below.total(), self._asked), *counts, cost, errors.rate()))
        return found


def _next_round_number(cost: Decimal) -> Decimal:
    above = next(number for each in _ROUND_NUMBERS if (number := each.scaleb(cost.adjusted())) > cost)
    return Decimal(f"{above.normalize():f}")
