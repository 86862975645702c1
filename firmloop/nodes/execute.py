"""The gate, the effect, and the settling of an unknown outcome."""

from functools import partial

from firmloop.cases.errors import DomainError
from firmloop.cases.events import Kind
from firmloop.cases.sessions import Claim, Consent
from firmloop.loop.calls import Work
from firmloop.loop.leases import Halt, affordable, call_recorded, leased
from firmloop.loop.outcomes import after_reconcile, after_send
from firmloop.loop.run import Run
from firmloop.loop.transactions import call_in_transaction
from firmloop.nodes import reading
from firmloop.policy import actions, budgets, gate, settlement
from firmloop.policy.decisions import CallTool
from firmloop.policy.freshness import Freshness


def execute(run: Run, decision: CallTool) -> Work[None]:
    workflow = run.case.workflow
    if workflow.claim is not None:
        yield from _settle(run, workflow.claim, reconcile=decision.mode == "reconcile")
    elif workflow.consent is not None and (reread := (yield from _gate(run, workflow.consent))) is not None:
        yield from _perform(run, workflow.consent, reread)


def _gate(run: Run, consent: Consent) -> Work[list[str] | None]:
    """Read the world again and compare. Gives the tools that were run again, or None if the effect may not run."""
    snapshot, reread = consent.snapshot, []
    redo = gate.rereads(run.plan, run, snapshot)
    while not (block := gate.lapsed(run.plan, run, consent)):
        freshness = Freshness(run.plan, run, redo)
        due = freshness.next_due_check(freshness.dependencies_of(run.plan.steps[snapshot.tool].watches))
        if due is None or run.plan.steps[due.tool].asks_model:
            block = gate.compare(freshness, snapshot)
            break
        if not (yield from (reading.look_up if due.mode == "lookup" else reading.validate)(run, due)):
            return None
        redo.discard(due.tool)
        reread.append(due.tool)
        run.read_clock()
    if block:
        run.record([block])
    return None if block or budgets.overdue(run) else reread


def _perform(run: Run, consent: Consent, reread: list[str]) -> Work[None]:
    snapshot, step = consent.snapshot, run.plan.steps[consent.snapshot.tool]
    if exhausted := budgets.exceeded(run.plan, run.case, spend=snapshot.cost):
        raise Halt(exhausted)
    function = run.adapter.bind_effect(run, snapshot)
    draws, request = affordable(run, "spend", snapshot.cost), consent.request and consent.request.id
    claimed = leased(run, Kind.EFFECT_CLAIMED, step.name, draws, request=request, reread=reread)
    claimed.content = gate.content_of(snapshot)
    claim = Claim(run.case.seq + 1, snapshot, run.now, draws)
    if not actions.terms(step).transactional:
        yield from call_recorded(run, claimed, function, step.timeout, partial(after_send, claim))
    else:
        call_in_transaction(run, claim, claimed, function)


def _settle(run: Run, claim: Claim, *, reconcile: bool) -> Work[None]:
    step = run.plan.steps[claim.snapshot.tool]
    try:
        function = run.adapter.bind_effect(run, claim.snapshot, reconcile=reconcile)
    except DomainError as error:
        function = partial(_raise, error)  # It counts as an attempt, so that in the end a person is asked.
    began = leased(run, Kind.RECONCILING if reconcile else Kind.EFFECT_RESENT, step.name, [], claim=claim.seq)
    outcome = partial(after_reconcile, claim, _too_early_until(run, claim)) if reconcile else partial(after_send, claim)
    yield from call_recorded(run, began, function, step.timeout, outcome)


def _too_early_until(run: Run, claim: Claim) -> int | None:
    """A no from `reconcile` counts by when it was asked for, not by when it came back."""
    settles_at = settlement.settles_at(run.plan, run, claim)
    return settles_at if settles_at > run.now else None


def _raise(error: Exception) -> None:
    raise error
