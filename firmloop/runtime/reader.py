"""Reading cases. It needs no domain, and does not import LangGraph."""

from pathlib import Path
from types import TracebackType
from typing import Self

from firmloop.cases.artifacts import ARTIFACT_KINDS, Artifact, artifacts
from firmloop.cases.people import Actor
from firmloop.cases.projections import event_view
from firmloop.cases.views import Case, Event
from firmloop.ledger.ledger import Clock, Ledger
from firmloop.loop.code_versions import known_domains
from firmloop.operations.statistics.methods import Statistics
from firmloop.runtime.listings import Listings


class Reader(Listings, Statistics):
    """With `by`, a read is refused unless that actor is the requester, an operator, a reader, or was asked."""

    def __init__(self, store: str | Path | None = None, *, clock: Clock | None = None, connections: int = 10) -> None:
        self.ledger = Ledger(store, clock, connections)

    def close(self) -> None:
        self.ledger.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def get(self, case_id: str, *, by: Actor | None = None) -> Case:
        return self._views([self._load(case_id, by)])[0]

    def events(self, case_id: str, *, by: Actor | None = None, after: int = 0, limit: int | None = None) -> list[Event]:
        """A case's audit trail, from just after the sequence number `after`."""
        case = self._load(case_id, by)
        events = self.ledger.events(case.id, since=after + 1, limit=limit)
        reader = self._fetch({(case.id, ref) for event in events for ref in event.content.values()})
        return [event_view(event, reader(case.id)) for event in events]

    def artifacts(self, case_id: str, *, by: Actor | None = None) -> list[Artifact]:
        """Every judgement in a case, in order: its prompt and model, what replaced it and why, and its effects."""
        case = self._load(case_id, by)
        rows = self.ledger.events(case.id, ARTIFACT_KINDS)
        reader = self._fetch({(case.id, ref) for row in rows for ref in row.content.values()})
        return artifacts((row.typed() for row in rows), reader(case.id))


class TenantReader(Reader):
    """Lets `by` read every case of their tenant, as whoever holds the store's credentials can."""

    def _domains_read_by(self, actor: Actor) -> list[str]:
        return list(known_domains(self.ledger, self._loaded()))
