"""What stands for a pruned case: one entry, which names the hash that it follows and says how the case ended."""

from typing import Any

from firmloop.cases.events import Kind, StoredEvent
from firmloop.cases.people import Audience
from firmloop.cases.sessions import ENDED, CaseState, Status, WorkflowSession


def tombstone_data(case: CaseState) -> dict[str, Any]:
    workflow = case.workflow
    ending = {"status": str(workflow.status), "started_at": workflow.started_at, "ended_at": workflow.active_at}
    return {"pruned": True, "previous": case.head, "domain": workflow.domain, "operators": workflow.operators, **ending}


def is_tombstone(entry: StoredEvent) -> bool:
    return entry.kind == Kind.ERASED and "pruned" in entry.data


def state_before(case_id: str, tombstone: StoredEvent) -> CaseState:
    """Build the state to which a tombstone is applied, in place of the fold of the entries that are gone."""
    data = tombstone.data
    workflow = WorkflowSession(data["domain"], "", data["operators"], data["started_at"], data["ended_at"])
    workflow.status, workflow.completed = Status(data["status"]), data["status"] == Status.COMPLETED
    workflow.readers = Audience(roles=[workflow.operators])
    return CaseState(case_id, tombstone.seq - 1, data["previous"], workflow)


def has_ended(case: CaseState) -> bool:
    """A cancelled case has not, while it settles an outcome or offers a compensation."""
    workflow = case.workflow
    return workflow.status in ENDED and not (workflow.request or workflow.claim or workflow.lease)
