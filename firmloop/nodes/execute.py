"""The `execute` node: the gate, the effect, and the settling of an unknown outcome."""

from functools import partial

from firmloop.cases.errors import DomainError
from firmloop.cases.events.effects import EffectClaimed, EffectResent, Reconciling
from firmloop.cases.state.calls import Claim
from firmloop.cases.state.requests import Consent
from firmloop.loop import binding
from firmloop.loop.calls import Calls
from firmloop.loop.gate import GateResult, check_snapshot
from firmloop.loop.leases import call_recorded, checked_draws, new_lease
from firmloop.loop.outcomes import after_reconcile, after_send
from firmloop.loop.run import Run
from firmloop.loop.stops import Halt
from firmloop.loop.transactions import call_in_transaction
from firmloop.policy import actions, budgets, gate, settlement
from firmloop.policy.decisions import CallTool


def execute(run: Run, decision: CallTool) -> Calls[None]:
    workflow = run.case.workflow
    if workflow.claim is not None:
        yield from _settle(run, workflow.claim, reconcile=decision.mode == "reconcile")
    elif workflow.consent is not None and (reread := (yield from _pass_gate(run, workflow.consent))) is not None:
        yield from _perform(run, workflow.consent, reread)


def _pass_gate(run: Run, consent: Consent) -> Calls[list[str] | None]:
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


def _perform(run: Run, consent: Consent, reread: list[str]) -> Calls[None]:
    snapshot, step = consent.snapshot, run.plan.steps[consent.snapshot.tool]
    if exhausted := budgets.exceeded(run.plan, run.case, spend=snapshot.cost):
        raise Halt(exhausted)
    function = binding.bind_effect(run, snapshot)
    draws = checked_draws(run, "spend", snapshot.cost)
    claim = settlement.new_claim(run.plan, run, snapshot, draws)
    claimed = EffectClaimed(
        tool=step.name,
        key=snapshot.key,
        arguments=snapshot.arguments,
        request=consent.request.id if consent.request else None,
        reread=reread,
        terms=claim.terms,
        draws=draws,
        **new_lease(run),
    )
    if not actions.effect_of(step).transactional:
        yield from call_recorded(run, claimed, function, partial(after_send, claim))
    else:
        call_in_transaction(run, claim, claimed, function)


def _settle(run: Run, claim: Claim, *, reconcile: bool) -> Calls[None]:
    step = run.plan.steps[claim.snapshot.tool]
    try:
        function = binding.bind_effect(run, claim.snapshot, reconcile=reconcile)
    except DomainError as error:
        function = partial(_raise, error)  # It counts as an attempt, so that in the end a person is asked.
    began = (Reconciling if reconcile else EffectResent)(tool=step.name, claim=claim.seq, **new_lease(run, claim))
    outcome = partial(after_reconcile, claim, _too_early_until(run, claim)) if reconcile else partial(after_send, claim)
    yield from call_recorded(run, began, function, outcome)


def _too_early_until(run: Run, claim: Claim) -> int | None:
    """Return when a no from `reconcile` starts to count, unless it does now. What matters is when it is asked.

    After a call that was cancelled it never does, and this is when a person is asked.
    """
    settles_at = settlement.settles_at(run.plan, run, claim)
    return settles_at if settles_at > run.now or claim.abandoned else None


def _raise(error: Exception) -> None:
    raise error
