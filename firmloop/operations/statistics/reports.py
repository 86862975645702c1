"""What a backtest reports."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal

from firmloop.operations.statistics.measures import NO_RATE, Costs, Rate, no_costs
from firmloop.operations.statistics.proposals import OUTCOMES

_MODEL_FIGURES = (
    "matched",
    "unmatched",
    "invalid",
    "failed",
    "repeats_rejected",
    "better",
    "worse",
    "partly_validated",
)
NOT_JUDGED = {
    "erased": "cases that were erased or pruned",
    "no_proposal": "cases that never offered an effect",
    "no_person": "proposals that no person saw",
    "open": "proposals that people have yet to decide",
    "not_recorded": "proposals that now need a Result, a lookup or a model's verdict that was not recorded",
    "other_arguments": "proposals whose effect would now get other arguments",
    "rule_fails": "proposals on which a rule or a validator now raises an error",
    "draft_not_decided": "drafts that no person approved or rejected",
    "draft_not_recorded": "drafts whose generator cannot be given its inputs",
}


@dataclass(frozen=True, slots=True)
class ListedCase:
    """One of the cases behind a figure."""

    case_id: str
    seq: int | None = None
    """Of the event that holds the offer or the draft."""
    tool: str | None = None
    cost: Decimal | None = None
    why: str | None = None


@dataclass(slots=True)
class Score:
    """How one model's drafts compare with what people finally approved."""

    model: str = ""
    matched: Rate = NO_RATE
    """The share that are valid, and equal to the approved value in every field."""
    agreement: Rate = NO_RATE
    """The share of a draft's fields that are equal to the approved ones, on average."""
    fields: dict[str, Rate] = field(default_factory=dict)
    valid: Rate = NO_RATE
    repeats_rejected: Rate = NO_RATE
    """Of the drafts that people rejected, the share that it writes too."""
    failed: int = 0
    """Calls that gave no draft. They count as neither valid nor matched."""
    tokens: int = 0


@dataclass(slots=True)
class ModelBacktest:
    drafts: int = 0
    calls: int = 0
    """How many calls to the model the drafts took when they were recorded, and so should take again."""
    candidate: Score = field(default_factory=Score)
    recorded: Score = field(default_factory=Score)
    better: int = 0
    """Drafts in which the candidate has more fields right than the recorded model, or alone is valid."""
    worse: int = 0
    partly_validated: int = 0
    """Drafts for which a validator was left out, because it needs a model or a new lookup."""


Progress = Callable[[int, ModelBacktest], None]
"""Takes how many drafts are done, and the report so far. It gets 0 before any call, and may raise to stop."""


@dataclass(slots=True)
class Backtest:
    """The three counters that start with `now_` count proposals, by what became of each as it was recorded."""

    domain: str
    ok: bool = True
    failures: list[str] = field(default_factory=list)
    """Why it is not `ok`."""
    cases: int = 0
    proposals: int = 0
    now_automatic: Counter[str] = field(default_factory=Counter)
    """People were asked, and now a rule would approve."""
    now_automatic_cost: Costs = field(default_factory=no_costs)
    spot_checks: int = 0
    """How many of those would still go to a person."""
    withdrawn_checks: int = 0
    """How many of those were spot checks, and were withdrawn unanswered. `error_rate` counts them as errors."""
    now_stopped: Counter[str] = field(default_factory=Counter)
    """They would now not be offered as they were."""
    now_stopped_cost: Costs = field(default_factory=no_costs)
    now_asked: Counter[str] = field(default_factory=Counter)
    """A rule approved, and now people would be asked."""
    unchanged: int = 0
    """People were asked, and would be again."""
    not_judged: Counter[str] = field(default_factory=Counter)
    saved: Rate = NO_RATE
    """The share that no person would now see, of those that people were asked about."""
    error_rate: Rate = NO_RATE
    """The share that people edited or rejected, of those that they decided and that a rule would now approve.

    A spot check stands for those that went unseen beside it, so `value` need not be `count / total`.
    """
    stopped_rate: Rate = NO_RATE
    """The share that would now be stopped, of those that people approved."""
    model: ModelBacktest | None = None
    listed: dict[str, list[ListedCase]] = field(default_factory=dict)
    """The newest cases behind each figure, under names such as `now_automatic.rejected` and `model.worse`."""

    def __bool__(self) -> bool:
        return self.ok


def is_figure(name: str) -> bool:
    """Whether a backtest can list cases under this name."""
    group, _, part = name.partition(".")
    if group in ("now_automatic", "now_stopped", "now_asked"):
        return part in OUTCOMES
    if group in ("model", "recorded"):
        return part in _MODEL_FIGURES or part.startswith("differs.")
    return part in NOT_JUDGED if group == "not_judged" else name == "unchanged"


class Listing:
    """Adds cases to a report's `listed`, up to a number for each figure."""

    def __init__(self, report: Backtest, most: int) -> None:
        self._report, self._most = report, most

    def add(self, figure: str, case: ListedCase) -> None:
        cases = self._report.listed.setdefault(figure, [])
        if len(cases) < self._most:
            cases.append(case)

    def not_judged(self, why: str, case: ListedCase) -> None:
        self._report.not_judged[why] += 1
        self.add(f"not_judged.{why}", case)
