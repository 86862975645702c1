"""Waiting out a short retry in a conversation, so that the call that brought a message also returns its answer."""

import time
from contextlib import suppress
from datetime import timedelta
from functools import partial

from firmloop.cases.commands import BulkAct
from firmloop.cases.time import SECOND
from firmloop.loop.calls import Call, Calls
from firmloop.loop.run import Reloaded, Run
from firmloop.policy import fallback

_TIME_LIMIT = timedelta(minutes=1)


def wait_for_retry(run: Run) -> Calls[None]:
    while _has_waiting_caller(run) and (at := fallback.next_try(run.plan, run)) and at > run.now:
        with suppress(Reloaded):
            run.commit()
            yield Call(run.case_id, "sleep", partial(time.sleep, (at - run.now) / SECOND), _TIME_LIMIT, in_place=True)
            run.rewind()  # Another call may have answered, or cancelled the case.


def _has_waiting_caller(run: Run) -> bool:
    if run.case.domain.turn is None or run.case.workflow.cancelled or run.refusal is not None:
        return False
    is_one_call = any(not isinstance(command, BulkAct) for command in run.commands)
    # A test's clock does not move while this sleeps.
    return is_one_call and run.plan.answers_messages and not run.services.ledger.has_own_clock
