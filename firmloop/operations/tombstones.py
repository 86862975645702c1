"""What stands for a pruned case: one entry, which names the hash that it follows and says how the case ended."""

from typing import Any

from firmloop.cases.events import Entry, Kind
from firmloop.cases.people import Audience
from firmloop.cases.sessions import CaseState, Status, WorkflowSession


def epitaph(case: CaseState) -> dict[str, Any]:
    work = case.workflow
    ending = {"status": str(work.status), "started_at": work.started_at, "ended_at": work.active_at}
    return {"pruned": True, "previous": case.head, "domain": work.domain, "operators": work.operators, **ending}


def is_tombstone(entry: Entry) -> bool:
    return entry.kind == Kind.ERASED and "pruned" in entry.data


def remains(case_id: str, tombstone: Entry) -> CaseState:
    """The state to which a tombstone is applied, in place of the fold of the entries that are gone."""
    data = tombstone.data
    work = WorkflowSession(data["domain"], "", data["operators"], data["started_at"], data["ended_at"])
    work.status, work.completed = Status(data["status"]), data["status"] == Status.COMPLETED
    work.readers = Audience(roles=[work.operators])
    return CaseState(case_id, tombstone.seq - 1, data["previous"], work)


def has_ended(case: CaseState) -> bool:
    """A cancelled case has not, while it settles an outcome or offers a compensation."""
    work = case.workflow
    return work.status in (Status.COMPLETED, Status.CANCELLED) and not (work.request or work.claim or work.lease)
