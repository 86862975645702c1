"""Keeping a case's title and labels up with its Results."""

import logging
from typing import Any

from firmloop.cases.errors import DomainError
from firmloop.cases.events.lifecycle import Labelled
from firmloop.cases.labels import as_text, checked_labels, read_labels, write_labels
from firmloop.cases.sessions import ENDED
from firmloop.loop.run import Run
from firmloop.policy.plan import Description

_log = logging.getLogger("firmloop")


def update_labels(run: Run) -> None:
    """Record the title and labels, if they have changed. They only describe, so a fault in them stops no case."""
    plan, workflow = run.plan, run.case.workflow
    if not (plan.title or plan.labels) or workflow.lease or workflow.erased or workflow.status in ENDED:
        return
    values = {name: version.value for name, version in run.case.domain.results.items()}
    if values == run.labelled_from:
        return
    run.labelled_from = values
    title, labels = before = read_labels(run.read(workflow.labelled[1])) if workflow.labelled else (None, {})
    try:
        title = None if (found := _evaluate(run, plan.title)) is None else as_text("A title", found, DomainError)
    except DomainError as error:
        _warn(run, "title", error)
    try:
        labels = {} if (found := _evaluate(run, plan.labels)) is None else checked_labels(found, DomainError)
    except DomainError as error:
        _warn(run, "labels", error)
    if (title, labels) != before:
        run.begin(None)
        run.record([Labelled(value=run.put_payload(write_labels(title, labels)))])


def _evaluate(run: Run, rule: Description | None) -> Any:
    """Call the rule, or return None if it lacks a Result. A rejected Result counts, so that its case keeps a title."""
    results = run.case.domain.results
    if rule is None or not all(name in results for name in rule.reads.needs):
        return None
    return rule.evaluate(run, [name for name in rule.reads.results if name in results])


def _warn(run: Run, option: str, error: DomainError) -> None:
    # Only the type of what was raised, since its message may quote a Result.
    cause = f"it raised {type(error.__cause__).__name__}" if error.__cause__ else "it does not fit its Results or type"
    _log.warning("The %s= of %s is left as it was for case %s: %s.", option, run.plan.name, run.case_id, cause)
