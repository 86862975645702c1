"""One case's payloads: fetched together, at most once, and stored only when an event refers to them."""

from collections.abc import Iterable, Mapping

from firmloop.cases.events import StoredEvent
from firmloop.cases.hashing import Ref, reference
from firmloop.ledger.ledger import Ledger

ERASED = b"null"


class Payloads:
    def __init__(
        self, ledger: Ledger, case_id: str, salt: str, likely: Iterable[Ref] = (), fetched: Mapping[Ref, bytes] = {}
    ) -> None:
        """`likely` are fetched along with the first payload that is asked for."""
        self._ledger, self._case_id, self.salt, self._likely = ledger, case_id, salt, set(likely)
        self._bodies: dict[Ref, bytes] = dict(fetched)
        self._stored = {*self._likely, *fetched}
        self.knows_all = False
        """Every stored payload has passed through here, so `unstored` gives none that the ledger has."""

    def fetch(self, refs: Iterable[Ref]) -> None:
        if missing := {ref for ref in refs if ref not in self._bodies}:
            missing |= {ref for ref in self._likely if ref not in self._bodies}
            self._likely = set()
            found = self._ledger.payloads((self._case_id, ref) for ref in missing)
            self._bodies.update({ref: body for (_, ref), body in found.items()})
            self._stored.update(ref for _, ref in found)

    def read(self, ref: Ref) -> bytes:
        if ref not in self._bodies:
            self.fetch((ref,))
        return self._bodies.get(ref, ERASED)

    def put_payload(self, body: bytes) -> Ref:
        ref = reference(self.salt, body)
        self._bodies[ref] = body
        return ref

    def unstored(self, events: Iterable[StoredEvent]) -> dict[Ref, bytes]:
        refs = {ref for event in events for ref in event.content.values()} - self._stored
        return {ref: self._bodies[ref] for ref in refs if ref in self._bodies}

    def mark_stored(self, refs: Iterable[Ref]) -> None:
        self._stored.update(refs)
