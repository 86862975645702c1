"""What all runs in one process share."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Protocol

from firmloop.cases.errors import InvalidAnswer, NotFound
from firmloop.cases.events import StoredEvent
from firmloop.cases.sessions import CaseState
from firmloop.cases.values import Limits
from firmloop.ledger.ledger import Ledger
from firmloop.loop.calls import Caller
from firmloop.tools.adapter import Adapter

if TYPE_CHECKING:
    from firmloop.loop.run import Run

Listener = Callable[[CaseState, Sequence[StoredEvent]], None]


class Observer(Protocol):
    def run(self, run: "Run") -> AbstractContextManager[None]: ...

    def tool(self, run: "Run", tool: str, function: Callable[..., Any]) -> Callable[..., Any]: ...


@dataclass(slots=True)
class Services:
    ledger: Ledger
    adapters: Mapping[str, Adapter]
    caller: Caller
    model: Callable[[], Any]
    """Gives the chat model, or None. It is not built until a tool needs it."""
    chooser: Callable[[], Any]
    lease: timedelta
    limits: Limits
    drive: Callable[["Run"], object]
    """Takes a run through the graph."""
    listeners: list[Listener]
    """Told of each commit, after it."""
    observer: Observer

    def adapter(self, domain: str | None) -> Adapter:
        if domain is None and len(self.adapters) != 1:
            raise InvalidAnswer(f"Say which domain the case is for: {', '.join(self.adapters) or 'none is loaded'}.")
        if domain is not None and domain not in self.adapters:
            raise NotFound(f"The domain {domain!r:.80} is not loaded. Loaded: {', '.join(self.adapters) or 'none'}.")
        return self.adapters[domain] if domain else next(iter(self.adapters.values()))
