"""One pass of one case through the graph: its folded state, and the events that it has yet to commit."""

import secrets
import threading
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from firmloop.cases.commands import Command
from firmloop.cases.errors import FirmloopError, StoreError
from firmloop.cases.events import KEYED, Kind, NewEvent, Ref, StoredEvent, link
from firmloop.cases.fold import apply
from firmloop.cases.people import Actor
from firmloop.cases.sessions import CaseState, Draw
from firmloop.cases.views import Case, case_view, shown_refs
from firmloop.ledger.checkpoints import Pause
from firmloop.ledger.commits import Commit
from firmloop.ledger.database import Statement
from firmloop.ledger.ledger import Overdrawn, SequenceConflict
from firmloop.ledger.payloads import Payloads
from firmloop.loop.services import Services
from firmloop.policy import budgets, schedule
from firmloop.policy.decisions import Decision
from firmloop.policy.plan import Plan
from firmloop.tools.adapter import Adapter

Recorder = Callable[["Run"], None]


class Reloaded(Exception):
    """Someone else committed first. The run has caught up, and must decide again."""


class Run:
    """It lasts for one call and is never in a checkpoint, so an answer counts only in the run that carried it."""

    adapter: Adapter

    def __init__(
        self,
        services: Services,
        case_id: str,
        commands: Sequence[Command] = (),
        actor: Actor | None = None,
        *,
        late: Recorder | None = None,
        new: bool = False,
        picked_up: bool = False,
    ) -> None:
        self.services, self.case_id, self.commands, self.actor = services, case_id, commands, actor
        self.late, self.picked_up, self.limits = late, picked_up, services.limits
        self.identify: Callable[[], Actor | None] | None = None
        """Set for a caller of the graph itself, who is known only inside a node, and is shown the case in its state."""
        self.guarded = False
        """Whether the case is kept from a caller who may not read it."""
        self.refusal: FirmloopError | None = None
        self.decision: Decision | None = None
        self.case, self.now, self.leased_until = CaseState(case_id), 0, 0
        self._payloads = Payloads(services.ledger, case_id, secrets.token_hex(16))
        self._new = new
        self._held: list[Recorder] = []
        self._baton: str | None = None
        self._lock = threading.Lock()
        self.opened = self.paused = self._committed = self.is_async = False
        self.defers = False
        """Whether the last commit is left to the caller, who adds the checkpoint in `pause` to it."""
        self.pause = Pause()
        self.routed: str | None = None
        """The node for `decision`, when the way there leads through the policy node."""
        self.interruption: Any = None
        self._reset()

    def _reset(self) -> None:
        self._staged: list[StoredEvent] = []
        self._draws: list[Draw] = []
        self._history: dict[frozenset[Kind], list[StoredEvent]] = {}
        self._urgent = False
        self.begin(None)

    def load(self) -> None:
        self._reset()
        stored = None if self._new else self.services.ledger.load(self.case_id, with_payloads=True)
        self._new = False
        self.case = stored.case if stored else CaseState(self.case_id)
        if stored is not None:
            if stored.case.head.startswith(KEYED) and self.services.ledger.audit_key is None:
                raise StoreError("This case's audit chain is keyed. Set FIRMLOOP_AUDIT_KEY to add to it.")
            self.leased_until = stored.leased_until
            self._payloads = Payloads(
                self.services.ledger, self.case_id, stored.salt, shown_refs(stored.case), stored.payloads
            )
        self.read_clock()

    # Clients can start several nodes at once. The baton lets one through, and it hands on to one.

    def enter(self, node: str) -> bool | None:
        """True if this node was sent for, False if it is the first and was not, None if it must stand aside."""
        with self._lock:
            if self._baton not in (None, node):
                return None
            sent_for, self._baton = self._baton is not None, ""
            return sent_for

    def hand_to(self, node: str) -> None:
        self._baton = node

    # What the Policy may know

    @property
    def plan(self) -> Plan:
        return self.adapter.plan

    @property
    def store_id(self) -> str:
        return self.services.ledger.store_id

    def read_clock(self) -> None:
        self.now = self.services.ledger.now()

    def read(self, ref: Ref) -> bytes:
        return self._payloads.read(ref)

    def put_payload(self, body: bytes) -> Ref:
        return self._payloads.put_payload(body)

    def entries(self, kinds: Collection[Kind], since: int = 0) -> list[StoredEvent]:
        found = None if since else self._history.get(frozenset(kinds))
        if found is None:
            known = self.case.seq - len(self._staged)
            found = [entry for entry in self.services.ledger.entries(self.case_id, kinds, since) if entry.seq <= known]
            self._payloads.fetch(ref for entry in found for ref in entry.content.values())
            found += [entry for entry in self._staged if entry.kind in kinds and entry.seq >= since]
            if not since:
                self._history[frozenset(kinds)] = found
        return found

    def before_user_code(self) -> None:
        if self._urgent:
            self.commit()

    def view(self) -> Case:
        return case_view(self.case, self.read, self.adapter.decode)

    # Recording

    def begin(self, decision: Decision | None) -> None:
        """Start a Decision: the next entry carries its label and gives it its id."""
        self.decision, self._label, self._decision_id = decision, decision and decision.label, 0

    def record(self, events: Iterable[NewEvent]) -> None:
        case = self.case
        for event in events:
            seq, data = case.seq + 1, {**event.data, "decided": self._label} if self._label else event.data
            self._decision_id, self._label = event.decision or self._decision_id or seq, None
            entry = StoredEvent(seq, event.kind, self.now, event.actor, self._decision_id, data, event.content)
            entry.hash = link(case.id, case.head, entry, self.services.ledger.audit_key)
            self._draws += budgets.moved_by(case, event)
            apply(case, entry)
            self._staged.append(entry)
            for kinds, found in self._history.items():
                if entry.kind in kinds:
                    found.append(entry)

    def hold(self, recorder: Recorder, *, urgent: bool = False) -> None:
        """Record what must not be lost: if the commit loses a race, it is recorded again on the newer case."""
        self._held.append(recorder)
        recorder(self)
        self._urgent = urgent

    def commit_held(self) -> None:
        if self._held:
            self.commit()

    @property
    def has_news(self) -> bool:
        return self._committed or bool(self._staged)

    def commit(self, also: Sequence[Statement] = ()) -> None:
        """`also` are statements that hold only if the case has not moved."""
        moved = False
        if also and not self._staged:
            self.services.ledger.write(also)
        while self._staged:
            try:
                self.write(also=() if moved else also)
            except SequenceConflict:
                moved = True
                self.rewind()
            except Overdrawn:
                self.rewind()
                raise
        self._held, self._urgent = [], False
        if moved:
            raise Reloaded

    def write(self, transaction: Any = None, also: Sequence[Statement] = ()) -> list[StoredEvent]:
        """Write the staged events once, and return them. Whoever gives a `transaction` announces them after it."""
        case, entries, payloads = self.case, self._staged, self._payloads.unstored(self._staged)
        timers = schedule.next_timer(case, self.services.lease), schedule.overdue_from(case)
        self.services.ledger.commit(
            Commit(case, self._payloads.salt, entries, payloads, *timers, self._draws, also), transaction
        )
        self._payloads.mark_stored(payloads)
        self._staged, self._draws, self._committed = [], [], True
        if transaction is None:
            self.announce(entries)
        return entries

    def announce(self, entries: Sequence[StoredEvent]) -> None:
        for listener in self.services.listeners:
            listener(self.case, entries)

    def rewind(self) -> None:
        """Reload the case, dropping what is staged and recording again what is held."""
        self.load()
        for recorder in self._held:
            recorder(self)
