"""Following each proposal in a case, from its first draft to what became of it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Literal, get_args

from firmloop.cases.events import CaseEvent
from firmloop.cases.events.effects import EffectClaimed, EffectSucceeded, EffectUnknown, PolicyBlocked
from firmloop.cases.events.lifecycle import Cancelled, CodeChanged, Completed, Started
from firmloop.cases.events.requests import Approved, ChangesRequested, RequestDropped, Requested
from firmloop.cases.events.results import Closed, Edited, Generated, LookedUp, RevisionRequested, Validated
from firmloop.cases.events.turns import ApprovalDropped, ClaimResumed, ClaimSetAside
from firmloop.cases.fold import apply
from firmloop.cases.hashing import Ref
from firmloop.cases.projections import labels_view, problems_view
from firmloop.cases.sessions import CaseState
from firmloop.cases.state.requests import Snapshot
from firmloop.cases.time import SECOND, Instant, moment
from firmloop.cases.values import as_json
from firmloop.ledger.histories import CaseHistory
from firmloop.ledger.payloads import ERASED
from firmloop.operations.recorded import offered_in, recorded_events
from firmloop.operations.statistics.fields import differing_fields, field_name, is_within

ProposalOutcome = Literal[
    "approved",
    "repaired",
    "edited",
    "rejected",
    "expired",
    "withdrawn",
    "blocked",
    "denied",
    "failed",
    "automatic",
    "open",
]
OUTCOMES: tuple[ProposalOutcome, ...] = get_args(ProposalOutcome)
APPROVED = ("approved", "repaired", "edited")


@dataclass(slots=True)
class Proposal:
    """One offer of an effect. A Request that replaces another, after an edit or a deploy, is the same proposal."""

    case_id: str
    seq: int
    """Of the event that first offered it."""
    at: datetime
    effect: str | None
    """None for a draft that was denied or failed, and so was never offered."""
    policy: str
    model: str | None
    """The model that wrote its first draft."""
    cost: Decimal = Decimal(0)
    """As it was first offered."""
    outcome: ProposalOutcome = "open"
    asked: bool = False
    """A person was asked."""
    spot_check: bool = False
    sample: float = 1.0
    """If it was first offered as a spot check, the share of such proposals that people saw."""
    needs_person: bool = False
    """No rule could have approved it: it was reopened, repeats an effect, or rests on an edit that is no operator's."""
    changed: bool = False
    """After it was offered, a person changed it, or had it repaired or revised."""
    seconds: float | None = None
    """From the first Request to the last approval or the rejection."""
    validators: list[str] = field(default_factory=list)
    """Those that found a problem in any of its drafts."""
    fields: list[str] = field(default_factory=list)
    """Those that had a problem, were edited or repaired, or changed between the approval and the gate."""
    performed: bool = False
    unknown: bool = False
    """Its effect's outcome was unknown for a time, or still is."""
    spend: Decimal = Decimal(0)
    tokens: int = 0
    labels: dict[str, str] = field(default_factory=dict)
    """Its case's, as they are now."""
    last_seq: int = 0
    """Of the event that last offered it."""

    @property
    def verdict(self) -> str:
        """What people did with it as it was first offered. Changes from before that offer do not count here."""
        if self.changed and self.outcome != "rejected":
            return "edited"
        return "approved" if self.outcome in APPROVED else self.outcome

    @property
    def is_withdrawn_check(self) -> bool:
        """Whether it is a spot check that was withdrawn before people decided it."""
        return self.spot_check and self.outcome == "withdrawn" and self.seconds is None


@dataclass(slots=True)
class _Drafting:
    """How one Result's current version came about."""

    model: str | None = None
    edited: bool = False
    repaired: bool = False
    validators: set[str] = field(default_factory=set)
    fields: set[str] = field(default_factory=set)


@dataclass(slots=True)
class _Offer:
    """The latest proposal, with what is needed to follow it."""

    proposal: Proposal
    first: Snapshot
    last: Snapshot
    asked_at: Instant | None = None
    drafts: dict[str, _Drafting] = field(default_factory=dict)
    person_stepped_in: bool = False
    is_settled: bool = False
    """It was claimed, declined or blocked, so the next offer is another proposal."""


class ProposalTracker:
    """Takes a case's events in order, each just before it is folded into `case`."""

    def __init__(self, history: CaseHistory, case: CaseState) -> None:
        self._history, self._case = history, case
        self._proposals: list[Proposal] = []
        self._drafts: dict[str, _Drafting] = {}
        self._offer: _Offer | None = None
        self._set_aside: _Offer | None = None
        self._last_vote: Approved | None = None
        self._policy, self._unassigned_tokens = "", 0
        self._changed_at_gate: set[str] = set()
        self.tokens = Counter[str | None]()
        """By model."""

    def see(self, event: CaseEvent) -> None:
        self._note_full_approval()
        if event.tokens:
            self.tokens[event.model] += event.tokens
            self._unassigned_tokens += event.tokens
        self._follow_drafts(event)
        if snapshot := offered_in(event):
            self._offered(event, snapshot)
        elif isinstance(event, Started | CodeChanged):
            self._policy = event.policy
        elif isinstance(event, Closed) and event.fate == "denied":
            self._draft_ended(event, "denied")
        elif isinstance(event, Closed) and event.fate == "failed" and event.version and event.tool is None:
            self._draft_ended(event, "failed")
        elif isinstance(event, ClaimSetAside):
            self._set_aside = self._offer
        elif isinstance(event, ClaimResumed):  # The hand-over is over, and what follows is about the earlier effect.
            self._offer = self._set_aside
        elif self._offer is not None:
            self._follow_effect(self._offer, event)
            if not self._offer.is_settled:
                self._follow_request(self._offer, event)

    def finish(self) -> list[Proposal]:
        """Return the proposals, once the last event has been folded."""
        self._note_full_approval()
        if self._proposals:
            self._take_tokens(self._proposals[-1])
        if self._offer and not self._offer.is_settled:
            self._describe(self._offer.proposal, self._offer.drafts.values())
        _, labels = labels_view(self._case, self._read)
        for proposal in self._proposals:
            proposal.labels = labels
        return self._proposals

    def _follow_drafts(self, event: CaseEvent) -> None:
        results = self._case.domain.results
        match event:
            case Generated(origin="repair"):
                self._amended(event).repaired = True
            case Generated() if event.result in results and results[event.result].revision:
                self._amended(event).repaired = True
            case Generated():
                self._drafts[event.result] = _Drafting(event.model)
            case Edited():
                self._amended(event).edited = True
            case Validated() if event.problems:
                self._found(event.tool, event.result, event.problems)
            case LookedUp() if event.problems:
                self._found(event.tool, next(iter(event.against or ()), event.result), event.problems)
            case LookedUp() if event.value and event.result in results and self._case.workflow.consent:
                self._changed_at_gate.update(self._differing(event.result, event.value))

    def _read(self, ref: Ref) -> bytes:
        return self._history.read(ref) or ERASED

    def _drafting(self, result: str) -> _Drafting:
        return self._drafts.setdefault(result, _Drafting())

    def _amended(self, event: Generated | Edited) -> _Drafting:
        drafting = self._drafting(event.result)
        drafting.fields.update(self._differing(event.result, event.value))
        return drafting

    def _differing(self, result: str, value: Ref) -> list[str]:
        before, after = self._history.read(self._case.domain.results[result].value), self._history.read(value)
        return differing_fields(result, as_json(before), as_json(after)) if before and after else []

    def _found(self, validator: str, result: str, problems: Ref) -> None:
        drafting = self._drafting(result)
        drafting.validators.add(validator)
        paths = [each.path for each in problems_view(problems, self._read) if each.path]
        drafting.fields.update(field_name(path if is_within(path, result) else f"{result}.{path}") for path in paths)

    def _offered(self, event: CaseEvent, snapshot: Snapshot) -> None:
        offer = self._offer
        if offer and not offer.is_settled and not self._replaces(offer, snapshot):
            self._settle(offer, "withdrawn")
        if offer is None or offer.is_settled:
            proposal = Proposal(self._case.id, event.seq, moment(event.at), snapshot.tool, snapshot.policy, None)
            proposal.cost, proposal.needs_person = snapshot.cost, self._needs_person(snapshot)
            proposal.sample = event.sample if isinstance(event, Requested) else 1.0
            offer = self._offer = _Offer(proposal, snapshot, snapshot)
            self._proposals.append(proposal)
        proposal, offer.last = offer.proposal, snapshot
        for name in snapshot.results:
            version = self._case.version(name)
            if version and (version.fate is None or name in snapshot.uses):
                offer.drafts[name] = self._drafting(name)
        proposal.last_seq, proposal.outcome, proposal.seconds = event.seq, "automatic", None
        proposal.changed = offer.person_stepped_in and snapshot.arguments != offer.first.arguments
        if isinstance(event, Requested):
            proposal.outcome, proposal.asked = "open", True
            proposal.spot_check |= event.spot_check
            offer.asked_at = event.at if offer.asked_at is None else offer.asked_at
        self._changed_at_gate.clear()
        self._take_tokens(proposal)

    def _needs_person(self, snapshot: Snapshot) -> bool:
        workflow = self._case.workflow
        earlier = workflow.performed.get(snapshot.tool)
        return snapshot.result in workflow.reopened or any(
            not all(version.authors.values()) or (earlier and version.redo_seq > earlier.seq)
            for name in snapshot.results
            if (version := self._case.version(name))
        )

    def _replaces(self, offer: _Offer, snapshot: Snapshot) -> bool:
        is_same_effect = snapshot.result == offer.last.result
        return is_same_effect and (offer.person_stepped_in or snapshot.arguments == offer.last.arguments)

    def _draft_ended(self, event: Closed, outcome: ProposalOutcome) -> None:
        offer, drafting = self._offer, self._drafting(event.result)
        if offer and not offer.is_settled and event.result in offer.drafts:
            self._settle(offer, outcome)
        elif not (offer and offer.proposal.outcome == "blocked" and offer.drafts.get(event.result) is drafting):
            proposal = Proposal(self._case.id, event.seq, moment(event.at), None, self._policy, None, outcome=outcome)
            self._describe(proposal, [drafting])
            self._take_tokens(proposal)
            self._proposals.append(proposal)

    def _follow_request(self, offer: _Offer, event: CaseEvent) -> None:
        request = self._case.workflow.request
        match event:
            case Approved():
                self._last_vote = event
            case Edited() | ChangesRequested() | RevisionRequested():
                offer.person_stepped_in, offer.proposal.outcome, offer.proposal.seconds = True, "open", None
                # It may never be offered again. If it is, that offer tells whether anything changed.
                offer.proposal.changed |= isinstance(event, ChangesRequested) or event.result in offer.drafts
            case RequestDropped(fate="rejected" | "expired" | "withdrawn" as fate) if request and (
                request.purpose in ("approve", "correct")
            ):
                if fate == "rejected":
                    self._stop_clock(offer, event)
                self._settle(offer, fate)
            case Closed(fate="rejected" | "withdrawn" as fate) if event.result in offer.drafts:  # By an Adapter.
                self._settle(offer, fate)
            case Cancelled() | Completed():
                self._settle(offer, "withdrawn")
            case ApprovalDropped(fate="failed"):  # What the gate had to read could not be read.
                self._settle(offer, "blocked")
            case EffectClaimed():
                self._settle(offer, offer.proposal.outcome)

    def _follow_effect(self, offer: _Offer, event: CaseEvent) -> None:
        proposal = offer.proposal
        match event:
            case PolicyBlocked(cause="mismatch" | "expired" | "changed" | "deploy"):
                proposal.fields = sorted({*proposal.fields, *self._changed_at_gate})
                self._settle(offer, "blocked")
            case EffectUnknown():
                proposal.unknown = True
            case EffectSucceeded() if claim := self._case.workflow.claim:
                # A late success may belong to an earlier proposal.
                performed = next((each for each in reversed(self._proposals) if each.effect == event.tool), proposal)
                performed.performed = True
                performed.spend += claim.snapshot.cost

    def _note_full_approval(self) -> None:
        """Only the fold knows whether the last vote completed the approval."""
        vote, self._last_vote, offer = self._last_vote, None, self._offer
        if vote and offer and self._case.workflow.consent:
            drafts = offer.drafts.values()
            is_edited, is_repaired = any(each.edited for each in drafts), any(each.repaired for each in drafts)
            offer.proposal.outcome = "edited" if is_edited else "repaired" if is_repaired else "approved"
            self._stop_clock(offer, vote)

    def _stop_clock(self, offer: _Offer, answer: CaseEvent) -> None:
        if offer.asked_at is not None:
            offer.proposal.seconds = (answer.at - offer.asked_at) / SECOND

    def _settle(self, offer: _Offer, outcome: ProposalOutcome) -> None:
        offer.proposal.outcome, offer.is_settled = outcome, True
        self._describe(offer.proposal, offer.drafts.values())
        self._take_tokens(offer.proposal)

    def _describe(self, proposal: Proposal, drafts: Iterable[_Drafting]) -> None:
        for draft in drafts:
            proposal.model = proposal.model or draft.model
            proposal.validators = sorted({*proposal.validators, *draft.validators})
            proposal.fields = sorted({*proposal.fields, *draft.fields})

    def _take_tokens(self, proposal: Proposal) -> None:
        proposal.tokens += self._unassigned_tokens
        self._unassigned_tokens = 0


@dataclass(frozen=True, slots=True)
class CaseSummary:
    status: str
    proposals: list[Proposal] = field(default_factory=list)
    tokens: Counter[str | None] = field(default_factory=Counter)
    is_erased: bool = False
    is_pruned: bool = False


def summarize(history: CaseHistory) -> CaseSummary:
    case = CaseState(history.row.id)
    tracker = ProposalTracker(history, case)
    for event in recorded_events(history, lambda event: apply(case, event)):
        if not case.seq and not isinstance(event, Started):
            return CaseSummary(history.row.status, is_pruned=True)
        tracker.see(event)
    return CaseSummary(history.row.status, tracker.finish(), tracker.tokens, case.workflow.erased)
