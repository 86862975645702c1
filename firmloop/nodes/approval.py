"""The `approval` node: pauses until people decide on a snapshot."""

from firmloop.cases.views import Request
from firmloop.loop.run import Run


def approval(run: Run) -> Request:
    """What the approver is shown. Their answer comes in with the next run."""
    return run.pending()
