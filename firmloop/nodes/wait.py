"""The `wait` node: pauses with no open Request, until a time, a message or an operator's decision."""

from firmloop.cases.views import reason_view
from firmloop.loop.run import Run


def wait(run: Run) -> dict[str, str | None]:
    """Why the case stands still."""
    status = str(run.case.workflow.shown_status)
    return {"kind": "wait", "case_id": run.case_id, "status": status, "reason": reason_view(run.case, run.read)}
