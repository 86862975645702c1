"""Events about effects, from the gate to their settlement."""

from dataclasses import replace

from firmloop.cases.events.effects import (
    ClaimRestored,
    CompensationOffered,
    CompensationSkipped,
    Contradicted,
    EffectClaimed,
    EffectFailed,
    EffectPending,
    EffectResent,
    EffectSucceeded,
    EffectUnknown,
    KeyHeld,
    PolicyBlocked,
    Reconciling,
    StillUnknown,
    ValueSupplied,
)
from firmloop.cases.fold.rules import (
    charge,
    drop_consent,
    drop_pick,
    new_version,
    note_failure,
    on,
    reset_failures,
    take_lease,
)
from firmloop.cases.sessions import CaseState
from firmloop.cases.state.calls import Claim, Performed
from firmloop.cases.state.results import Version


@on(PolicyBlocked)
def _policy_blocked(case: CaseState, event: PolicyBlocked) -> None:
    workflow, cause = case.workflow, event.cause
    if cause == "choice":
        workflow.proposal, workflow.refused_picks = None, workflow.refused_picks + 1
    elif cause != "jump":
        _release(case)
        drop_consent(case)
        workflow.mismatch = event.reason
        workflow.mismatches += cause not in ("expired", "deploy")
        case.domain.epoch += cause != "mismatch"


def _release(case: CaseState) -> None:
    workflow = case.workflow
    if workflow.claim is not None:
        charge(case, "spend", -workflow.claim.snapshot.cost)
        workflow.claim, workflow.lease = None, None


@on(KeyHeld)
def _key_held(case: CaseState, event: KeyHeld) -> None:
    case.workflow.exclusive = event.exclusive


@on(EffectClaimed)
def _effect_claimed(case: CaseState, event: EffectClaimed) -> None:
    workflow = case.workflow
    assert workflow.consent is not None
    workflow.claim = Claim(event.seq, workflow.consent.snapshot, event.at, event.draws, terms=event.terms)
    charge(case, "spend", workflow.claim.snapshot.cost)
    take_lease(case, event)


@on(EffectResent)
def _effect_resent(case: CaseState, event: EffectResent) -> None:
    claim = _claim(case)
    claim.sends, claim.next_at = claim.sends + 1, None
    take_lease(case, event)


@on(Reconciling)
def _reconciling(case: CaseState, event: Reconciling) -> None:
    _claim(case).next_at = None
    take_lease(case, event)


@on(EffectPending)
def _effect_pending(case: CaseState, event: EffectPending) -> None:
    claim = _claim(case)
    claim.pending_until, claim.next_at, claim.running_until, claim.needs_person = event.expires_at, None, None, False
    case.workflow.lease, case.workflow.crashes = None, 0


@on(EffectUnknown)
def _effect_unknown(case: CaseState, event: EffectUnknown) -> None:
    claim = _claim(case)
    claim.doubted_at, claim.next_at, claim.pending_until = event.at, event.next_at, None
    claim.running_until = event.running_until or claim.running_until
    claim.abandoned |= event.abandoned
    claim.resend_is_hopeless |= event.resend_is_hopeless


@on(StillUnknown)
def _still_unknown(case: CaseState, event: StillUnknown) -> None:
    claim = _claim(case)
    claim.next_at = event.next_at
    claim.reconcile_errors += event.reconcile_failed
    claim.needs_person |= event.needs_person


def _claim(case: CaseState) -> Claim:
    assert case.workflow.claim is not None
    return case.workflow.claim


@on(EffectFailed)
def _effect_failed(case: CaseState, event: EffectFailed) -> None:
    _release(case)
    note_failure(case, event)
    case.workflow.failures[event.tool].refused = event.refused
    case.workflow.crashes = 0
    if case.workflow.set_aside is None:
        case.workflow.exclusive = None


@on(EffectSucceeded)
def _effect_succeeded(case: CaseState, event: EffectSucceeded) -> None:
    workflow = case.workflow
    assert workflow.claim is not None
    performed = Performed(event.seq, workflow.claim.snapshot, event.version, event.value)
    workflow.performed[event.tool] = performed
    if event.compensable:
        workflow.compensable.append(performed)
    new_version(case, event.result, Version(event.version, event.value, "effect", event.tool))
    workflow.claim, workflow.lease, workflow.consent, workflow.replaced = None, None, None, None
    if event.compensation:
        workflow.compensating = None
    case.domain.epoch += 1
    case.domain.change_count += 1
    drop_pick(case)
    reset_failures(case)


@on(Contradicted)
def _contradicted(case: CaseState, event: Contradicted) -> None:
    workflow = case.workflow
    workflow.contradiction, workflow.completed = event.reason, False
    if event.claim and event.value:
        workflow.late_successes.append((replace(event.claim), event.value))


@on(ClaimRestored)
def _claim_restored(case: CaseState, event: ClaimRestored) -> None:
    claim, _ = case.workflow.late_successes.pop(0)
    case.workflow.claim = claim
    charge(case, "spend", claim.snapshot.cost)


@on(ValueSupplied)
def _value_supplied(case: CaseState, event: ValueSupplied) -> None:
    workflow, name, number = case.workflow, event.result, event.version
    for run in (*workflow.performed.values(), *workflow.compensable, workflow.compensating):
        if run and (run.snapshot.result, run.version) == (name, number):
            run.value = event.value
    if (version := case.domain.results[name]).number == number:
        version.value, version.checks = event.value, {}
    case.domain.epoch += 1
    drop_consent(case)
    reset_failures(case)


@on(CompensationOffered)
def _compensation_offered(case: CaseState, event: CompensationOffered) -> None:
    case.workflow.compensating = case.workflow.compensable.pop()
    case.workflow.declined = {}


@on(CompensationSkipped)
def _compensation_skipped(case: CaseState, event: CompensationSkipped) -> None:
    case.workflow.compensating = None
