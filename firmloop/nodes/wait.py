"""The `wait` node: pauses with no open Request, until a time, a signal, a message or an operator's decision."""

from firmloop.cases.projections import reason_view, waiting_for_view
from firmloop.loop.run import Run


def wait(run: Run) -> dict[str, object]:
    """Why the case stands still."""
    status = str(run.case.workflow.shown_status)
    shown = {"kind": "wait", "case_id": run.case_id, "status": status, "reason": reason_view(run.case, run.read)}
    return {**shown, "waiting_for": waiting_for_view(run.case)} if run.case.workflow.awaited else {**shown}
