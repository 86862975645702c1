"""Putting refused calls in a case's audit trail, up to a limit, so that nobody can grow the trail without bound."""

import logging
from dataclasses import replace

from firmloop.cases.events.lifecycle import RefusalEvent
from firmloop.cases.people import normalize_name
from firmloop.cases.refusals import REFUSAL_CLASSES, is_refusal
from firmloop.loop.run import Run

MAX_FOR_A_READER = 100
MAX_FOR_A_STRANGER = 10
MAX_IN_ALL = 1000
_RESERVED_FOR_READERS = 900
_log = logging.getLogger("firmloop.calls")


def audit(run: Run, refusal: RefusalEvent) -> None:
    """Record the refusal of `run.actor`'s call. Past a limit, or once the case is erased, it is only logged."""
    if not run.case.seq:
        return
    is_reader = run.actor is not None and run.case.workflow.readers.admits(run.actor)
    earlier = [event for event in run.events(*REFUSAL_CLASSES) if is_refusal(event)]
    own = sum(normalize_name(event.actor or "") == normalize_name(refusal.actor or "") for event in earlier)
    room = min(
        (MAX_FOR_A_READER if is_reader else MAX_FOR_A_STRANGER) - own,
        MAX_IN_ALL - len(earlier) - (0 if is_reader else _RESERVED_FOR_READERS),
    )
    if room <= 0 or run.case.workflow.erased:
        _log.warning("A call by %r on case %s was refused, and is not in its audit trail.", refusal.actor, run.case_id)
        return
    run.record([replace(refusal, last_audited=room == 1)])
