"""Counting what became of a domain's proposals."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from firmloop.cases.people import normalize_name
from firmloop.operations.statistics.measures import (
    NO_RATE,
    OTHERS,
    Costs,
    Rate,
    WaitHistogram,
    Waits,
    bounded_name,
    no_costs,
)
from firmloop.operations.statistics.proposals import APPROVED, OUTCOMES, CaseSummary, Proposal
from firmloop.operations.statistics.thresholds import Threshold, ThresholdCurve, is_behind_a_threshold

NONE = "(none)"
"""Stands for a proposal's effect or model, where it has none."""
FLAGS = ("performed", "unknown")
"""What a filter takes in place of an outcome."""


@dataclass(slots=True)
class Figures:
    """What became of some proposals."""

    proposals: int = 0
    outcomes: Counter[str] = field(default_factory=Counter)
    costs: Costs = field(default_factory=no_costs)
    """The cost of the proposals with each outcome."""
    as_drafted: Rate = NO_RATE
    """The share that people approved as drafted, of those that they approved or rejected."""
    rejection_rate: Rate = NO_RATE
    waits: Waits | None = None
    performed: int = 0
    unknown: int = 0
    tokens: int = 0
    spend: Decimal = Decimal(0)


@dataclass(slots=True)
class Stats:
    domain: str
    cases: int = 0
    statuses: Counter[str] = field(default_factory=Counter)
    erased: int = 0
    """Cases whose proposals are counted, but whose labels and fields are gone."""
    pruned: int = 0
    """Cases of which only the status is left."""
    tokens: Counter[str] = field(default_factory=Counter)
    """All that the cases used, by model, including those that made no proposal."""
    total: Figures = field(default_factory=Figures)
    spot_checks: Figures = field(default_factory=Figures)
    by_effect: dict[str, Figures] = field(default_factory=dict)
    by_model: dict[str, Figures] = field(default_factory=dict)
    by_policy: dict[str, Figures] = field(default_factory=dict)
    by_validator: dict[str, Figures] = field(default_factory=dict)
    by_field: dict[str, Figures] = field(default_factory=dict)
    by_label: dict[str, dict[str, Figures]] = field(default_factory=dict)
    thresholds: dict[str, list[Threshold]] = field(default_factory=dict)
    """For each effect that has a cost."""

    @property
    def groupings(self) -> dict[str, dict[str, Figures]]:
        """Each grouping but those by label, under the name of the filter that leads to its proposals."""
        return {
            "effect": self.by_effect,
            "model": self.by_model,
            "policy": self.by_policy,
            "validator": self.by_validator,
            "field": self.by_field,
        }


def groups_of(proposal: Proposal) -> dict[str, list[str]]:
    return {
        "effect": [proposal.effect or NONE],
        "model": [proposal.model or NONE],
        "policy": [proposal.policy],
        "validator": proposal.validators,
        "field": proposal.fields,
    }


@dataclass(frozen=True, slots=True)
class ProposalFilter:
    """Picks out the proposals behind a figure. Each field that is set narrows them."""

    outcome: str | None = None
    groups: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    under: Decimal | None = None
    """As for a `Threshold`. The outcome is then what people did with the proposal as it was offered."""
    spot_check: bool = False

    def admits(self, proposal: Proposal) -> bool:
        groups, outcome = groups_of(proposal), proposal.outcome if self.under is None else proposal.verdict
        return (
            self.outcome in (None, outcome, *(flag for flag in FLAGS if getattr(proposal, flag)))
            and all(name in groups[grouping] for grouping, name in self.groups.items())
            and _comparable(self.labels) <= _comparable(proposal.labels)
            and (self.under is None or (is_behind_a_threshold(proposal) and proposal.cost < self.under))
            and (proposal.spot_check or not self.spot_check)
        )


def _comparable(labels: Mapping[str, str]) -> set[tuple[str, str]]:
    return {(normalize_name(name), normalize_name(value)) for name, value in labels.items()}


class _Sum:
    def __init__(self) -> None:
        self._figures, self._waits = Figures(), WaitHistogram()

    def add(self, proposal: Proposal) -> None:
        figures = self._figures
        figures.proposals += 1
        figures.outcomes[proposal.outcome] += 1
        figures.costs[proposal.outcome] += proposal.cost
        figures.performed += proposal.performed
        figures.unknown += proposal.unknown
        figures.tokens += proposal.tokens
        figures.spend += proposal.spend
        if proposal.seconds is not None:
            self._waits.add(proposal.seconds)

    def figures(self) -> Figures:
        figures, outcomes = self._figures, self._figures.outcomes
        decided = sum(outcomes[each] for each in (*APPROVED, "rejected"))
        figures.outcomes = Counter({each: outcomes[each] for each in OUTCOMES if outcomes[each]})
        figures.as_drafted = Rate.of(outcomes["approved"], decided)
        figures.rejection_rate = Rate.of(outcomes["rejected"], decided)
        figures.waits = self._waits.summary()
        return figures


class _Grouping(dict[str, _Sum]):
    def add(self, names: Iterable[str], proposal: Proposal) -> None:
        counted = set[str]()
        for name in names:
            if (name := bounded_name(name, self)) not in counted:
                counted.add(name)
                (self.get(name) or self.setdefault(name, _Sum())).add(proposal)

    def figures(self) -> dict[str, Figures]:
        """The largest group comes first."""
        found = {name: each.figures() for name, each in self.items()}
        return dict(sorted(found.items(), key=lambda group: (-group[1].proposals, group[0])))


class _LabelGrouping(_Grouping):
    """Letter case does not tell labels apart. A group goes by its newest spelling."""

    def __init__(self) -> None:
        self._spellings: dict[str, str] = {}

    def add_value(self, value: str, proposal: Proposal) -> None:
        key = bounded_name(normalize_name(value), self._spellings)
        self.add([self._spellings.setdefault(key, OTHERS if key == OTHERS else value)], proposal)


def count(domain: str, cases: Iterable[CaseSummary]) -> Stats:
    stats, total, spot_checks = Stats(domain), _Sum(), _Sum()
    groupings, labels = defaultdict[str, _Grouping](_Grouping), defaultdict[str, _LabelGrouping](_LabelGrouping)
    curves = defaultdict[str, ThresholdCurve](ThresholdCurve)
    for case in cases:
        _count_case(stats, case)
        for proposal in case.proposals:
            total.add(proposal)
            curves[proposal.effect or NONE].add(proposal)
            if proposal.spot_check:
                spot_checks.add(proposal)
            for grouping, names in groups_of(proposal).items():
                groupings[grouping].add(names, proposal)
            for label, value in proposal.labels.items():
                labels[bounded_name(label, labels)].add_value(value, proposal)
    stats.total, stats.spot_checks = total.figures(), spot_checks.figures()
    for grouping, groups in stats.groupings.items():
        groups.update(groupings[grouping].figures())
    stats.by_label = {label: labels[label].figures() for label in sorted(labels)}
    stats.thresholds = {effect: found for effect in stats.by_effect if (found := curves[effect].thresholds())}
    return stats


def _count_case(stats: Stats, case: CaseSummary) -> None:
    stats.cases += 1
    stats.statuses[case.status] += 1
    stats.erased += case.is_erased
    stats.pruned += case.is_pruned
    for model, tokens in case.tokens.items():
        stats.tokens[model or NONE] += tokens
