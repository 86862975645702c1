"""Opening Requests: who is asked, what they are shown, and when it lapses."""

from collections.abc import Mapping
from typing import Any

from pydantic.errors import PydanticUserError

from firmloop.cases.asking import Interaction, InteractionType, RequestTiming
from firmloop.cases.errors import Problem
from firmloop.cases.events import Kind, NewEvent, Ref
from firmloop.cases.people import Audience, normalize_name
from firmloop.cases.serialization import as_data
from firmloop.cases.sessions import Basis, Claim, Frozen, OpenRequest, Purpose
from firmloop.cases.time import span
from firmloop.cases.values import ANY, encode
from firmloop.cases.views import arguments_view, problems_view
from firmloop.policy import actions, authority, carry_over, gate, rejections
from firmloop.policy.context import CaseContext, put_json, read_json
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import CHOOSER, COMPLETE, Plan, Step


def case_of(request_id: str) -> str:
    """A Request's id starts with its case's, so it can be answered without naming the case."""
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
    content: dict[str, Ref] | None = None,
    **particulars: Any,
) -> list[NewEvent]:
    case, now, seq = context.case, context.now, context.case.seq + 1
    shown = put_json(context, {name: value for name, value in body.items() if value is not None and value != []})
    request = OpenRequest(
        f"{case.id}:{seq}-{shown[:6]}", seq, purpose, str(type_), subject, audience, shown, now, now, **particulars
    )
    if (replaced := case.workflow.replaced) and (replaced.purpose, replaced.subject) == (purpose, subject):
        request.since, request.escalated = replaced.since, list(replaced.escalated)
    if carried := carry_over.applying_to(context, request.snapshot if purpose == "approve" else None):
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
    data = as_data(carry_over.with_clock_and_votes(request, carried) if carried else request)
    if carried:
        data["carried_from"] = carried.request
    return [NewEvent(Kind.REQUESTED, {"request": data.pop("id"), **data}, {"shown": shown, **(content or {})})]


def frozen_now(context: CaseContext) -> Frozen:
    return Frozen(context.now, context.case.domain.messages, context.case.domain.outcomes)


def approval(freshness: Freshness, step: Step, offer: gate.Offer) -> list[NewEvent]:
    context, snapshot, replaced = freshness.context, offer.snapshot, freshness.case.workflow.replaced
    content = gate.content_of(snapshot)
    if offer.audience is None:
        reason = put_json(context, offer.approval.automatic_reason)
        return [
            NewEvent(
                Kind.AUTO_APPROVED, {"tool": step.name, "snapshot": as_data(snapshot)}, {"reason": reason, **content}
            )
        ]
    verdicts = {tool: check for name in snapshot.results for tool, check in freshness.verdicts(name).items()}
    preview = actions.terms(step).preview(context, offer.given, snapshot.frozen)
    warnings = rejections.warnings(context, offer.reopened)
    if authority.approves_own_edit(offer.approval, offer.versions):
        edited = f"{freshness.case.workflow.requester} changed a generated Result, and so may not approve this alone."
        warnings.append(Problem(edited, fix="warn"))
    if authority.needs_one_more(freshness.case, offer.approval):
        warnings.append(Problem("Nothing recorded who asked for this, so it needs one approver more.", fix="warn"))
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
    particulars = {"snapshot": snapshot, "quorum": offer.approval.quorum, "about": about}
    return _open(context, "approve", type_, step.name, offer.audience, body, offer.approval, content, **particulars)


def question(plan: Plan, context: CaseContext, step: Step, basis: Basis, asked: Interaction) -> list[NewEvent]:
    size, depth = context.limits.result_bytes, context.limits.depth
    labels = list(asked.options.values()) if isinstance(asked.options, Mapping) else None
    body = {"prompt": asked.prompt, "target": step.result if asked.target is None else asked.target}
    body |= {"options": list(asked.options), "labels": labels, "required": asked.required, "default": asked.default}
    if asked.type == InteractionType.FORM:
        body["schema"] = _json_schema(plan, step.result)
    content: dict[str, Ref] = {}
    if not asked.required:
        schema = ANY if asked.default is None else plan.schemas[step.result]
        content["default"] = context.put_payload(
            encode(f"the default of {step.name}", asked.default, schema, size, depth)
        )
    about = [
        name for name in basis if (version := context.case.version(name)) and version.is_open and name != step.result
    ]
    audience = authority.answerers(context.case, asked)
    particulars = {"inputs": basis, "about": about, "default": content.get("default")}
    return _open(context, "ask", asked.type, step.name, audience, body, asked, content, **particulars)


def problems_of(freshness: Freshness, name: str) -> list[Problem]:
    """What a repair tool or a person is asked to fix."""
    context, feedback = freshness.context, freshness.case.domain.results[name].feedback
    found = [
        each for check in freshness.verdicts(name).values() for each in problems_view(check.problems, context.read)
    ]
    return [each for each in found if each.fix != "warn"] + (
        [Problem(read_json(context, feedback))] if feedback else []
    )


def correction(freshness: Freshness, name: str) -> list[NewEvent]:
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


def _missing_value(plan: Plan, context: CaseContext, name: str) -> list[NewEvent]:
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


def choice(plan: Plan, context: CaseContext, allowed: tuple[str, ...]) -> list[NewEvent]:
    labels = [describe(plan, action).partition("\n")[0] or action for action in allowed]
    body = {"prompt": "What should happen next?", "options": list(allowed), "labels": labels}
    return _open(
        context, "choose", InteractionType.CHOICE, CHOOSER, authority.requester(context.case), body, RequestTiming()
    )


def resolution(plan: Plan, context: CaseContext, claim: Claim) -> list[NewEvent]:
    snapshot = claim.snapshot
    doubts = context.entries([Kind.EFFECT_UNKNOWN, Kind.STILL_UNKNOWN], claim.seq)
    prompt = f"Was {snapshot.tool} performed? Its outcome is unknown: check with the receiver."
    if claim.needs_person or claim.running_until:
        prompt += " The call has not returned and may still be running: stop its process before you answer no."
    body = {
        "prompt": prompt,
        "target": snapshot.result,
        "problems": [Problem(read_json(context, entry.content["error"]), fix="ask") for entry in doubts[-5:]],
        "schema": _json_schema(plan, snapshot.result) if snapshot.result in plan.schemas else None,
    }
    audience, content = Audience(roles=[plan.operators]), gate.content_of(snapshot)
    return _open(
        context, "resolve", InteractionType.CONFIRM, snapshot.tool, audience, body, None, content, snapshot=snapshot
    )


def _json_schema(plan: Plan, name: str) -> dict[str, Any]:
    try:
        return plan.schemas[name].json_schema(by_alias=False)
    except PydanticUserError:
        return {}  # A type that JSON Schema cannot describe: the answer is still checked against it.
