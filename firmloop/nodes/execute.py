"""The `execute` node: the gate, the effect, and the settling of an unknown outcome."""

from functools import partial

from firmloop.cases.errors import DomainError
from firmloop.cases.events import Kind
from firmloop.cases.sessions import Claim, Consent
from firmloop.loop import binding
from firmloop.loop.calls import Work
from firmloop.loop.gate import GateResult, check_snapshot
from firmloop.loop.leases import affordable, call_recorded, leased
from firmloop.loop.outcomes import after_reconcile, after_send
from firmloop.loop.run import Run
from firmloop.loop.stops import Halt
from firmloop.loop.transactions import call_in_transaction
from firmloop.policy import actions, budgets, gate, settlement
from firmloop.policy.decisions import CallTool


def execute(run: Run, decision: CallTool) -> Work[None]:
    workflow = run.case.workflow
    if workflow.claim is not None:
        yield from _settle(run, workflow.claim, reconcile=decision.mode == "reconcile")
    elif workflow.consent is not None and (reread := (yield from _pass_gate(run, workflow.consent))) is not None:
        yield from _perform(run, workflow.consent, reread)


def _pass_gate(run: Run, consent: Consent) -> Work[list[str] | None]:
    """Gives the tools that the gate ran again, or None if the effect may not run."""
    result = GateResult() if gate.has_expired(run, consent) else (yield from check_snapshot(run, consent))
    if result.failed:
        return None
    if gate.has_expired(run, consent):
        blocked = gate.blocked(run, consent.snapshot.tool, "expired", "the approval expired before it could run.")
    elif result.mismatch is not None:
        blocked = gate.blocked(run, consent.snapshot.tool, "mismatch", result.mismatch)
    else:
        return None if budgets.overdue(run) else result.reread
    binding.note_effect(run, consent.snapshot)
    run.record([blocked])
    return None


def _perform(run: Run, consent: Consent, reread: list[str]) -> Work[None]:
    snapshot, step = consent.snapshot, run.plan.steps[consent.snapshot.tool]
    if exhausted := budgets.exceeded(run.plan, run.case, spend=snapshot.cost):
        raise Halt(exhausted)
    function = binding.bind_effect(run, snapshot)
    draws = affordable(run, "spend", snapshot.cost)
    lease = leased(run, Kind.EFFECT_CLAIMED, step.name, draws, reread=reread)
    claimed, claim = settlement.new_claim(run.plan, run, consent, lease, draws)
    if not actions.terms(step).transactional:
        yield from call_recorded(run, claimed, function, partial(after_send, claim))
    else:
        call_in_transaction(run, claim, claimed, function)


def _settle(run: Run, claim: Claim, *, reconcile: bool) -> Work[None]:
    step = run.plan.steps[claim.snapshot.tool]
    try:
        function = binding.bind_effect(run, claim.snapshot, reconcile=reconcile)
    except DomainError as error:
        function = partial(_raise, error)  # It counts as an attempt, so that in the end a person is asked.
    began = leased(run, Kind.RECONCILING if reconcile else Kind.EFFECT_RESENT, step.name, [], claim=claim.seq)
    outcome = partial(after_reconcile, claim, _too_early_until(run, claim)) if reconcile else partial(after_send, claim)
    yield from call_recorded(run, began, function, outcome)


def _too_early_until(run: Run, claim: Claim) -> int | None:
    """A no from `reconcile` counts by when it was asked for, not by when it came back."""
    settles_at = settlement.settles_at(run.plan, run, claim)
    return settles_at if settles_at > run.now else None


def _raise(error: Exception) -> None:
    raise error
