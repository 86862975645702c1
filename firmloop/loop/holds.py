"""Taking what a case must hold before a tool runs: a child's turn, and an effect's `exclusive=` key.

The commit that records a hold also takes it in the ledger, and fails if another case was quicker. Only the case's own
commits give it back, so a claim that wins its compare-and-swap still has it.
"""

import secrets

from firmloop.cases.effect_states import lacks_key
from firmloop.cases.events.children import TurnTaken
from firmloop.cases.events.effects import KeyHeld
from firmloop.cases.queues import Queue, exclusive_queue, turn_queue
from firmloop.ledger.queues import free_permits
from firmloop.loop.run import Run
from firmloop.loop.stops import Halt
from firmloop.policy import children, waits
from firmloop.policy.decisions import CallTool, Decision, Wait


def take_next(run: Run, *, for_effect: bool) -> bool:
    """Take the next hold that the case lacks, or halt to wait for it. False if it lacks none.

    A turn is committed along with whatever is committed before the next tool runs.
    """
    workflow = run.case.workflow
    if workflow.claim or workflow.request:  # Settling a doubt, or checking an open Request, waits for nobody.
        return False
    if workflow.parent and workflow.turn is None:
        run.begin(None)
        free = _free_permits(run, turn_queue(workflow.parent), children.wait_for_turn(workflow.parent))
        # Neighbours start together, and this way they do not race for the same permit.
        own = workflow.parent.position % workflow.parent.concurrency
        run.record([TurnTaken(turn=own if own in free else secrets.choice(free))])
    elif for_effect and lacks_key(workflow) and workflow.consent and (key := workflow.consent.snapshot.exclusive):
        run.begin(None)
        tool = workflow.consent.snapshot.tool
        _free_permits(run, exclusive_queue(run.case, run.read(key)), waits.for_key(tool))
        run.record([KeyHeld(tool=tool, exclusive=key)])
        run.commit()
    else:
        return False
    return True


def unless_key_is_taken(run: Run, decision: Decision) -> Decision:
    """Return the Decision, or a wait if a conversation's effect needs a key that another case holds.

    `take_next` would find that out too, but it halts the case, and the customer must be answered first.
    """
    workflow, is_effect = run.case.workflow, isinstance(decision, CallTool) and decision.mode == "effect"
    if not (is_effect and run.case.domain.turn and lacks_key(workflow)):
        return decision
    assert workflow.consent is not None and workflow.consent.snapshot.exclusive is not None
    queue = exclusive_queue(run.case, run.read(workflow.consent.snapshot.exclusive))
    is_free = free_permits(run.services.ledger.database, queue, run.case_id)
    return decision if is_free else waits.for_key(workflow.consent.snapshot.tool)


def _free_permits(run: Run, queue: Queue, otherwise: Wait) -> list[int]:
    if not (free := free_permits(run.services.ledger.database, queue, run.case_id)):
        raise Halt(otherwise)
    return free
