"""What a client of the graph is shown. It is a copy for display: nothing is ever read back from it."""

from typing import Any

from firmloop.cases.events import Kind
from firmloop.cases.views import reason_view, request_view, to_json
from firmloop.loop.run import Run
from firmloop.policy.context import read_json

SHOWN_MESSAGES = 100


def state(run: Run) -> dict[str, Any]:
    refused = run.refusal and f"{type(run.refusal).__name__}: {run.refusal}"
    if not run.case.seq or not hasattr(run, "adapter"):
        return {"refused": portable(refused)}
    if _is_hidden(run):
        blank = dict.fromkeys(("seq", "status", "reason", "results", "messages"))
        return {**blank, "refused": portable(refused) or "NotAuthorized: This case is not yours to see."}
    shown = {
        "seq": run.case.seq,
        "status": str(run.case.workflow.shown_status),
        "reason": reason_view(run.case, run.read),
        "refused": refused,
    }
    # A Runtime call returns the case itself, so its checkpoint need not hold a second copy.
    content = {} if run.identify is None else _content(run)
    return {name: portable(value) for name, value in (shown | content).items()}


def _is_hidden(run: Run) -> bool:
    return run.guarded and run.actor is not None and not run.case.workflow.readers.admits(run.actor)


def _content(run: Run) -> dict[str, Any]:
    said = run.entries((Kind.MESSAGE, Kind.REPLIED))[-SHOWN_MESSAGES:] if run.case.domain.messages else []
    return {
        "results": {name: read_json(run, version.value) for name, version in run.case.domain.results.items()},
        "messages": [
            {
                "id": f"said-{each.seq}",
                "type": "human" if each.actor else "ai",
                "content": read_json(run, each.content["text"]),
            }
            for each in said
        ],
    }


def interruption(run: Run) -> Any:
    """The open Request or, with none, why the case waits."""
    if _is_hidden(run):
        return {"kind": "wait", "case_id": run.case_id}
    if (request := run.case.workflow.request) and run.identify is None:
        return {"id": request.id, "case_id": run.case_id, "kind": request.kind, "type": request.type}
    if request:
        return portable(to_json(request_view(run.case, request, run.read)))
    status, reason = str(run.case.workflow.shown_status), reason_view(run.case, run.read)
    return portable({"kind": "wait", "case_id": run.case_id, "status": status, "reason": reason})


def portable(value: Any) -> Any:
    """JSON without the two things that checkpointers fail on: NUL, and integers beyond 64 bits."""
    if isinstance(value, str):
        return value.replace("\0", "\\u0000").encode(errors="backslashreplace").decode()
    if isinstance(value, dict):
        return {portable(key): portable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [portable(item) for item in value]
    return str(value) if isinstance(value, int) and not -(2**63) <= value < 2**63 else value
