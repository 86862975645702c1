"""How each event changes the two sessions. It needs no domain and no content, so any process can repeat it."""

from collections.abc import Iterable

from firmloop.cases.effect_states import IllegalTransition, allows, check_transition, effect_state, lacks_key
from firmloop.cases.events import CaseEvent, Kind, StoredEvent
from firmloop.cases.fold import calls, children, effects, lifecycle, requests, results, signals, turns  # noqa: F401 - they fill in RULES
from firmloop.cases.fold.rules import RULES, charge, end_wait, release_holds
from firmloop.cases.sessions import CaseState, Status


def fold(case_id: str, rows: Iterable[StoredEvent]) -> CaseState:
    case = CaseState(case_id)
    for row in rows:
        apply_stored(case, row)
    return case


def apply_stored(case: CaseState, row: StoredEvent) -> None:
    apply(case, row.typed())
    case.head = row.hash


def apply_new(case: CaseState, event: CaseEvent) -> None:
    """Fold an event that is being recorded, or raise `IllegalTransition`. What is stored already is never refused."""
    before = effect_state(case.workflow)
    if not allows(before, event.kind):
        raise IllegalTransition(f"{event.kind} cannot come while the effect is {before}.")
    if event.kind == Kind.EFFECT_CLAIMED and lacks_key(case.workflow):
        raise IllegalTransition("An effect cannot be claimed without its exclusive key.")
    apply(case, event)
    check_transition(before, event.kind, effect_state(case.workflow))


def apply(case: CaseState, event: CaseEvent) -> None:
    case.seq, workflow = event.seq, case.workflow
    if event.decided and event.decided.is_step:
        charge(case, "steps", 1)
    workflow.large_content += event.content_bytes
    if event.call_id:
        workflow.call_ids = [*workflow.call_ids[-3:], event.call_id]
    if event.tokens:
        charge(case, "tokens", event.tokens)
    if workflow.lease is not None and event.call == workflow.lease.seq:
        workflow.lease = None
    if not event.is_passive:
        if workflow.awaited:
            end_wait(case, event.at)
        workflow.status, workflow.reason, workflow.wake_at, workflow.active_at = Status.RUNNING, None, None, event.at
    if rule := RULES.get(type(event)):
        rule(case, event)
    if workflow.exclusive or workflow.turn is not None:
        release_holds(case)
