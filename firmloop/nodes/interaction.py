"""The `interaction` node: pauses until someone answers a question, corrects a Result or resolves an outcome."""

from firmloop.cases.views import Request
from firmloop.loop.run import Run


def interaction(run: Run) -> Request:
    """What the person is asked. Their answer comes in with the next run."""
    return run.pending()
