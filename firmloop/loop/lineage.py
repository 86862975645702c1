"""A child's ancestors, which it reads before an effect and before it is reopened."""

from datetime import timedelta

from firmloop.cases.errors import Conflict
from firmloop.cases.sessions import CaseState
from firmloop.cases.state.children import Parent
from firmloop.cases.time import span
from firmloop.ledger import children
from firmloop.loop.run import Run

_RECENT = span(timedelta(seconds=1))


def ancestors(run: Run) -> list[tuple[Parent, CaseState]]:
    """Read the case's parent, then that one's, and so on, each with the link that leads to it."""
    found, link = [], run.case.workflow.parent
    while link is not None and (stored := run.services.ledger.load(link.case)) is not None:
        found.append((link, stored.case))
        link = stored.case.workflow.parent
    run.lineage = run.now, found
    return found


def recent_ancestors(run: Run) -> list[tuple[Parent, CaseState]]:
    """Return the ancestors as this run read them a moment ago, or read them now.

    That is enough for their limits and deadlines, which change only when an operator retries them.
    """
    return run.lineage[1] if run.lineage and run.now - run.lineage[0] < _RECENT else ancestors(run)


def check_may_reopen(run: Run) -> None:
    """Refuse to reopen a child that its parent has counted, or has no more use for. Its commit checks again."""
    for link, parent in ancestors(run):
        if parent.workflow.cancelled:
            raise Conflict(f"Case {run.case_id} cannot be reopened: {link.case} was cancelled.")
    if children.is_sealed(run.services.ledger, run.case_id):
        raise Conflict(
            f"Case {run.case_id} cannot be reopened: how it ended is in its parent's Result. Start a new case."
        )
