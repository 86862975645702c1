"""Answers to Requests: each names its Request, comes from someone asked, and counts once."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from firmloop.cases import votes
from firmloop.cases.commands import Act, BulkAct
from firmloop.cases.errors import Conflict, InvalidAnswer, NotAuthorized, NotFound, StaleRequest
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.calls import Chosen
from firmloop.cases.events.effects import ValueSupplied
from firmloop.cases.events.requests import (
    Answered,
    AnswerEvent,
    Approved,
    ChangesRequested,
    Expired,
    Rejected,
    Requested,
    Resolved,
    Withdrawn,
)
from firmloop.cases.events.results import Edited
from firmloop.cases.hashing import Ref
from firmloop.cases.people import Actor, normalize_name
from firmloop.cases.request_types import InteractionType
from firmloop.cases.state.requests import OpenRequest
from firmloop.cases.state.results import Question, Version, results_in
from firmloop.cases.values import ANY, Schema, as_json, as_shown, check_size, encode, write
from firmloop.policy import authority, budgets, parts, requests, settlement, substitutes, versions
from firmloop.policy.context import CaseContext, put_json, read_json
from firmloop.policy.plan import CHOOSER, Plan

_FITTING = {
    "approval": ("approve", "reject", "request_changes"),
    "interaction": ("answer",),
    "resolution": ("resolve",),
}


def put_input(context: CaseContext, name: str, value: Any, schema: Schema = ANY) -> Ref:
    return context.put_payload(encode(name, value, schema, context.limits.input_bytes, context.limits.depth))


def put_text(context: CaseContext, name: str, text: str | None) -> Ref:
    if not isinstance(text, str) or not text.strip():
        raise InvalidAnswer(f"A {name} is needed, as text.")
    return put_input(context, name, text)


def put_reason(context: CaseContext, act: Act) -> Ref:
    """Store the reason for an act that may be done without giving one."""
    return put_text(context, "reason", "No reason was given." if act.reason in (None, "") else act.reason)


def answer(plan: Plan, context: CaseContext, act: Act, actor: Actor) -> list[CaseEvent]:
    if not act.request:
        raise InvalidAnswer(f"{act.action} must name the request that it answers.")
    check_size("The answer", [act.value, act.reason], context.limits.input_bytes, context.limits.depth + 1)
    fingerprint = context.put_payload(write([act.action, act.value, act.reason, act.performed, act.result], "answer"))
    request = context.case.workflow.request
    if request is None or request.id != act.request.strip():
        return _repeat_or_refuse(context, act.request.strip(), fingerprint, actor)
    authority.check_asked(request, actor)
    if act.action not in _FITTING[request.kind]:
        raise InvalidAnswer(f"This request is for {request.kind}, so it takes {' or '.join(_FITTING[request.kind])}.")
    if act.value is not None and request.kind == "approval":
        raise InvalidAnswer(
            "An approval is for exactly what was shown and takes no value. To change it, edit it first."
        )
    if act.action == "approve" and actor.is_among(request.approvers):
        return []
    if act.action == "approve" and isinstance(act, BulkAct) and not plan.bulk_approval:
        raise NotAuthorized(f"Requests of {plan.name} cannot be approved in bulk. Open this one, and approve it alone.")
    if act.action in ("answer", "request_changes"):
        budgets.check_room(context)
    first, *rest = _ACTIONS[act.action](plan, context, request, act, actor)
    assert isinstance(first, AnswerEvent)
    return [
        replace(first, answer=fingerprint, roles=sorted(actor.roles), actor=actor.name, decision=request.seq),
        *rest,
    ]


def _repeat_or_refuse(context: CaseContext, request_id: str, fingerprint: Ref, actor: Actor) -> list[CaseEvent]:
    """Accept a repeat of this actor's own answer to a closed Request, and refuse anything else."""
    seq = requests.seq_of(request_id)
    classes = (Requested, Expired, Withdrawn, Approved, Rejected, ChangesRequested, Answered, Resolved)
    history = [event for event in context.events(*classes, since=seq) if event.decision == seq] if seq else []
    if not history or not isinstance(history[0], Requested) or history[0].request.id != request_id:
        raise NotFound(f"This case has no request {request_id!r:.300}.")
    own = (event for event in history if actor.is_among([normalize_name(event.actor or "")]))
    if any(isinstance(event, AnswerEvent) and event.answer == fingerprint for event in own):
        return []
    end = history[-1]
    if isinstance(end, Expired) or end.actor is None:
        how = "was withdrawn" if isinstance(end, Withdrawn) else "expired"
    else:
        how = f"is closed: {end.kind.replace('_', ' ')}"
        how += f" by {end.actor}" if context.case.workflow.readers.admits(actor) else ""
    raise StaleRequest(f"Request {request_id} {how}. Look at the case again.")


def _approve(plan: Plan, context: CaseContext, request: OpenRequest, act: Act, actor: Actor) -> list[CaseEvent]:
    reason = put_text(context, "reason", act.reason) if act.reason else None
    vote = Approved(request=request.id, tool=request.subject, reason=reason, parts=votes.parts_for(request, actor))
    if request.parts and votes.is_needed_later(request, actor):
        raise NotAuthorized(f"A later part needs {actor.name}, who can fill only one. Someone else must approve first.")
    if request.parts and not vote.parts:
        raise NotAuthorized(f"{actor.name}'s part is approved already. The request now needs {request.audience}.")
    substitutes.check_voter(context, request, actor)
    return [vote, *parts.next_stage(request, vote)]


def _reject(plan: Plan, context: CaseContext, request: OpenRequest, act: Act, actor: Actor) -> list[CaseEvent]:
    reason = put_reason(context, act)
    rejected, *closed = requests.decline(plan, context, request, Rejected, reason)
    assert isinstance(rejected, Rejected)
    is_own = plan.converses and authority.requester(context.case).admits(actor)
    return [replace(rejected, by_requester=is_own), *closed]


def _request_changes(plan: Plan, context: CaseContext, request: OpenRequest, act: Act, actor: Actor) -> list[CaseEvent]:
    assert request.snapshot is not None
    proposal = versions.proposal_of(plan, context.case, request.subject, request.snapshot.uses)
    repairable_first = sorted(proposal, key=lambda name: not plan.of("repair", name))
    names = [act.result] if act.result else [*repairable_first, *request.about]
    name = next((name for name in names if name in request.about), None)
    if name is None or context.case.workflow.cancelled:
        raise InvalidAnswer(f"{act.result or 'This request'} holds nothing that can be changed. Approve or reject it.")
    return [ChangesRequested(request=request.id, result=name, reason=put_text(context, "reason", act.reason))]


def _answer(plan: Plan, context: CaseContext, request: OpenRequest, act: Act, actor: Actor) -> list[CaseEvent]:
    if act.value is None:
        if request.default is None:
            raise InvalidAnswer("This question needs an answer.")
        return [_answered(plan, context, request, request.default)]
    value = _checked_answer(context, Question(request.type, request.body, request.audience), act.value)
    if request.purpose == "choose":
        return [Answered(request=request.id), Chosen(tool=CHOOSER, action=value, actor=actor.name)]
    if request.purpose == "correct":
        edited = edit(plan, context, request.subject, value, actor, put_json(context, "A correction was asked for."))
        return [Answered(request=request.id, unchanged=not edited), *edited]
    result = plan.steps[request.subject].result
    return [_answered(plan, context, request, put_input(context, result, value, plan.schemas[result]))]


def _answered(plan: Plan, context: CaseContext, request: OpenRequest, value: Ref) -> Answered:
    result = plan.steps[request.subject].result
    return Answered(
        request=request.id,
        tool=request.subject,
        result=result,
        version=context.case.next_number(result),
        value=value,
        inputs=results_in(request.inputs),
        basis=request.inputs,
        target=request.target,
        decision=request.seq,
    )


def _checked_answer(context: CaseContext, question: Question, value: Any) -> Any:
    if question.type in (InteractionType.CONFIRM, InteractionType.REVIEW_DIFF) and not isinstance(value, bool):
        raise InvalidAnswer(f"The answer must be true or false, not {value!r:.80}.")
    if question.type == InteractionType.TEXT and not (isinstance(value, str) and value.strip()):
        raise InvalidAnswer("The answer must be some text.")
    if question.type not in (InteractionType.CHOICE, InteractionType.SELECT_TARGET):
        return value
    options, given = read_json(context, question.body)["options"], write(value)
    if any(write(option) == given for option in options):
        return as_json(given)
    alike = [each for each in options if isinstance(value, str) and normalize_name(str(each)) == normalize_name(value)]
    if len(alike) != 1:
        raise InvalidAnswer(f"{value!r:.80} is not one of the options: {', '.join(map(repr, options)):.500}.")
    return alike[0]


def edit(plan: Plan, context: CaseContext, name: str, value: Any, actor: Actor, reason: Ref) -> list[CaseEvent]:
    """Make the event for a person's new version of a Result, or none if it equals the current one."""
    version = context.case.domain.results[name]
    check_size(name, value, context.limits.input_bytes, context.limits.depth)
    if version.source == "effect":
        ref, number = put_input(context, name, as_shown(value), plan.schemas[name]), context.case.basis([name])[name]
        return [ValueSupplied(result=name, version=number, value=ref, reason=reason, actor=actor.name)]
    value = _checked_answer(context, version.question, value) if version.question else value
    ref = put_input(context, name, as_shown(value), plan.schemas.get(name, ANY))
    if ref == version.value:
        return []
    is_requester = authority.requester(context.case).admits(actor) and not authority.is_editor(plan, name, actor)
    by_requester = (
        is_requester and version.source == "generated" and not _corrects_own_input(plan, context, version, actor)
    )
    return [
        Edited(
            result=name,
            version=version.number + 1,
            value=ref,
            reason=reason,
            operator=actor.holds(plan.operators),
            by_requester=by_requester,
            actor=actor.name,
        )
    ]


def _corrects_own_input(plan: Plan, context: CaseContext, version: Version, actor: Actor) -> bool:
    """Whether the edit corrects a Result that only copies the task, or one of its fields, and failed validation."""
    request, step = context.case.workflow.request, plan.steps.get(version.tool or "")
    if request is None or request.purpose != "correct" or version.feedback is not None:
        return False
    if step is None or step.copies is None:
        return False
    if version.writer is not None:  # An earlier correction, which was judged by this same rule.
        return actor.is_among([version.writer])
    part = read_json(context, context.case.domain.results["task"].value)
    try:
        for key in step.copies:
            part = part[key]
    except (LookupError, TypeError):  # It is a property, which may work anything out.
        return False
    return bool(read_json(context, version.value) == part)


def _resolve(plan: Plan, context: CaseContext, request: OpenRequest, act: Act, actor: Actor) -> list[CaseEvent]:
    claim = context.case.workflow.claim
    if claim is None:
        raise Conflict("The outcome is settled already.")
    if act.performed is None:
        raise InvalidAnswer("Say whether the effect was performed: true or false.")
    resolved = Resolved(request=request.id, performed=act.performed, reason=put_text(context, "reason", act.reason))
    if not act.performed:
        error = f"{actor.name} found that it was not performed."
        return [resolved, settlement.not_performed(plan, context, claim, error, again=True, wait=timedelta(0))]
    result = claim.snapshot.result
    value = put_input(context, result, act.value, ANY if act.value is None else plan.schemas.get(result, ANY))
    return [resolved, *settlement.succeeded(plan, context, claim, value, resolved=True)]


_ACTIONS = {
    "approve": _approve,
    "reject": _reject,
    "request_changes": _request_changes,
    "answer": _answer,
    "resolve": _resolve,
}


def expire(plan: Plan, context: CaseContext, request: OpenRequest) -> list[CaseEvent]:
    if request.default is not None and request.subject in plan.steps:
        return [replace(_answered(plan, context, request, request.default), expired=True)]
    return requests.decline(plan, context, request, Expired, put_json(context, "Nobody answered before it expired."))
