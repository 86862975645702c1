"""One answer to many Requests. Each is a call of its own, so a refusal of one stops no other."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice

from firmloop.cases.errors import FirmloopError, InvalidAnswer, LimitExceeded, StoreError
from firmloop.cases.views import Case
from firmloop.loop import intake
from firmloop.loop.run import Reloaded, Run
from firmloop.runtime.loop import PlainLoop
from firmloop.runtime.sync_async import outcome

MAX_BATCH = 1000
Outcomes = dict[str, Case | FirmloopError]


class Batch:
    def __init__(self, request_ids: Iterable[str], make_run: Callable[[str], Run], *, wait: bool) -> None:
        is_list = isinstance(request_ids, Iterable) and not isinstance(request_ids, str)
        ids = list(islice(request_ids, MAX_BATCH + 1)) if is_list else []
        if not is_list or not all(isinstance(each, str) for each in ids):
            raise InvalidAnswer(f"Give a list of the Requests' ids, not {request_ids!r:.80}.")
        if len(ids) > MAX_BATCH:
            raise LimitExceeded(f"At most {MAX_BATCH:,} Requests can be decided in one call.")
        self._ids, self._make_run, self._wait = list(dict.fromkeys(ids)), make_run, wait
        self._outcomes: Outcomes = {}

    def run(self, loop: PlainLoop) -> Outcomes:
        for request_id in self._undecided():
            with self._noting_refusal(request_id):
                run = self._make_run(request_id)
                self._outcomes[request_id] = outcome(loop.drive(run) if self._wait else _leave_to_a_worker(run))
        return self._outcomes

    async def arun(self, loop: PlainLoop) -> Outcomes:
        in_thread = loop.services.caller.in_thread
        for request_id in self._undecided():
            with self._noting_refusal(request_id):
                run = self._make_run(request_id)
                run = await (loop.adrive(run) if self._wait else in_thread(_leave_to_a_worker, run))
                self._outcomes[request_id] = await in_thread(outcome, run)
        return self._outcomes

    def _undecided(self) -> Iterator[str]:
        return (each for each in self._ids if each not in self._outcomes)

    @contextmanager
    def _noting_refusal(self, request_id: str) -> Iterator[None]:
        try:
            yield
        except FirmloopError as error:
            self._outcomes[request_id] = error
            errors = [each for each in self._outcomes.values() if isinstance(each, StoreError)]
            if len(errors) > 1:  # The store is down, and each of the rest would wait for it in turn.
                self._outcomes |= dict.fromkeys(self._undecided(), errors[-1])


def _leave_to_a_worker(run: Run) -> Run:
    """Commit what the caller brought, call no tool, and make the case due."""
    run.left_to_worker = True
    with run.services.observer.run(run):
        if intake.open_run(run):
            with suppress(Reloaded):
                run.commit()
            # A repeated answer commits nothing, and the process that took the first may have died.
            if run.refusal is None and not run.has_committed and run.case.workflow.is_running_without_lease:
                run.services.ledger.reset_timer(run.case, run.now)
    return run
