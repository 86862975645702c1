"""Opening and closing Requests: who is asked, what they are shown, and when it expires."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic.errors import PydanticUserError

from firmloop.cases import votes
from firmloop.cases.errors import Problem
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.effects import EffectUnknown, StillUnknown
from firmloop.cases.events.requests import AutoApproved, Expired, Rejected, RequestDropped, Requested, Withdrawn
from firmloop.cases.hashing import Ref
from firmloop.cases.people import Audience, normalize_name
from firmloop.cases.projections import arguments_view, problems_view
from firmloop.cases.request_types import Interaction, InteractionType, RequestTiming
from firmloop.cases.state.calls import Claim
from firmloop.cases.state.requests import AsOf, OpenRequest, Purpose
from firmloop.cases.state.results import Basis, Fate, Target
from firmloop.cases.time import span
from firmloop.cases.values import ANY, encode
from firmloop.policy import actions, authority, carry_over, gate, rejections, spot_checks, versions
from firmloop.policy.context import CaseContext, put_json, read_json
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import CHOOSER, COMPLETE, Plan, Step

_FATES: dict[type[RequestDropped], Fate] = {Rejected: "rejected", Expired: "expired", Withdrawn: "withdrawn"}


def case_of(request_id: str) -> str:
    """Return the id of a Request's case, with which its own id starts."""
    return request_id.rpartition(":")[0]


def seq_of(request_id: str) -> int:
    digits = request_id.rpartition(":")[2].partition("-")[0]
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 10 else 0


def _open(
    context: CaseContext,
    purpose: Purpose,
    type_: InteractionType | str,
    subject: str,
    audience: Audience,
    body: dict[str, Any],
    timing: RequestTiming | None,
    **particulars: Any,
) -> list[CaseEvent]:
    case, now, seq = context.case, context.now, context.case.seq + 1
    shown = put_json(context, {name: value for name, value in body.items() if value is not None and value != []})
    request = OpenRequest(
        f"{case.id}:{seq}-{shown[:6]}", seq, purpose, str(type_), subject, audience, shown, now, now, **particulars
    )
    if (replaced := case.workflow.replaced) and (replaced.purpose, replaced.subject) == (purpose, subject):
        request.since, request.escalated = replaced.since, list(replaced.escalated)
    if carried := carry_over.applying_to(context, request):
        request.since, request.escalated = carried.since, carried.escalated
    if timing is not None:
        chain = sorted((request.since + span(each.after), normalize_name(each.role)) for each in timing.escalate)
        request.escalated = [role for _, role in chain if role in request.escalated]
        request.escalations = [
            (at, role) for at, role in chain if role not in request.escalated and at < now + span(timing.expires)
        ]
        request.audience = audience.widened(roles=request.escalated)
        request.expires_at = now + span(timing.expires)
        request.reminders = sorted(now + span(after) for after in timing.reminders if after < timing.expires)
    if request.parts:
        request.quorum, request.escalated = sum(part.quorum for part in request.parts), []
        votes.recount(request)
    if carried:
        return [Requested(request=carry_over.with_clock_and_votes(request, carried), carried_from=carried.request)]
    return [Requested(request=request)]


def as_of_now(context: CaseContext) -> AsOf:
    return AsOf(context.now, context.case.domain.messages, context.case.domain.outcomes)


def approval(freshness: Freshness, step: Step, offer: gate.Offer) -> list[CaseEvent]:
    context, snapshot, replaced = freshness.context, offer.snapshot, freshness.case.workflow.replaced
    if offer.audience is None:
        reason = put_json(context, offer.approval.automatic_reason)
        return [AutoApproved(tool=step.name, snapshot=snapshot, reason=reason)]
    verdicts = {tool: check for name in snapshot.results for tool, check in freshness.verdicts(name).items()}
    preview = actions.effect_of(step).preview(context, offer.given, snapshot.as_of)
    warnings = rejections.warnings(context, offer.reopened)
    rules = [part for stage in offer.approval.stages for part in stage] or [offer.approval]
    if any(authority.approves_own_edit(rule, offer.versions) for rule in rules):
        edited = f"{freshness.case.workflow.requester} changed a generated Result, and so may not approve this alone."
        warnings.append(Problem(edited, fix="warn"))
    if any(authority.needs_one_more(freshness.case, rule) for rule in rules):
        warnings.append(Problem("Nothing recorded who asked for this, so it needs one approver more.", fix="warn"))
    if offer.spot_check:
        warnings.append(Problem(f"{spot_checks.NOTE}{offer.spot_check.automatic_reason}", fix="warn"))
    warnings += [each for check in verdicts.values() for each in problems_view(check.problems, context.read)]
    body = {
        "prompt": step.description.partition("\n")[0] or f"Run {step.name}?",
        "target": step.result,
        "preview": preview,
        "checks": list(verdicts),
        "warnings": warnings,
        "changes": gate.differences(context, replaced.snapshot, snapshot) if replaced and replaced.snapshot else None,
        "earlier": offer.earlier
        and {
            "tool": offer.earlier.snapshot.tool,
            "arguments": arguments_view(offer.earlier.snapshot.arguments, context.read),
            "value": read_json(context, offer.earlier.value),
        },
    }
    about = [name for name in snapshot.results if (version := freshness.case.version(name)) and version.is_open]
    type_ = InteractionType.CONFIRM if preview is None else InteractionType.REVIEW_DIFF
    particulars = {"snapshot": snapshot, "quorum": offer.approval.quorum, "about": about, "parts": offer.parts}
    (opened,) = _open(context, "approve", type_, step.name, offer.audience, body, offer.approval, **particulars)
    assert isinstance(opened, Requested)
    return [replace(opened, spot_check=True, sample=offer.spot_check.sample) if offer.spot_check else opened]


def question(plan: Plan, context: CaseContext, step: Step, basis: Basis, asked: Interaction) -> list[CaseEvent]:
    size, depth = context.limits.result_bytes, context.limits.depth
    labels = list(asked.options.values()) if isinstance(asked.options, Mapping) else None
    body = {"prompt": asked.prompt, "target": step.result if asked.target is None else asked.target}
    body |= {"options": list(asked.options), "labels": labels, "required": asked.required, "default": asked.default}
    if asked.type == InteractionType.FORM:
        body["schema"] = _json_schema(plan, step.result)
    target = _target(plan, context, step, asked)
    if target and (version := context.case.version(target.result)):
        body |= {"target_version": version.number, "target_value": read_json(context, version.value)}
    default = None
    if not asked.required:
        schema = ANY if asked.default is None else plan.schemas[step.result]
        default = context.put_payload(encode(f"the default of {step.name}", asked.default, schema, size, depth))
    about = [
        name for name in basis if (version := context.case.version(name)) and version.is_open and name != step.result
    ]
    audience = authority.answerers(context.case, asked)
    particulars = {"inputs": basis, "about": about, "default": default, "target": target}
    return _open(context, "ask", asked.type, step.name, audience, body, asked, **particulars)


def _target(plan: Plan, context: CaseContext, step: Step, asked: Interaction) -> Target | None:
    """Return the version that a question is about, if its `target` names another Result."""
    name = asked.target
    if not isinstance(name, str) or name == step.result or name not in plan.schemas:
        return None
    # "Shall I draft it?" is about no version: the draft comes of the answer.
    return (
        None
        if context.case.version(name) is None and plan.comes_after(name, step.result)
        else context.case.target(name)
    )


def problems_of(freshness: Freshness, name: str) -> list[Problem]:
    """What a repair tool or a person is asked to fix."""
    context, feedback = freshness.context, freshness.case.domain.results[name].feedback
    found = [
        each for check in freshness.verdicts(name).values() for each in problems_view(check.problems, context.read)
    ]
    return [each for each in found if each.fix != "warn"] + (
        [Problem(read_json(context, feedback))] if feedback else []
    )


def correction(freshness: Freshness, name: str) -> list[CaseEvent]:
    plan, context = freshness.plan, freshness.context
    if context.case.domain.results[name].source == "effect":
        return _missing_value(plan, context, name)
    body = {"prompt": f"Correct {name}.", "target": name, "schema": _json_schema(plan, name)}
    shown = {
        **body,
        "value": read_json(context, context.case.domain.results[name].value),
        "problems": problems_of(freshness, name),
    }
    audience = authority.correctors(plan, context.case, name)
    return _open(context, "correct", InteractionType.FORM, name, audience, shown, RequestTiming(), about=[name])


def _missing_value(plan: Plan, context: CaseContext, name: str) -> list[CaseEvent]:
    undone = context.case.workflow.compensating
    assert undone is not None
    body = {
        "prompt": f"What did {undone.snapshot.tool} return? {name} was not recorded, and is needed to undo it.",
        "target": name,
        "schema": _json_schema(plan, name),
        "preview": arguments_view(undone.snapshot.arguments, context.read),
    }
    return _open(context, "correct", InteractionType.FORM, name, Audience(roles=[plan.operators]), body, None)


def describe(plan: Plan, action: str) -> str:
    return "Finish the case." if action == COMPLETE else plan.steps[action].description


def choice(plan: Plan, context: CaseContext, allowed: tuple[str, ...]) -> list[CaseEvent]:
    labels = [describe(plan, action).partition("\n")[0] or action for action in allowed]
    body = {"prompt": "What should happen next?", "options": list(allowed), "labels": labels}
    return _open(
        context, "choose", InteractionType.CHOICE, CHOOSER, authority.requester(context.case), body, RequestTiming()
    )


def resolution(plan: Plan, context: CaseContext, claim: Claim) -> list[CaseEvent]:
    snapshot = claim.snapshot
    doubts = context.events(EffectUnknown, StillUnknown, since=claim.seq)
    prompt = f"Was {snapshot.tool} performed? Its outcome is unknown: check with the receiver."
    if claim.abandoned:
        prompt += " The call was cancelled, but a thread or request that it began may still be running."
    elif claim.needs_person or claim.running_until:
        prompt += " The call has not returned and may still be running: stop its process before you answer no."
    body = {
        "prompt": prompt,
        "target": snapshot.result,
        "problems": [Problem(read_json(context, event.error), fix="ask") for event in doubts[-5:]],
        "schema": _json_schema(plan, snapshot.result) if snapshot.result in plan.schemas else None,
    }
    audience = Audience(roles=[plan.operators])
    return _open(context, "resolve", InteractionType.CONFIRM, snapshot.tool, audience, body, None, snapshot=snapshot)


def withdraw(context: CaseContext, reason: str) -> list[CaseEvent]:
    """Close the open Request, if there is one, so that another can replace it."""
    request = context.case.workflow.request
    if request is None:
        return []
    return [Withdrawn(request=request.id, reason=put_json(context, reason), decision=request.seq)]


def decline(
    plan: Plan, context: CaseContext, request: OpenRequest, how: type[RequestDropped], reason: Ref
) -> list[CaseEvent]:
    """Close a Request for good, with the versions that it was about."""
    case, fate = context.case, _FATES[how]
    basis = request.inputs if request.purpose == "ask" else None
    dropped = how(request=request.id, fate=fate, reason=reason, basis=basis, decision=request.seq)
    if request.snapshot is not None:
        names = versions.proposal_of(plan, case, request.subject, request.snapshot.uses)
        return [dropped, *versions.close(case, names, fate, reason, request.subject)]
    return [
        dropped,
        *versions.close(case, [request.subject] if request.purpose == "correct" else [], fate, reason, None),
    ]


def _json_schema(plan: Plan, name: str) -> dict[str, Any]:
    try:
        return plan.schemas[name].json_schema(by_alias=False)
    except PydanticUserError:
        return {}  # A type that JSON Schema cannot describe: the answer is still checked against it.
