"""How each event changes the two sessions. It needs no domain and no content, so any process can repeat it."""

from collections.abc import Iterable

from firmloop.cases.decided import Decided
from firmloop.cases.events import Kind, StoredEvent
from firmloop.cases.fold import effects, lifecycle, requests, results  # noqa: F401 - they fill in RULES
from firmloop.cases.fold.rules import RULES, charge
from firmloop.cases.sessions import CaseState, Status

_PASSIVE = {
    Kind.REFUSED,
    Kind.REMINDED,
    Kind.ESCALATED,
    Kind.LATE_ANSWER,
    Kind.ERASED,
    Kind.CODE_CHANGED,
    Kind.RECHECKED,
}


def fold(case_id: str, entries: Iterable[StoredEvent]) -> CaseState:
    case = CaseState(case_id)
    for entry in entries:
        apply(case, entry)
    return case


def apply(case: CaseState, entry: StoredEvent) -> None:
    case.seq, case.head = entry.seq, entry.hash
    workflow = case.workflow
    if "decided" in entry.data and Decided.from_stored(entry.data["decided"]).is_step:
        charge(case, "steps", 1)
    workflow.large_content += entry.data.get("content_bytes", 0)
    if "call_id" in entry.data:
        workflow.call_ids = [*workflow.call_ids[-3:], entry.data["call_id"]]
    if "tokens" in entry.data:
        charge(case, "tokens", entry.data["tokens"])
    if workflow.lease is not None and entry.data.get("call") == workflow.lease.seq:
        workflow.lease = None
    if entry.kind not in _PASSIVE and not entry.data.get("aside"):
        workflow.status, workflow.reason, workflow.wake_at, workflow.active_at = Status.RUNNING, None, None, entry.at
    if rule := RULES.get(entry.kind):
        rule(case, entry)
