"""A child's ancestors, which it reads before an effect and before it is reopened."""

from collections.abc import Iterator

from firmloop.cases.errors import Conflict
from firmloop.cases.sessions import CaseState, Parent
from firmloop.ledger import children
from firmloop.loop.run import Run


def ancestors(run: Run) -> Iterator[tuple[Parent, CaseState]]:
    """Yield the case's parent, then that one's, and so on, each with the link that leads to it."""
    link = run.case.workflow.parent
    while link is not None and (stored := run.services.ledger.load(link.case)) is not None:
        yield link, stored.case
        link = stored.case.workflow.parent


def check_may_reopen(run: Run) -> None:
    """Refuse to reopen a child that its parent has counted, or has no more use for. Its commit checks again."""
    for link, parent in ancestors(run):
        if parent.workflow.cancelled:
            raise Conflict(f"Case {run.case_id} cannot be reopened: {link.case} was cancelled.")
    if children.is_sealed(run.services.ledger, run.case_id):
        raise Conflict(
            f"Case {run.case_id} cannot be reopened: how it ended is in its parent's Result. Start a new case."
        )
