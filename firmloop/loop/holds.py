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
from firmloop.policy.decisions import CallTool, Decision


def take_next(run: Run, *, for_effect: bool) -> bool:
    """Take the next hold that the case lacks, or halt to wait for a turn. False if it lacks none.

    A turn is committed along with whatever is committed before the next tool runs.
    """
    workflow = run.case.workflow
    if workflow.claim or workflow.request:  # Settling a doubt, or checking an open Request, waits for nobody.
        return False
    if workflow.parent and workflow.turn is None:
        run.begin(None)
        if not (free := _free_permits(run, turn_queue(workflow.parent))):
            raise Halt(children.wait_for_turn(workflow.parent))
        # Neighbours start together, and this way they do not race for the same permit.
        own = workflow.parent.position % workflow.parent.concurrency
        run.record([TurnTaken(turn=own if own in free else secrets.choice(free))])
    elif for_effect and (needed := _needed_key(run)):
        run.begin(None)
        run.record([needed])
        run.commit()
    else:
        return False
    return True


def unless_key_is_taken(run: Run, decision: Decision) -> Decision:
    """Return the Decision, or a wait if its effect needs a key that another case holds."""
    needed = _needed_key(run) if isinstance(decision, CallTool) and decision.mode == "effect" else None
    if needed is None or _free_permits(run, exclusive_queue(run.case, run.read(needed.exclusive))):
        return decision
    return waits.for_key(needed.tool)


def _needed_key(run: Run) -> KeyHeld | None:
    """Make the event that takes the approved effect's key, if the case lacks that. A child's turn comes first."""
    workflow = run.case.workflow
    if not lacks_key(workflow) or (workflow.parent and workflow.turn is None):
        return None
    assert workflow.consent is not None and workflow.consent.snapshot.exclusive is not None
    return KeyHeld(tool=workflow.consent.snapshot.tool, exclusive=workflow.consent.snapshot.exclusive)


def _free_permits(run: Run, queue: Queue) -> list[int]:
    return free_permits(run.services.ledger.database, queue, run.case_id)
