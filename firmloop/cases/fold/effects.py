"""Events about effects, from the gate to their settlement."""

from firmloop.cases.events import Entry, Kind
from firmloop.cases.fold.rules import (
    charge,
    drop_consent,
    drop_pick,
    fresh_start,
    new_version,
    note_failure,
    on,
    take_lease,
)
from firmloop.cases.forms import from_data
from firmloop.cases.sessions import CaseState, Claim, Draw, Performed


@on(Kind.POLICY_BLOCKED)
def _policy_blocked(case: CaseState, entry: Entry) -> None:
    work, cause = case.workflow, entry.data["cause"]
    if cause == "choice":
        work.proposal, work.refused_picks = None, work.refused_picks + 1
    elif cause != "jump":
        _release(case)
        drop_consent(case)
        work.mismatch = entry.content["reason"]
        work.mismatches += cause != "expired"
        case.domain.epoch += cause != "mismatch"


def _release(case: CaseState) -> None:
    work = case.workflow
    if work.claim is not None:
        charge(case, "spend", -work.claim.snapshot.cost)
        work.claim, work.lease = None, None


@on(Kind.EFFECT_CLAIMED)
def _effect_claimed(case: CaseState, entry: Entry) -> None:
    work = case.workflow
    assert work.consent is not None
    draws = [from_data(Draw, each) for each in entry.data.get("draws", ())]
    work.claim = Claim(entry.seq, work.consent.snapshot, entry.at, draws)
    charge(case, "spend", work.claim.snapshot.cost)
    take_lease(case, entry)


@on(Kind.EFFECT_RESENT, Kind.RECONCILING)
def _settling(case: CaseState, entry: Entry) -> None:
    claim = case.workflow.claim
    assert claim is not None
    claim.sends += entry.kind == Kind.EFFECT_RESENT
    claim.next_at = None
    take_lease(case, entry)


@on(Kind.EFFECT_UNKNOWN, Kind.STILL_UNKNOWN)
def _doubted(case: CaseState, entry: Entry) -> None:
    claim = case.workflow.claim
    assert claim is not None
    claim.next_at = entry.data.get("next_at")
    claim.reconcile_errors += bool(entry.data.get("reconcile_failed"))
    if entry.kind == Kind.EFFECT_UNKNOWN:
        claim.doubted_at = entry.at


@on(Kind.EFFECT_FAILED)
def _effect_failed(case: CaseState, entry: Entry) -> None:
    _release(case)
    note_failure(case, entry)
    case.workflow.crashes = 0


@on(Kind.EFFECT_SUCCEEDED)
def _effect_succeeded(case: CaseState, entry: Entry) -> None:
    work, data = case.workflow, entry.data
    assert work.claim is not None
    performed = Performed(entry.seq, work.claim.snapshot, data["version"], entry.content["value"])
    work.performed[data["tool"]] = performed
    if data.get("compensable"):
        work.compensable.append(performed)
    new_version(case, entry, "effect")
    work.claim, work.lease, work.consent, work.replaced = None, None, None, None
    if data.get("compensation"):
        work.compensating = None
    case.domain.epoch += 1
    case.domain.news += 1
    drop_pick(case)
    fresh_start(case)


@on(Kind.CONTRADICTED)
def _contradicted(case: CaseState, entry: Entry) -> None:
    work = case.workflow
    work.contradiction, work.completed = entry.content["reason"], False
    if "claim" in entry.data:
        work.unbooked.append((from_data(Claim, entry.data["claim"]), entry.content["value"]))


@on(Kind.CLAIM_RESTORED)
def _claim_restored(case: CaseState, entry: Entry) -> None:
    claim, _ = case.workflow.unbooked.pop(0)
    case.workflow.claim = claim
    charge(case, "spend", claim.snapshot.cost)


@on(Kind.COMPENSATION_OFFERED)
def _compensation_offered(case: CaseState, entry: Entry) -> None:
    case.workflow.compensating = case.workflow.compensable.pop()
    case.workflow.declined = {}


@on(Kind.COMPENSATION_SKIPPED)
def _compensation_skipped(case: CaseState, entry: Entry) -> None:
    case.workflow.compensating = None
