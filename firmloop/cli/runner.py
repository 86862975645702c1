"""Taking a case as far as one command can: through short waits, and through what the person present can answer."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.text import Text

from firmloop.cases.commands import Act
from firmloop.cases.errors import InvalidAnswer, NotAuthorized, NotFound
from firmloop.cases.events import CaseEvent, Kind
from firmloop.cases.events.calls import LeaseTaken
from firmloop.cases.json_schema import JsonSchema, describe_type
from firmloop.cases.people import checked_name, normalize_name
from firmloop.cases.sessions import CaseState, Status
from firmloop.cases.time import moment
from firmloop.cases.values import as_shown
from firmloop.cases.views import Case, to_json
from firmloop.cli import domains, hints, prompts, screens
from firmloop.cli.shell import ExitCode, Shell
from firmloop.cli.text import joined, labelled
from firmloop.policy import authority
from firmloop.policy.plan import Plan
from firmloop.policy.requests import case_of
from firmloop.presentation.confirmation import confirmation_for
from firmloop.presentation.formatting import inline
from firmloop.runtime.reader import Reader

if TYPE_CHECKING:
    from firmloop.runtime.runtime import Runtime

_LONGEST_WAIT = timedelta(seconds=30)
"""How long a command waits, in all, for retries. Postponed ones are left to a worker."""
_DOING: dict[str, str] = {
    Kind.TOOL_CALLED: "Waiting for",
    Kind.EFFECT_CLAIMED: "Running",
    Kind.EFFECT_RESENT: "Resending",
    Kind.RECONCILING: "Checking the outcome of",
}


def store_time(reader: Reader) -> datetime:
    return moment(reader.ledger.now())


class Runner:
    def __init__(self, shell: Shell, loaded: Sequence[domains.Loaded] = ()) -> None:
        self._shell, self._loaded = shell, loaded

    @cached_property
    def runtime(self) -> "Runtime":
        return self._shell.runtime(*self._loaded)

    def act(self, act: Act, case_id: str | None = None) -> Case:
        try:
            return self.run(lambda: self.runtime.act(act, self._shell.actor, case_id=case_id))
        except NotFound as error:
            raise NotFound(f"{error}{self._advice(act, case_id)}") from None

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
            retry = joined(hints.next_step(self._shell, case))
            self._shell.fail(f"Case {case.id} failed. {inline(case.reason)}\n{retry}", ExitCode.CASE_FAILED)
        self.present(case, store_time(self.runtime))

    def present(self, case: Case, now: datetime, *, results: bool = False, full: bool = False) -> None:
        shell, asking = self._shell, self._can_ask(case, now)

        def render(case: Case) -> Text:
            hint = [] if asking else hints.next_step(shell, case)
            lines = screens.case_lines(case, now, results=results, full=full)
            return joined([*lines, Text(), *hint] if hint else lines)

        shell.emit(case, render)
        if not asking:
            return
        shell.out.print()
        if (answered := self._answered(case)) is None:
            shell.out.print(joined(hints.next_step(shell, case)), soft_wrap=True)
        else:
            shell.out.print()
            self.finish(answered)

    def _answered(self, case: Case) -> Case | None:
        """Prompt until an act is accepted. Return None if the person leaves it for later."""
        stored, adapter = self.runtime.ledger.load(case.id), self.runtime._services.adapters.get(case.domain)
        if stored is None:
            raise NotFound(f"There is no case {case.id!r}.")
        plan, request = adapter.plan if adapter else None, case.pending
        editable = self._editable(plan, stored.case, request.editable) if plan and request else {}
        shown = [request and [request.value, request.options], *(to_json(case.results[name]) for name in editable)]
        with suppress(prompts.Postponed):
            while True:
                try:
                    act = prompts.ask(case, editable)
                    if case.pending and isinstance(act.value, dict):  # If it is refused, a form keeps what was typed.
                        case = replace(case, pending=replace(case.pending, value=act.value))
                    if (needed := confirmation_for(act, plan, stored.case, shown)) is None:
                        return self.act(act, case.id)
                    if prompts.confirm(needed.notes):
                        return self.act(replace(act, value=as_shown(needed.value)), case.id)
                except InvalidAnswer as error:
                    self._shell.out.print(joined(labelled("", str(error), "red")), soft_wrap=True)
        return None

    def _editable(self, plan: Plan, state: CaseState, names: Sequence[str]) -> dict[str, JsonSchema]:
        found = {}
        for name in names:
            with suppress(NotAuthorized):
                authority.check_editor(plan, state, name, self._shell.actor)
                found[name] = describe_type(plan.schemas.get(name))
        return found

    def _can_ask(self, case: Case, now: datetime) -> bool:
        shell, request = self._shell, case.pending
        if not shell.interactive or not (case.domain == domains.DATAFIX or domains.specs(shell.domain_specs)):
            return False
        if request is None:
            return hints.awaits_message(case) and normalize_name(case.requester) == shell.actor.key
        return hints.is_asked(shell, request) and (request.expires_at is None or request.expires_at > now)

    def _advice(self, act: Act, case_id: str | None) -> str:
        """For the two usual slips: a domain that was not named, and a case's id in place of its Request's."""
        request_id = (act.request or "").strip()
        for name in filter(None, (case_id, case_of(request_id), request_id)):
            if stored := self.runtime.ledger.load_for(checked_name("An id", name, NotFound), self._shell.actor):
                if stored.case.workflow.domain not in self.runtime._services.adapters:
                    return " Name it with --domain MODULE:NAME, or in FIRMLOOP_DOMAINS."
                return " That is a case's id: `firmloop show` gives its request." if name == request_id else ""
        return ""

    @contextmanager
    def _progress(self) -> Iterator[Callable[[str], None]]:
        shell, listeners = self._shell, self.runtime._services.listeners
        parts = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
        hidden = shell.as_json or not shell.err.is_terminal
        progress = Progress(*parts, console=shell.err, transient=True, disable=hidden)
        task = progress.add_task("Working")

        def say(doing: str) -> None:
            progress.reset(task, description=inline(doing, shell.err.width - 15))

        def listen(case: CaseState, events: Sequence[CaseEvent]) -> None:
            last = events[-1]
            say(f"{_DOING[last.kind]} {last.tool}" if isinstance(last, LeaseTaken) else "Working")

        listeners.append(listen)
        try:
            with progress:
                yield say
        finally:
            listeners.remove(listen)
