"""Running a changed domain over recorded cases. No lookup or effect is called, and nothing is written."""

from contextlib import closing
from dataclasses import dataclass, field
from decimal import Decimal

from firmloop.cases.errors import DomainError
from firmloop.ledger.histories import CaseFilter, CaseHistory
from firmloop.ledger.ledger import Ledger
from firmloop.loop.calls import DEFAULT_TIMEOUT, Caller, Calls
from firmloop.operations.recorded import offered_in, recorded_events
from firmloop.operations.replay_context import ReplayContext
from firmloop.operations.statistics.drafts import Draft, DraftTracker, generators
from firmloop.operations.statistics.measures import Rate, WeightedShare
from firmloop.operations.statistics.models import ModelTrial
from firmloop.operations.statistics.proposals import APPROVED, Proposal, ProposalTracker
from firmloop.operations.statistics.reports import Backtest, ListedCase, Listing
from firmloop.operations.statistics.rules import Ruling, rule_on
from firmloop.operations.statistics.selection import newest_first
from firmloop.operations.statistics.thresholds import add_error
from firmloop.tools.adapter import Adapter

DRAFTS = 100
"""How many drafts a model is tried on by default."""


@dataclass(slots=True)
class _Judged:
    """What was found in one case."""

    case_id: str
    is_erased: bool = False
    proposals: list[Proposal] = field(default_factory=list)
    rulings: dict[int, Ruling] = field(default_factory=dict)
    """By the `seq` of each offer."""
    drafts: list[Draft] = field(default_factory=list)


def backtest(
    ledger: Ledger, adapter: Adapter, wanted: CaseFilter, trial: ModelTrial | None, limit: int | None, listed: int
) -> Backtest:
    if trial and not generators(adapter.plan):
        raise DomainError(f"No generator of {adapter.plan.name} takes `model`, so no other model can be tried.")
    report, drafts = Backtest(adapter.plan.name), list[Draft]()
    listing, most_drafts = Listing(report, listed), limit or DRAFTS
    rules = _RuleCount(report, listing)
    with closing(Caller(ledger, DEFAULT_TIMEOUT, 1)) as caller:

        def judge(history: CaseHistory) -> _Judged:
            context = ReplayContext(adapter, history, ledger.store_id)
            return caller.drive(_judge(context, history, with_drafts=trial is not None))

        for case in newest_first(ledger, wanted, judge):
            rules.add(case)
            drafts += _worth_a_call(case.drafts, listing)
            if len(drafts) >= most_drafts if trial else report.cases == limit:
                break
        rules.finish()
        if trial:
            report.model = trial.run(ledger, adapter, caller, drafts[:most_drafts], listing)
    return report


def _judge(context: ReplayContext, history: CaseHistory, *, with_drafts: bool) -> Calls[_Judged]:
    if not history.row.salt:
        return _Judged(history.row.id, is_erased=True)
    proposals, drafts, rulings = ProposalTracker(history, context.case), DraftTracker(context), {}
    for event in recorded_events(history, context.add_stored):
        proposals.see(event)
        if with_drafts:
            drafts.see(event)
        if snapshot := offered_in(event):
            rulings[event.seq] = yield from rule_on(context, snapshot)
    offered = [proposal for proposal in proposals.finish() if proposal.effect]
    return _Judged(history.row.id, False, offered, rulings, drafts.finish())


def _worth_a_call(drafts: list[Draft], listing: Listing) -> list[Draft]:
    found = []
    for draft in drafts:
        case = ListedCase(draft.case_id, draft.event.seq, draft.step.name)
        if not draft.approved and not draft.rejected:
            listing.not_judged("draft_not_decided", case)
        elif draft.given is None:
            listing.not_judged("draft_not_recorded", case)
        else:
            found.append(draft)
    return found


def _deciding(first: Ruling, last: Ruling) -> Ruling:
    """Pick the ruling that counts: a rule would approve the first offer, but people approved the last."""
    if first.kind not in ("asks", "stopped"):
        return first
    return last if last.kind == "stopped" else Ruling("asks")


class _RuleCount:
    def __init__(self, report: Backtest, listing: Listing) -> None:
        self._report, self._listing, self._errors = report, listing, WeightedShare()
        self._asked = self._approved = self._approved_and_stopped = 0

    def add(self, case: _Judged) -> None:
        self._report.cases += 1
        self._report.proposals += len(case.proposals)
        if not case.proposals:
            self._listing.not_judged("erased" if case.is_erased else "no_proposal", ListedCase(case.case_id))
        for proposal in case.proposals:
            first, last = case.rulings[proposal.seq], case.rulings[proposal.last_seq]
            self._count(proposal, _deciding(first, last))

    def _count(self, proposal: Proposal, ruling: Ruling) -> None:
        verdict, cost = proposal.verdict, ruling.cost or proposal.cost
        case = ListedCase(proposal.case_id, proposal.seq, proposal.effect, cost, ruling.why)
        if ruling.kind not in ("automatic", "asks", "stopped"):
            self._listing.not_judged(ruling.kind, case)
        elif verdict == "open":
            self._listing.not_judged("open", case)
        elif ruling.kind == "automatic" and not proposal.asked:
            self._listing.not_judged("no_person", case)
        else:
            self._asked += proposal.asked
            if proposal.outcome in APPROVED:
                self._approved += 1
                self._approved_and_stopped += ruling.kind == "stopped"
            self._listing.add(self._count_judged(proposal, ruling, cost), case)

    def _count_judged(self, proposal: Proposal, ruling: Ruling, cost: Decimal) -> str:
        """Return the name of the figure that it counts in."""
        report, verdict = self._report, proposal.verdict
        if ruling.kind == "automatic":
            report.now_automatic[verdict] += 1
            report.now_automatic_cost[verdict] += cost
            report.spot_checks += ruling.spot_check
            report.withdrawn_checks += proposal.is_withdrawn_check
            add_error(self._errors, proposal)
            return f"now_automatic.{verdict}"
        if ruling.kind == "stopped":
            report.now_stopped[verdict] += 1
            report.now_stopped_cost[verdict] += cost
            return f"now_stopped.{verdict}"
        if proposal.asked:
            report.unchanged += 1
            return "unchanged"
        report.now_asked[verdict] += 1
        return f"now_asked.{verdict}"

    def finish(self) -> None:
        report = self._report
        report.saved = Rate.of(report.now_automatic.total() - report.spot_checks, self._asked)
        report.error_rate = self._errors.rate()
        report.stopped_rate = Rate.of(self._approved_and_stopped, self._approved)


def check_rates(report: Backtest, max_error_rate: float | None, max_stopped_rate: float | None) -> None:
    """Fail a report that passes a stated rate. One with no evidence fails too, or a wrong store would pass."""
    if max_error_rate is not None or max_stopped_rate is not None:
        report.failures += _failures(report, max_error_rate, max_stopped_rate)
    if report.model and 0 < report.model.candidate.failed == report.model.candidate.valid.total:
        why = next((f" One error was: {each.why}" for each in report.listed["model.failed"]), "")
        report.failures.append(f"Every call to the model failed, so its score says nothing.{why}")
    report.ok = not report.failures


def _failures(report: Backtest, max_error_rate: float | None, max_stopped_rate: float | None) -> list[str]:
    limits = [
        ("People edited or rejected {} of what would now be automatic", report.error_rate, max_error_rate),
        ("{} of what people approved would now be stopped", report.stopped_rate, max_stopped_rate),
    ]
    if report.model:
        matched = report.model.candidate.matched
        missed = Rate.of(matched.total - matched.count, matched.total)
        limits.append(("{} of the model's drafts do not match what people approved", missed, max_error_rate))
    failures = [
        f"{words.format(f'{rate.value:.1%}')}, which is more than {100 * limit:g}%."
        for words, rate, limit in limits
        if limit is not None and rate.exceeds(limit)
    ]
    if report.not_judged["rule_fails"]:
        failures.append("A rule or a validator raises an error on some of the proposals.")
    if not report.model and max_error_rate is not None and report.now_automatic and not report.error_rate.total:
        failures.append("People decided none of what would now be automatic, so there is no evidence.")
    if not (report.model.candidate.matched.total if report.model else report.saved.total):
        failures.append("Nothing that people decided could be judged, so there is no evidence.")
    return failures
