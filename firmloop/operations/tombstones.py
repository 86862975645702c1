"""What stands for a pruned case: one event, which names the hash that it follows and says how the case ended."""

from dataclasses import replace

from firmloop.cases.events import Kind, StoredEvent
from firmloop.cases.events.lifecycle import Erased
from firmloop.cases.people import Audience
from firmloop.cases.sessions import CaseState, Status, WorkflowSession


def as_tombstone(erased: Erased, case: CaseState) -> Erased:
    """Add what must be known of a case once its other events are gone."""
    workflow = case.workflow
    return replace(
        erased,
        pruned=True,
        previous=case.head,
        domain=workflow.domain,
        operators=workflow.operators,
        tenant=workflow.tenant,
        status=str(workflow.status),
        started_at=workflow.started_at,
        ended_at=workflow.active_at,
    )


def read_tombstone(row: StoredEvent) -> Erased | None:
    event = row.typed() if row.kind == Kind.ERASED else None
    return event if isinstance(event, Erased) and event.pruned else None


def state_before(case_id: str, tombstone: Erased) -> CaseState:
    """Build the state to which a tombstone is applied, in place of the fold of the events that are gone."""
    assert tombstone.started_at is not None and tombstone.ended_at is not None
    workflow = WorkflowSession(tombstone.domain, "", tombstone.operators, tombstone.started_at, tombstone.ended_at)
    workflow.status, workflow.completed = Status(tombstone.status), tombstone.status == Status.COMPLETED
    workflow.readers, workflow.tenant = Audience(roles=[workflow.operators]), tombstone.tenant
    return CaseState(case_id, tombstone.seq - 1, tombstone.previous, workflow)
