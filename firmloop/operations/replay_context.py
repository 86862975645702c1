"""A case as it stood at some point of its record, in the form that the Policy reads."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy

from firmloop.cases.events import CaseEvent
from firmloop.cases.events.base import AnyCommand, AnyEvent
from firmloop.cases.fold import apply
from firmloop.cases.hashing import Ref, reference
from firmloop.cases.sessions import CaseState
from firmloop.cases.values import Limits
from firmloop.ledger.histories import CaseHistory
from firmloop.ledger.payloads import ERASED
from firmloop.policy.context import Memo
from firmloop.tools.adapter import Adapter


class ReplayContext:
    """A `RecordingContext` that stores nothing."""

    def __init__(
        self, adapter: Adapter, history: CaseHistory, store_id: str, payloads: Mapping[Ref, bytes] | None = None
    ) -> None:
        """With all of the case's `payloads`, it can be used after the history's page has been closed."""
        self._read_stored = history.read if payloads is None else payloads.get
        self._before_trial: CaseState | None = None
        self.adapter, self.plan, self.memo = adapter, adapter.plan, Memo()
        self.case, self.store_id, self.limits = CaseState(history.row.id), store_id, Limits()
        self.now = self.leased_until = self.running_until = 0
        self._history, self._past, self._kept = history, list[CaseEvent](), dict[Ref, bytes]()

    def add_stored(self, event: CaseEvent) -> None:
        apply(self.case, event)
        self._past.append(event)
        self._kept.clear()

    @contextmanager
    def trial(self) -> Iterator[None]:
        """Forget what is recorded meanwhile, so that the stored events can go on from where they were."""
        case = self._before_trial = self.case
        length = len(self._past)
        try:
            yield
        finally:
            self.case, self._before_trial = case, None
            del self._past[length:]

    def record(self, events: Iterable[CaseEvent]) -> None:
        if self.case is self._before_trial:  # Copied only now, since most trials record nothing.
            self.case = deepcopy(self.case)
        for event in events:
            seq = self.case.seq + 1
            self._past.append(event.placed(seq, self.now, seq))
            apply(self.case, self._past[-1])

    def read_clock(self) -> None:
        """Time stands where the replay has put it."""

    def read(self, ref: Ref) -> bytes:
        return self._kept.get(ref) or self._read_stored(ref) or ERASED

    def put_payload(self, body: bytes) -> Ref:
        ref = reference(self._history.row.salt, body)
        self._kept[ref] = body
        return ref

    def events(self, *classes: type[AnyEvent], since: int = 0) -> list[AnyEvent]:
        return [event for event in self._past[max(since - 1, 0) :] if isinstance(event, classes)]

    def events_with_key(self, cls: type[AnyCommand], key: Ref) -> list[AnyCommand]:
        return [event for event in self.events(cls) if event.key == key]

    def count_by_actor(self, *classes: type[CaseEvent]) -> Counter[str | None]:
        return Counter(event.actor for event in self.events(*classes))
