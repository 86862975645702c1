"""Events about effects, from the gate to their settlement."""

from firmloop.cases.events import Kind, StoredEvent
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
from firmloop.cases.serialization import from_data
from firmloop.cases.sessions import CaseState, Claim, Draw, Performed, Terms


@on(Kind.POLICY_BLOCKED)
def _policy_blocked(case: CaseState, entry: StoredEvent) -> None:
    workflow, cause = case.workflow, entry.data["cause"]
    if cause == "choice":
        workflow.proposal, workflow.refused_picks = None, workflow.refused_picks + 1
    elif cause != "jump":
        _release(case)
        drop_consent(case)
        workflow.mismatch = entry.content["reason"]
        workflow.mismatches += cause != "expired"
        case.domain.epoch += cause != "mismatch"


def _release(case: CaseState) -> None:
    workflow = case.workflow
    if workflow.claim is not None:
        charge(case, "spend", -workflow.claim.snapshot.cost)
        workflow.claim, workflow.lease = None, None


@on(Kind.EFFECT_CLAIMED)
def _effect_claimed(case: CaseState, entry: StoredEvent) -> None:
    workflow = case.workflow
    assert workflow.consent is not None
    draws = [from_data(Draw, each) for each in entry.data.get("draws", ())]
    terms = from_data(Terms, entry.data["terms"]) if "terms" in entry.data else None
    workflow.claim = Claim(entry.seq, workflow.consent.snapshot, entry.at, draws, terms=terms)
    charge(case, "spend", workflow.claim.snapshot.cost)
    take_lease(case, entry)


@on(Kind.EFFECT_RESENT, Kind.RECONCILING)
def _settling(case: CaseState, entry: StoredEvent) -> None:
    claim = case.workflow.claim
    assert claim is not None
    claim.sends += entry.kind == Kind.EFFECT_RESENT
    claim.next_at = None
    take_lease(case, entry)


@on(Kind.EFFECT_UNKNOWN, Kind.STILL_UNKNOWN)
def _doubted(case: CaseState, entry: StoredEvent) -> None:
    claim = case.workflow.claim
    assert claim is not None
    claim.next_at = entry.data.get("next_at")
    claim.reconcile_errors += bool(entry.data.get("reconcile_failed"))
    claim.running_until = entry.data.get("running_until", claim.running_until)
    claim.resend_is_hopeless |= entry.data.get("resend_is_hopeless", False)
    claim.needs_person |= entry.data.get("needs_person", False)
    if entry.kind == Kind.EFFECT_UNKNOWN:
        claim.doubted_at = entry.at


@on(Kind.EFFECT_FAILED)
def _effect_failed(case: CaseState, entry: StoredEvent) -> None:
    _release(case)
    note_failure(case, entry)
    case.workflow.crashes = 0


@on(Kind.EFFECT_SUCCEEDED)
def _effect_succeeded(case: CaseState, entry: StoredEvent) -> None:
    workflow, data = case.workflow, entry.data
    assert workflow.claim is not None
    performed = Performed(entry.seq, workflow.claim.snapshot, data["version"], entry.content["value"])
    workflow.performed[data["tool"]] = performed
    if data.get("compensable"):
        workflow.compensable.append(performed)
    new_version(case, entry, "effect")
    workflow.claim, workflow.lease, workflow.consent, workflow.replaced = None, None, None, None
    if data.get("compensation"):
        workflow.compensating = None
    case.domain.epoch += 1
    case.domain.news += 1
    drop_pick(case)
    fresh_start(case)


@on(Kind.CONTRADICTED)
def _contradicted(case: CaseState, entry: StoredEvent) -> None:
    workflow = case.workflow
    workflow.contradiction, workflow.completed = entry.content["reason"], False
    if "claim" in entry.data:
        workflow.unbooked.append((from_data(Claim, entry.data["claim"]), entry.content["value"]))


@on(Kind.CLAIM_RESTORED)
def _claim_restored(case: CaseState, entry: StoredEvent) -> None:
    claim, _ = case.workflow.unbooked.pop(0)
    case.workflow.claim = claim
    charge(case, "spend", claim.snapshot.cost)


@on(Kind.VALUE_SUPPLIED)
def _value_supplied(case: CaseState, entry: StoredEvent) -> None:
    workflow, name, number = case.workflow, entry.data["result"], entry.data["version"]
    for run in (*workflow.performed.values(), *workflow.compensable, workflow.compensating):
        if run and (run.snapshot.result, run.version) == (name, number):
            run.value = entry.content["value"]
    if (version := case.domain.results[name]).number == number:
        version.value, version.checks = entry.content["value"], {}
    case.domain.epoch += 1
    drop_consent(case)
    fresh_start(case)


@on(Kind.COMPENSATION_OFFERED)
def _compensation_offered(case: CaseState, entry: StoredEvent) -> None:
    case.workflow.compensating = case.workflow.compensable.pop()
    case.workflow.declined = {}


@on(Kind.COMPENSATION_SKIPPED)
def _compensation_skipped(case: CaseState, entry: StoredEvent) -> None:
    case.workflow.compensating = None
