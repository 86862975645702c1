"""Waiting out a short retry in a conversation, so that the call that brought a message also returns its answer."""

import time
from datetime import timedelta
from functools import partial

from firmloop.cases.time import SECOND
from firmloop.loop.calls import Call, Calls
from firmloop.loop.run import Run
from firmloop.policy import fallback

_TIME_LIMIT = timedelta(minutes=1)


def wait_for_retry(run: Run) -> Calls[None]:
    while _has_waiting_caller(run) and (at := fallback.next_try(run.plan, run)) and at > run.now:
        run.commit()
        yield Call(run.case_id, "sleep", partial(time.sleep, (at - run.now) / SECOND), _TIME_LIMIT, in_place=True)
        run.read_clock()


def _has_waiting_caller(run: Run) -> bool:
    domain = run.case.domain
    is_unanswered = domain.turn is not None and domain.reply is None and run.plan.answers_messages
    # A test's clock does not move while this sleeps.
    return is_unanswered and bool(run.commands) and not run.services.ledger.has_own_clock
