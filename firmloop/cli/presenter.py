"""Showing a case as text, and asking the person present what they can answer."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from rich.text import Text

from firmloop.cases.commands import Act
from firmloop.cases.errors import InvalidAnswer, NotAuthorized, NotFound
from firmloop.cases.json_schema import JsonSchema, describe_type
from firmloop.cases.people import normalize_name
from firmloop.cases.sessions import CaseState
from firmloop.cases.values import as_shown
from firmloop.cases.views import Case, to_json
from firmloop.cli import domains, hints, prompts, screens
from firmloop.cli.shell import Shell
from firmloop.cli.text import joined, labelled
from firmloop.policy import authority
from firmloop.policy.plan import Plan
from firmloop.presentation.confirmation import confirmation_for
from firmloop.presentation.formatting import inline

if TYPE_CHECKING:
    from firmloop.runtime.runtime import Runtime


@dataclass
class Presenter:
    _shell: Shell
    _runtime_for: Callable[[str], "Runtime"]
    _act: Callable[[Act, str], Case]

    def present(self, case: Case, now: datetime, *, results: bool, full: bool) -> Case | None:
        """Show the case. If the person then answers it, return where that left it."""
        terminal, asking = self._shell.terminal, self._can_ask(case, now)
        hint = [] if asking else hints.next_step(self._shell, case)
        lines = screens.case_lines(case, now, results=results, full=full)
        terminal.show(joined([*lines, Text(), *hint] if hint else lines))
        if not asking:
            return None
        terminal.show()
        answered = self._answered(case)
        terminal.show("" if answered else joined(hints.next_step(self._shell, case)))
        return answered

    def failure(self, case: Case) -> str:
        return f"Case {case.id} failed. {inline(case.reason)}\n{joined(hints.next_step(self._shell, case))}"

    def _answered(self, case: Case) -> Case | None:
        """Prompt until an act is accepted. Return None if the person leaves it for later."""
        runtime = self._runtime_for(case.domain)
        stored, adapter = runtime.ledger.load(case.id), runtime._services.adapters.get(case.domain)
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
                        return self._act(act, case.id)
                    if prompts.confirm(needed.notes):
                        return self._act(replace(act, value=as_shown(needed.value)), case.id)
                except InvalidAnswer as error:
                    self._shell.terminal.show(joined(labelled("", str(error), "red")))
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
