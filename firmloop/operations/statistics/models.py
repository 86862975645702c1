"""Trying another model on recorded drafts, several at a time, and scoring it beside the recorded one."""

import contextvars
from collections import Counter
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from typing import Any

from firmloop.cases.errors import DomainError, InvalidAnswer
from firmloop.ledger.histories import Payload, read_page
from firmloop.ledger.ledger import Ledger
from firmloop.loop.calls import Caller
from firmloop.operations.replay_context import ReplayContext
from firmloop.operations.statistics.drafts import Comparison, Draft, Marks, write_again
from firmloop.operations.statistics.fields import is_ignored
from firmloop.operations.statistics.measures import Rate, bounded_name
from firmloop.operations.statistics.reports import ListedCase, Listing, ModelBacktest, Progress, Score
from firmloop.operations.statistics.stats import NONE
from firmloop.tools.adapter import Adapter


@dataclass(frozen=True, slots=True)
class ModelTrial:
    model: Any
    ignore: Collection[str]
    concurrency: int
    progress: Progress | None
    dry_run: bool

    def run(
        self, ledger: Ledger, adapter: Adapter, caller: Caller, drafts: list[Draft], listing: Listing
    ) -> ModelBacktest:
        self._check_ignore(drafts)
        report = ModelBacktest(len(drafts), sum(draft.calls for draft in drafts))
        progress = self.progress or (lambda done, report: None)
        progress(0, report)
        if self.dry_run:
            return report
        pool = ThreadPoolExecutor(self.concurrency, "firmloop-backtest")
        try:
            trials = [
                pool.submit(contextvars.copy_context().run, self._compare, ledger, adapter, caller, draft)
                for draft in drafts
            ]
            for done, trial in enumerate(as_completed(trials), 1):
                trial.result()
                progress(done, report)
        finally:  # After an interrupt, no further call is paid for.
            pool.shutdown(wait=False, cancel_futures=True)
        _score(report, [trial.result() for trial in trials], listing)
        return report

    def _compare(
        self, ledger: Ledger, adapter: Adapter, caller: Caller, draft: Draft
    ) -> Comparison | tuple[str, ListedCase]:
        """Return the comparison, or else why the draft is not judged."""
        # The case is read whole first, so that no transaction stays open while the model works.
        ((history, records),) = [(each, list(each.records())) for each in read_page(ledger, [draft.case_id])]
        if not history.row.salt:
            return "erased", _listed(draft)
        bodies = dict(each for each in records if isinstance(each, Payload))
        events = [each.typed() for each in records if not isinstance(each, Payload)]
        context = ReplayContext(adapter, history, ledger.store_id, bodies)
        try:
            return caller.drive(write_again(context, events, draft, self.model, self.ignore))
        except DomainError as error:
            return "draft_not_recorded", _listed(draft, str(error))

    def _check_ignore(self, drafts: list[Draft]) -> None:
        names = sorted({name for draft in drafts for name in draft.fields})
        for each in self.ignore if drafts else ():
            if not any(is_ignored(name, [each]) for name in names):
                raise InvalidAnswer(
                    f"The drafts have no field {each!r:.80} to ignore. They have {', '.join(names):.500}."
                )
        for draft in drafts:
            if all(is_ignored(name, self.ignore) for name in draft.fields):
                raise InvalidAnswer(f"Every field of {draft.step.result} is ignored, so there is nothing to compare.")


def _listed(draft: Draft, why: str | None = None) -> ListedCase:
    return ListedCase(draft.case_id, draft.event.seq, draft.step.name, why=why)


def _score(report: ModelBacktest, results: list[Comparison | tuple[str, ListedCase]], listing: Listing) -> None:
    comparisons = []
    for result in results:
        if isinstance(result, Comparison):
            comparisons.append(result)
        else:
            listing.not_judged(*result)
    report.candidate = _score_of("model", [(each.draft, each.candidate) for each in comparisons], listing)
    report.recorded = _score_of("recorded", [(each.draft, each.recorded) for each in comparisons], listing)
    for each in comparisons:
        if each.partly_validated:
            report.partly_validated += 1
            listing.add("model.partly_validated", _listed(each.draft))
        new, old = _rank(each.candidate), _rank(each.recorded)
        if each.draft.approved and new != old:
            report.better, report.worse = report.better + (new > old), report.worse + (new < old)
            listing.add("model.better" if new > old else "model.worse", _listed(each.draft, _faults(each.candidate)))


def _rank(marks: Marks) -> tuple[bool, int]:
    return marks.is_valid, -len(_differing(marks))


def _differing(marks: Marks) -> list[str]:
    return [name for name, is_equal in marks.fields.items() if not is_equal]


def _faults(marks: Marks) -> str | None:
    differing = _differing(marks)
    return marks.error or "; ".join(marks.problems) or (f"Differs in {', '.join(differing)}." if differing else None)


def _score_of(figure: str, marked: list[tuple[Draft, Marks]], listing: Listing) -> Score:
    approved = [marks for draft, marks in marked if draft.approved]
    rejected = [marks for draft, marks in marked if not draft.approved]
    equal, compared = Counter[str](), Counter[str]()
    for draft, marks in marked:
        for name, is_equal in marks.fields.items() if draft.approved else ():
            counted = bounded_name(name, compared)
            compared[counted] += 1
            equal[counted] += is_equal
            if not is_equal:
                listing.add(f"{figure}.differs.{counted}", _listed(draft))
        for kind in _kinds(draft, marks):
            listing.add(f"{figure}.{kind}", _listed(draft, _faults(marks)))
    return Score(
        model=", ".join(sorted({marks.model or NONE for _, marks in marked})),
        matched=Rate.of(sum(marks.is_valid and marks.is_equal for marks in approved), len(approved)),
        agreement=Rate.of(sum(marks.agreement for marks in approved), len(approved)),
        fields={name: Rate.of(equal[name], compared[name]) for name in sorted(compared)},
        valid=Rate.of(sum(marks.is_valid for _, marks in marked), len(marked)),
        repeats_rejected=Rate.of(sum(marks.is_equal for marks in rejected), len(rejected)),
        failed=sum(marks.error is not None for _, marks in marked),
        tokens=sum(marks.tokens for _, marks in marked),
    )


def _kinds(draft: Draft, marks: Marks) -> list[str]:
    """Name the figures that a draft counts in."""
    kinds = ["failed"] if marks.error else ["invalid"] if marks.problems else []
    if draft.approved:
        return [*kinds, "matched" if marks.is_valid and marks.is_equal else "unmatched"]
    return [*kinds, "repeats_rejected"] if marks.is_equal else kinds
