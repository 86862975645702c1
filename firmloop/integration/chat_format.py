"""LangChain's format for approvals, from which chat front ends draw their card and in which they answer."""

import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from firmloop.cases.errors import InvalidAnswer
from firmloop.cases.views import Request


def card(request: Request, refused: str | None, editable: str | None) -> dict[str, Any]:
    """Return the keys to add to an approval's interrupt. `editable` names the Result that holds the arguments."""
    lines = [
        request.prompt,
        f"Asked by {request.requester}. It needs the approval of {request.audience}.",
        *([f"{len(request.approvers)} of {request.quorum} have approved."] if request.quorum > 1 else []),
        *(f"It runs only once the signal {name} has come." for name in request.waits_for),
        *([f"It does not run before {request.not_before:%Y-%m-%d %H:%M} UTC."] if request.not_before else []),
        *([f"The tool's own defaults: {', '.join(request.defaults)}."] if request.defaults else []),
        *(f"Warning: {warning}" for warning in request.warnings),
        *([f"The last answer was refused. {refused}"] if refused else []),
        f"All that it rests on is in the inbox: {inbox_link(request.case_id)}",
    ]
    decisions = ["approve", *(["edit"] if editable else []), "reject"]
    return {
        "action_requests": [{"name": request.tool, "args": request.arguments, "description": "\n\n".join(lines)}],
        "review_configs": [{"action_name": request.tool, "allowed_decisions": decisions}],
    }


def inbox_link(case_id: str) -> str:
    server = os.environ.get("FIRMLOOP_URL", "").strip() or os.environ.get("LANGGRAPH_API_URL", "").strip()
    return f"{server.rstrip('/')}/inbox/case?{urlencode({'id': case_id})}"


def is_decision(answer: Any) -> bool:
    return isinstance(answer, Mapping) and "decisions" in answer


def is_verdict(answer: Any) -> bool:
    """Whether it only approves or rejects, and so puts nothing into a call."""
    decisions = answer["decisions"] if is_decision(answer) else None
    return isinstance(decisions, list) and all(
        isinstance(each, Mapping) and each.get("type") in ("approve", "reject") for each in decisions
    )


def as_act(answer: Mapping[str, Any], request_id: str, tool: str, editable: str | None) -> dict[str, Any]:
    """Turn `{"decisions": [...]}` into an answer to the Request that it has been tied to."""
    match answer["decisions"]:
        case [{"type": "approve"}]:
            return {"request": request_id, "action": "approve"}
        case [{"type": "reject", **rest}]:
            return {"request": request_id, "action": "reject", "reason": rest.get("message")}
        case [{"type": "edit", "edited_action": {"name": name, "args": arguments}}] if editable and name == tool:
            return {"request": request_id, "action": "edit", "result": editable, "value": arguments}
    allowed = "approve, edit (of the same tool) or reject" if editable else "approve or reject"
    raise InvalidAnswer(f"`decisions` must hold one decision: {allowed}.")
