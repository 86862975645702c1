"""Taking a case as far as one command can: through short waits, and through what the person present can answer."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from firmloop.cases.commands import Act
from firmloop.cases.errors import NotFound
from firmloop.cases.people import checked_name
from firmloop.cases.sessions import CaseState, Status
from firmloop.cases.time import moment
from firmloop.cases.views import Case
from firmloop.cli import domains
from firmloop.cli.shell import ExitCode, Shell
from firmloop.policy.requests import case_of
from firmloop.runtime.reader import Reader

if TYPE_CHECKING:
    from firmloop.cli.presenter import Presenter
    from firmloop.runtime.runtime import Runtime

_LONGEST_WAIT = timedelta(seconds=30)
"""How long a command waits, in all, for retries. Postponed ones are left to a worker."""


def store_time(reader: Reader) -> datetime:
    return moment(reader.ledger.now())


class Runner:
    def __init__(self, shell: Shell, loaded: Sequence[domains.Loaded] = ()) -> None:
        self._shell, self._loaded = shell, loaded

    @cached_property
    def runtime(self) -> "Runtime":
        """With the domains that were named. If there are any, datafix is added only for a case of its own."""
        return self._shell.runtime(*(self._loaded or domains.named(self._shell.domain_specs)))

    def _runtime_for(self, domain: str) -> "Runtime":
        if domain == domains.DATAFIX and not self._has(domain):
            self.runtime = self._shell.runtime()
        return self.runtime

    def _has(self, domain: str) -> bool:
        return domain in self.runtime._services.adapters

    def act(self, act: Act, case_id: str | None = None) -> Case:
        try:
            return self.run(lambda: self.runtime.act(act, self._shell.actor, case_id=case_id))
        except NotFound as error:
            request_id, advice = (act.request or "").strip(), ""
            name, case = self._first_case(case_id, case_of(request_id), request_id)
            if case and not self._has(domain := case.workflow.domain):
                if domain == domains.DATAFIX:
                    self._runtime_for(domain)
                    return self.act(act, case_id)
                advice = " Name it with --domain MODULE:NAME, or in FIRMLOOP_DOMAINS."
            elif name == request_id:
                advice = " That is a case's id: `firmloop show` gives its request."
            raise NotFound(f"{error}{advice}") from None

    def run(self, call: Callable[[], Case]) -> Case:
        """Make a call, and then this case's retries that fall due soon."""
        from firmloop.loop.run import Run

        runtime = self.runtime
        with self._progress() as say:
            case = call()
            until = store_time(runtime) + _LONGEST_WAIT
            while case.wake_at is not None and max(case.wake_at, store_time(runtime)) <= until:
                say(f"Trying again shortly. {case.reason or ''}")
                time.sleep(max((case.wake_at - store_time(runtime)).total_seconds(), 0) + 0.01)
                runtime._services.drive(Run(runtime._services, case.id))
                case = runtime.get(case.id)
        return case

    def finish(self, case: Case) -> None:
        """Show where a call left the case. One that has failed ends the command with an error."""
        if case.status == Status.FAILED:
            if self._shell.as_json:
                self._shell.emit(case, str)
            self._shell.fail(self._presenter().failure(case), ExitCode.CASE_FAILED)
        self.present(case, store_time(self.runtime))

    def present(self, case: Case, now: datetime, *, results: bool = False, full: bool = False) -> None:
        if self._shell.as_json:
            self._shell.emit(case, str)
        elif answered := self._presenter().present(case, now, results=results, full=full):
            self.finish(answered)

    def _presenter(self) -> "Presenter":
        from firmloop.cli.presenter import Presenter  # JSON needs neither it nor Rich.

        return Presenter(self._shell, self._runtime_for, self.act)

    def _first_case(self, *names: str | None) -> tuple[str, CaseState] | tuple[None, None]:
        """Return the first of these that is a case's id, and that case."""
        for name in filter(None, names):
            if stored := self.runtime.ledger.load_for(checked_name("An id", name, NotFound), self._shell.actor):
                return name, stored.case
        return None, None

    def _progress(self) -> AbstractContextManager[Callable[[str], None]]:
        if self._shell.as_json or not self._shell.terminal.err.is_terminal:
            return nullcontext(lambda doing: None)
        from firmloop.cli.progress import spinner

        return spinner(self._shell.terminal.err, self.runtime._services.listeners)
