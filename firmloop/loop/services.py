"""What all runs in one process share."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Protocol

from firmloop.cases.commands import Command
from firmloop.cases.errors import FirmloopError, InvalidAnswer, NotFound
from firmloop.cases.events import CaseEvent
from firmloop.cases.sessions import CaseState
from firmloop.cases.values import Limits
from firmloop.ledger.ledger import Ledger
from firmloop.loop.calls import Caller
from firmloop.loop.code_versions import CodeVersions
from firmloop.policy.plan import Plan
from firmloop.tools.adapter import Adapter

Listener = Callable[[CaseState, Sequence[CaseEvent]], None]


class ObservedRun(Protocol):
    case_id: str
    case: CaseState
    commands: Sequence[Command]
    refusal: FirmloopError | None

    @property
    def plan(self) -> Plan: ...


class Observer(Protocol):
    def run(self, run: ObservedRun) -> AbstractContextManager[None]: ...

    def tool(self, run: ObservedRun, tool: str, function: Callable[..., Any]) -> Callable[..., Any]: ...


@dataclass(slots=True)
class Services:
    ledger: Ledger
    adapters: Mapping[str, Adapter]
    code_versions: CodeVersions
    caller: Caller
    model: Callable[[], Any]
    """Gives the chat model, or None. It is not built until a tool needs it."""
    chooser: Callable[[], Any]
    lease: timedelta
    timeout: timedelta
    """The time limit of the chooser, and of each tool that declares none."""
    limits: Limits
    drive: Callable[[Any], object]
    """Takes a `Run` to its next pause."""
    listeners: list[Listener]
    """Told of each commit, after it."""
    observer: Observer
    only_children: frozenset[str] = frozenset()
    """The domains that are loaded only because a parent names them. A server starts no case of theirs."""
    new_salt: Callable[[], str] = lambda: secrets.token_hex(16)
    """Gives a new case its secret, from which its references and its spot checks come."""

    def adapter(self, domain: str | None) -> Adapter:
        given = [adapter for name, adapter in self.adapters.items() if name not in self.only_children]
        if domain is None and len(given) != 1:
            raise InvalidAnswer(f"Say which domain the case is for: {', '.join(self.adapters) or 'none is loaded'}.")
        if domain is not None and domain not in self.adapters:
            raise NotFound(f"The domain {domain!r:.80} is not loaded. Loaded: {', '.join(self.adapters) or 'none'}.")
        return self.adapters[domain] if domain else given[0]
