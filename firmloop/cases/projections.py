"""Building the views from a case's folded state and its payloads."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

from firmloop.cases import votes
from firmloop.cases.changes import Change
from firmloop.cases.errors import Problem
from firmloop.cases.events import StoredEvent
from firmloop.cases.exact_calls import EXACT_CALL, default_paths, shown_arguments
from firmloop.cases.hashing import Ref
from firmloop.cases.labels import read_labels
from firmloop.cases.queues import group_id
from firmloop.cases.request_types import InteractionType
from firmloop.cases.sessions import CaseState, Status
from firmloop.cases.state.requests import OpenRequest
from firmloop.cases.time import Instant, moment
from firmloop.cases.values import as_json
from firmloop.cases.views import (
    ApprovalPart,
    BulkExclusion,
    Case,
    Event,
    Progress,
    Request,
    Result,
    WaitingFor,
)

Read = Callable[[Ref], bytes]
"""Gives a payload's bytes; `null` for one that was erased."""
CountChildren = Callable[[str], tuple[int, dict[str, int]]]
"""Takes a group's id, and gives how many of its children have ended and how many are in each status."""


def event_view(event: StoredEvent, read: Read) -> Event:
    data = dict(event.data)
    for name, ref in event.content.items():
        group, _, part = name.rpartition(".")
        (data.setdefault(group, {}) if group else data)[part] = as_json(read(ref))
    return Event(event.seq, str(event.kind), moment(event.at), event.actor, event.decision, data, event.hash)


def arguments_view(arguments: Mapping[str, Ref], read: Read) -> dict[str, Any]:
    return shown_arguments({name: as_json(read(ref)) for name, ref in arguments.items()})


def problems_view(ref: Ref | None, read: Read) -> list[Problem]:
    return [Problem(**each) for each in as_json(read(ref)) or ()] if ref else []


def labels_view(case: CaseState, read: Read) -> tuple[str | None, dict[str, str]]:
    """Return a case's title and labels."""
    return read_labels(read(case.workflow.labelled[1])) if case.workflow.labelled else (None, {})


def label_refs(case: CaseState) -> set[Ref]:
    return {case.workflow.labelled[1]} if case.workflow.labelled else set()


def _bulk_exclusions(case: CaseState, body: dict[str, Any]) -> list[BulkExclusion]:
    reasons: dict[BulkExclusion, object] = {
        "warning": body["warnings"],
        "earlier_run": body.get("earlier"),
        "earlier_rejection": case.workflow.rejections or case.workflow.reopened,
    }
    return [reason for reason, applies in reasons.items() if applies]


def request_view(case: CaseState, request: OpenRequest, read: Read) -> Request:
    body = as_json(read(request.body))
    for name, form in (("problems", Problem), ("warnings", Problem), ("changes", Change)):
        body[name] = [form(**each) for each in body.get(name, ())]
    if snapshot := request.snapshot:
        arguments, key = arguments_view(snapshot.arguments, read), as_json(read(snapshot.key))
        body.update(tool=snapshot.tool, arguments=arguments, key=key, cost=snapshot.cost or None)
        body.update(waits_for=list(snapshot.waits_for), not_before=_moment(snapshot.not_before))
        body["exclusive"] = snapshot.exclusive and as_json(read(snapshot.exclusive))
        if exact := snapshot.arguments.get(EXACT_CALL):
            body["defaults"] = default_paths({EXACT_CALL: as_json(read(exact))})
    title, labels = labels_view(case, read)
    return Request(
        id=request.id,
        case_id=case.id,
        domain=case.workflow.domain,
        requester=case.workflow.requester,
        kind=request.kind,
        type=InteractionType(request.type),
        audience=request.audience.shown(),
        opened_at=moment(request.opened_at),
        expires_at=_moment(request.expires_at),
        editable=list(request.about),
        quorum=request.quorum,
        approvers=list(request.approvers),
        escalated=list(request.escalated),
        parts=_parts_view(request) if request.parts else [],
        title=title,
        case_labels=labels,
        assignee=request.assignee,
        bulk_exclusions=_bulk_exclusions(case, body),
        **body,
    )


def _parts_view(request: OpenRequest) -> list[ApprovalPart]:
    stage = votes.current_stage(request)
    return [
        ApprovalPart(
            part.audience.shown(),
            part.quorum,
            voters,
            "approved" if len(voters) == part.quorum else "open" if part.stage == stage else "later",
            list(part.escalated),
        )
        for part, voters in zip(request.parts, votes.matching(request.parts, request.votes), strict=True)
    ]


def reason_view(case: CaseState, read: Read) -> str | None:
    workflow = case.workflow
    reason = workflow.reason or workflow.cancelled or (workflow.mismatch if workflow.status == Status.WAITING else None)
    return as_json(read(reason)) if reason else None


def case_view(case: CaseState, read: Read, typed: Callable[[str, bytes], Any], count: CountChildren) -> Case:
    workflow = case.workflow
    results = {}
    for name, version in case.domain.results.items():
        body = read(version.value)
        results[name] = Result(typed(name, body), version.number, version.source, version.fate, body)
    title, labels = labels_view(case, read)
    children = {
        name: Progress(
            group.total, *((group.started, dict(group.statuses)) if group.ended else count(group_id(case.id, name)))
        )
        for name, group in workflow.children.items()
    }
    return Case(
        id=case.id,
        domain=workflow.domain,
        requester=workflow.requester,
        status=workflow.shown_status,
        reason=_with_stopped_children(reason_view(case, read), case, children),
        pending=request_view(case, workflow.request, read) if workflow.request else None,
        results=results,
        reply=as_json(read(case.domain.reply)) if case.domain.reply else None,
        wake_at=_moment(workflow.wake_at),
        used=dict(workflow.used),
        started_at=moment(workflow.started_at),
        erased=workflow.erased,
        head=case.head,
        tenant=workflow.tenant,
        title=title,
        labels=labels,
        waiting_for=waiting_for_view(case),
        parent=workflow.parent.case if workflow.parent else None,
        children=children,
    )


def _with_stopped_children(reason: str | None, case: CaseState, children: Mapping[str, Progress]) -> str | None:
    """A child that stops does not wake its parent, so the reason that the parent recorded cannot tell of it."""
    awaited = [children[each.name] for each in case.workflow.awaited if each.kind == "children"]
    stopped = " and ".join(f"{count:,} {status}" for each in awaited for status, count in each.stopped.items())
    if not (reason and stopped):
        return reason
    return f"{reason} It is held open by {stopped}, which someone must retry or cancel."


def waiting_for_view(case: CaseState) -> list[WaitingFor]:
    return [
        WaitingFor(each.kind, each.name, [each.role] if each.role else [], _moment(each.until))
        for each in case.workflow.awaited
    ]


def _moment(at: Instant | None) -> datetime | None:
    return None if at is None else moment(at)


def shown_refs(case: CaseState) -> set[Ref]:
    """The payloads that a view of the case reads, so that they can be fetched together."""
    workflow = case.workflow
    refs = {version.value for version in case.domain.results.values()} | label_refs(case)
    refs.update(ref for ref in (workflow.reason, workflow.cancelled, workflow.mismatch, case.domain.reply) if ref)
    return refs | request_refs(workflow.request) if workflow.request else refs


def request_refs(request: OpenRequest) -> set[Ref]:
    snapshot = request.snapshot
    refs = [snapshot.key, snapshot.exclusive, *snapshot.arguments.values()] if snapshot else []
    return {request.body, *filter(None, refs)}
